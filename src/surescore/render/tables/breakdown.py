"""Tables with a row for each class, or for each slice."""

from collections.abc import Sequence

from surescore.render.contents import Contents, Measure, against
from surescore.render.subsets import (
    Subset,
    classes_of,
    measures_of,
    most_telling,
    preferred,
    slices_of,
)
from surescore.render.tables import cells
from surescore.render.tables.model import (
    Cell,
    Column,
    DisplayTable,
    Room,
    counts,
    left_out,
    together,
    words,
)

_MOST_CLASSES_IN_ORDER = 20
"""More classes than this are listed from the weakest, and cut short."""


def class_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    shown = classes = classes_of(contents)
    if not (measures := measures_of(classes)):
        return []
    # The verdict's metric leads; failing that f1, which shows both kinds of mistake.
    first = Measure(next(iter(contents.estimates)).metric)
    lead = next(each for each in (first, Measure("f1"), *measures) if each in measures)
    (noun, nouns), order = contents.class_nouns, ""
    if len(classes) > _MOST_CLASSES_IN_ORDER:
        key, strength = (lead, contents.anchor), contents.strength(lead)
        shown = sorted(classes, key=lambda each: strength(each.estimates.get(key)))[: room.subsets]
        weakest = f"{nouns}, the weakest on {contents.name(lead.metric)}"
        order = left_out(len(shown), len(classes), weakest) or f"All {len(shown)} {weakest} first."
    leading = [
        words(noun, (each.name for each in shown)),
        counts("positives" if noun == "label" else "rows", (each.rows for each in shown)),
    ]
    if len(contents.models) < 2:
        return [_of_metrics(contents, room, shown, measures, leading, order)]
    measures.sort(key=lambda measure: measure != lead)
    return _of_models(contents, room, shown, measures, leading, order)


def slice_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    if not (slices := slices_of(contents.report)):
        return []
    shown, every = most_telling(slices, room.subsets), measures_of(slices)
    flagged = {measure for each in shown for measure, _ in each.flags}
    measures = [each for each in every if each.label is None or each in flagged] or every
    leading = [
        words("slice", (each.name for each in shown)),
        counts("rows", (each.rows for each in shown)),
        counts("groups", (None if room.terse else each.groups for each in shown)),
    ]
    cut = left_out(len(shown), len(slices), "slices, the flagged ones and then the largest")
    if len(contents.models) < 2 or not measures:
        kept = preferred(measures, room.slice_metrics, lambda each: each not in flagged)
        fewer = left_out(len(kept), len(measures), "metrics")
        tables = [_of_metrics(contents, room, shown, kept, leading, cut, fewer)]
    else:
        measures.sort(key=lambda measure: measure not in flagged)
        tables = _of_models(contents, room, shown, measures, leading, cut)
    findings = [_finding(contents, each, room.terse) for each in shown]
    if any(finding.text for finding in findings):
        columns = list(tables[0].columns)
        # After a difference, a bare "* worse" would be read as its outcome.
        at = len(columns) - (room.terse and columns[-1].heading == "difference")
        columns.insert(at, Column("" if room.terse else "finding", findings, "words", room.terse))
        tables[0] = tables[0]._replace(columns=columns)
    return tables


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
    text += f" for {model}" if len(contents.models) > 1 else ""
    return Cell(f"{text} and {len(others)} more" if others else text, tone=tone)


def _of_metrics(
    contents: Contents,
    room: Room,
    subsets: Sequence[Subset],
    measures: Sequence[Measure],
    leading: Sequence[Column],
    *footnotes: str,
) -> DisplayTable:
    """One model's table, with a column for each metric."""
    names, *sizes = leading
    columns = [
        _column(contents.full_title(each), room, subsets, each, contents.anchor)
        for each in measures
    ]
    columns = [names, *together(*sizes, *columns[:1]), *columns[1:]]
    return DisplayTable.of(f"By {names.heading}", columns, _on_stars(columns, room), *footnotes)


def _of_models(
    contents: Contents,
    room: Room,
    subsets: Sequence[Subset],
    measures: Sequence[Measure],
    leading: Sequence[Column],
    cut: str,
) -> list[DisplayTable]:
    """A table for each metric, with a column for each model."""
    names, *sizes = leading
    noun, flagged = names.heading, {model for each in subsets for _, model in each.flags}
    models = preferred(
        contents.order, room.models, lambda model: (model != contents.anchor, model not in flagged)
    )
    tables: list[DisplayTable] = []
    for measure in measures[: room.tables]:
        own = [_column(model, room, subsets, measure, model) for model in models]
        columns, order = [names, *together(*sizes, *own[:2]), *own[2:]], ""
        if len(contents.models) == 2:
            first, second = models
            tested = (against(each.differences.get(measure, ()), first) for each in subsets)
            pairs = [by_model.get(second) for by_model in tested]
            differences = cells.difference_columns(pairs, contents.level)
            order = f"Differences are {second} minus {first}."
            if room.terse and noun == "slice":
                columns += differences[:1]
            else:
                columns += differences
                chance = f" Each outcome is for its {noun} alone: among many, some arise by chance."
                order += chance * (not contents.is_exact)
            order *= any(pairs)
        title = f"{contents.full_title(measure)} by {noun}"
        footnotes = [order, _on_stars(own, room), cut]
        footnotes.append(left_out(len(models), len(contents.models), "models"))
        if not tables:
            footnotes.append(left_out(room.tables, len(measures), f"metrics by {noun}"))
        tables.append(DisplayTable.of(title, columns, *footnotes)._replace(corner=title))
    return tables


def _column(
    heading: str, room: Room, subsets: Sequence[Subset], measure: Measure, model: str | None
) -> Column:
    estimates = [each.estimates.get((measure, model)) for each in subsets]
    plain = cells.estimate_cells(measure.metric, estimates, room.width_digits)
    flags = (each.flags.get((measure, model)) for each in subsets)
    return Column(heading, list(map(cells.starred, plain, flags)))


def _on_stars(columns: Sequence[Column], room: Room) -> str:
    """In a terse table the findings explain the stars."""
    marked = any(cell.mark for column in columns for cell in column.cells)
    return "* Differs from the rest of the rows." if marked and not room.terse else ""
