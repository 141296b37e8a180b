"""What a report says of its proxy: what it alone would give, how often it agrees, what it adds."""

from collections.abc import Iterator
from functools import partial
from math import isfinite
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.inference.proxy import labels_to_be_worth
from surescore.messages import Note, counted, joined, option
from surescore.pipeline.estimation.estimates import Estimates
from surescore.pipeline.proxy.measurement import ProxyFindings
from surescore.pipeline.proxy.sampling import sampling_notes
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.verdicts import rounded_up
from surescore.render import digits
from surescore.results import Entry
from surescore.results.schema import ProxyEstimate, ProxyFacts
from surescore.statistics.statistic import known

FEW_LABELS = 30


def check_labelled(dataset: Dataset) -> None:
    assert dataset.labelled is not None
    rows, given = dataset.rows, dataset.labelled
    if (np.count_nonzero(given) if rows.count is None else rows.count.sum(where=given)) < 2:
        raise InputError(
            f"With {option('proxy')}, fewer than two of the rows that count have the truth. Give "
            f"it on some rows drawn at random, {FEW_LABELS} or more."
        )
    if rows.group is not None and np.ptp(rows.group[given]) == 0:
        raise InputError(
            f"With {option('proxy')}, all rows that have the truth are in one group, which says "
            "nothing of how groups vary. Label rows from many groups, drawn at random."
        )


def add_proxy(draft: Draft, dataset: Dataset, labelled: Dataset) -> None:
    """The draft has counted the labelled rows only."""
    data, findings, rows = draft.data, draft.findings, dataset.rows
    assert isinstance(findings, ProxyFindings)
    labels = data["rows"] or 0
    total = data["rows"] = len(rows.truth) if rows.count is None else round(rows.count.sum())
    facts: ProxyFacts = {
        "labelled": labels,
        "groups": data["groups"],
        **_agreement(labelled),
        "estimates": list(_estimates(draft, findings, labels, total)),
    }
    data["groups"], data["proxy"] = dataset.groups_given, facts
    draft.remark = " ".join(filter(None, [_remark(draft, facts), draft.remark]))
    draft.more = partial(_more, draft, facts)
    if labels == total:
        text = f"{option('proxy')} has no effect, since every row has the truth."
        findings.notes.append(Note("idle_option", text))
        return
    draft.notes = [*draft.notes, *sampling_notes(dataset)]
    narrowed = {name for name, *_ in findings.alone}
    if rest := [m.name for m in draft.metrics if m.has_interval and m.name not in narrowed]:
        text = (
            f"The proxy cannot narrow {joined(rest)}, for which only the "
            f"{counted(labels, 'labelled row')} count."
        )
        findings.notes.append(Note("labels_alone", text))


def _agreement(labelled: Dataset) -> ProxyFacts:
    count, agreement, correlation = labelled.rows.count, {}, {}
    for model in labelled.models:
        pair: Any = labelled.rows.truth, labelled.rows.proxy
        if model.proxy is not None and model.scores is not None:
            pair = model.scores, model.proxy
            own, other = (each - np.average(each, weights=count) for each in pair)
            products = np.average([own * other, own * own, other * other], 1, count)
            correlation[model.name] = _stored(products[0] / np.sqrt(products[1] * products[2]))
        agreement[model.name] = float(np.average(pair[0] == pair[1], weights=count))
    return {"agreement": agreement, "correlation": correlation}


def _estimates(
    draft: Draft, findings: ProxyFindings, labels: int, rows: int
) -> Iterator[ProxyEstimate]:
    models = draft.names.models
    for (metric, model, versus), (alone, by_proxy) in findings.alone.items():
        ratio = _width(alone) / _width(findings.estimates[metric, model, versus])
        worth = np.fmin(labels * np.maximum(known(ratio), 1) ** 2, rows)
        for at, code in enumerate(alone.classes):
            yield {
                "metric": metric,
                "model": models[model],
                "versus": None if versus is None else models[versus],
                "label": draft.names.label(code),
                "labels_alone": [_stored(each[at]) for each in (alone.value, *alone.limits[:2])],
                "proxy_alone": _stored(by_proxy[at]),
                "worth": round(worth[at]),
            }


def _width(estimates: Estimates) -> Floats:
    return estimates.limits.high - estimates.limits.low


def _stored(number: float) -> float | None:
    return float(number) if isfinite(number) else None


def _remark(draft: Draft, facts: ProxyFacts) -> str:
    """On the first metric, unless it is given class by class or for over two models."""
    labels, name = counted(facts["labelled"], "true label"), draft.metrics[0].name
    said = f"The proxy agrees with {_span(facts['agreement'], True)} of the {labels}"
    if max(facts["agreement"].values()) < 0.5 and any(facts["correlation"].values()):
        alike = _span(facts["correlation"], False)
        said = f"The proxy has a correlation of {alike} with the {labels}"
    found = [each for each in facts["estimates"] if each["metric"] == name]
    own = [each for each in found if each["versus"] is None and each["proxy_alone"] is not None]
    if not 0 < len(own) <= 2 or own[0]["label"] is not None:
        return f"{said}."
    several, worth = len(found) > 1, found[-1]["worth"]
    adds = f"makes them worth about {worth:,}" if worth > facts["labelled"] else "adds nothing"
    alone = [f"{each['proxy_alone']:.3g}" + f" for {each['model']}" * several for each in own]
    return (
        f"{said} and {adds}{' for the difference' * several}; alone it would say {joined(alone)}."
    )


def _span(by_model: dict[str, float] | dict[str, float | None], as_percent: bool) -> str:
    known = sorted(each for each in by_model.values() if each is not None)
    ends = (digits.percent(100 * x) if as_percent else f"{x:.2f}" for x in (known[0], known[-1]))
    return " to ".join(dict.fromkeys(ends))


def _more(draft: Draft, facts: ProxyFacts, difference: Entry, growth: float) -> str:
    """What would make the sample worth so many times as much: labels alone, if they can."""
    labels, rows, groups = facts["labelled"], draft.data["rows"] or 0, draft.data["groups"]
    worth = next(
        (
            each["worth"]
            for each in facts["estimates"]
            if each["metric"] == difference.metric
            and {each["model"], each["versus"]} == {difference.model, difference.versus}
        ),
        labels,
    )
    # More labels in the same few groups would not do.
    is_by_row = not groups or facts["groups"] == labels
    if is_by_row and (needed := labels_to_be_worth(growth * worth, labels, rows, worth)):
        return counted(min(rounded_up(needed - labels), rows - labels), "more true label")
    more = counted(
        rounded_up((growth - 1) * (groups or rows)), "more group" if groups else "more row"
    )
    return f"{more}, as large a share of them labelled,"
