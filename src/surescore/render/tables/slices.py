"""Tables of slices: each one's results, gaps from a reference, trends, and a search's finds."""

from collections.abc import Sequence
from itertools import groupby, product

from surescore.names import split_derived
from surescore.render import digits
from surescore.render.contents import Contents, Measure
from surescore.render.subsets import (
    Subset,
    found_of,
    measures_of,
    most_telling,
    preferred,
    slices_of,
)
from surescore.render.tables import cells
from surescore.render.tables.breakdown import estimate_column, of_metrics, of_models
from surescore.render.tables.model import (
    Cell,
    Column,
    DisplayTable,
    Room,
    counts,
    figures,
    left_out,
    together,
    words,
)
from surescore.results import Entry
from surescore.results.records import slice_text

_ALWAYS_SHOWN = 6
"""So many metrics were most likely named one by one, so they all get room."""


def slice_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    tables = _found_tables(contents, room)
    if not (slices := slices_of(contents.report)):
        return tables
    shown, every = most_telling(slices, room.subsets), measures_of(slices)
    is_ordered = any(each.position is not None for each in slices)
    which = "the latest" if is_ordered else "the flagged ones and then the largest"
    cut = left_out(len(shown), len(slices), f"slices, {which}")
    leading = [words("slice", (each.name for each in shown)), *_sizes(shown, room)]
    with_gaps = [m for m in every if any((m, contents.models[0]) in s.gaps for s in slices)]
    gaps = _gap_tables(contents, room, shown, with_gaps, cut)
    if len(contents.models) == 1:  # Its table of gaps has the values too.
        every = [each for each in every if each not in with_gaps]
    plain = _plain_tables(contents, room, shown, every, leading, cut) if every else []
    return [*tables, *gaps, *plain, *_across_tables(contents, room)]


def _sizes(shown: Sequence[Subset], room: Room) -> list[Column]:
    return [
        counts("rows", (each.rows for each in shown)),
        counts("groups", (None if room.terse else each.groups for each in shown)),
    ]


def _plain_tables(
    contents: Contents,
    room: Room,
    shown: Sequence[Subset],
    every: list[Measure],
    leading: Sequence[Column],
    cut: str,
) -> list[DisplayTable]:
    flagged = {measure for each in shown for measure, _ in each.flags}
    measures = [each for each in every if each.label is None or each in flagged] or every
    if len(contents.models) > 1:
        # A finding here would be about one model, and be read as the comparison's outcome.
        small = words("size", ("too small" * each.too_small for each in shown))
        return of_models(contents, room, shown, measures, [*leading, small], cut)
    most = len(measures) if len(measures) <= _ALWAYS_SHOWN else room.slice_metrics
    ruled = {rule["metric"] for rule in contents.report.settings.get("requirements", ())}
    kept = preferred(measures, most, lambda each: (each.metric not in ruled, each not in flagged))
    fewer = left_out(len(kept), len(measures), "metrics")
    table = of_metrics(contents, room, shown, kept, leading, cut, fewer)
    findings = [_finding(contents, each, room.terse) for each in shown]
    if any(finding.text for finding in findings):
        column = Column("" if room.terse else "finding", findings, "words", room.terse)
        table = table._replace(columns=[*table.columns, column])
    return [table]


def _finding(contents: Contents, subset: Subset, terse: bool) -> Cell:
    """How the slice differs from the other rows, or that it is too small to say."""
    if not subset.flags:
        return Cell(("too small" if terse else "too small to judge") if subset.too_small else "")
    worse = [key for key, outcome in subset.flags.items() if outcome == "worse"]
    (measure, model), *others = worse or subset.flags
    tone = "bad" if worse else "open"
    if terse:
        return Cell(f"* {', '.join(sorted(set(subset.flags.values()), reverse=True))}", tone=tone)
    text = f"{subset.flags[measure, model]} than the rest: {contents.title(measure)}"
    return Cell(f"{text} and {len(others)} more" if others else text, tone=tone)


