"""What a table is. Its text is plain: each format does its own escaping."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self


class Cell(NamedTuple):
    text: str = ""
    aside: str = ""
    """Set more quietly after the text: an interval, or a share."""
    tone: str = ""
    """One of "good", "bad" and "open". Words carry the meaning; a tone helps to find them."""

    def __str__(self) -> str:
        return f"{self.text} {self.aside}" if self.aside else self.text


class Column(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    numeric: bool = True


def words(heading: str, texts: Iterable[object]) -> Column:
    """A column of names or phrases."""
    return Column(heading, [Cell("" if text is None else str(text)) for text in texts], False)


def figures(heading: str, texts: Iterable[str]) -> Column:
    """A column of numbers that are already in their digits."""
    return Column(heading, [Cell(text) for text in texts])


def counts(heading: str, values: Iterable[float | None]) -> Column:
    return figures(heading, ("" if value is None else f"{value:,.0f}" for value in values))


class Table(NamedTuple):
    """The first column names the rows."""

    title: str
    columns: Sequence[Column]
    footnote: str = ""
    is_matrix: bool = False
    """Whether it makes sense only as a whole, so that it must keep its shape."""

    @classmethod
    def of(cls, title: str, columns: Sequence[Column], *footnotes: str) -> Self:
        """A table of the columns that have something in them."""
        names, *rest = columns
        filled = [column for column in rest if any(cell.text for cell in column.cells)]
        return cls(title, [names, *filled], " ".join(filter(None, footnotes)))

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def in_blocks(self, blocks: Sequence[Sequence[Column]]) -> Iterator["Table"]:
        """The table continued over several, with the footnote under the last."""
        for place, columns in enumerate(blocks, 1):
            title = self.title if place == 1 else f"{self.title}, continued"
            footnote = self.footnote if place == len(blocks) else ""
            yield self._replace(title=title, columns=columns, footnote=footnote)


class Room(NamedTuple):
    """How much a format has space for. What is left out is counted in a footnote."""

    rows: int
    models: int
    """Side by side, in a table by class or by slice."""
    metrics: int
    """That get a table each."""
    classes: int
    """In a confusion matrix. With more, the commonest mistakes are listed."""


BRIEF = Room(rows=20, models=4, metrics=1, classes=8)
"""A comment on a pull request, or a notebook's cell."""
AMPLE = Room(rows=200, models=12, metrics=12, classes=12)
"""A page."""


def left_out(shown: int, total: int, which: str) -> str:
    """`Shown: 20 of 100 classes, the weakest on f1.`, or nothing if all are."""
    return f"Shown: {shown:,} of {total:,} {which}." if shown < total else ""
