"""The zip archive of a workbook, checked and made fit for fastexcel."""

import io
import re
from contextlib import suppress
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from surescore.errors import InputError
from surescore.io.files.database import File
from surescore.messages import option

MAX_WORKBOOK = 200 * 10**6
MAX_EMPTY_CELLS = 5_000_000
MAX_EMPTY_COLUMNS = 1000

# zipfile raises KeyError for a part that is absent, and RuntimeError for one that is locked.
DAMAGE = (BadZipFile, ElementTree.ParseError, KeyError, RuntimeError)

_ERROR_TYPE = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']""")
# A cell that is only formatted closes its own tag, and takes no room.
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,9})(\d{1,12})["'][^<>]*(?<!/)>(?!</)"""
)


def is_workbook(path: str) -> bool:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()
    return False


class Archive:
    """`content` is the workbook with its error cells as text, since fastexcel empties them."""

    def __init__(self, file: File) -> None:
        self._name = file.name
        self.has_errors = False
        self._overgrown: dict[str, str] = {}
        copy = io.BytesIO()
        with ZipFile(file.path) as source, ZipFile(copy, "w") as target:
            if (size := sum(member.file_size for member in source.infolist())) > MAX_WORKBOOK:
                raise InputError(
                    f"{file.name} unpacks to {size / 1e6:,.0f} MB, and the limit for a workbook "
                    "is 200 MB. Save the sheet as CSV or Parquet."
                )
            self._sheets = _sheets_by_part(source)
            for part in dict.fromkeys(source.namelist()):
                xml = source.read(part)
                if (sheet := self._sheets.get(part.lower())) is not None:
                    xml = self._surveyed(sheet, xml)
                target.writestr(part, xml)
        self.content = copy.getvalue()

    def _surveyed(self, sheet: str, xml: bytes) -> bytes:
        if corner := _far_corner(xml):
            self._overgrown[sheet] = corner
        if b'"e"' in xml or b"'e'" in xml:
            xml, errors = _ERROR_TYPE.subn(rb'\1"str"', xml)
            self.has_errors |= errors > 0
        return xml

    def check_extent(self, sheet: str) -> None:
        """fastexcel lays out every cell up to the farthest, and aborts if memory runs out."""
        if corner := self._overgrown.get(sheet):
            other = f", or name another with {option('sheet')}" if len(self._sheets) > 1 else ""
            raise InputError(
                f"Sheet {sheet!r} in {self._name} reaches {corner}, and the limit is "
                f"{MAX_EMPTY_CELLS:,} empty cells or {MAX_EMPTY_COLUMNS:,} empty columns. Is there "
                f"a stray cell far from the table? Delete it, or save the sheet as CSV{other}."
            )


def _sheets_by_part(archive: ZipFile) -> dict[str, str]:
    """The sheets' names, by their paths in the archive, in lower case."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"].lower() for link in links}
    return {
        "xl/" + targets[link].removeprefix("/").removeprefix("xl/"): sheet.attrib["name"]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("*/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


def _far_corner(xml: bytes) -> str | None:
    """The last row and column, if too many of the cells up to them are empty."""
    columns, rows, filled = set(), set(), 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        rows.add(cell[2])
        filled += 1
    height = max(map(int, rows), default=0)
    last = max(columns, key=_column_number, default=b"")
    width = _column_number(last)
    if height * width - filled <= MAX_EMPTY_CELLS and width - len(columns) <= MAX_EMPTY_COLUMNS:
        return None
    return f"row {height:,} and column {last.decode()}"


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
