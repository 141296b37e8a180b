"""What the notes look over."""

from collections.abc import Sequence
from typing import NamedTuple

from surescore.aliases import Ints
from surescore.data.dataset import Dataset
from surescore.messages import listing, option
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Findings
from surescore.summaries.model import Summaries


def look_at(names: Sequence[str], metrics: Sequence[Metric]) -> str:
    """Advice to use these metrics: those that the report holds, or else how to get the first."""
    if held := [name for name in names if any(metric.name == name for metric in metrics)]:
        return f"look at {' or '.join(held)}"
    return f"ask for {option('metrics', names[0])}"


class DiagnosticContext(NamedTuple):
    """All that was found, for the notes to look over."""

    dataset: Dataset
    summaries: Sequence[Summaries]
    metrics: Sequence[Metric]
    findings: Findings

    @property
    def as_reported(self) -> Sequence[Summaries]:
        """The summaries, at the prevalence if one was given."""
        share = self.dataset.prevalence
        return self.summaries if share is None else [s.at_prevalence(share) for s in self.summaries]

    def classes(self, codes: Ints | Sequence[int]) -> str:
        labels = [self.dataset.classes[code] for code in codes]
        # A bare number would read as a count.
        return listing(labels) if isinstance(labels[0], str) else f"class {listing(labels)}"

    def look_at(self, *names: str) -> str:
        return look_at(names, self.metrics)

    def about(self, models: Sequence[int]) -> str:
        """The start of a sentence about these models, if there are others."""
        if len(self.summaries) == 1:
            return "The model"
        return listing([self.summaries[model].model.name for model in models])
