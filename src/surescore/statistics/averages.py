"""Statistics of two-class tasks, such as each class against the rest, side by side or averaged."""

from collections.abc import Sequence

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.partitioned import persist
from surescore.statistics.by_row import from_rows
from surescore.statistics.statistic import Stack, Statistic, WorstCase, known, once
from surescore.summaries.design import Strata
from surescore.summaries.model import Summaries
from surescore.summaries.sums import filled, weighted_sum


def stack(summaries: Summaries, parts: Sequence[Statistic], classes: Ints | None) -> Statistic:
    """A component for each part."""
    return Statistic(
        np.concatenate([part.value for part in parts]),
        parts[0].bounds,
        summaries,
        form=lambda: Stack(parts),
        no_skill=lambda: np.concatenate([part.chance() for part in parts]),
        rows=np.concatenate([part.n for part in parts]),
        classes=classes,
    )


def average(
    summaries: Summaries, parts: Sequence[Statistic], *, weighted: bool, parts_hit: int = 2
) -> Statistic:
    """The mean of the parts that are defined, each counting the same or by its positives.

    A row's influence is added over the parts, so they need not be independent. `parts_hit` is how
    many of them one bad row can be wrong in.
    """
    values, rows = np.concatenate([part.value for part in parts]), summaries.rows
    sizes = np.array([part.design.classes.weight[part.source.positive] for part in parts])
    sizes = ~np.isnan(values) * (sizes if weighted else 1.0)
    shares, bounds = known(sizes / sizes.sum()), parts[0].bounds
    counted = [(part, share) for part, share in zip(parts, shares.tolist(), strict=True) if share]

    def mean(of_parts: Floats) -> float:
        if not counted:
            return np.nan
        return float(np.average(of_parts[shares > 0], weights=shares[shares > 0]))

    value = float(np.clip(mean(values), *bounds))

    @once
    def influence_and_bias() -> tuple[Floats, float]:
        influence, bias = filled(rows, 0.0), 0.0
        for part, share in counted:
            own, positive, classes = part.by_row(), part.source.positive, part.design.classes
            bias += share * (part.bias() - weighted_sum(own, rows))  # Plus the jackknife's.
            influence += share * own
            if weighted:  # The rows that lift a part also raise its share.
                squared = 1.0 if rows.squared_weight is None else rows.squared_weight
                lift = (own * squared).sum(where=part.source.rows.truth == positive)
                bias += float(lift / sizes.sum())
            # A row moves its part's share. A lone row has no spread, so its distance is used.
            if weighted or classes.rows[positive] == 1:
                pull = share * (part.value[0] - value) / classes.weight[positive]
                influence += pull * (part.source.rows.truth == positive)
        return persist(influence), bias

    def worst_case() -> WorstCase:
        cases = [(part.worst_case(), share) for part, share in counted]
        if not cases:
            return WorstCase(np.zeros((1, 1)), np.zeros((1, 1)), summaries.design.all_rows)
        harm = with_others([-share * case.fall[0] for case, share in cases], parts_hit)
        gain = with_others([share * case.rise[0] for case, share in cases], parts_hit)
        return WorstCase(-harm, gain, Strata.side_by_side([case.strata for case, _ in cases]))

    return from_rows(
        summaries,
        value,
        bounds,
        lambda: influence_and_bias()[0],
        worst_case,
        bias=lambda: influence_and_bias()[1] if np.isfinite(value) else 0.0,
        no_skill=lambda: np.array([mean(np.concatenate([part.chance() for part in parts]))]),
        left_out=np.isnan(values).nonzero()[0].tolist(),
    )


def with_others(changes: Sequence[Floats] | Floats, parts_hit: int) -> Floats:
    """Each part's changes by stratum, plus the largest of as many other parts as a row can hit."""
    sizes = [len(own) for own in changes]
    flat = np.concatenate(changes)
    largest = np.maximum.reduceat(flat, np.cumsum(sizes) - sizes)
    top = np.sort(largest)[-parts_hit:]
    together: Floats = flat + (top.sum() - np.maximum(largest, top[0])).repeat(sizes)
    return together[None]
