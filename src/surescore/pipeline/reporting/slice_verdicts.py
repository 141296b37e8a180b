"""What the slices add to the verdict: a fall, a gap, a trend, a new slice, and a search's finds."""

from collections.abc import Iterator, Mapping, Sequence
from math import isnan

import numpy as np

from surescore.aliases import Label
from surescore.inference.multiplicity import holm
from surescore.messages import counted, joined
from surescore.pipeline.reporting.verdicts import with_interval
from surescore.results import Entry
from surescore.results.estimate import EXACT, lead
from surescore.results.records import slice_text
from surescore.results.schema import Data, Settings


def on_slices(
    entries: Sequence[Entry], overall: Sequence[Entry], data: Data, settings: Settings, first: str
) -> Iterator[str]:
    """`first` is the metric that the verdict leads with."""
    if not (entries or "search" in data):
        return
    listed = {tuple(facts["slice"].items()) for facts in data.get("slices", ())}
    differences = [e for e in entries if e.metric == first and e.versus and e.slice in listed]
    yield _on_falls(differences, overall, settings, first)
    patterns = _on_gaps(entries, data, settings["level"]), _on_trends(entries, data, settings)
    is_told = any(patterns) or differences
    yield from patterns if is_told else [_on_weak(entries, data, settings, first)]
    for entry in entries:
        if entry.metric in settings.get("derived", ()) and entry.metric.startswith("new_slice("):
            yield _on_new_slice(entry, data)
            break
    if "search" in data:
        yield _on_search(entries, data)


def _surely(entries: Sequence[Entry], level: float) -> list[Entry]:
    """Those that differ from zero, allowing for them all; the surest first."""
    if entries and entries[0].estimate.method == EXACT:
        return sorted(filter(_size, entries), key=_size, reverse=True)
    p_values = holm(np.array([each.estimate.p_value for each in entries], float))
    return [entries[at] for at in p_values.argsort(kind="stable") if p_values[at] < 1 - level]


def _size(entry: Entry) -> float:
    return float(np.nan_to_num(abs(entry.estimate - entry.metric.startswith("ratio("))))


def _whose(entry: Entry, data: Data) -> str:
    """`fpr`, or `fpr of cat for new`, from `gap(fpr)`."""
    of_class = "" if entry.label is None else f" of {entry.label}"
    of_model = f" for {entry.model}" * (len(data["models"]) > 1)
    return entry.metric[entry.metric.index("(") + 1 : -1] + of_class + of_model


def _on_falls(
    differences: Sequence[Entry], overall: Sequence[Entry], settings: Settings, first: str
) -> str:
    """Where the model on trial lost. If it is behind and no baseline was named, the models may be
    the other way round, so where it won comes first."""
    if len({each.versus for each in differences}) != 1:
        return ""
    sign = -1 if settings["directions"][first] == "lower" else 1
    ahead = {e.model: e for e in overall if e.metric == first and e.versus and e.label is None}
    shown = [each for each in _surely(differences, settings["level"]) if each.model in ahead]
    falls = [each for each in shown if sign * lead(each.estimate) < 0]
    is_behind = any(each.outcome in ("worse", "lower") for each in ahead.values())
    if is_behind and settings["baseline"] is None:
        falls = [each for each in shown if sign * lead(each.estimate) > 0] or falls
    if not falls:
        return ""
    fall = max(falls, key=lambda each: abs(lead(each.estimate)))
    others = list({slice_text(each.slice): None for each in falls if each.slice != fall.slice})
    return (
        f"In {slice_text(fall.slice)}, {fall.model} is {fall.outcome} than {fall.versus}: "
        f"{with_interval(fall.estimate, signed=True)}{_also_in(others)}."
    )


def _also_in(others: Sequence[str]) -> str:
    return f"; also in {joined(others, 3)}" if others else ""


def _on_weak(entries: Sequence[Entry], data: Data, settings: Settings, first: str) -> str:
    """The slices in which one model is worse than in the rest, on the first metric."""
    weak = {
        tuple(facts["slice"].items())
        for facts in data.get("slices", ())
        for flag in facts["flags"]
        if (flag["metric"], flag["label"], flag["outcome"]) == (first, None, "worse")
    }
    if not (own := [each for each in entries if each.metric == first and each.slice in weak]):
        return ""
    own.sort(key=lambda each: each.estimate, reverse=settings["directions"][first] == "lower")
    others = [slice_text(each.slice) for each in own[1:]]
    return (
        f"In {slice_text(own[0].slice)} it is worse than in the rest: "
        f"{with_interval(own[0].estimate)}{_also_in(others)}."
    )


def _reference(entry: Entry, data: Data) -> str:
    columns = dict(entry.slice).keys()
    return next(_text(each) for each in data["reference"] if each.keys() == columns)


def _text(slice: Mapping[str, Label | None]) -> str:
    return slice_text(tuple(slice.items()))


