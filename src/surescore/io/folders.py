"""A folder of Parquet files, as Spark, Hive, DuckDB and Arrow write a partitioned table."""

import os
from collections.abc import Iterator
from urllib.parse import unquote

from surescore.errors import InputError

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


def files_in(folder: str) -> dict[str, dict[str, str | None]]:
    """The data files in order, each with the keys of its folders, such as `site=north`."""
    files = dict(_walk(folder, {}, set()))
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


def _walk(
    folder: str, keys: dict[str, str | None], seen: set[str]
) -> Iterator[tuple[str, dict[str, str | None]]]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}. Check it.") from error
    for entry in entries:
        if entry.name in _TABLE_LOGS:
            raise InputError(
                f"{folder} is a {_TABLE_LOGS[entry.name]} table, whose files also hold rows that "
                "were changed or deleted. Read it with its own library, and pass the frame."
            )
        key, is_key, value = entry.name.partition("=")
        if entry.name.startswith(".") or (key.startswith("_") and not (is_key and entry.is_dir())):
            continue
        if entry.is_dir():
            own = {unquote(key): None if value == _NO_VALUE else unquote(value)} if is_key else {}
            yield from _walk(entry.path, keys | own, seen)
        elif not entry.name.endswith((".crc", "_$folder$")):
            yield entry.path, keys


def _is_parquet(path: str) -> bool:
    if path.lower().endswith((".parquet", ".pq")):
        return True
    try:
        with open(path, "rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError:
        return False
