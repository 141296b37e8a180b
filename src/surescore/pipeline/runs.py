"""Models with several training runs: their estimates, and what a report says of the runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from surescore.data.dataset import Dataset
from surescore.data.runs import each_run
from surescore.data.take import require_in_memory
from surescore.inference.differences import joined_tests
from surescore.inference.distributions import Interval
from surescore.inference.runs import RunLuck, difference_over_runs, interval_over_runs
from surescore.messages import Note, joined, option
from surescore.metrics.metric import Metric
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.estimation.closed_form import closed_form
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.estimation.measurement import Measured, Measurement
from surescore.pipeline.reporting.draft import Draft
from surescore.results.schema import RunDoubt
from surescore.statistics.runs import RunMean, difference_of_means, run_means
from surescore.summaries.model import Summaries

FEW_RUNS = 3
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class OverRuns(Measurement):
    """Its findings are of each recipe, and its summaries of each run."""

    def on(self, dataset: Dataset, cross_fitted: Dataset | None = None) -> Measured:
        require_in_memory(dataset.rows, option("run"))
        return super().on(each_run(dataset), cross_fitted and each_run(cross_fitted))

    def _on(self, dataset: Dataset) -> Measured:
        summaries, findings = self.summaries(dataset, paired=True), Findings()
        recipes = [[*runs] for _, runs in groupby(summaries, lambda run: run.model.recipe)]
        for metric in self.metrics:
            means = [self._add_own(findings, metric, *each) for each in enumerate(recipes)]
            for a, b in self.pairs if metric.has_interval else ():
                self._add_difference(findings, metric, (a, b), zip(means[a], means[b], strict=True))
        return Measured(findings, summaries, None)

    def _add_own(
        self, findings: Findings, metric: Metric, model: int, runs: Sequence[Summaries]
    ) -> list[RunMean]:
        whole, parts = run_means([metric.compute(run) for run in runs])
        found = [interval_over_runs(part, self.options.level) for part in parts]
        lows, highs, methods = zip(*(limits for limits, _ in found), strict=True)
        own = Estimates.of(whole, Interval(np.concatenate(lows), np.concatenate(highs), methods[0]))
        findings.estimates[metric.name, model, None] = own._replace(runs=_joined(found))
        return parts

    def _add_difference(
        self,
        findings: Findings,
        metric: Metric,
        pair: tuple[int, int],
        parts: Iterator[tuple[RunMean, RunMean]],
    ) -> None:
        values, found = [], []
        for first, second in parts:
            gap = difference_of_means(first, second, metric.needs != "labels", metric.top)
            values.append(gap.value)
            found.append(difference_over_runs(gap, first, second, self.options.level))
        tested = joined_tests([test for test, _ in found])
        findings.add_difference(metric, *pair, np.concatenate(values), tested)
        findings.estimates[metric.name, *pair] = findings.of(metric, *pair)._replace(
            runs=_joined(found)
        )


def _joined(found: Sequence[tuple[object, RunLuck | None]]) -> RunLuck | None:
    """The parts' components as one."""
    parts = [luck for _, luck in found if luck]
    return RunLuck(*map(np.hstack, zip(*parts, strict=True))) if len(parts) == len(found) else None


def of_each_run(context: DiagnosticContext, measurement: Measurement) -> DiagnosticContext:
    """The notes look over each run by itself, so that they can name one that failed."""
    level = measurement.options.level
    findings = closed_form(context.summaries, measurement.metrics, (), "auto", level)
    return context._replace(dataset=each_run(context.dataset), findings=findings)


def add_runs(draft: Draft, dataset: Dataset) -> None:
    """Say how many runs there were, and how much of the doubt they bring."""
    counts = draft.data["runs"] = {model.name: len(model.runs or ()) for model in dataset.models}
    doubts = draft.data["doubt_from_runs"] = list(_doubts(draft))
    draft.findings.notes[:0] = _on_few_runs(counts)
    if max(counts.values()) > 1 and any(m.name.startswith("threshold") for m in draft.metrics):
        text = (
            "Each run has its own threshold. The table gives their mean, which fits none of them."
        )
        draft.findings.notes.append(Note("mean_threshold", text))
    draft.remark = f"{_on_doubt(doubts, draft)} {draft.remark}".strip()


def _doubts(draft: Draft) -> Iterator[RunDoubt]:
    """One for each defined estimate that has more than one run behind it."""
    names = draft.names
    for (metric, a, b), found in draft.findings.estimates.items():
        shares = found.runs.share.tolist() if found.runs else []
        for share, value, code in zip(shares, found.value, found.classes, strict=False):
            if np.isfinite(value):
                yield {
                    "metric": metric,
                    "model": names.models[a],
                    "versus": None if b is None else names.models[b],
                    "label": names.label(code),
                    "share": share,
                }


def _on_doubt(doubts: Sequence[RunDoubt], draft: Draft) -> str:
    """Of the first metric, which the verdict rests on: its differences if there are any."""
    name, several = draft.metrics[0].name, len(draft.names.models) > 1
    shares = [d["share"] for d in doubts if d["metric"] == name and bool(d["versus"]) == several]
    if not shares:
        return ""
    share = round(float(np.median(shares)), 2)
    more, less = ("runs", "rows") if share > 0.5 else ("rows", "runs")
    if draft.data.get("groups"):
        more, less = (each.replace("rows", "groups") for each in (more, less))
    advice = (
        f"more {more} would narrow it most"
        if abs(share - 0.5) > 0.1
        else "more of either would help"
    )
    if max(share, 1 - share) >= _NEARLY_ALL:
        advice = f"more {more} would narrow it, and more {less} would do little"
    return (
        f"{'Typically ' * (len(shares) > 1)}{share:.0%} of the doubt comes from the training runs "
        f"and {1 - share:.0%} from the rows: {advice}."
    )


def _on_few_runs(counts: dict[str, int]) -> Iterator[Note]:
    if single := [name for name, count in counts.items() if count == 1]:
        yield Note(
            "one_run",
            f"There is only one run of {joined(single)}, so the luck of its seeds is not counted: "
            f"another run could score otherwise. Train it at least {FEW_RUNS} times.",
        )
    if few := [name for name, count in counts.items() if 1 < count < FEW_RUNS]:
        yield Note(
            "few_runs",
            f"Two runs of {joined(few)} say little of how runs vary, so the intervals are wide. A "
            "third would narrow them most.",
        )
