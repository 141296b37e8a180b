"""Text files, of which neighbours that are laid out alike are scanned by one query."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import groupby
from typing import Self

import numpy as np

from surescore.engines.memory import blocks
from surescore.io.files.database import File
from surescore.io.files.file_table import FileTable, Selected
from surescore.io.files.staging import Staged

_PIECES = 32
"""Two splits single out one odd file among a thousand."""


class TextTable(FileTable):
    """One file, or a run of them. `scan` also gives `file`, the member that a row is from."""

    members: Sequence[Self]
    likeness: object
    """Equal for files whose cells mean the same."""

    def __init__(self: Self, file: File) -> None:
        super().__init__(file)
        self.members = [self]
        self._edges = np.zeros(1, np.int64)

    @abstractmethod
    def own_place(self, row: int) -> str:
        """As `place`, for a row of this one file."""

    def place(self, row: int) -> str:
        at = int(self._edges.searchsorted(row, "right")) - 1
        return self.members[at].own_place(row - int(self._edges[at]))

    def sources(self, rows: int) -> list[tuple[str, int]]:
        sizes = np.diff(self._edges, append=rows).tolist()
        return [(member.name, size) for member, size in zip(self.members, sizes, strict=True)]

    def stage(self, selected: Selected, positions: Sequence[int], on_disk: bool) -> Staged:
        if len(self.members) == 1:
            return super().stage(selected, positions, on_disk)
        staged = super().stage({**selected, "file": "file"}, positions, on_disk)
        [(sql, parameters)] = staged.queries(0, staged.rows)
        query = f"SELECT file, count(*) FROM ({sql}) GROUP BY file"
        sizes = dict(self.run(query, parameters).fetchall())
        self._edges = np.cumsum([sizes.get(at - 1, 0) for at in range(len(self.members))])
        return staged

    def pieces(self) -> Sequence[FileTable]:
        size = -(-len(self.members) // _PIECES)
        runs = [_run(self.members[own]) for own in blocks(len(self.members), size)]
        return runs if len(runs) > 1 else []


def in_runs(tables: Sequence[FileTable]) -> Iterator[FileTable]:
    """The same rows in the same order, in as few tables as can hold them."""
    for _, group in groupby(tables, lambda t: t.likeness if isinstance(t, TextTable) else t):
        alike = list(group)
        members = [table for table in alike if isinstance(table, TextTable)]
        yield from [_run(members)] if members else alike


def _run(members: Sequence[TextTable]) -> TextTable:
    run = copy(members[0]) if len(members) > 1 else members[0]
    run.members = members
    return run
