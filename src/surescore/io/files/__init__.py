"""Files as tables, each format told by its content. Importing this imports DuckDB."""

import codecs
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.io.files.database import Database, File, outside_failure
from surescore.io.files.delimited.table import DelimitedTable
from surescore.io.files.delimited.workbook import SheetTable
from surescore.io.files.delimited.workbook_archive import is_workbook
from surescore.io.files.encoding import in_utf8
from surescore.io.files.file_table import FileTable
from surescore.io.files.json_records import JSON_LINES, json_tables
from surescore.io.files.parquet import Keys, parquet_tables
from surescore.io.files.stack import FileStack
from surescore.io.tables import Table
from surescore.messages import option

_FORMATS = "Save it as CSV, TSV, JSON or JSON Lines in UTF-8, or as Parquet or xlsx."
_CHUNK = 1 << 16


def open_files(
    tables: Sequence[Mapping[str, Keys]],
    wanted: Sequence[str],
    sheet: Any,
    stack: ExitStack,
    workspace: Workspace | None,
) -> list[Table]:
    """A table for each dict of paths to their folders' keys, readable until `stack` closes."""
    database = Database(stack, None if workspace is None else workspace.budget)
    opened = [_opened(paths, database, wanted, sheet) for paths in tables]
    if sheet is not None and not any(isinstance(f, SheetTable) for files in opened for f in files):
        raise InputError(f"{option('sheet')} is for xlsx files. Leave it out.")
    stacks: list[Table] = [FileStack(files, workspace) for files in opened]
    for table, paths in zip(stacks, tables, strict=True):
        table.paths = tuple(os.path.abspath(path) for path in paths if path != "-")
    return stacks


def _opened(
    paths: Mapping[str, Keys], database: Database, wanted: Sequence[str], sheet: Any
) -> list[FileTable]:
    found: list[tuple[str, Any]] = []
    for path in paths:
        name = "standard input" if path == "-" else path
        suffix = os.path.splitext(path.lower().removesuffix(".gz"))[1]
        try:
            plain, start = _unpacked(path, database)
            found.append(_open(File(name, plain, database, suffix), start, wanted, sheet))
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            unread = InputError(f"{name} cannot be read: {cause}. Check or copy it again.")
            raise outside_failure(error) or unread from error
    tables: list[FileTable] = []
    for form, run in groupby(found, itemgetter(0)):
        files = [file for _, file in run]
        if form == "parquet":
            tables += parquet_tables(files, paths)
        else:
            tables += json_tables(files) if form == "json" else files
    for table in tables:
        table.paths = (table.file.path,)
    return tables


def _open(
    file: File, start: bytes, wanted: Sequence[str], sheet: Any
) -> tuple[str, FileTable | File]:
    """Its format, and its table; or the file itself, if it is to be opened with its neighbours."""
    suffix = file.suffix
    if start.startswith(b"PK\3\4"):
        if suffix not in (".xlsx", ".xlsm") and not is_workbook(file.path):
            raise InputError(
                f"{file.name} is a zip archive, not a table. Unpack the table in it, or save the "
                "data as CSV or Parquet."
            )
        return "xlsx", SheetTable(file, wanted, sheet)
    if start.startswith(b"PAR1") or suffix in (".parquet", ".pq"):
        return "parquet", file
    if (text := in_utf8(file)) is None:
        raise InputError(f"{file.name} is not a table that can be read, nor text. {_FORMATS}")
    if text is not file:
        file, start = text, _start(text.path)
    start = start.removeprefix(codecs.BOM_UTF8).lstrip()
    if not start and os.path.getsize(file.path) < _CHUNK:
        raise InputError(f"{file.name} is empty. Check the step that wrote it.")
    if suffix in (".json", *JSON_LINES) or (start[:1] in b"{[" and suffix not in (".csv", ".tsv")):
        return "json", file
    return "csv", DelimitedTable(file, wanted)


def _start(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(_CHUNK)


def _unpacked(path: str, database: Database) -> tuple[str, bytes]:
    """A plain file that can be read twice, and its start: itself, or a copy of a pipe or gzip."""

    def copied(stream: IO[bytes] | gzip.GzipFile) -> str:
        with open(copy := database.scratch_path(), "wb") as target:
            shutil.copyfileobj(stream, target)
        return copy

    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table, or name a file.")
        if hasattr(sys.stdin, "buffer"):
            path = copied(sys.stdin.buffer)
        else:
            Path(path := database.scratch_path()).write_text(sys.stdin.read(), encoding="utf-8")
    elif not os.path.isfile(path):
        with open(path, "rb") as pipe:
            path = copied(pipe)
    if (start := _start(path)).startswith(b"\x1f\x8b"):
        with gzip.open(path) as packed:
            start = _start(path := copied(packed))
    return os.path.abspath(path), start
