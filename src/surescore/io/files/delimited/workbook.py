"""xlsx workbooks. A sheet is written out as CSV, so that the same rules hold for both."""

import csv
import re
from collections.abc import Sequence
from typing import Any, Literal

from surescore.errors import InputError
from surescore.io.files.database import File
from surescore.io.files.delimited.layout import HEAD_ROWS, find_header
from surescore.io.files.delimited.table import DelimitedTable
from surescore.io.files.delimited.workbook_archive import DAMAGE, Archive
from surescore.io.tables import names_matching
from surescore.messages import listing, option, suggestion

_ERROR = re.compile(r"#(N/A|GETTING_DATA|[A-Z/0]+[!?])")


class SheetTable(DelimitedTable):
    """The sheet asked for, or else the only one that has the wanted columns."""

    separators = ","

    def __init__(self, file: File, wanted: Sequence[str], sheet: Any) -> None:
        import fastexcel

        try:
            book = _Book(file)
            self.sheet = _choose_sheet(file, book, wanted, sheet)
            rows = book.cells(self.sheet)
        except (fastexcel.FastExcelError, *DAMAGE) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{file.name} cannot be read as an xlsx workbook ({cause}). Save it again as xlsx."
            ) from error
        copy = file._replace(path=file.database.scratch_path())
        with open(copy.path, "w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows(rows)
        super().__init__(copy, wanted)
        self.likeness = self  # Its error cells are its own.
        self._errors: dict[int, tuple[int, str]] = {}
        """The line and text of the first error cell, by the column's position."""
        if book.archive.has_errors:
            for line, cells in self._rows():
                for at, cell in enumerate(cells):
                    if _ERROR.fullmatch(cell):
                        self._errors.setdefault(at, (line, cell))

    def check_roles(self, labels: Sequence[int], numbers: Sequence[int]) -> None:
        for at, (line, cell) in self._errors.items():
            if at in (*labels, *numbers):
                raise InputError(
                    f"column {self.columns[at]!r} holds the error {cell} at {self._line(line)}. "
                    'Correct the formula, or if the value is missing, wrap it in IFERROR(..., "").'
                )

    def _line(self, number: int) -> str:
        with self._open() as stream:  # a cell may hold line breaks, so lines are not rows
            reader = csv.reader(stream)
            row = next(row for row, _ in enumerate(reader, 1) if reader.line_num >= number)
        return f"row {row:,} of sheet {self.sheet!r} in {self.name}"


class _Book:
    def __init__(self, file: File) -> None:
        import fastexcel

        self.archive = Archive(file)
        self.reader = fastexcel.read_excel(self.archive.content)
        self._connection = file.database.connection

    def cells(self, sheet: str, most: int | None = None) -> list[list[str]]:
        """A sheet's cells as text, from its first row."""
        self.archive.check_extent(sheet)

        def read_as(type_: Literal["string", "float"]) -> list[tuple[Any, ...]]:
            cells = self.reader.load_sheet(
                sheet, header_row=None, skip_rows=0, n_rows=most, dtypes=type_
            )
            return self._connection.from_arrow(cells).fetchall() if cells.width else []

        return [
            list(map(_cell_text, texts, numbers))
            for texts, numbers in zip(read_as("string"), read_as("float"), strict=True)
        ]


def _choose_sheet(file: File, book: _Book, wanted: Sequence[str], sheet: Any) -> str:
    names = book.reader.sheet_names
    if sheet is not None:
        if found := names_matching(str(sheet), names):
            return found[0]
        raise InputError(
            f"No sheet {sheet!r} in {file.name}.{suggestion(str(sheet), names)} "
            f"Its sheets are {listing(names, 20)}."
        )
    if len(names) == 1:
        return names[0]
    heads = {name: list(filter(any, book.cells(name, HEAD_ROWS))) for name in names}
    named = {name: find_header(rows, wanted)[1] for name, rows in heads.items() if rows}
    best = [name for name in named if named[name] == max(named.values())]
    if not best:
        raise InputError(f"{file.name} is empty. Check the step that wrote it.")
    if len(best) > 1 and named[best[0]]:
        raise InputError(
            f"The sheets {listing(best)} of {file.name} all have these columns. "
            f"Choose one, as in {option('sheet', best[0])}."
        )
    return best[0]


def _cell_text(text: str | None, number: float | None) -> str:
    """fastexcel's text rounds a number to nine decimals, which would tie small scores."""
    if number is not None and number % 1 and text == f"{number:.9f}".rstrip("0").rstrip("."):
        return repr(number)
    return text or ""
