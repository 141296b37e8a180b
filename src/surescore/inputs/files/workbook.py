"""xlsx workbooks. A sheet is written out as CSV, so that the same rules hold for both."""

import csv
from collections.abc import Sequence
from typing import Any

from surescore.errors import InputError
from surescore.inputs.files.database import File
from surescore.inputs.files.delimited import DelimitedTable
from surescore.inputs.files.layout import HEAD_ROWS, find_header
from surescore.inputs.tables import names_matching
from surescore.messages import listing, option, suggestion

MAX_WORKBOOK = 200 * 10**6


class SheetTable(DelimitedTable):
    """The sheet asked for, or else the only one that has the wanted columns."""

    separators = ","

    def __init__(self, file: File, wanted: Sequence[str], sheet: Any) -> None:
        import zipfile

        import fastexcel

        try:
            with zipfile.ZipFile(file.path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            if size > MAX_WORKBOOK:
                raise InputError(
                    f"{file.name} unpacks to {size / 1e6:,.0f} MB, and the limit for a workbook "
                    "is 200 MB. Save the sheet as CSV or Parquet."
                )
            with open(file.path, "rb") as stream:  # given a path, fastexcel goes by its suffix
                book = fastexcel.read_excel(stream.read())
            self.sheet = _choose_sheet(file, book, wanted, sheet)
            rows = _cells(file, book, self.sheet)
        except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{file.name} cannot be read as an xlsx workbook ({str(error).splitlines()[0]}). "
                "Save it again, or unpack it if it is a zip archive."
            ) from error
        copy = file._replace(path=file.database.scratch_path())
        with open(copy.path, "w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows(rows)
        super().__init__(copy, wanted)

    def _line(self, number: int) -> str:
        with self._open() as stream:  # a cell may hold line breaks, so lines are not rows
            reader = csv.reader(stream)
            row = next(row for row, _ in enumerate(reader, 1) if reader.line_num >= number)
        return f"row {row:,} of sheet {self.sheet!r} in {self.name}"


def _choose_sheet(file: File, book: Any, wanted: Sequence[str], sheet: Any) -> str:
    names: list[str] = book.sheet_names
    if sheet is not None:
        if found := names_matching(str(sheet), names):
            return found[0]
        raise InputError(
            f"No sheet {sheet!r} in {file.name}.{suggestion(str(sheet), names)} "
            f"Its sheets are {listing(names, 20)}."
        )
    if len(names) == 1:
        return names[0]
    heads = {name: list(filter(any, _cells(file, book, name, HEAD_ROWS))) for name in names}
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


def _cells(file: File, book: Any, sheet: str, most: int | None = None) -> list[list[str]]:
    """A sheet's cells as text, from its first row. Error cells are empty."""

    def read_as(type_: str) -> list[tuple[Any, ...]]:
        cells = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=most, dtypes=type_)
        return file.database.connection.from_arrow(cells).fetchall() if cells.width else []

    return [
        list(map(_cell_text, texts, numbers))
        for texts, numbers in zip(read_as("string"), read_as("float"), strict=True)
    ]


def _cell_text(text: str | None, number: float | None) -> str:
    """fastexcel's text rounds a number to nine decimals, which would tie small scores."""
    if number is not None and number % 1 and text == f"{number:.9f}".rstrip("0").rstrip("."):
        return repr(number)
    return text or ""