def _on_gaps(entries: Sequence[Entry], data: Data, level: float) -> str:
    by_test: dict[object, Entry] = {}
    for entry in entries:  # A gap and its ratio are one test.
        kind, _, metric = entry.metric.partition("(")
        if kind in ("gap", "ratio") and not isnan(entry.estimate):
            by_test.setdefault((metric, entry.model, entry.label, entry.slice), entry)
    if not (gaps := list(by_test.values())):
        return ""
    shown = _surely(gaps, level)
    gap = shown[0] if shown else max(gaps, key=lambda e: max(-e.estimate.low, e.estimate.high))
    is_gap = gap.metric.startswith("gap")
    size = f"{'gap' if is_gap else 'ratio'} of {with_interval(gap.estimate, signed=is_gap)}"
    place, reference = slice_text(gap.slice), _reference(gap, data)
    if not shown and gap.estimate.method == EXACT:
        return "There is no gap between the slices."
    if not shown:
        return (
            f"No gap between slices was shown, which does not rule one out: {_whose(gap, data)} "
            f"has a {size} in {place} against {reference}."
        )
    way = "higher" if gap.estimate > (not is_gap) else "lower"
    more = f" {counted(len(shown) - 1, 'more gap is', 'more gaps are')} beyond chance too." * (
        len(shown) > 1 and gap.estimate.method != EXACT
    )
    return f"{_whose(gap, data)} is {way} in {place} than in {reference}, a {size}.{more}"


def _on_trends(entries: Sequence[Entry], data: Data, settings: Settings) -> str:
    """That of the first metric is judged alone, as the verdict's is; the others together."""
    trends = [e for e in entries if e.metric.startswith("trend(") and not isnan(e.estimate)]
    leading = [e for e in trends if e.metric == f"trend({settings['metrics'][0]})"]
    others = [e for e in trends if settings["directions"][e.metric[6:-1]]]
    shown = _surely(leading, settings["level"]) or _surely(others, settings["level"])
    asked = [e for e in trends if e.metric in settings.get("derived", ())]
    if not (told := shown or asked):
        return ""
    trend, order = told[0], data["order"]
    change = f"{with_interval(trend.estimate, signed=True)} a {order['step']}"
    if not shown:
        return f"No trend in {_whose(trend, data)} over {order['column']} was shown: {change}."
    slices = [each["slice"] for each in data["slices"] if [*each["slice"]] == [order["column"]]]
    placed = sorted(
        (place, str(each[order["column"]]))
        for place, each in zip(order["positions"], slices, strict=True)
        if place is not None
    )
    return (
        f"{_whose(trend, data)} {'rises' if trend.estimate > 0 else 'falls'} with {order['column']}"
        f", from {placed[0][1]!r} to {placed[-1][1]!r}: {change}."
    )


def _on_new_slice(entry: Entry, data: Data) -> str:
    if isnan(entry.estimate):
        return f"{entry.metric} is undefined: {entry.estimate.reason}."
    column = ":".join(data["slices"][0]["slice"])
    expected = with_interval(entry.estimate)
    return f"In a {column} not seen, expect {_whose(entry, data)} to be {expected}."


def _on_search(entries: Sequence[Entry], data: Data) -> str:
    search, found = data["search"], data["found"]
    metric, columns = search["metric"], counted(len(search["columns"]), "column")
    if not search["slices"]:
        return "There are too few rows, or groups, to search: a slice of any size could be weak."
    if not found:
        sizes = [
            f"by {'any amount' if gap is None else f'{gap:.2g}'} in {share:.0%} of the rows"
            for share, gap in search["could_miss"]
        ]
        lack = f"{metric} falls short" if len(data["models"]) == 1 else f"a model loses on {metric}"
        return (
            f"A search of {search['slices']:,} slices of {columns} confirmed none as weak. It "
            f"could have missed one where {lack} {', or '.join(sizes)}."
        )
    worst = found[0]
    key = (metric, worst["model"], worst["versus"], tuple(worst["slice"].items()))
    estimate = next(e.estimate for e in entries if (e.metric, e.model, e.versus, e.slice) == key)
    size = with_interval(estimate, signed=worst["versus"] is not None)
    if worst["versus"] is None:
        what = f"{metric} is {worst['outcome']} than in the rest"
    else:
        what = f"{worst['model']} is {worst['outcome']} than {worst['versus']} on {metric}"
    alike = sum(all(each[k] == worst[k] for k in ("model", "outcome")) for each in found)
    others = len(found) - alike
    return (
        f"A search of {columns} confirmed {counted(alike, 'slice')} in which {what}, "
        f"{'most of all ' * (alike > 1)}{_text(worst['slice'])}: {size} in "
        f"{counted(worst['rows'], 'row')}."
    ) + f" It has {counted(others, 'other finding')}." * bool(others)
