"""Files one below another as a table, read whole if it fits and otherwise in parts."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any

import duckdb
import numpy as np

from surescore.aliases import Floats
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin
from surescore.io.columns.containers import label_column, number_column
from surescore.io.files.fetching import Texts
from surescore.io.files.file_table import FileTable, selecting
from surescore.io.files.in_parts import read_in_parts
from surescore.io.files.provenance import PROVENANCE, provenance_column
from surescore.io.files.reader import FileReader, Unread, readers_of
from surescore.io.files.text_table import in_runs
from surescore.io.label_numbers import LEADING_ROWS, numbers_among
from surescore.io.partitioned.table import Use, uses_of
from surescore.io.tables import SAMPLE_ROWS, Loaded, Table, chained
from surescore.io.text.number_text import parse_numbers
from surescore.io.text.spelling import typed_from_text
from surescore.messages import option
from surescore.progress import with_progress


class FileStack(Table):
    """Each file has its own header, in which the columns may come in another order."""

    def __init__(self, files: Sequence[FileTable], workspace: Workspace | None) -> None:
        self.files, self.workspace = files, workspace
        self.name = files[0].name
        self.columns = files[0].columns
        self._added = PROVENANCE.keys() - set(self.columns)

    def matching(self, typed: str) -> list[str]:
        return [typed] if typed in self._added else super().matching(typed)

    def find(self, typed: str, argument: str | None = None) -> str:
        return typed if typed in self._added else super().find(typed, argument)

    def keep_empty_rows(self) -> None:
        for file in self.files:
            file.keep_empty_rows()

    def read(
        self, labels: Collection[str], numbers: Collection[str], samples: Collection[str] = ()
    ) -> Loaded:
        added = self._added.intersection(labels)
        if misused := self._added.intersection(numbers):
            raise InputError(f"{misused.pop()!r} holds names, and numbers are needed here.")
        uses = uses_of([name for name in labels if name not in added], numbers)
        try:
            return self._read(uses, samples, added)
        except Unread as failure:
            raise failure.table.damaged(failure.error) from failure.error

    def _read(self, uses: list[Use], samples: Collection[str], added: set[str]) -> Loaded:
        runs = list(in_runs(self.files))
        positions = [_positions(run, uses, samples) for run in runs]
        on_disk = self._may_be_large(len(uses))
        readers = [
            reader
            for run, at in with_progress(
                zip(runs, positions, strict=True), len(runs), "Reading the files"
            )
            for reader in readers_of(run, at, on_disk, self.only_sliced)
        ]
        untyped = [
            name
            for role, name in uses
            if role == "label" and all(one.kind((role, name)) == "text" for one in readers)
        ]
        self.scanned = [(reader.table, reader.rows) for reader in readers]
        filled = [reader for reader in readers if reader.rows]
        width = filled[0].width(uses) if filled else 0
        if self.workspace is None or sum(one.rows for one in filled) <= self._room(width):
            loaded = _read_whole(filled or readers[:1], uses, untyped)
        else:
            with self.files[0].file.database.for_cursors():
                loaded = read_in_parts(filled, uses, untyped, self.workspace.disk, width)
        for reader in readers:
            reader.check_rows()
        for name, column in loaded.labels.items():
            _settle_nesting(column.origin, ("label", name), filled)
        for name in added:
            files = [source for table, rows in self.scanned for source in table.sources(rows)]
            loaded.labels[name] = provenance_column(name, files, loaded.columns[0])
        for name in samples:
            sample = np.zeros(0, np.uint64)
            for reader in readers:
                if ("sample", name) in reader.at and len(sample) < SAMPLE_ROWS:
                    more = reader.sample(("sample", name), SAMPLE_ROWS - len(sample))
                    sample = np.append(sample, more)
            loaded.samples[name] = sample
        return loaded

    def heads(self, names: Sequence[str], rows: int) -> dict[str, Sequence[Any]]:
        file = self.files[0]
        places = [at for at in map(file.columns.index, names) if file.kinds[at] != "list"]
        with suppress(duckdb.Error):  # Reading the rows in use will say what is wrong.
            if places:
                cells = {f"head{at}": f"c{at}::VARCHAR" for at in places}
                query, parameters = selecting(cells, file.scan(places))
                columns = zip(
                    *file.run(f"{query} LIMIT {rows}", parameters).fetchall(), strict=True
                )
                return {file.columns[at]: own for at, own in zip(places, columns, strict=False)}
        return {}

    def holds_records(self, name: str) -> bool:
        return name in self.columns and self.files[0].holds_records(self.columns.index(name))

    def leading_numbers(self, name: str) -> Floats | None:
        kind = dict(zip(self.columns, self.files[0].kinds, strict=True)).get(name)
        rows = accumulate(file.rows_at_most(LEADING_ROWS) for file in self.files)
        if kind not in ("text", "number") or all(each <= LEADING_ROWS for each in rows):
            return None
        cells = set(self.heads([name], LEADING_ROWS).get(name, ()))
        return numbers_among([*cells - {None}], "untyped")

    def _room(self, width: int) -> int:
        assert self.workspace is not None
        return self.workspace.budget.rows_in_memory(width + self.numbers_beside)

    def _may_be_large(self, width: int) -> bool:
        if self.workspace is None:
            return False
        room = self._room(width)
        return any((room := room - file.rows_at_most(room)) < 0 for file in self.files)


def _positions(file: FileTable, uses: list[Use], samples: Collection[str]) -> dict[Use, int]:
    try:
        at = {use: file.columns.index(file.find(use[1])) for use in uses}
    except InputError as error:
        mend = f"Files are parts of one table, unless {option('id')} joins them."
        raise InputError(f"{error} {mend}") from None
    return at | {("sample", n): file.columns.index(n) for n in samples if n in file.columns}


def _settle_nesting(origin: Origin, use: Use, readers: Sequence[FileReader]) -> None:
    """As within one file, a column is of lists only if every cell that is filled holds one."""
    typings = {reader: reader.origin(use).typing for reader in readers}
    if len({typing == "nested" for typing in typings.values()}) > 1:
        own = [typing for reader, typing in typings.items() if reader.has_values(use)]
        origin.typing = next((typing for typing in own if typing != "nested"), "nested")


def _read_whole(readers: Sequence[FileReader], uses: list[Use], untyped: Collection[str]) -> Loaded:
    labels: dict[str, list[LabelColumn]] = {name: [] for role, name in uses if role == "label"}
    numbers: dict[str, list[NumberColumn]] = {name: [] for role, name in uses if role == "number"}
    for reader in readers:
        database = reader.table.file.database
        fetch = partial(reader.fetch, database.connection, uses, 0, reader.rows)
        [columns] = database.interruptibly(fetch)
        for use, cells in columns.items():
            origin, (role, name) = reader.origin(use), use
            if role == "number":
                if isinstance(cells, Texts):
                    cells = parse_numbers(origin, *cells, reader.table.decimal_comma)
                numbers[name].append(number_column(cells, origin))
            elif isinstance(cells, Texts):
                cells = cells.each_once()
                values = reader.labels(use, cells, untyped)
                labels[name].append(LabelColumn(origin, cells.codes, values))
            else:
                labels[name].append(label_column(cells, origin))
    loaded = Loaded(
        {name: chained(chunks) for name, chunks in labels.items()},
        {name: chained(chunks) for name, chunks in numbers.items()},
    )
    for name in untyped:
        loaded.labels[name].values = typed_from_text(loaded.labels[name].values)  # type: ignore[arg-type]
    return loaded
