"""The plain tables that the builder hands to the writers. Each writer does its own escaping."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, Self

SHOWN = "Shown:"
"""The start of a footnote which says that results were left out."""


class Cell(NamedTuple):
    text: str = ""
    aside: str = ""
    """Set more quietly after the text: an interval, or a share."""
    tone: str = ""
    """One of "good", "bad" and "open". Words carry the meaning; a tone helps to find them."""
    mark: str = ""
    """A sign that the table explains elsewhere."""

    def __str__(self) -> str:
        return f"{self.text}{self.mark}{' ' * bool(self.text and self.aside)}{self.aside}"


class Column(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    kind: Literal["words", "estimates", "figures"] = "estimates"
    joined: bool = False
    """Whether it should stay beside the column before it, if the table is split."""
    as_sentence: bool = False
    """Whether a writer that lacks room may give it in a sentence below the table."""

    @property
    def numeric(self) -> bool:
        return self.kind != "words"


def words(heading: str, texts: Iterable[object]) -> Column:
    """A column of names or phrases."""
    return Column(heading, [Cell("" if text is None else str(text)) for text in texts], "words")


def figures(heading: str, texts: Iterable[str]) -> Column:
    """A column of single numbers that are already formatted."""
    return Column(heading, [Cell(text) for text in texts], "figures")


def counts(heading: str, values: Iterable[float | None]) -> Column:
    return figures(heading, ("" if value is None else f"{value:,.0f}" for value in values))


def together(first: Column, *rest: Column) -> list[Column]:
    """The columns, marked to stay side by side."""
    return [first, *(column._replace(joined=True) for column in rest)]


class DisplayTable(NamedTuple):
    """A table whose first column names the rows."""

    title: str
    columns: Sequence[Column]
    footnotes: Sequence[str] = ()
    is_matrix: bool = False
    """Whether it makes sense only as a whole, so that it must keep its shape."""
    corner: str = ""
    """The first column's heading in a format that shows no titles, if it must say more there."""

    @classmethod
    def of(cls, title: str, columns: Sequence[Column], *footnotes: str) -> Self:
        """A table of the columns and footnotes that are not empty."""
        names, *rest = columns
        filled = [column for column in rest if any(cell.text for cell in column.cells)]
        return cls(title, [names, *filled], [*filter(None, footnotes)])

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def footnote(self) -> str:
        return " ".join(self.footnotes)

    def column_groups(self) -> list[list[Column]]:
        """The columns after the first, in runs that should stay side by side."""
        groups: list[list[Column]] = []
        for column in self.columns[1:]:
            if not (groups and column.joined):
                groups.append([])
            groups[-1].append(column)
        return groups

    def split(self, fits: Callable[[Sequence[Column]], bool]) -> list[list[Column]]:
        """The columns in blocks that fit, each of which starts with the names of the rows."""
        names = self.columns[0]
        blocks = [[names]]
        for group in self.column_groups():
            for run in [group] if fits([names, *group]) else ([column] for column in group):
                if len(blocks[-1]) > 1 and not fits([*blocks[-1], *run]):
                    blocks.append([names])
                blocks[-1] += run
        return blocks

    def continued(self, blocks: Sequence[Sequence[Column]]) -> list[Self]:
        """A table for each block, with the footnotes under the last."""
        return [
            self._replace(
                title=self.title if place == 1 else f"{self.title}, continued",
                columns=columns,
                footnotes=self.footnotes if place == len(blocks) else (),
            )
            for place, columns in enumerate(blocks, 1)
        ]


class Room(NamedTuple):
    """How much a format has space for. What is left out is counted in a footnote."""

    rows: int
    """Models, rules or pairs in one table."""
    subsets: int
    """Slices in one table, or classes if they are many."""
    details: int
    """Rows of a supporting table: tests of pairs, or kinds of mistake."""
    models: int
    """Models side by side, in a table by class or by slice."""
    slice_metrics: int
    """Metrics side by side, in one model's table by slice."""
    tables: int
    """Metrics that get a table each, when models are compared by class or by slice."""
    classes: int
    """Classes in a confusion matrix. With more, the commonest mistakes are listed."""
    terse: bool = False
    """Whether to give the same tables in a narrower form, with fewer digits and words."""

    @property
    def width_digits(self) -> int:
        """The significant digits in which an interval's width is shown."""
        return 1 if self.terse else 2


BRIEF = Room(rows=20, subsets=20, details=20, models=4, slice_metrics=20, tables=1, classes=8)
"""The room of a comment on a pull request, or of a notebook's cell."""
AMPLE = Room(200, subsets=200, details=200, models=12, slice_metrics=200, tables=12, classes=12)
"""The room of a page."""


def left_out(shown: int, total: int, which: str) -> str:
    """`Shown: 20 of 100 classes, the weakest on f1.`, or nothing if all are."""
    return f"{SHOWN} {shown:,} of {total:,} {which}." if shown < total else ""
