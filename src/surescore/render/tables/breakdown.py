"""Tables with a row for each class, or for each slice."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf, isnan
from typing import Any, NamedTuple

from surescore.render.contents import Measure
from surescore.render.counted import class_rows
from surescore.render.tables import cells
from surescore.render.tables.lineup import Lineup
from surescore.render.tables.model import BRIEF, Cell, Column, Room, Table, counts, left_out, words
from surescore.results import Entry
from surescore.results.records import slice_text

_Found = Mapping[tuple[str | None, str | None], Entry]
"""One row's entries of one measure, by model and the model that is subtracted."""


class _Rows(NamedTuple):
    """The classes or slices that are shown."""

    noun: str
    leading: Sequence[Column]
    found: Mapping[Measure, Sequence[_Found]]
    footnote: str


def class_tables(lineup: Lineup, room: Room) -> list[Table]:
    entries = (each for each in lineup.report.entries if each.label is not None and not each.slice)
    found = _gathered((Measure(each.metric), each.label, each) for each in entries)
    if not found:
        return []
    # The verdict's metric leads; failing that f1, which shows both kinds of mistake.
    first = Measure(next(iter(lineup.estimates)).metric)
    lead = next(each for each in (first, Measure("f1"), *found) if each in found)
    if len(lineup.models) > 1:
        found = {lead: found[lead]} | found
    labels = list(dict.fromkeys(label for by_label in found.values() for label in by_label))
    shown, order = labels, ""
    if len(labels) > BRIEF.rows:
        shown = _weakest(lineup, lead, found[lead])[: room.rows]
        weakest = f"classes, the weakest on {lineup.name(lead.metric)}"
        order = left_out(len(shown), len(labels), weakest) or f"All {len(labels)} {weakest} first."
    sizes = class_rows(lineup.report.data)
    noun = "label" if lineup.report.data.get("multi_label") else "class"
    rows = _Rows(
        noun,
        [words(noun, shown), counts("rows", map(sizes.get, shown))],
        _in_order(found, shown),
        order,
    )
    return _tables(lineup, rows, room)


def slice_tables(lineup: Lineup, room: Room) -> list[Table]:
    sliced = [each for each in lineup.report.entries if each.slice]
    whole = [each for each in sliced if each.label is None] or sliced
    found = _gathered((Measure(each.metric, each.label), each.slice, each) for each in whole)
    facts = {tuple(each["slice"].items()): each for each in lineup.report.data.get("slices") or ()}
    slices = list(dict.fromkeys([*facts, *(each.slice for each in sliced)]))
    if not slices:
        return []
    shown = slices
    if len(slices) > room.rows:
        known = {each: facts.get(each, {}) for each in slices}
        shown = sorted(slices, key=lambda x: (not known[x].get("flags"), -known[x].get("rows", 0)))
        shown = shown[: room.rows]
    about = [facts.get(each, {}) for each in shown]
    leading = [
        words("slice", map(slice_text, shown)),
        counts("rows", (each.get("rows") for each in about)),
        counts("groups", (each.get("groups") for each in about)),
    ]
    cut = left_out(len(shown), len(slices), "slices, the flagged ones and then the largest")
    tables = _tables(lineup, _Rows("slice", leading, _in_order(found, shown), cut), room)
    findings = Column("finding", [_finding(lineup, each) for each in about], numeric=False)
    if not tables:
        return [Table.of("By slice", [*leading, findings], cut)]
    first = tables[0]
    return [Table.of(first.title, [*first.columns, findings], first.footnote), *tables[1:]]


def _finding(lineup: Lineup, about: Mapping[str, Any]) -> Cell:
    """How the slice differs from the other rows, or that it is too small to say."""
    flags = about.get("flags") or []
    if not flags:
        return Cell("too small to judge" if about.get("too_small") else "")
    worse = [flag for flag in flags if flag["outcome"] == "worse"]
    flag, *others = worse or flags
    metric = lineup.title(Measure(flag["metric"], flag.get("label")))
    whose = f" for {flag['model']}" if len(lineup.models) > 1 else ""
    more = f" and {len(others)} more" if others else ""
    return Cell(
        f"{flag['outcome']} than the rest: {metric}{whose}{more}", tone="bad" if worse else "open"
    )


def _gathered(keyed: Iterable[tuple[Measure, Any, Entry]]) -> dict[Measure, dict[Any, _Found]]:
    found: dict[Measure, dict[Any, Any]] = {}
    for measure, row, entry in keyed:
        found.setdefault(measure, {}).setdefault(row, {})[entry.model, entry.versus] = entry
    return found


def _in_order(
    found: Mapping[Measure, Mapping[Any, _Found]], rows: Sequence[Any]
) -> dict[Measure, list[_Found]]:
    return {measure: [by_row.get(row, {}) for row in rows] for measure, by_row in found.items()}


def _weakest(lineup: Lineup, measure: Measure, by_label: Mapping[Any, _Found]) -> list[Any]:
    sign = -1 if lineup.direction(measure) == "lower" else 1

    def strength(label: Any) -> float:
        entry = by_label[label].get((lineup.anchor, None))
        return inf if entry is None or isnan(entry.estimate) else sign * entry.estimate

    return sorted(by_label, key=strength)


def _tables(lineup: Lineup, rows: _Rows, room: Room) -> list[Table]:
    """For one model, a column for each metric. For more, a table for each."""
    if len(lineup.models) < 2:
        columns = [
            _column(lineup.full_title(measure), measure, found, lineup.anchor)
            for measure, found in list(rows.found.items())[: room.rows]
        ]
        fewer = left_out(len(columns), len(rows.found), "metrics")
        return [Table.of(f"By {rows.noun}", [*rows.leading, *columns], rows.footnote, fewer)]
    models = lineup.foremost(room.models)
    tables: list[Table] = []
    for measure, found in list(rows.found.items())[: room.metrics]:
        columns = [_column(model, measure, found, model) for model in models]
        order = ""
        if len(lineup.models) == 2:
            pairs = [each.get((models[1], models[0])) for each in found]
            difference, _, outcome = cells.difference_columns("difference", pairs, lineup.level)
            columns += [difference, outcome]
            order = any(pairs) * (
                f"Differences are {models[1]} minus {models[0]}. Each outcome is for its "
                f"{rows.noun} alone: among many, some arise by chance."
            )
        title = f"{lineup.full_title(measure)} by {rows.noun}"
        fewer = left_out(len(models), len(lineup.models), "models")
        footnotes = [order, rows.footnote, fewer]
        if not tables:
            footnotes.append(left_out(room.metrics, len(rows.found), f"metrics by {rows.noun}"))
        tables.append(Table.of(title, [*rows.leading, *columns], *footnotes))
    return tables


def _column(heading: str, measure: Measure, found: Sequence[_Found], model: str | None) -> Column:
    entries = (each.get((model, None)) for each in found)
    estimates = [entry and entry.estimate for entry in entries]
    return Column(heading, cells.estimate_cells(measure.metric, estimates))
