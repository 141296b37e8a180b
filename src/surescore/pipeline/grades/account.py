"""What a report on grades says beside its estimates: what was counted, the spread, and notes."""

from collections.abc import Iterator, Sequence

import numpy as np

from surescore.messages import Note, joined, option
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.sample import sample_diagnostics
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.grades.samples import samples_of
from surescore.pipeline.reporting.draft import Draft
from surescore.results import Entry
from surescore.results.records import slice_text
from surescore.summaries.model import Summaries
from surescore.summaries.sums import dot, weighted_sum

_MUCH_WIDER = 1.5
_ROUNDING = 1e-12
"""Of the models' own values. A difference's interval that is narrower has no width."""


def add_account(draft: Draft, context: DiagnosticContext) -> None:
    dataset, own, data = context.dataset, context.summaries, draft.data
    if not dataset.paired:
        own = [summarise(each.rows, each.models, None, ())[0] for each in samples_of(dataset)]
        data["rows"], data["groups"] = round(sum(s.design.n for s in own)), dataset.groups_given
        notes = (note for each in own for note in sample_diagnostics(each.design))
        draft.findings.notes += dict.fromkeys(notes)
    data["sd"] = {each.model.name: _standard_deviation(each) for each in own}
    if bounds := dataset.models[0].bounds:
        data["bounds"] = list(bounds)
    if tries := [each.model.tries for each in own if each.model.tries is not None]:
        data["tries"] = [int(min(t.min() for t in tries)), int(max(t.max() for t in tries))]
    draft.remark = _spread_remark(data["sd"])
    draft.findings.notes += _constant_differences(draft)


def _standard_deviation(summaries: Summaries) -> float:
    """Of the rows' numbers. Weights reduce the degrees of freedom, as `np.cov`'s `aweights` do."""
    rows, total = summaries.rows, summaries.design.total
    centred = summaries.scores - weighted_sum(summaries.scores, rows) / total
    squares = dot(centred, centred if rows.total_weight is None else centred * rows.total_weight)
    return float(np.sqrt(np.divide(squares, total - total / summaries.design.effective_n)))


def _spread_remark(deviations: dict[str, float]) -> str:
    widest, steadiest = (pick(deviations, key=deviations.__getitem__) for pick in (max, min))
    if not deviations[widest] > _MUCH_WIDER * deviations[steadiest]:
        return ""
    return (
        f"From row to row {widest} varies more than {steadiest}: standard deviations "
        f"{joined([f'{deviations[name]:.3g}' for name in (widest, steadiest)])}."
    )


def _constant_differences(draft: Draft) -> Iterator[Note]:
    """A difference that is the same in every row has no spread to make an interval from."""
    estimates, models = draft.findings.estimates, draft.names.models
    size = max(abs(each.value.item()) for each in estimates.values())
    flat = [
        f"{models[a]} minus {models[b]}"
        for (_, a, b), each in estimates.items()
        if b is not None and each.limits.high[0] - each.limits.low[0] <= _ROUNDING * size
    ]
    if flat := list(dict.fromkeys(flat or _flat_slices(draft.sliced, size))):
        mend = f"Give {option('bounds')}" if "bounds" not in draft.data else ""
        if draft.options.method != "auto":
            mend = f"{mend} and leave" if mend else "Leave"
            mend += f" out {option('method')}"
        yield Note(
            "no_width",
            f"The interval of {joined(flat)} has no width, because the difference is the same in "
            f"every row. That does not make it certain. {mend} to allow for a row that differs.",
        )


def _flat_slices(entries: Sequence[Entry], size: float) -> list[str]:
    return [
        f"{each.model} minus {each.versus} in {slice_text(each.slice)}"
        for each in entries
        if each.versus is not None and each.estimate.high - each.estimate.low <= _ROUNDING * size
    ]
