"""Information in the truth and the predictions, in bits."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log2

from surescore.aliases import Bounds, Floats
from surescore.metrics.metric import Better, Metric, declare
from surescore.statistics.counts.entropy import Entropies, Information
from surescore.statistics.counts.formulas import Counts
from surescore.statistics.counts.tables import two_by_two
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries


@dataclass(frozen=True, kw_only=True)
class EntropyMetric(Metric):
    formula: Callable[[Entropies], Floats]
    """A sum or difference of the entropies, so that it applies to their changes too."""
    most: Callable[[int, int], float]
    """Its largest value, given how many true and predicted classes there are."""
    bounds: Bounds = (0.0, inf)
    better: Better = None
    chance_text: str = "predictions that are independent of the truth"
    size_biased: bool = True
    of_truth: bool = False
    """Whether it is divided by the truth's entropy."""
    corrected: bool = False

    def compute(self, summaries: Summaries) -> Statistic:
        return self._information(summaries).statistic(self.corrected)

    def of_counts(self, c: Counts, positives: float, negatives: float) -> Floats:
        perfect, tables = two_by_two(c, positives, negatives)
        return self.compute(perfect).value + self._information(perfect).changes(tables)

    def _information(self, summaries: Summaries) -> Information:
        size = summaries.table.n_classes
        # At least two of each, as a sample of one class does not show that there is no other.
        most = self.most(max(size, 2), max(size + summaries.table.has_outside, 2))
        return Information(summaries, self.formula, (0.0, most), self.of_truth)


@declare(EntropyMetric, better="higher", most=lambda true, _: log2(true))
def mutual_info(h: Entropies) -> Floats:
    """The bits of the truth that the predictions reveal.

    It measures dependence, not correctness, and runs high on few rows. scikit-learn gives nats.
    """
    return h.true + h.predicted - h.joint


@declare(EntropyMetric, better="higher", of_truth=True, bounds=(0.0, 1.0), most=lambda *_: 1.0)
def mutual_info_share(h: Entropies) -> Floats:
    """Mutual information as a share of the truth's entropy, which compares across tasks."""
    return mutual_info.formula(h)


@declare(EntropyMetric, better="higher", corrected=True, most=lambda true, _: log2(true))
def mutual_info_corrected(h: Entropies) -> Floats:
    """Mutual information in bits, less the jackknife's estimate of its bias."""
    return mutual_info.formula(h)


@declare(EntropyMetric, most=lambda true, _: log2(true))
def entropy_true(h: Entropies) -> Floats:
    """The bits of uncertainty about a row's class, before any prediction."""
    return h.true


@declare(EntropyMetric, most=lambda _, predicted: log2(predicted))
def entropy_pred(h: Entropies) -> Floats:
    """The entropy of the predictions, in bits."""
    return h.predicted


@declare(EntropyMetric, most=lambda true, predicted: log2(true * predicted))
def joint_entropy(h: Entropies) -> Floats:
    """The entropy of the truth and the predictions together, in bits."""
    return h.joint


@declare(EntropyMetric, better="lower", most=lambda true, _: log2(true))
def conditional_entropy(h: Entropies) -> Floats:
    """The bits of uncertainty about a row's class that remain once the prediction is known."""
    return h.joint - h.predicted
