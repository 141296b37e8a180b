"""CSV, TSV and the like. DuckDB reads a regular file in place, and any other from a tidy copy."""

import csv
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TextIO

import duckdb
import numpy as np

from surescore.cached import cached_property
from surescore.errors import InputError
from surescore.io.files.database import MAX_LINE, File, Query
from surescore.io.files.delimited.layout import HEAD_ROWS, find_layout, records
from surescore.io.files.delimited.scan import Lines, Run, first_lines, last_rows, rows_of
from surescore.io.files.delimited.totals import IS_SUMMARY, find_total
from surescore.io.files.file_table import Cast, Selected
from surescore.io.files.staging import Staged
from surescore.io.files.text_table import TextTable
from surescore.messages import counted, listing

_ENOUGH_ROWS = 200
_MARKS = ("spans_lines", IS_SUMMARY, "t0 ISNULL")
"""The kinds of row in `_Marked`, kept as the bits of one column."""
_BLOCK = 2**16
_STARTS_PLAINLY = "t{} BETWEEN '!' AND '~'"
"""Most cells do, and are spared the trims."""


class _Marked(NamedTuple):
    """A file's count of rows, and the first of each kind that may be no data."""

    rows: int
    spanning: int | None
    named: int | None
    unnamed: int | None
    header: int | None


