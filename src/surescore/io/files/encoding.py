"""Text files in UTF-8, the one encoding that DuckDB reads."""

import os
import re
from pathlib import Path

from surescore.errors import InputError
from surescore.io.files.database import File

_LARGEST_TO_CONVERT = 200_000_000
# A table has too few words to tell code pages apart: given a choice, the guess is often wrong.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ANY_MESS = 100
_START = 64
_BINARY = re.compile(r"(?s)(.{0,15}|[^\n]*)[\0-\x08\x0e-\x19]")
"""No header has a control character, and nearly every binary format has one in its first bytes."""


def in_utf8(file: File) -> File | None:
    """The file itself, or a converted copy. None if it is not text."""
    if (start := _start_if_utf8(file.path)) is not None:  # charset-normalizer would load it whole
        return None if _BINARY.match(start) else file
    if os.path.getsize(file.path) > _LARGEST_TO_CONVERT:
        raise InputError(
            f"{file.name} is not UTF-8 text, and other encodings are read only up to "
            f"{_LARGEST_TO_CONVERT / 1e6:g} MB. Save it as UTF-8, as iconv can, or as Parquet."
        )
    from charset_normalizer import from_path

    if (text := from_path(file.path, threshold=_ANY_MESS, cp_isolation=_ENCODINGS).best()) is None:
        return None
    # Any bytes pass for UTF-16, so without its mark the letters must be mostly plain ones.
    start = str(text)[:_START]
    is_wide_guess = not text.bom and text.encoding != "cp1252"
    if _BINARY.match(start) or (is_wide_guess and 2 * sum(map(str.isascii, start)) < len(start)):
        return None
    Path(copy := file.database.scratch_path()).write_bytes(str(text).encode())
    remark = "" if text.bom else f" (not UTF-8, so read as {text.encoding})"
    return file._replace(path=copy, name=file.name + remark)


def _start_if_utf8(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", newline="\n") as stream:
            start = stream.read(_START)
            while stream.read(1 << 16):
                pass
    except UnicodeDecodeError:
        return None
    return None if "\0" in start[:4] else start  # plain letters in UTF-16 pass for UTF-8
