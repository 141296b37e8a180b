"""The estimates for a set of graded rows."""

from dataclasses import dataclass, replace

from surescore.data.dataset import Dataset
from surescore.pipeline.estimation.estimates import Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.grades.samples import on_separate_samples
from surescore.pipeline.grades.win_rates import paired_win_rate, unpaired_win_rate

_ROUNDING = 1e-12
"""As a share of a model's own value."""


@dataclass(frozen=True)
class GradeMeasurement(Measurement):
    def on(self, dataset: Dataset, cross_fitted: Dataset | None = None) -> Measured:
        own, of_pairs = self, [metric for metric in self.metrics if metric.of_pairs]
        if of_pairs:
            own = replace(self, metrics=[metric for metric in self.metrics if not metric.of_pairs])
        measured = own._on(dataset) if dataset.paired else on_separate_samples(own, dataset)
        for metric in of_pairs:
            for pair in self.pairs:
                # Where lower is better, a model wins on the rows where its rival is higher.
                order = pair[::-1] if self.options.better == "lower" else pair
                a, b = (measured.summaries[at] for at in order)
                measured.findings.estimates[metric.name, *pair] = (
                    paired_win_rate(a, b, self.options)
                    if dataset.paired
                    else unpaired_win_rate(dataset, a.model, b.model, self.options)
                )
        if self.pairs:
            _drop_rounding(measured.findings)
        return measured


def _drop_rounding(findings: Findings) -> None:
    """A difference that is the same in every row has no width, whatever rounding gave it."""
    for (name, a, b), each in findings.estimates.items():
        own = findings.estimates.get((name, a, None), each).value[0]
        if b is not None and each.limits.high[0] - each.limits.low[0] <= _ROUNDING * abs(own):
            limits = each.limits._replace(low=each.value, high=each.value)
            findings.estimates[name, a, b] = each._replace(limits=limits)