class DelimitedTable(TextTable):
    """Every cell is text. Blank rows are passed over; no other row ever is."""

    # A single column is read with the first, so that its decimal commas stay whole.
    separators = ";,\t| "

    def __init__(self, file: File, wanted: Sequence[str]) -> None:
        super().__init__(file)
        file.database.stack.callback(csv.field_size_limit, csv.field_size_limit(MAX_LINE))
        with self._open() as stream:
            head = first_lines(stream, 2 * HEAD_ROWS, self._line)
        layout = find_layout(head, wanted, self.separators)
        if layout is None:
            raise InputError(
                f"{self.name} has no header and no rows. Check the step that wrote it."
            )
        self.layout = layout
        self.columns = layout.names
        self.kinds = ["text"] * len(layout.names)
        self.decimal_comma = layout.decimal_comma
        self.likeness = layout.separator, layout.names, layout.decimal_comma
        self._is_tidy = not layout.is_regular
        self._scanned: File | None = None

    def keep_empty_rows(self) -> None:
        tables: list[Any] = [self, *self.members]
        for table in tables:
            table.layout = table.layout._replace(keeps_empty=len(self.columns) > 1)

    def _open(self) -> TextIO:
        return open(self.file.path, encoding="utf-8-sig", newline="")

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows below the header, with their lines."""
        for line, found in self._runs_and_rows():
            if isinstance(found, Run):
                lines = found.text.split("\n")
                yield from (
                    (line + at - 1, row) for at, row in records(lines, self.layout.separator)
                )
            else:
                yield line, found

    def _runs_and_rows(self) -> Iterator[tuple[int, list[str] | Run]]:
        with self._open() as stream:
            try:
                yield from rows_of(Lines(stream, self._line), self.layout)
            except csv.Error as error:
                raise InputError(
                    f"{self._line(error.args[0])} has a quote that is not closed at the end of "
                    'its cell. Put the whole cell in quotes, and write "" for a quote inside it.'
                ) from None

    def _line(self, number: int) -> str:
        return f"line {number:,} of {self.name}"

    def own_place(self, row: int) -> str:
        for line, found in self._runs_and_rows():
            if row < (rows := found.rows if isinstance(found, Run) else 1):
                return self._line(line + row)
            row -= rows
        return f"the end of {self.name}"

    def _from_header(self) -> File:
        """The file itself, or a copy without the lines above its header."""
        if self.layout.header_line == 1:
            return self.file
        copy = self.file._replace(path=self.file.database.scratch_path())
        with self._open() as source, open(copy.path, "w", encoding="utf-8", newline="") as target:
            target.writelines(islice(source, self.layout.header_line - 1, None))
        return copy

    def _tidy_copy(self) -> File:
        """The header and rows alone, with one kind of line end. A ragged row is refused."""
        width = len(self.columns)
        named = max(at for at, name in enumerate(self.columns, 1) if name)
        copy = self.file._replace(path=self.file.database.scratch_path())
        with open(copy.path, "w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(
                stream, delimiter=self.layout.separator, quoting=csv.QUOTE_ALL, lineterminator="\n"
            )
            writer.writerow(range(width))
            for line, cells in self._runs_and_rows():
                if isinstance(cells, Run):
                    stream.write(cells.text.replace("\r", ""))
                    continue
                if len(cells) < named or "".join(cells[width:]).strip():
                    raise InputError(
                        f"{self._line(line)} has {counted(len(cells), 'cell')}, but the header "
                        f"has {width}: {listing([self.layout.separator.join(cells)])}. Correct or "
                        "remove it, and put quotes around a value that holds the separator."
                    )
                writer.writerow(cells[:width] + [""] * (width - len(cells)))
        return copy

    def _scanned_path(self) -> str:
        if self._scanned is None:
            self._scanned = self._tidy_copy() if self._is_tidy else self._from_header()
        return self._scanned.literal_path

    def _blocks(self) -> Iterator[bytes]:
        with open(self.file.path, "rb") as stream:
            yield from iter(partial(stream.read, _BLOCK), b"")

    @cached_property
    def _has_short_rows(self) -> bool:
        """Whether each row is surely one line, and no longer than two blocks."""
        return all(
            b'"' not in block and (b"\n" in block or len(block) < _BLOCK)
            for block in self._blocks()
        )

    def rows_at_most(self, enough: int) -> int:
        if (size := os.path.getsize(self.file.path)) < enough // 8:
            return size
        ends = np.ones(2, np.int64)
        for block in self._blocks():
            letters = np.frombuffer(block, np.uint8)
            ends += [int(end in block and np.count_nonzero(letters == end)) for end in b"\r\n"]
            if ends.max() > enough:
                break
        return int(ends.max())

    def scan(self, positions: Sequence[int]) -> Query:
        cells = [f"t{at}" for at in range(len(self.columns))]
        selected = "".join(
            f", if({_STARTS_PLAINLY.format(at)}, rtrim(t{at}), nullif(trim(t{at}), '')) AS c{at}"
            for at in positions
        )
        # Only a row whose first cell is empty needs a look at its other cells.
        first = f"coalesce(nullif(trim(t0), ''), ltrim(concat_ws(' ', {', '.join(cells)}), ' \t'))"
        starts_plainly = _STARTS_PLAINLY.format(0)
        spans_lines, longest = f"contains(concat({', '.join(cells)}), chr(10))", MAX_LINE
        if all(one._has_short_rows for one in self.members):
            # Threads share a file in pieces as long as this limit. Each piece sets up every column.
            spans_lines, longest = "false", min(2**20 * len(cells), MAX_LINE)
        is_kept = "true" if self.layout.keeps_empty else starts_plainly
        query = f"""
            SELECT *{selected}, file_index::INTEGER AS file,
                if({starts_plainly}, t0, {first}) AS first_cell, {spans_lines} AS spans_lines
            FROM read_csv(
                $paths, columns = $columns, delim = $separator, header = true, auto_detect = false,
                quote = '"', escape = '"', strict_mode = true, hive_partitioning = false,
                compression = 'none', max_line_size = {longest}, buffer_size = {2 * longest})
            WHERE if({is_kept}, true, trim(first_cell, ' \t') <> '')
        """
        return query, {
            "paths": [member._scanned_path() for member in self.members],
            "columns": dict.fromkeys(cells, "VARCHAR"),
            "separator": self.layout.separator,
        }

    def as_number(self, at: int) -> Cast:
        return Cast(f"t{at}", self.decimal_comma)  # The cast passes over spaces itself.

    def stage(self, selected: Selected, positions: Sequence[int], on_disk: bool) -> Staged:
        marks = (f"if({mark}, {1 << bit}, 0)" for bit, mark in enumerate(_MARKS))
        selected = {**selected, "marks": f"({' + '.join(marks)})::UTINYINT"}
        # Planning takes as long as reading thousands of rows, so numbers get no trimmed column.
        positions = sorted(set(map(int, re.findall(r"\bc(\d+)", str(selected)))))
        try:
            return super().stage(selected, positions, on_disk)
        except (duckdb.InvalidInputException, duckdb.NotImplementedException):
            if self._is_tidy or len(self.members) > 1:
                raise
            self._is_tidy, self._scanned = True, None  # mends what is harmless and names the rest
            return super().stage(selected, positions, on_disk)

    def check_rows(self, staged: Staged, labels: Sequence[int], numbers: Sequence[int]) -> None:
        names: dict[str, Any] = {f"name{at}": self.columns[at] for at in labels}
        # A file that was pasted on brings its byte-order mark along.
        is_header = " AND ".join(
            f"lower(ltrim(label{at}, chr(65279))) = lower($name{at})" for at in labels
        )
        if len(names) < 2:
            names, is_header = {}, "false"
        [(sql, parameters)] = staged.queries(0, staged.rows)
        marks = [f"marks & {1 << bit} > 0" for bit in range(len(_MARKS))]
        firsts = ", ".join(f"min(place) FILTER ({m}) - min(place)" for m in (*marks, is_header))
        file = "file" if len(self.members) > 1 else "0"
        query = f"SELECT {file}, count(*), {firsts} FROM ({sql}) GROUP BY ALL ORDER BY 1"
        for at, *found in self.run(query, parameters | names).fetchall():
            self.members[at]._check_own_rows(sorted({*labels, *numbers}), _Marked(*found))

    def _check_own_rows(self, used: Sequence[int], marked: _Marked) -> None:
        if marked.spanning is not None:
            self._refuse_stray_quotes()
        tail = partial(last_rows, self.file.path, self.layout)
        summary = find_total(self, marked.rows, marked.named, marked.unnamed, used, tail)
        if summary is not None:
            raise InputError(
                f"{self.place(summary)} looks like a total or an average of the rows above it. "
                "Remove it, or if it is an ordinary row, move it to the top."
            )
        if marked.header is not None:
            raise InputError(
                f"{self.place(marked.header)} repeats the header. Remove it, or pass "
                "the files that were pasted together one by one."
            )

    def _refuse_stray_quotes(self) -> None:
        """Where cells are not quoted, two quotes in texts make one cell of the rows between."""
        separator, width = self.layout.separator, len(self.columns)
        texts = (
            (at, separator.join(row)) for at, row in self._runs_and_rows() if isinstance(row, list)
        )
        spanning = list(islice(((at, text) for at, text in texts if "\n" in text), _ENOUGH_ROWS))
        lines = [line for _, text in spanning for line in text.split("\n") if line.strip()]
        is_prose = any(", " in line for line in lines) and separator == ","
        if lines and not is_prose and {line.count(separator) for line in lines} == {width - 1}:
            first, text = spanning[0]
            last = first + text.count("\n")
            raise InputError(
                f"A quote opens on {self._line(first)} and closes on line {last:,}, but each of "
                'these lines looks like a row. Put such texts in quotes, with "" for a quote.'
            )
