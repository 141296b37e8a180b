"""The `data` argument, opened as one table or as several to join."""

import glob
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.io.folders import file_stem, files_in, refuse_stale_files
from surescore.io.frames import frame_table
from surescore.io.tables import Table, split_qualified
from surescore.io.text.spelling import common_start
from surescore.messages import option, suggestion

Paths = dict[str, dict[str, str | None]]
"""Files, each with what its folders, such as `site=north`, say of its rows."""


def open_table(
    data: Any,
    wanted: Sequence[str],
    sheet: Any,
    stack: ExitStack,
    workspace: Workspace | None = None,
) -> Table:
    """One table. `wanted` names columns, to recognise its header. It lasts as long as `stack`.

    Only with a workspace may its columns come in parts.
    """
    paths = paths_in(data)
    if paths is None:
        if sheet is not None:
            raise InputError(f"{option('sheet')} is for xlsx files. Leave it out.")
        return data if isinstance(data, Table) else frame_table(data, "the data", workspace)
    files = _each_once([item for path in paths for item in _files(path).items()])
    return _open_files([files], wanted, sheet, stack, workspace)[0]


def open_tables(
    data: Any, wanted: Sequence[str], sheet: Any, stack: ExitStack, workspace: Workspace | None
) -> dict[str, Table]:
    """Tables by name: a dict's keys, or the stems of files and folders, in the order given."""
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):
        wanted = _unqualified(wanted, list(map(str, data)))
        return {
            str(name): open_table(one, wanted, sheet, stack, workspace)
            if isinstance(one, Table) or paths_in(one)
            else frame_table(one, f"table {name!r}", workspace)
            for name, one in data.items()
        }
    paths = paths_in(data)
    if paths is None:
        return {"model": open_table(data, wanted, sheet, stack, workspace)}
    paths = list(_each_once([(path, {}) for path in paths]))
    names = table_names(paths)
    wanted = _unqualified(wanted, names)
    opened = _open_files(list(map(_files, paths)), wanted, sheet, stack, workspace)
    return dict(zip(names, opened, strict=True))


def _unqualified(wanted: Sequence[str], tables: Collection[str]) -> list[str]:
    """The names as headers spell them: `target` for `solution.target`."""
    return list(dict.fromkeys(split_qualified(name, tables)[1] for name in wanted))


def table_names(paths: list[str]) -> list[str]:
    """Each file's stem or, where stems are equal, the folders in which their paths differ."""
    stems = [file_stem(path) for path in paths]
    folders = list(stems)
    for stem in {stem for stem in stems if stems.count(stem) > 1}:
        twins = {
            at: Path(os.path.abspath(paths[at])).parts for at, s in enumerate(stems) if s == stem
        }
        start = common_start([parts[:-1] for parts in twins.values()])
        end = common_start([parts[start:-1][::-1] for parts in twins.values()]) + 1
        for at, parts in twins.items():
            folders[at] = "/".join(parts[start:-end]) or stem
    with_stems = [s if f == s else f"{f}/{s}" for f, s in zip(folders, stems, strict=True)]
    return next((each for each in (folders, with_stems) if len(set(each)) == len(each)), paths)


def _open_files(tables: list[Paths], *how: Any) -> list[Table]:
    from surescore.io.files import open_files  # imports DuckDB

    return open_files(tables, *how)


def _files(path: str) -> Paths:
    return files_in(path) if os.path.isdir(path) else {path: {}}


def _each_once(files: list[tuple[str, dict[str, str | None]]]) -> Paths:
    found: dict[str, tuple[str, dict[str, str | None]]] = {}
    for path, keys in files:
        found.setdefault(os.path.realpath(path), (path, keys))
    return dict(found.values())


def _is_table(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | Mapping | Table) or hasattr(type(data), "columns")


def paths_in(data: Any) -> list[str] | None:
    """The files and folders that `data` names; None if it names none."""
    entries = data if isinstance(data, list | tuple) else [data]
    if not entries or not all(isinstance(entry, str | os.PathLike) for entry in entries):
        return None
    paths = [path for entry in entries for path in _expanded(os.fsdecode(entry))]
    if len(paths) > 1 or glob.has_magic(os.fsdecode(entries[0])):  # the shell may have expanded it
        refuse_stale_files(paths)
    return paths


def _expanded(typed: str) -> list[str]:
    if "\0" in typed or "\n" in typed:
        raise InputError(f"{option('data')} is a file's content. Give its path, or a data frame.")
    path = os.path.expanduser(typed)
    if path == "-" or os.path.exists(path):
        return [path]
    if matches := sorted(filter(os.path.isfile, glob.glob(path, recursive=True))):
        return matches
    if folders := sorted(glob.glob(path)):
        return folders
    if "://" in typed:
        raise InputError(f"{typed} is not a local file. Download it first.")
    beside = glob.glob(os.path.join(glob.escape(os.path.dirname(path)), "*"))[:1000]
    problem = f"No file matches {typed!r}." if "*" in typed else f"There is no file {typed!r}."
    raise InputError(problem + (suggestion(path, beside) or " Check the path."))
