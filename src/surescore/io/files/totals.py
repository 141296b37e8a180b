"""Rows that sum up other rows, which must not be counted among them."""

import re
from collections.abc import Sequence
from math import isclose
from statistics import median

from surescore.io.files.file_table import FileTable
from surescore.io.files.staging import Staged
from surescore.io.text.spelling import as_number

Rows = Sequence[Sequence[str]]

_TOTALS = r"(grand |sub[ -]?)?totals?|sum|summe|gesamt"
_SUMMARIES = f"{_TOTALS}|mean|average|avg|overall"
_START = r"(\S+ ){0,2}"
_END = r"( ?\([^()]*\))?[:.]?"
_TOTAL = f"(?i)({_TOTALS}){_END}"
_SUMMARY = f"(?i)({_SUMMARIES}){_END}"
_SOME_TOTAL = f"(?i){_START}({_TOTALS}){_END}"
_HINT = rf"(?i){_START}({_SUMMARIES}|all)( \S+){{0,2}}{_END}"
_ROWS_TO_A_RARE_ONE = 100
_TOWERING = 4
"""Times the largest number above. In a small table of counts, less could be a sum by chance."""
_SUM_OF_ROUNDED = 0.002

MARKS = {
    "is_summary": f"if(first_cell < 'A', false, regexp_full_match(first_cell, '{_SUMMARY}'))",
    "is_blank": "starts_empty",
}
"""What `find_total` needs among the staged columns."""


def find_total(table: FileTable, staged: Staged, used: Sequence[int], tail: Rows) -> int | None:
    """The first row that looks like a total, given the last few. Few files are read again."""
    [(sql, parameters)] = staged.queries(0, rows := staged.rows)
    query = f"SELECT min(place) FILTER (is_summary), min(place) FILTER (is_blank) FROM ({sql})"
    [(named, unnamed)] = table.run(query, parameters).fetchall()
    # A class called "average" shows earlier too.
    if named and named >= max(rows - 2, (rows + 1) // 2):
        return int(named)
    if named and (subtotal := _subtotal(table, rows)) is not None:
        return subtotal
    if len(tail) > 3 and _ends_in_total(table, used, tail, unnamed == rows - 1):
        return rows - 1
    return None


def _subtotal(table: FileTable, rows: int) -> int | None:
    """Among the rows, a total is told from a class by being rare, or emptier than any other."""
    gaps = ", ".join(f"c{at} IS NULL" for at in range(len(table.columns)))
    scan, parameters = table.scan(range(len(table.columns)))
    query = f"""
        SELECT min(place) FILTER (is_total), count(*) FILTER (is_total),
            min(gaps) FILTER (is_total) > max(gaps) FILTER (NOT is_total)
        FROM (
            SELECT row_number() OVER () - 1 AS place, list_sum([{gaps}]::INTEGER[]) AS gaps,
                regexp_full_match(first_cell, '{_TOTAL}') AS is_total
            FROM ({scan}))
    """
    [(first, totals, emptier)] = table.run(query, parameters).fetchall()
    return first if emptier or (totals <= 3 and totals * _ROWS_TO_A_RARE_ONE <= rows) else None


def _ends_in_total(table: FileTable, used: Sequence[int], tail: Rows, is_unnamed: bool) -> bool:
    """A sum or a mean may be chance, so the last row must also stand out from those above."""
    *above, last = tail
    new = [cell for at, cell in enumerate(last) if all(row[at] != cell for row in above)]
    is_emptier = last.count("") > median(row.count("") for row in above)
    if is_emptier and any(re.fullmatch(_SOME_TOTAL, cell) for cell in new):
        return True
    is_named = is_unnamed or any(re.fullmatch(_HINT, cell) for cell in new)
    return any(_sums_up(table, at, [row[at] for row in tail], is_named) for at in used)


def _sums_up(table: FileTable, at: int, cells: Sequence[str], is_named: bool) -> bool:
    """Whether the last of a column's cells is the sum of all above, or if named, their mean."""
    if not (number := as_number(cells[-1])):
        return False
    others = [as_number(cell) or 0 for cell in cells[:-1]]
    towers = min(others) >= 0 and number >= _TOWERING * max(others) > 0
    if not (is_named or towers) or (found := _above_last(table, at)) is None:
        return False
    total, count = found
    decimals = re.search(r"[.,](\d+)$", cells[-1])
    digit = 10.0 ** -len(decimals[1]) if decimals else 0
    is_mean = isclose(number, total / count, rel_tol=1e-6, abs_tol=digit)
    return isclose(number, total, rel_tol=_SUM_OF_ROUNDED, abs_tol=digit) or (is_named and is_mean)


def _above_last(table: FileTable, at: int) -> tuple[float, int] | None:
    """The sum and count of a column's numbers but the last. None if all are the same."""
    scan, parameters = table.scan([at])
    query = f"""
        SELECT sum(number) - arg_max(number, place), count(*) - 1
        FROM (SELECT row_number() OVER () AS place, {table.as_number(at)} AS number FROM ({scan}))
        WHERE isfinite(number) HAVING min(number) < max(number)
    """
    found: tuple[float, int] | None = table.run(query, parameters).fetchone()
    return found
