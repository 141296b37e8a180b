"""What the notes look over."""

from collections.abc import Sequence
from typing import NamedTuple

from surescore.aliases import Ints
from surescore.data.dataset import Dataset
from surescore.messages import listing
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.estimates import Findings
from surescore.summaries.model import Summaries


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

    def about(self, models: Sequence[int]) -> str:
        """The start of a sentence about these models, if there are others."""
        if len(self.summaries) == 1:
            return "The model"
        return listing([self.summaries[model].model.name for model in models])
