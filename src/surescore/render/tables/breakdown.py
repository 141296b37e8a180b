"""Tables with a row for each class; and those with a row for any subset, which slices share."""

from collections.abc import Sequence

from surescore.render.by_class import class_metric
from surescore.render.contents import Contents, Measure, against
from surescore.render.subsets import Subset, classes_of, measures_of, preferred
from surescore.render.tables import cells
from surescore.render.tables.model import (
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
    lead = Measure(class_metric(contents) or "")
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
        return [of_metrics(contents, room, shown, measures, leading, order)]
    measures.sort(key=lambda measure: measure != lead)
    return of_models(contents, room, shown, measures, leading, order)


def of_metrics(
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
        estimate_column(contents.full_title(each), room, subsets, each, contents.anchor)
        for each in measures
    ]
    columns = [names, *together(*sizes, *columns[:1]), *columns[1:]]
    # In a terse table the findings explain the stars.
    stars = _on_stars(columns, "the rest of the rows") * (not room.terse)
    return DisplayTable.of(f"By {names.heading}", columns, stars, *footnotes)


def of_models(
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
        own = [estimate_column(model, room, subsets, measure, model) for model in models]
        columns, order = [names, *together(*sizes, *own[:2]), *own[2:]], ""
        if len(contents.models) == 2:
            first, second = models
            tested = (against(each.differences.get(measure, ()), first) for each in subsets)
            pairs = [by_model.get(second) for by_model in tested]
            differences = cells.difference_columns(pairs, contents.level)
            order = f"Differences are {second} minus {first}."
            columns += (
                [differences[0], differences[2]] if room.terse and noun != "class" else differences
            )
            chance = f" {cells.unadjusted_footnote(noun)}"
            chance += " The verdict allows for that." * (noun == "slice")
            order += chance * (not contents.is_exact and noun != "found")
            order *= any(pairs)
        title = f"{contents.full_title(measure)} by {noun}"
        stars = _on_stars(own, "the same model on the other rows")
        footnotes = [order, stars, cells.ideals_footnote(contents, [measure]), cut]
        footnotes.append(left_out(len(models), len(contents.models), "models"))
        if not tables:
            footnotes.append(left_out(room.tables, len(measures), f"metrics by {noun}"))
        tables.append(DisplayTable.of(title, columns, *footnotes)._replace(corner=title))
    return tables


def estimate_column(
    heading: str,
    room: Room,
    subsets: Sequence[Subset],
    measure: Measure,
    model: str | None,
    starred: bool = True,
) -> Column:
    estimates = [each.estimates.get((measure, model)) for each in subsets]
    plain = cells.estimate_cells(measure.metric, estimates, room.width_digits)
    flags = (each.flags.get((measure, model)) if starred else None for each in subsets)
    return Column(heading, list(map(cells.starred, plain, flags)))


def _on_stars(columns: Sequence[Column], whose: str) -> str:
    marked = any(cell.mark for column in columns for cell in column.cells)
    return f"* Differs from {whose}." * marked
