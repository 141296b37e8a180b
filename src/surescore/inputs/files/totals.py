"""Rows that sum up other rows, which must not be counted among them."""

from collections.abc import Sequence

from surescore.inputs.files.file_table import FileTable
from surescore.inputs.files.staging import Staged

_TOTALS = r"(grand |sub[ -]?)?totals?|sum|summe|gesamt"
_END = r"( ?\([^()]*\))?[:.]?"
_TOTAL = f"(?i)({_TOTALS}){_END}"
_SUMMARY = f"(?i)({_TOTALS}|mean|average|avg|overall){_END}"
_ROWS_TO_A_RARE_ONE = 100

MARKS = {
    "is_summary": f"if(first_cell < 'A', false, regexp_full_match(first_cell, '{_SUMMARY}'))",
    "is_blank": "starts_empty",
}
"""What `find_total` needs among the staged columns."""


def find_total(table: FileTable, staged: Staged, used: Sequence[int]) -> int | None:
    """The first row that looks like a total. An ordinary file is not read again."""
    [(sql, parameters)] = staged.queries(0, rows := staged.rows)
    query = f"SELECT min(place) FILTER (is_summary), min(place) FILTER (is_blank) FROM ({sql})"
    [(named, unnamed)] = table.run(query, parameters).fetchall()
    # A class called "average" shows earlier too.
    if named and named >= max(rows - 2, (rows + 1) // 2):
        return int(named)
    if named and (subtotal := _subtotal(table, rows)) is not None:
        return subtotal
    return unnamed if rows > 3 and unnamed == rows - 1 and _ends_in_sum(table, used) else None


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


def _ends_in_sum(table: FileTable, used: Sequence[int]) -> bool:
    """Whether a column's last number is the sum or the mean of those above, as a formula leaves."""
    scan, parameters = table.scan(used)
    for at in used:
        query = f"""
            SELECT arg_max(number, place), sum(number), count(*), min(number) < max(number)
            FROM (
                SELECT row_number() OVER () AS place, {table.as_number(at)} AS number,
                    starts_empty
                FROM ({scan}))
            WHERE isfinite(number) HAVING bool_or(starts_empty)
        """
        for last, total, count, varies in table.run(query, parameters).fetchall():
            above = total - last
            if varies and last and min(abs(above / last - k) / k for k in (1, count - 1)) < 1e-6:
                return True
    return False
