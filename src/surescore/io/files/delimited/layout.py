"""Where the table is in a delimited file: its separator and its header.

DuckDB's sniffer is not asked, because on a ragged file it skips rows without a word.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from surescore.io.tables import names_matching

HEAD_ROWS = 60
MAX_COLUMNS = 250_000
# Blank rows, and the fences and rules of a table copied from Markdown.
_FILLER = re.compile(r"|```\w*|:?---[-:\s]*")
# Numbers whose mark cannot be one of thousands.
_DECIMAL_COMMA, _DECIMAL_POINT = (
    re.compile(rf"-?(0{mark}\d+|\d+{mark}(\d\d?|\d{{4,}})|\d+({other}\d{{3}})+{mark}\d+) ?%?")
    for mark, other in ((",", "[.]"), ("[.]", ","))
)
_COMMA_IN_NUMBER = re.compile(r"\W*[\d.]+,\d+\W*")


class Layout(NamedTuple):
    separator: str
    names: list[str]
    header_line: int
    decimal_comma: bool
    is_regular: bool
    """Whether every column has a header and nothing pads the cells, as DuckDB needs it."""
    keeps_empty: bool = False
    """Whether a line of separators alone is a row."""


def records(
    lines: Iterable[str], separator: str, keeps_empty: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the line it starts on. csv.Error names that line."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if (cells and cells[0][:1].isalnum()) or _is_row(cells, keeps_empty):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(line, str(error)) from None


def _is_row(cells: list[str], keeps_empty: bool) -> bool:
    text = "".join(cells).strip()
    return not _FILLER.fullmatch(text) or (keeps_empty and not text and len(cells) > 1)


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> tuple[int, int]:
    """The header's position among the rows, and how many of the wanted columns it names."""
    best, widest, usual = (-1, False, 0), max(map(len, rows)), 0
    for at, cells in enumerate(map(_filled, rows)):
        named = sum(bool(names_matching(name, cells)) for name in wanted if name.strip("*"))
        is_full = 2 * len(cells) > widest
        if not is_full:
            usual = usual or median_high(map(len, map(_filled, rows)))
            is_full = 2 * len(cells) > usual
        best = max(best, (named, is_full, -at))
        if 2 * named > len(wanted) and best[1]:
            break
    return -best[2], best[0]


def _filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def find_layout(lines: Sequence[str], wanted: Sequence[str], separators: str) -> Layout | None:
    """The reading of a file's start that names the most wanted columns, in the evenest rows."""
    head, best, best_fit = "".join(lines), None, (-1, 0.0, 0)
    # All that do not occur give one reading, which is seldom the best.
    absent = [separator for separator in separators if separator not in head]
    for separator in [*(one for one in separators if one not in absent), *absent[:1]]:
        rows: list[tuple[int, list[str]]] = []
        with suppress(csv.Error):  # the wrong separator, or a fault that reading will name
            rows.extend(islice(records(lines, separator), HEAD_ROWS))
        widths = [len(cells) for _, cells in rows]
        if not 0 < max(widths, default=0) <= MAX_COLUMNS:
            continue
        at, named = find_header([cells for _, cells in rows], wanted)
        even = widths[at:].count(width := widths[at]) / len(rows)
        fit = (named, even if width > 1 and separator != " " else 0, -separators.index(separator))
        if fit > best_fit:
            best, best_fit = _layout(lines, separator, rows[at:]), fit
        if 2 * named > len(wanted) and fit[1] == 1:
            break
    return best


def _layout(lines: Sequence[str], separator: str, rows: Sequence[tuple[int, list[str]]]) -> Layout:
    (line, header), body = rows[0], [cells for _, cells in rows[1:]]
    names = [name.strip() for name in header]
    # R gives its row names no header. Unquoted decimal commas add a cell too, hence the care.
    if (
        body
        and all(len(cells) == len(names) + 1 for cells in body[:-1] or body)
        and any(cells[-1].strip() for cells in body)
        and len({cells[0] for cells in body}) == len(body)
        and (separator in "\t " or lines[rows[1][0] - 1].startswith('"'))
    ):
        names.insert(0, "")
    decimal_comma = _has_decimal_commas(body, separator)
    is_regular = separator in ",;\t" and separator + " " not in lines[line - 1]
    return Layout(separator, names, line, decimal_comma, is_regular and len(names) == len(header))


def _has_decimal_commas(rows: Sequence[Sequence[str]], separator: str) -> bool:
    if separator != ";" and "," not in "".join(map("".join, rows)):
        return False
    cells = [cell.strip() for row in rows for cell in row]
    has_points = any(map(_DECIMAL_POINT.fullmatch, cells))
    if any(map(_DECIMAL_COMMA.fullmatch, cells)):
        return separator in ";\t" or not has_points
    # Semicolons alone put 2.000 in doubt. They do not settle 2,000.
    return separator == ";" and not has_points and not any(map(_COMMA_IN_NUMBER.fullmatch, cells))
