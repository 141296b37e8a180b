"""A folder of Parquet files, as Spark, Hive, DuckDB and Arrow write a partitioned table."""

import glob
import os
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from urllib.parse import unquote

from surescore.errors import InputError

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_TABLE_LOGS = {
    "_delta_log": "a Delta",
    ".hoodie": "a Hudi",
    os.path.join("metadata", "*.metadata.json*"): "an Iceberg",
}


def files_in(folder: str) -> dict[str, dict[str, str | None]]:
    """The data files in order, each with the keys of its folders, such as `site=north`."""
    files = dict(walk(folder, {}, set()))
    refuse_stale_files(files)
    others = [path for path in files if not _is_parquet(path)]
    if len(others) == len(files):
        example = os.path.join(folder, "*.csv")
        raise InputError(
            f"{folder} is a folder without Parquet files. Name its files, as in {example!r}."
        )
    if others:
        raise InputError(
            f"{others[0]} is not a Parquet file like the others in {folder}. Move it, or name "
            f"the files to read, as in {os.path.join(folder, '**', '*.parquet')!r}."
        )
    return files


def refuse_stale_files(paths: Collection[str]) -> None:
    """Refuse files, found by a pattern or in a folder, that may hold rows their table does not."""
    for path in paths:
        if "_temporary" in path and "_temporary" in PurePath(path).parts:
            raise InputError(
                f"{path} is in _temporary, where an unfinished job keeps rows that may be stale or "
                "repeated. Name the table's folder, once the job has ended."
            )
    folders = (Path(os.path.abspath(folder)) for folder in set(map(os.path.dirname, paths)))
    for up in sorted({up for folder in folders for up in (folder, *folder.parents)}):
        within = (path for path in paths if up in Path(os.path.abspath(path)).parents)
        if (refusal := _managed_table(str(up))) and any(map(_is_parquet, within)):
            raise refusal


def _managed_table(folder: str) -> InputError | None:
    for log, kind in _TABLE_LOGS.items():
        if any(glob.iglob(log, root_dir=folder)):
            return InputError(
                f"{folder} is {kind} table, whose files also hold rows that were changed or "
                "deleted. Read it with its own library, and pass the frame."
            )
    return None


def walk(
    folder: str, keys: dict[str, str | None], seen: set[str]
) -> Iterator[tuple[str, dict[str, str | None]]]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    if refusal := _managed_table(folder):
        raise refusal
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}. Check it.") from error
    for entry in entries:
        key, is_key, value = entry.name.partition("=")
        if entry.name.startswith(".") or (key.startswith("_") and not (is_key and entry.is_dir())):
            continue
        if entry.is_dir():
            own = {unquote(key): None if value == _NO_VALUE else unquote(value)} if is_key else {}
            yield from walk(entry.path, keys | own, seen)
        elif not entry.name.endswith((".crc", "_$folder$")):
            yield entry.path, keys


def _is_parquet(path: str) -> bool:
    if path.lower().endswith((".parquet", ".pq")):
        return True
    if not os.path.isfile(path):  # a look would drain a pipe
        return False
    try:
        with open(path, "rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError:
        return False


def file_stem(path: str) -> str:
    stem, suffix = os.path.splitext(os.path.basename(os.path.normpath(path)))
    return os.path.splitext(stem)[0] if suffix.lower() == ".gz" else stem
