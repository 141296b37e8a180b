"""`search`: slices are picked on each half of the rows, and tested and measured on the other.

That half had no say in the choice, so its tests hold and its estimates are not flattered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import hypot, inf, log, sqrt
from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Dataset, Rows
from surescore.data.partitions import group_keys
from surescore.data.take import take
from surescore.engines.partitioned import (
    collect,
    map_partitions,
    part_numbers,
    persist,
    shaped_like,
)
from surescore.engines.regroup import scrambled
from surescore.errors import InputError
from surescore.inference.differences import TestResult, square_and_add
from surescore.inference.distributions import normal_quantile
from surescore.messages import option
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.reporting.entries import Names, make_entries, outcome
from surescore.pipeline.slices.breakdown import Sliced
from surescore.pipeline.slices.candidates import Candidates
from surescore.pipeline.slices.spanning import each_row_a_group, influence_of
from surescore.results.schema import Found
from surescore.statistics.statistic import known
from surescore.summaries.sums import sum_by

MOST_PICKED = 5
"""From each half."""
_MOST_MISSES = 4
FEWEST_UNITS = 40
_POWER_QUANTILE = 0.84
"""What could have been missed is what would be found less than 4 times in 5."""
_SHARES_TOLD = (0.2, 0.05)


class _Confirmed(NamedTuple):
    harm: float
    record: Found
    rows: Dataset
    """Those of its rows that had no say in picking it."""


class Search:
    def __init__(
        self, dataset: Dataset, measurement: Measurement, whole: Measured, names: Names
    ) -> None:
        self._dataset, self._measurement, self._names = dataset, measurement, names
        self._metric, self._level = measurement.metrics[0], measurement.options.level
        self._whole, self._design = whole.findings, whole.summaries[0].design
        self._pairs: Sequence[tuple[int, int | None]] = measurement.pairs or [(0, None)]
        if len({versus for _, versus in self._pairs}) > 1:
            raise InputError(
                f"{option('search')} looks for where a new model lost to an old one, and there are "
                f"{len(names.models)}. Name the old one with {option('baseline')}."
            )

        if self._metric.of_pairs:
            raise self._unfit()

    def _unfit(self) -> InputError:
        return InputError(
            f"{option('search')} goes by the first metric, which must be one built-in number with "
            f"an interval for each model, as {self._metric.name} is not. Put another first."
        )

    def add_to(self, sliced: Sliced) -> None:
        """The slices found, the most harmful first, and their entries."""
        dataset, seed = self._dataset, self._measurement.options.random_state
        found: list[_Confirmed] = []
        first, tried = _half(dataset.rows, seed), 0
        if self._design.n_units >= FEWEST_UNITS and first.any() and not first.all():
            halves = take(dataset, first), take(dataset, ~first)
            for model, versus in self._pairs:
                candidates = [self._candidates(half, model, versus) for half in halves]
                found += self._confirmed(candidates, halves[::-1], model, versus)
                tried = candidates[0].count
        found.sort(key=lambda each: -each.harm)
        sliced.data["found"] = [each.record for each in found]
        sliced.data["search"] = {
            "metric": self._metric.name,
            "columns": [column.name for column in dataset.searched],
            "slices": tried,
            "could_miss": [[s, self._could_miss(s, tried)] for s in _SHARES_TOLD if tried],
        }
        metrics = [each for each in self._measurement.metrics if each.has_interval]
        measurement = replace(self._measurement, metrics=metrics)
        seen = {entry.slice for entry in sliced.entries}
        for _, record, rows in found:
            if (name := tuple(record["slice"].items())) not in seen:
                own = measurement.on(rows)
                names = self._names._replace(class_rows=own.summaries[0].class_rows(), slice=name)
                sliced.entries += make_entries(
                    own.findings, metrics, measurement.pairs, names, self._level
                )
                seen.add(name)

    def _candidates(self, half: Dataset, model: int, versus: int | None) -> Candidates:
        """From each row's harm to the metric, or to the difference."""
        rows, metric = each_row_a_group(half.rows), self._metric
        models = [half.models[at] for at in (model, versus) if at is not None]
        summaries = summarise(rows, models, half.positive, [metric])
        statistics = [metric.compute(each) for each in summaries]
        effects = []
        for statistic in statistics:
            influence = influence_of(statistic)
            if not (influence and influence.groups) or len(statistic.value) > 1:
                raise self._unfit()
            effects.append(map_partitions(_first_component, influence.groups.dense()))
        harm, design = effects[0], summaries[0].design
        if versus is None:  # Leaving one out is not quite centred.
            harm = harm - harm.sum() * summaries[0].total_weights / design.total
        else:  # A loss is judged against no difference, not against the rest.
            overall = np.nan_to_num(statistics[0].value[0] - statistics[1].value[0])
            harm = harm - effects[1] + overall * summaries[0].total_weights / design.total
        harm = persist(shaped_like(harm if metric.better == "lower" else -harm, (len(rows.truth),)))
        # Two parts of the variance expected to one of that seen make z²/2 a Poisson log-likelihood
        # ratio. The first alone would favour a few rows with rare errors.
        classes, squares = design.rows.truth, harm * harm
        usual = sum_by(classes, squares, len(design.classes.rows)) / design.classes.rows
        spread = persist((squares + 2 * map_partitions(np.take, usual, classes)) / 3)
        return Candidates(
            half.searched, harm, spread, against_rest=versus is None, either_way=not metric.better
        )

    def _confirmed(
        self,
        picking: Sequence[Candidates],
        testing: Sequence[Dataset],
        model: int,
        versus: int | None,
    ) -> Iterator[_Confirmed]:
        """Each half's k-th pick gets 1/2^k of that half's share of the error allowed.

        They are tested in the order of their evidence in all rows, on the rows that no earlier
        finding holds. So of two that overlap, the one that fits better is kept.
        """
        evidence = picking[0].evidence(picking[0].sums + picking[1].sums)
        picks = [
            (candidate, side, 1 - (1 - self._level) / 2 ** (turn + 1) / len(self._pairs))
            for side, candidates in enumerate(picking)
            for turn, candidate in enumerate(islice(candidates.weakest_first(), MOST_PICKED), 1)
        ]
        left, misses = [half.searched[0].codes >= 0 for half in testing], 0
        for candidate, side, level in sorted(picks, key=lambda each: -evidence[each[0].number]):
            half, inside = testing[side], [candidate.rows(each.searched) for each in testing]
            own, rest = left[side] & inside[side], ~inside[side]
            if 2 * own.sum() <= inside[side].sum() or not rest.any():
                continue
            gap, said = self._test(_among(half, own), half, rest, model, versus, level)
            if said in ("worse", "lower", "higher"):
                left = [rows & ~taken for rows, taken in zip(left, inside, strict=True)]
                record: Found = {
                    "slice": dict(candidate.name(half.searched)),
                    "rows": sum(int(each.sum()) for each in inside),
                    "tested_rows": int(inside[side].sum()),
                    "model": self._names.models[model],
                    "versus": None if versus is None else self._names.models[versus],
                    "outcome": said,
                }
                yield _Confirmed(abs(gap) * float(own.sum()), record, _among(half, inside[side]))
            elif (misses := misses + 1) == _MOST_MISSES:
                return

    def _test(
        self, own: Dataset, half: Dataset, rest: Bools, model: int, versus: int | None, level: float
    ) -> tuple[float, str | None]:
        """A difference against zero, or one model against itself on the rest of the half."""
        options = replace(self._measurement.options, level=level, method="auto")
        strict = replace(self._measurement, metrics=[self._metric], options=options)
        gap, tested, *_ = first = strict.on(own).findings.of(self._metric, model, versus)
        if not isinstance(tested, TestResult):
            other = strict.on(_among(half, rest)).findings.of(self._metric, model)
            gap = first.value - other.value
            tested = square_and_add(first.value, first.limits, other.value, other.limits, level)
        return float(gap[0]), outcome(gap[0], tested.p_value[0], self._metric.better, level)

    def _could_miss(self, share: float, tried: int) -> float | None:
        """How much worse a slice with this share of the rows must be, to be found."""
        widths = [self._whole.of(self._metric, *pair).limits for pair in self._pairs]
        error = max(float(each.high[0] - each.low[0]) for each in widths) / 2
        in_slice = error / normal_quantile(self._level) / sqrt(share * (1 - share) / 2)
        hurdle = max(sqrt(2 * log(tried)), normal_quantile(1 - (1 - self._level) / 4))
        reach, span = hurdle + _POWER_QUANTILE, self._metric.bounds[1] - self._metric.bounds[0]
        # However rare errors are elsewhere, it takes several in the slice to show anything.
        units = self._design.n_units * share
        gap = hypot(reach * in_slice, span * reach**2 / units if span < inf else 0)
        return gap if gap < span else None


def _among(dataset: Dataset, rows: Bools) -> Dataset:
    return take(replace(dataset, slicings=(), searched=()), rows)


def _first_component(effects: Floats) -> Floats:
    return known(effects[0])


def _half(rows: Rows, seed: int) -> Bools:
    """About half of the rows, with groups kept whole."""
    starts = np.cumsum([0, *collect(len, rows.truth)])

    def numbers(truth: Ints, part: int) -> Ints:
        return int(starts[part]) + np.arange(len(truth))

    def chosen(keys: Ints) -> Bools:
        is_odd: Bools = scrambled(scrambled(keys) + np.uint64(seed + 1)) % np.uint64(2) == 1
        return is_odd

    if rows.group is None:
        keys = map_partitions(numbers, rows.truth, part_numbers(rows.truth))
    else:
        keys = group_keys(rows) if rows.partitioned else rows.group
    return shaped_like(map_partitions(chosen, keys), (len(rows.truth),))
