"""How far risks are from how often they came true."""

from dataclasses import replace
from math import inf, pi, sqrt

import numpy as np
from scipy.special import ndtr, softmax

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.partitioned import map_partitions, map_reduce
from surescore.engines.regroup import entry
from surescore.statistics.by_row import from_rows
from surescore.statistics.means import one_more_of_mean
from surescore.statistics.statistic import Remainder, Statistic, WorstCase, once
from surescore.summaries.groups import GroupCells, group_cells
from surescore.summaries.influence import Influence
from surescore.summaries.model import Summaries
from surescore.summaries.ranking.score_table import threshold_scale
from surescore.summaries.sums import dot, sum_by

BINS = 10


def outcomes_and_risks(summaries: Summaries) -> tuple[Bools, Floats]:
    """For many classes: whether the top label is right, and its probability."""
    truth, scores = summaries.rows.truth, summaries.scores
    if scores.ndim == 1:
        return truth == summaries.positive, threshold_scale(summaries.model).astype(np.float64)
    both = map_partitions(_top_label, truth, scores, summaries.model.scale == "logit")
    return entry(both, 0), entry(both, 1)


def _top_label(truth: Ints, scores: Floats, logits: bool) -> tuple[Bools, Floats]:
    scores = softmax(scores, axis=1) if logits else scores
    return scores.argmax(axis=1) == truth, scores.max(axis=1).astype(np.float64)


def spiegelhalter(summaries: Summaries) -> float:
    """The z statistic of the test that plain rows' risks are the true ones."""
    happened, risk = outcomes_and_risks(summaries)
    tilt = (1 - 2 * risk) * summaries.total_weights
    variance = dot(tilt, (1 - 2 * risk) * risk * (1 - risk))
    return float(dot(happened - risk, tilt) / np.sqrt(variance))


def observed_over_expected(summaries: Summaries) -> Statistic:
    (happened, risk), design = outcomes_and_risks(summaries), summaries.design
    expected = np.float64(dot(risk, summaries.total_weights))
    value = design.classes.weight[summaries.sides[0]] / expected if expected else np.nan

    def worst_case() -> WorstCase:
        """One more positive was given no risk, and one more negative the highest."""
        strata = design.against_rest(np.array(summaries.sides[:1]))
        event, foretold = strata.typical_weight[0] * (1, risk.max())
        fall, rise = -value * foretold / (expected + foretold), event / expected
        return WorstCase(np.array([[0, fall]]), np.array([[rise, 0]]), strata)

    return from_rows(
        summaries, value, (0.0, inf), lambda: (happened - value * risk) / expected, worst_case
    )


def calibration_error(summaries: Summaries) -> Statistic:
    """The summed sizes of the bins' gaps. The delta method would ignore its bias."""
    (happened, risk), design = outcomes_and_risks(summaries), summaries.design
    bins: Ints = np.minimum((risk * BINS).astype(np.intp), BINS - 1)
    miss = (happened - risk) / design.total
    gaps = sum_by(bins, miss * summaries.total_weights, BINS)
    value = min(float(np.abs(gaps).sum()), 1)
    errors = once(lambda: _bin_errors(summaries, bins, risk, miss, gaps))

    def worst_case() -> WorstCase:
        case = one_more_of_mean(value, design.total, design.all_rows, value - 1, 1)
        return WorstCase(np.maximum(case.fall, -value), case.rise, case.strata)

    @once
    def bias() -> float:
        """Half the most that noise can add to the gaps' sizes, which is where they are small."""
        noisy = errors() > 0
        least = np.maximum(np.abs(gaps[noisy]) / errors()[noisy] - 1, 0)
        excess = np.exp(-least * least / 2) / sqrt(2 * pi) - least * ndtr(-least)
        return dot(errors()[noisy], excess)

    statistic = from_rows(
        summaries,
        value,
        (0.0, 1.0),
        lambda: map_partitions(np.take, np.sign(gaps), bins) * miss - value / design.total,
        worst_case,
        bias=bias,
        remainder=lambda: Remainder((bias(), bias())),
        classic=None,
    )

    def influence() -> Influence:
        """Gaps near zero may change sign, and then vary whatever the rows' influence."""
        found = statistic.influence()
        least = dot(errors(), errors()) / 2
        return replace(found, row_variance=np.maximum(found.row_variance, least))

    return replace(statistic, influence=once(influence))


def _bin_errors(
    summaries: Summaries, bins: Ints, risk: Floats, miss: Floats, gaps: Floats
) -> Floats:
    """Each bin's standard error: as seen, or as its risks promise, whichever is larger."""
    rows = summaries.rows
    squared = 1.0 if rows.squared_weight is None else rows.squared_weight
    spreads = miss**2, risk * (1 - risk) / summaries.design.total**2
    variances = [sum_by(bins, one * squared, BINS) for one in spreads]
    if rows.group is not None and rows.n_groups > 1:
        mean = gaps / rows.n_groups

        def spread(found: GroupCells) -> tuple[Floats, Floats]:
            squares = (found.weight - mean.take(found.cell)) ** 2
            return sum_by(found.cell, squares, BINS), sum_by(found.cell, None, BINS)

        cells = group_cells(rows, bins, BINS, miss * summaries.total_weights)
        squares, present = map_reduce(spread, cells)
        squares += (rows.n_groups - present) * mean**2
        variances.append(squares * rows.n_groups / (rows.n_groups - 1))
    errors: Floats = np.sqrt(np.max(variances, axis=0))
    return errors
