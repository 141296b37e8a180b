"""Rows that sum up other rows, which must not be counted among them."""

import re
from collections.abc import Callable, Sequence
from math import isclose
from statistics import median

from surescore.io.files.file_table import FileTable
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
_A_GLANCE, _ENOUGH_ROWS = 6, 200
_TOWERING = 4
"""Times the largest number above. In a small table of counts, less could be a sum by chance."""
_SUM_OF_ROUNDED = 0.002

IS_SUMMARY = rf"if(first_cell < 'A', false, regexp_full_match(first_cell, '{_SUMMARY}\p{{Zs}}*'))"


def find_total(
    table: FileTable,
    rows: int,
    named: int | None,
    unnamed: int | None,
    used: Sequence[int],
    tail: Callable[[int], Rows],
) -> int | None:
    """The first row that looks like a total, given a way to the last few. Few files are read again.

    `named` is the first row that meets `IS_SUMMARY`, and `unnamed` the first that starts empty.
    """
    # A class called "average" shows earlier too.
    if named and named >= max(rows - 2, (rows + 1) // 2):
        return named
    if named and (subtotal := _subtotal(table, rows)) is not None:
        return subtotal
    is_unnamed = unnamed == rows - 1
    if len(few := tail(min(rows, _A_GLANCE))) <= 3 or not (is_unnamed or _stands_out(used, few)):
        return None
    is_total = _ends_in_total(table, used, tail(min(rows, _ENOUGH_ROWS)), is_unnamed)
    return rows - 1 if is_total else None


def _subtotal(table: FileTable, rows: int) -> int | None:
    """Among the rows, a total is told from a class by being rare, or emptier than any other."""
    gaps = ", ".join(f"c{at} IS NULL" for at in range(len(table.columns)))
    scan, parameters = table.scan(range(len(table.columns)))
    query = f"""
        SELECT min(place) FILTER (is_total), count(*) FILTER (is_total),
            min(gaps) FILTER (is_total) > max(gaps) FILTER (NOT is_total)
        FROM (
            SELECT row_number() OVER () - 1 AS place, list_sum([{gaps}]::INTEGER[]) AS gaps,
                regexp_full_match(rtrim(first_cell), '{_TOTAL}') AS is_total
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
    suspects = [at for at in used if as_number(last[at]) and (is_named or _towers(at, tail, True))]
    found = zip(suspects, _above_last(table, suspects), strict=True)
    return any(sums and _sums_up(last[at], *sums, is_named) for at, sums in found)


def _stands_out(used: Sequence[int], tail: Rows) -> bool:
    """A last row that does not, even among a few, is no total."""
    is_hinted = any(re.fullmatch(_HINT, cell) for cell in tail[-1])
    return is_hinted or any(_towers(at, tail, False) for at in used)


def _towers(at: int, tail: Rows, over_something: bool) -> bool:
    last = as_number(tail[-1][at]) or 0
    is_above = last > 0 and all(
        0 <= _TOWERING * (as_number(row[at]) or 0) <= last for row in tail[:-1]
    )
    return is_above and (not over_something or any(as_number(row[at]) for row in tail[:-1]))


def _sums_up(cell: str, total: float, count: int, is_named: bool) -> bool:
    """Whether a column's last cell is the sum of all above, or if named, their mean."""
    number = as_number(cell) or 0
    decimals = re.search(r"[.,](\d+)$", cell)
    digit = 10.0 ** -len(decimals[1]) if decimals else 0
    is_mean = isclose(number, total / count, rel_tol=1e-6, abs_tol=digit)
    return isclose(number, total, rel_tol=_SUM_OF_ROUNDED, abs_tol=digit) or (is_named and is_mean)


def _above_last(table: FileTable, columns: Sequence[int]) -> Sequence[tuple[float, int] | None]:
    """The sum and count of each column's numbers but the last. None if all are the same."""
    if not columns:
        return []
    scan, parameters = table.scan(columns)
    numbers = ", ".join(str(table.as_number(at)) for at in columns)
    query = f"""
        SELECT at_, sum(number) - arg_max(number, place), count(*) - 1
        FROM (
            SELECT place, unnest({list(columns)}) AS at_, unnest(numbers) AS number
            FROM (SELECT row_number() OVER () AS place, [{numbers}] AS numbers FROM ({scan})))
        WHERE isfinite(number) GROUP BY at_ HAVING min(number) < max(number)
    """
    found = {at: (total, count) for at, total, count in table.run(query, parameters).fetchall()}
    return [found.get(at) for at in columns]
