"""What a report on grades says beside its estimates: what was counted, the spread, and notes."""

from collections.abc import Iterator

import numpy as np

from surescore.messages import Note, joined, option
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.pipeline.diagnostics.sample import sample_diagnostics
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import pairs_to_test
from surescore.pipeline.grades.samples import samples_of
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.entries import make_entries
from surescore.pipeline.reporting.verdicts import p_text, with_interval
from surescore.results.records import slice_text
from surescore.summaries.model import Summaries
from surescore.summaries.sums import dot, weighted_sum

_MUCH_WIDER = 1.5


def add_grades(draft: Draft, context: DiagnosticContext) -> None:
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
    draft.remark = _spread_remark(data["sd"]) if len(own) > 1 else ""
    if (last := draft.metrics[-1]).of_pairs:
        if main_name((draft.options.metrics or [""])[0]) == last.name:
            draft.opening = _on_win_rates(draft, last, dataset.paired)
        else:
            draft.remark = f"{_on_win_rates(draft, last, dataset.paired)} {draft.remark}".strip()
    draft.findings.notes += _without_width(draft)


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


def _on_win_rates(draft: Draft, metric: Metric, paired: bool) -> str:
    pairs = pairs_to_test(len(draft.names.models), draft.baseline)
    rates = make_entries(draft.findings, [metric], pairs, draft.names, draft.options.level)
    rates = [each.reversed() if each.estimate < 0.5 else each for each in rates]
    where = "on a single row" if paired else "with one draw each"
    if draft.options.population:
        chances = [f"{e.model} beats {e.versus} with a chance of {e.estimate:.3f}" for e in rates]
        return f"{where.capitalize()}, {joined(chances)}."
    settled = [each for each in rates if each.outcome != "can't tell"]
    if len(rates) > 1:
        wins = joined([f"{each.model} beats {each.versus}" for each in settled])
        if not wins:
            return f"Can't tell whether any model is likelier than another to win {where}."
        return f"{where.capitalize()}, more often than not, {wins}."
    (rate,) = rates
    facts = f"{with_interval(rate.estimate)}, {p_text(rate.estimate.p_value, rate.estimate.level)}"
    if settled:
        return f"{rate.model} is likelier than {rate.versus} to win {where}: {facts}."
    return (
        f"Can't tell whether {rate.model} or {rate.versus} is likelier to win {where}: "
        f"{rate.model}'s chance is {facts}."
    )


def _without_width(draft: Draft) -> Iterator[Note]:
    """Differences, and slices. A model's own value on all rows is noted with any other metric's."""
    models = draft.names.models
    flat = [
        f"{models[a]} against {models[b]}"
        for (_, a, b), each in draft.findings.estimates.items()
        if b is not None and each.limits.low[0] == each.limits.high[0]
    ]
    flat += [
        " against ".join(filter(None, (each.model, each.versus))) + f" in {slice_text(each.slice)}"
        for each in draft.sliced
        if each.estimate.low == each.estimate.high
    ]
    if flat:
        mends = [f"give {option('bounds')}"] * ("bounds" not in draft.data)
        mends += [f"leave out {option('method')}"] * (draft.options.method != "auto")
        mend = f" To allow for a row that differs, {joined(mends)}." if mends else ""
        yield Note(
            "no_width",
            f"The interval of {joined(list(dict.fromkeys(flat)))} has no width, because every row "
            f"gives the same. That does not make it certain.{mend}",
        )
