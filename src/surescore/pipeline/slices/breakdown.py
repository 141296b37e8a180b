"""All that `by` adds to a report: each slice beside the whole, and what follows from them."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product

import numpy as np

from surescore.data.dataset import Dataset, Slicing
from surescore.errors import InputError
from surescore.inference.across_slices import FEWEST_FOR_A_NEW_SLICE
from surescore.messages import Note, joined, option
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.entries import Names, make_entries
from surescore.pipeline.slices.derived import AcrossSlices, reference_of, reference_values
from surescore.pipeline.slices.flags import FEWEST, Flagger, slice_notes
from surescore.pipeline.slices.slicer import Slicer, SliceResult
from surescore.progress import with_progress
from surescore.results import Entry
from surescore.results.records import slice_text
from surescore.results.schema import Data, SliceFacts, SliceFlag


@dataclass
class Sliced:
    entries: list[Entry] = field(default_factory=list)
    strict: list[Entry] = field(default_factory=list)
    """Those that break a rule, again at a level that allows for the number of slices."""
    data: Data = field(default_factory=Data)
    notes: list[Note] = field(default_factory=list)


def check_slices_suit(options: Options, slicings: Sequence[Slicing]) -> None:
    """Refuse, before any work, what these slices cannot give."""
    if not slicings and (wanted := options.about_slices):
        raise InputError(
            f"{wanted[0]} is about slices, which evaluate, compare and means take as by."
        )
    kinds = {kind for kind, _ in options.derived}
    if "trend" in kinds and _ordered(slicings, is_asked=True) is None:
        raise InputError(
            f"A trend needs slices in an order, and no column of {option('by')} has one. Give "
            "dates, numbers or an ordered categorical."
        )
    if "new_slice" in kinds and len(slicings[0].values) < FEWEST_FOR_A_NEW_SLICE:
        raise InputError(
            f"new_slice needs {FEWEST_FOR_A_NEW_SLICE} or more slices of the first column of "
            f"{option('by')}, and {slicings[0].name!r} has {len(slicings[0].values)}."
        )
    if "new_slice" in kinds and options.population:
        raise InputError(
            f"new_slice is about slices not seen, and {option('population')} says that there are "
            "none. Leave one out."
        )
    if options.reference:
        reference_values(options.reference, slicings)


def _ordered(slicings: Sequence[Slicing], is_asked: bool) -> Slicing | None:
    """The first with an order. Plain numbers may be codes, so they count only if need be."""
    ordered = [each for each in slicings if each.order and len(each.values) > 1]
    sure = [each for each in ordered if each.order and each.order.step]
    return next(iter(sure or ordered * is_asked), None)


def _in_order(parts: Iterable[SliceResult]) -> list[SliceResult]:
    return sorted(parts, key=lambda part: part.code)


class Breakdown:
    def __init__(
        self, datasets: list[Dataset], measurement: Measurement, whole: Measured, names: Names
    ) -> None:
        """`datasets` are the one to judge on, and the cross-fitted one if there is one."""
        self._datasets, self._whole, self._names = datasets, whole, names
        self._metrics = [each for each in measurement.metrics if each.has_interval]
        splitting = whole.folds.splitting if whole.folds else None
        self._measurement = replace(measurement, metrics=self._metrics, splitting=splitting)
        self._options, self._slicings = measurement.options, datasets[0].slicings
        self._asked = {(kind, main_name(metric)) for kind, metric in self._options.derived}
        kinds = {kind for kind, _ in self._asked}
        self._ordered = _ordered(self._slicings, "trend" in kinds)
        self._has_gaps = bool(self._options.reference or kinds & {"gap", "ratio"})

    def sliced(self) -> Sliced:
        slicers = [
            Slicer.of(self._datasets, at, self._has_gaps or slicing is self._ordered)
            for at, slicing in enumerate(self._slicings)
        ]
        by_column = [
            _in_order(
                with_progress(slicer.parts(self._measurement), len(slicing.values), "Slicing")
            )
            for slicer, slicing in zip(slicers, self._slicings, strict=True)
        ]
        parts = list(chain.from_iterable(by_column))
        judged = sum(part.groups >= 2 * FEWEST for part in parts)
        flagger = Flagger(self._datasets, self._measurement, self._whole, self._names, judged)
        flags = list(chain.from_iterable(map(flagger.flags, slicers, by_column)))
        sliced = Sliced(
            notes=list(slice_notes(parts, flags, self._datasets[0], self._whole, self._metrics))
        )
        sliced.data["slices"] = list(map(self._facts, parts, flags))
        if lost := list({(each,): None for slicing in self._slicings for each in slicing.lost}):
            sliced.data["dropped_slices"] = [dict(each) for each in lost]
            text = (
                f"Not judged, as all their rows were dropped: {joined([*map(slice_text, lost)])}."
            )
            sliced.notes.append(Note("slice_dropped", text))

        values = reference_values(self._options.reference or {}, self._slicings)
        references = [reference_of(own, values) if self._has_gaps else None for own in by_column]
        if self._has_gaps:
            sliced.data["reference"] = [dict(each.name) for each in references if each]
        for slicing, own, reference in zip(self._slicings, by_column, references, strict=True):
            sliced.entries += self._entries(own, reference, self._options.level)
            sliced.entries += self._across(slicing, own)
            if slicing is self._ordered and slicing.order:
                places = [slicing.order.positions[part.code] for part in own]
                sliced.data["order"] = {
                    "column": slicing.name,
                    "step": slicing.order.step or "unit",
                    "positions": [place if place == place else None for place in places],
                }
        if not self._options.population and (failing := self._failing(sliced.entries)):
            covered = max(sum(map(rule.covers, sliced.entries)) for rule in self._options.rules)
            level = 1 - (1 - self._options.level) / covered
            for slicer, own, reference in zip(slicers, by_column, references, strict=True):
                codes = {part.code for part in own if part.name in failing or part is reference}
                sliced.strict += self._again(slicer, codes, reference, level)
        return sliced

    def _facts(self, part: SliceResult, flags: list[SliceFlag]) -> SliceFacts:
        return {
            "slice": dict(part.name),
            "rows": part.rows,
            "groups": self._datasets[0].groups_given and (1 if part.is_one_group else part.groups),
            "class_rows": part.class_rows,
            "too_small": part.fewest < FEWEST,
            "flags": flags,
        }

    def _entries(
        self, parts: Sequence[SliceResult], reference: SliceResult | None, level: float
    ) -> Iterator[Entry]:
        metrics, pairs = self._metrics, self._measurement.pairs
        for part in parts:
            names = self._names._replace(class_rows=part.class_rows, slice=part.name)
            yield from make_entries(part.findings, metrics, pairs, names, level)
        for metric, model in self._each() if reference else ():
            kinds = [
                kind
                for kind in ("gap", "ratio")
                if self._options.reference or (kind, main_name(metric.name)) in self._asked
            ]
            if kinds and reference:
                across = AcrossSlices(parts, metric, model, self._names, level)
                yield from across.against(reference, kinds)

    def _across(self, slicing: Slicing, parts: Sequence[SliceResult]) -> Iterator[Entry]:
        """The trend and the range for a new slice. Class by class, only if they are asked for."""
        applies = {
            "trend": slicing is self._ordered,
            "new_slice": slicing is self._slicings[0]
            and len(parts) >= FEWEST_FOR_A_NEW_SLICE
            and not (self._options.population or self._datasets[0].models[0].runs),
        }
        for metric, model in self._each() if any(applies.values()) else ():
            is_single = len(self._whole.findings.of(metric, model).value) == 1
            kinds = [
                k
                for k in applies
                if applies[k] and (is_single or (k, main_name(metric.name)) in self._asked)
            ]
            if not kinds:
                continue
            across = AcrossSlices(parts, metric, model, self._names, self._options.level)
            if "trend" in kinds and slicing.order:
                yield from across.trend(np.take(slicing.order.positions, [p.code for p in parts]))
            if "new_slice" in kinds:
                yield from across.new_slice()

    def _each(self) -> Iterator[tuple[Metric, int]]:
        own = [metric for metric in self._metrics if not metric.of_pairs]
        return product(own, range(len(self._names.models)))

    def _failing(self, entries: Sequence[Entry]) -> Container[object]:
        return {
            entry.slice
            for rule in self._options.rules
            if rule.of_slices
            for entry in filter(rule.covers, entries)
            if rule.status(entry.estimate) == "fail"
        }

    def _again(
        self, slicer: Slicer, codes: set[int], reference: SliceResult | None, level: float
    ) -> Iterator[Entry]:
        strict = replace(self._measurement, options=replace(self._options, level=level))
        return self._entries(
            _in_order(slicer.parts(strict, codes)) if codes else [], reference, level
        )