def _gap_tables(
    contents: Contents,
    room: Room,
    slices: Sequence[Subset],
    measures: Sequence[Measure],
    cut: str,
) -> list[DisplayTable]:
    """One for each metric, model and column of `by`, which has its own reference."""
    keys = list(product(measures, contents.candidates_first))
    kept = keys[: max(room.tables, _ALWAYS_SHOWN)]
    by_column = [list(own) for _, own in groupby(slices, lambda each: [*dict(each.pairs)])]
    tables: list[DisplayTable] = []
    for (measure, model), shown in product(kept, by_column):
        own = [each.gaps.get((measure, model), {}) for each in shown]
        of_model = f" of {model}" * (len(contents.models) > 1)
        title = contents.full_title(measure) + of_model
        values = estimate_column(title, room, shown, measure, model, starred=False)
        gaps, ratios = (
            Column(kind, cells.estimate_cells("", found, room.width_digits, signed=kind == "gap"))
            for kind in ("gap", "ratio")
            for found in [[each[kind].estimate if kind in each else None for each in own]]
        )
        said = [next(iter(each.values())).outcome if each else "reference" for each in own]
        outcomes = Column("outcome", list(map(cells.toned, said)), "words")
        sizes = _sizes(shown, room) if len(tables) < len(by_column) else ()
        names = _names(shown)
        columns = [names, *together(*sizes, values, gaps, ratios, outcomes)]
        tables.append(DisplayTable.of(f"Gaps in {title}, by {names.heading}", columns))
    if tables:
        meaning = "Gaps, ratios and outcomes are against the reference."
        meaning += " Only outcomes allow for the number of slices." * (not contents.is_exact)
        fewer = left_out(len(kept), len(keys), "tables of gaps")
        tables[-1] = DisplayTable.of(tables[-1].title, tables[-1].columns, meaning, cut, fewer)
    return tables


def _names(shown: Sequence[Subset]) -> Column:
    """Their values under their columns' names, which leaves room for the numbers."""
    values = (
        " & ".join(slice_text((pair,)).removeprefix(f"{pair[0]}=") for pair in each.pairs)
        for each in shown
    )
    return words(" & ".join(dict(shown[0].pairs)), values)


def _across_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    """Trends and the range for a new slice: those that matter, or on a page all."""
    entries = [
        entry
        for entry in contents.across_slices.values()
        if contents.is_wanted(entry) or (entry.metric.startswith("trend") and room.tables > 1)
    ]
    if not (shown := entries[: room.rows]):
        return []
    names = (_across_name(contents, entry) for entry in shown)
    values = [
        cells.estimate_cells("", [each.estimate], signed=each.metric.startswith("trend"))[0]
        for each in shown
    ]
    columns = together(
        words("over the slices", names),
        words("model", (each.model if len(contents.models) > 1 else None for each in shown)),
        Column("estimate", values),
        figures("p", (digits.p_value(each.estimate.p_adjusted, contents.level) for each in shown)),
    )
    cut = left_out(len(shown), len(entries), "results")
    return [DisplayTable.of("Over the slices", columns, cut)]


def _across_name(contents: Contents, entry: Entry) -> str:
    kind, metric = split_derived(entry.metric)
    title, data = contents.full_title(Measure(metric, entry.label)), contents.report.data
    if kind == "trend":
        return f"change in {title} a {data['order']['step']}"
    return f"{title} in a new {':'.join(data['slices'][0]['slice'])}"


def _found_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    if not (found := found_of(contents.report)):
        return []
    shown, measure = found[: room.subsets], Measure(contents.report.data["search"]["metric"])
    leading = [
        words("found", (each.name for each in shown)),
        counts("rows", (s.rows for s in shown)),
    ]
    meaning = "Each is measured on the half of its rows that had no say in choosing it."
    if len(contents.models) > 1:
        table = of_models(contents, room, shown, [measure], leading, meaning)[0]
    else:
        table = of_metrics(contents, room, shown, [measure], leading, meaning)
    return [table._replace(title="Found by the search", corner="found by the search")]
