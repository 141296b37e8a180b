"""`search`: slices are picked on one half of the rows, and tested and measured on the other.

That half had no say in the choice, so its tests hold and its estimates are not flattered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import log, sqrt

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
from surescore.pipeline.estimation.estimates import Estimates
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.reporting.entries import Names, make_entries, outcome
from surescore.pipeline.slices.breakdown import Sliced
from surescore.pipeline.slices.candidates import Candidate, Candidates
from surescore.pipeline.slices.spanning import each_row_a_group, influence_of
from surescore.results.schema import Found
from surescore.statistics.statistic import known
from surescore.summaries.sums import sum_by

MOST_TESTED, _MOST_MISSES = 8, 3
FEWEST_UNITS = 40
_POWER_QUANTILE = 0.84
"""What could have been missed is what would be found less than 4 times in 5."""
_SHARES_TOLD = (0.2, 0.05)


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
        found: list[tuple[float, Found, Candidate]] = []
        tried = 0
        picks = _half(dataset.rows, seed)
        if (self._design.n_groups or self._design.n) >= FEWEST_UNITS and 0 < picks.sum() < len(
            picks
        ):
            picking, self._testing = take(dataset, picks), take(dataset, ~picks)
            for model, versus in self._pairs:
                candidates = Candidates(picking.searched, *self._harm(picking, model, versus))
                weakest = candidates.weakest_first(versus is None, self._metric.better is None)
                found += self._confirmed(weakest, model, versus)
                tried = candidates.count
        found.sort(key=lambda each: -each[0])
        sliced.data["found"] = [record for _, record, _ in found]
        sliced.data["search"] = {
            "metric": self._metric.name,
            "columns": [column.name for column in dataset.searched],
            "slices": tried,
            "could_miss": [
                [share, self._could_miss(share, tried)] for share in _SHARES_TOLD if tried
            ],
        }
        metrics = [each for each in self._measurement.metrics if each.has_interval]
        measurement, seen = (
            replace(self._measurement, metrics=metrics),
            {e.slice for e in sliced.entries},
        )
        for _, _, candidate in found:
            if (name := candidate.name(dataset.searched)) not in seen:
                own = measurement.on(self._among(candidate.rows(self._testing.searched)))
                names = self._names._replace(class_rows=own.summaries[0].class_rows(), slice=name)
                sliced.entries += make_entries(
                    own.findings, metrics, measurement.pairs, names, self._level
                )
                seen.add(name)

    def _harm(self, half: Dataset, model: int, versus: int | None) -> tuple[Floats, Floats]:
        """Each row's harm to the metric or to the difference, and its share of the variance."""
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
        # Halfway between the variance expected and that seen: the first alone would favour a few
        # rows with rare errors, the second a few rows that are all alike.
        classes, squares = design.rows.truth, harm * harm
        usual = sum_by(classes, squares, len(design.classes.rows)) / design.classes.rows
        return harm, persist((squares + map_partitions(np.take, usual, classes)) / 2)

    def _confirmed(
        self, weakest: Iterator[Candidate], model: int, versus: int | None
    ) -> Iterator[tuple[float, Found, Candidate]]:
        """The k-th is tested at 1/2^k of the error allowed, on its rows that no finding holds."""
        columns, misses = self._testing.searched, 0
        left = columns[0].codes >= 0
        for turn, candidate in enumerate(islice(weakest, MOST_TESTED), 1):
            inside = candidate.rows(columns)
            own, rest = left & inside, ~inside
            level = 1 - (1 - self._level) / 2**turn / len(self._pairs)
            is_new = 2 * own.sum() > inside.sum() and rest.any()
            gap, said = self._test(own, rest, model, versus, level) if is_new else (0.0, None)
            if said in ("worse", "lower", "higher"):
                left, whole = left & rest, candidate.rows(self._dataset.searched)
                record: Found = {
                    "slice": dict(candidate.name(columns)),
                    "rows": int(whole.sum()),
                    "tested_rows": int(inside.sum()),
                    "model": self._names.models[model],
                    "versus": None if versus is None else self._names.models[versus],
                    "outcome": said,
                }
                yield abs(gap) * float(own.sum()), record, candidate
            elif (misses := misses + 1) == _MOST_MISSES:
                return

    def _test(
        self, own: Bools, rest: Bools, model: int, versus: int | None, level: float
    ) -> tuple[float, str | None]:
        options = replace(self._measurement.options, level=level, method="auto")
        strict = replace(self._measurement, metrics=[self._metric], options=options)

        def estimates(rows: Bools) -> Estimates:
            return strict.on(self._among(rows)).findings.of(self._metric, model, versus)

        gap, tested, *_ = first = estimates(own)
        if not isinstance(tested, TestResult):
            other = estimates(rest)
            gap = first.value - other.value
            tested = square_and_add(first.value, first.limits, other.value, other.limits, level)
        return float(gap[0]), outcome(gap[0], tested.p_value[0], self._metric.better, level)

    def _among(self, rows: Bools) -> Dataset:
        return take(replace(self._testing, slicings=(), searched=()), rows)

    def _could_miss(self, share: float, tried: int) -> float | None:
        """How much worse a slice with this share of the rows must be, to be found."""
        widths = [self._whole.of(self._metric, *pair).limits for pair in self._pairs]
        error = max(float(each.high[0] - each.low[0]) for each in widths) / 2
        in_slice = error / normal_quantile(self._level) / sqrt(share * (1 - share) / 2)
        hurdle = max(sqrt(2 * log(tried)), normal_quantile(1 - (1 - self._level) / 2))
        gap = (hurdle + _POWER_QUANTILE) * in_slice
        return gap if gap < self._metric.bounds[1] - self._metric.bounds[0] else None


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
