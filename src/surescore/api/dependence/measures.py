"""The estimates of `dependence`, each by the method that suits the two columns' kinds."""

from math import log2, nan

import numpy as np
from scipy.special import entr

from surescore.aliases import Ints
from surescore.data.dataset import Model, Rows
from surescore.data.variables import Variable
from surescore.inference.default.limits import METHOD
from surescore.inference.dependence import correlation, neighbours
from surescore.inference.distributions import normal_quantile
from surescore.inference.methods import interval
from surescore.metrics.entropies import mutual_info, mutual_info_corrected
from surescore.pipeline.estimation.closed_form import summarise
from surescore.results import Estimate


def undefined(reason: str, n: int, level: float) -> Estimate:
    return Estimate(nan, level=level, n=n, reason=reason)


def correlations(x: Variable, y: Variable, level: float) -> dict[str, Estimate]:
    n = len(x.codes)
    if unordered := [each.name for each in (x, y) if not each.ordered]:
        lacking = undefined(f"the categories of {unordered[0]!r} have no order", n, level)
        return {"pearson": lacking, "spearman": lacking}

    def estimate(found: correlation.Correlation) -> Estimate:
        limits, p = found.limits(level), found.p_value()
        return Estimate(found.value, *limits, level=level, method=METHOD, n=n, chance=0, p_value=p)

    if x.numbers is None or y.numbers is None:
        name = x.name if x.numbers is None else y.name
        linear = undefined(f"the categories of {name!r} have an order but no distances", n, level)
    else:
        linear = estimate(correlation.pearson(x.numbers[x.codes], y.numbers[y.codes]))
    return {"pearson": linear, "spearman": estimate(correlation.spearman(x.codes, y.codes))}


def information(
    x: Variable, y: Variable, p_value: float, level: float, random: np.random.Generator
) -> dict[str, Estimate]:
    """No lower limit is above 0 unless the test of independence, of this p-value, agrees."""
    n = len(x.codes)

    def estimate(value: float, low: float, high: float, method: str, chance: float) -> Estimate:
        low = min(low, value) if p_value < 1 - level else 0.0
        return Estimate(
            value, low, high, level=level, method=method, n=n, chance=chance, p_value=p_value
        )

    if x.labels and y.labels:
        counted = _from_counts(x, y, level)
        by_chance = {mutual_info.name: _by_chance(x.codes, y.codes, random)}
        return {
            name: estimate(*figures, METHOD, by_chance.get(name, 0.0))
            for name, figures in counted.items()
        }
    if n < neighbours.FEWEST_ROWS:
        reason = f"a continuous column needs at least {neighbours.FEWEST_ROWS} rows"
        return {mutual_info.name: undefined(reason, n, level)}
    if x.labels or y.labels:
        category, other = (x, y) if x.labels else (y, x)
        found, method = neighbours.with_categories(category.codes, other.codes, random), "ross"
    else:
        found, method = neighbours.between_continuous(x.codes, y.codes, random), "kraskov"
    low, high = found.limits(level)
    if is_sparse(x, y):  # rare categories hide what they hold
        high = found.most
    return {mutual_info.name: estimate(min(max(found.value, 0), found.most), low, high, method, 0)}


def is_sparse(x: Variable, y: Variable) -> bool:
    """Whether the categories are too many for the rows, so that the usual intervals fail."""
    cells = (len(x.labels) or 3) * (len(y.labels) or 3)
    return bool(x.labels or y.labels) and len(x.codes) < 3 * cells


def _from_counts(x: Variable, y: Variable, level: float) -> dict[str, tuple[float, float, float]]:
    """The value and limits, plain and corrected, as `evaluate` has them for two sets of labels."""
    few, many = sorted((x, y), key=lambda each: len(each.labels))
    metrics = [mutual_info, mutual_info_corrected]
    rows = Rows(few.codes, len(many.labels))
    (summaries,) = summarise(rows, [Model(many.name, many.codes)], None, metrics)
    statistics = [metric.compute(summaries) for metric in metrics]
    lows, highs, _ = interval(statistics[0], "auto", level)
    low, high, plain = float(lows[0]), float(highs[0]), float(statistics[0].value[0])
    if is_sparse(x, y):
        # The jackknife misses most of the bias here; this is the most that it can be (Paninski).
        n, cells = len(x.codes), len(x.labels) * len(y.labels)
        low = min(low, plain - log2(1 + (cells - 1) / n) - normal_quantile(level) / n**0.5)
    else:
        high = min(high, log2(len(few.labels)))
    return {
        metric.name: (value := float(statistic.value[0]), max(low, 0), max(high, value))
        for metric, statistic in zip(metrics, statistics, strict=True)
    }


def _by_chance(x: Ints, y: Ints, random: np.random.Generator) -> float:
    """The mutual information that these columns show, on average, once shuffled."""

    def entropy(codes: Ints) -> float:
        return float(entr(np.unique(codes, return_counts=True)[1] / len(codes)).sum() / np.log(2))

    shuffles = int(np.clip(1_000_000 // len(x), 3, 200))
    joint = np.mean([entropy(x << 32 | random.permutation(y)) for _ in range(shuffles)])
    return max(entropy(x) + entropy(y) - float(joint), 0.0)
