"""The mean of one metric over several training runs on the same rows, as a statistic."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.contrasts import difference
from surescore.statistics.row_effects import row_effects
from surescore.statistics.statistic import (
    Difference,
    Lazy,
    Remainder,
    Stack,
    Statistic,
    WorstCase,
    once,
)
from surescore.summaries.influence import GroupEffects, Influence


class RunMean(NamedTuple):
    runs: Sequence[Statistic]
    statistic: Statistic
    """Its influence is that of the rows on the mean of these very runs."""
    rows: Lazy[GroupEffects]
    """Each row's effect on it, as if each row were a group."""

    def spread(self) -> Floats:
        """The variance of the mean, judged by how the runs differ: exactly 0 if they do not."""
        values = np.array([run.value for run in self.runs])
        variance: Floats = (values - values[0]).var(axis=0, ddof=1) / len(values)
        return variance

    def row_noise(self) -> Floats:
        """The part of `spread` that comes from runs erring on different rows."""
        each = _mean([run.influence().variance() for run in self.runs])
        noise: Floats = np.maximum(each - self.statistic.influence().variance(), 0)
        return noise / (len(self.runs) - 1)


def run_means(runs: Sequence[Statistic]) -> tuple[Statistic, list[RunMean]]:
    """The mean, and that of each part if they are stacks; else it is its only part."""
    whole = _run_mean(runs)
    stacks = [form.parts for run in runs if isinstance(form := run.form(), Stack)]
    return whole.statistic, [_run_mean(parts) for parts in zip(*stacks, strict=True)] or [whole]


def _run_mean(runs: Sequence[Statistic]) -> RunMean:
    """It is undefined if any run is: a run that failed must not drop out of the mean."""
    rows = once(lambda: _mean_effects([row_effects(run) for run in runs]))
    if len(runs) == 1:
        return RunMean(runs, runs[0], rows)

    def influence() -> Influence:
        each = [run.influence() for run in runs]
        groups = [one.groups for one in each if one.groups]
        unshared = _mean([one.unshared for one in each])
        by_group = _mean_effects(groups) if groups else None
        return Influence(rows().variance + unshared, by_group, unshared=unshared)

    lows, highs = zip(*(run.bounds for run in runs), strict=True)
    statistic = replace(
        runs[0],
        value=_mean([run.value for run in runs]),
        bounds=(min(lows), max(highs)),
        influence=once(influence) if runs[0].has_influence else runs[0].influence,
        worst_case=once(lambda: _mean_case([run.worst_case() for run in runs])),
        bias=once(lambda: _mean([run.bias() for run in runs])),
        remainder=once(lambda: _mean_remainder([run.remainder() for run in runs])),
        form=lambda: None,
        no_skill=lambda: _mean([run.chance() for run in runs]),
        rows=_mean([run.n for run in runs]),
        left_out=sorted({code for run in runs for code in run.left_out}),
    )
    return RunMean(runs, statistic, rows)


def difference_of_means(
    first: RunMean, second: RunMean, of_scores: bool, top: int | None
) -> Statistic:
    """`first` minus `second`, paired by row."""
    most = max(len(first.runs), len(second.runs))
    if most == 1:
        return difference(first.statistic, second.statistic, of_scores, top)
    a, b, rows = first.statistic, second.statistic, once(lambda: first.rows().minus(second.rows()))

    def influence() -> Influence:
        own, other = a.influence(), b.influence()
        groups = own.groups and other.groups and own.groups.minus(other.groups)
        return Influence(rows().variance + own.unshared + other.unshared, groups)

    def differing() -> Floats | float:
        """At least as many rows part the two means as part a run of each."""
        some = islice(zip(cycle(first.runs), cycle(second.runs)), most)
        forms = [difference(*pair, of_scores, top).form() for pair in some]
        return reduce(np.maximum, (f.differing() for f in forms if isinstance(f, Difference)))

    def largest_effect() -> Floats:
        count = a.source.rows.count
        effects = np.abs(rows().direct) / (1.0 if count is None else np.sqrt(count))
        largest: Floats = effects.max(axis=1)
        return largest

    form = Difference(a, b, differing, largest_effect, lambda: None)
    return replace(difference(a, b, of_scores), influence=once(influence), form=lambda: form)


def _mean(values: Sequence[Any]) -> Any:
    """Exactly the first if all are equal, so that identical runs give one run's result."""
    mean = sum(values[1:], values[0]) / len(values)
    return np.where(np.equal(values, values[0]).all(axis=0), values[0], mean)[()]


def _mean_effects(effects: Sequence[GroupEffects]) -> GroupEffects:
    first, *others = effects
    direct = sum((each.direct for each in others), first.direct) / len(effects)
    per_size = None if first.per_size is None else _mean([each.per_size for each in effects])
    return GroupEffects(direct, per_size, first.size)


def _mean_case(cases: Sequence[WorstCase]) -> WorstCase:
    """One more row could be at its worst for every run."""
    widest = max(cases, key=lambda case: np.nan_to_num(case.rise - case.fall).max())
    if any(case.fall.shape != widest.fall.shape for case in cases):
        return widest  # The runs' averages left out different classes.
    fields = {name: [getattr(c, name) for c in cases] for name in ("fall", "rise", "gap", "jump")}
    means = {name: _mean(own) for name, own in fields.items() if all(x is not None for x in own)}
    return widest._replace(**means)


def _mean_remainder(remainders: Sequence[Remainder | None]) -> Remainder | None:
    if not (known := [each for each in remainders if each]):
        return None
    fixed, quadratic = (
        (_mean([below for below, _ in pairs]), _mean([above for _, above in pairs]))
        for pairs in zip(*known, strict=True)
    )
    return Remainder(fixed, quadratic)
