"""Text files in UTF-8, the one encoding that DuckDB reads."""

import os
import shutil
from functools import partial
from pathlib import Path

from surescore.inputs.files.database import File

_READ_WHOLE, _SAMPLE = 2**24, 2**20


def in_utf8(file: File) -> File | None:
    """The file itself, or a converted copy. None if it is not text."""
    if _is_utf8(file.path):  # charset-normalizer would load it whole
        return file
    import charset_normalizer

    if os.path.getsize(file.path) > _READ_WHOLE:
        guess = charset_normalizer.from_bytes(_telling_sample(file.path)).best()
        return None if guess is None else _converted(file, guess.encoding)
    if (text := charset_normalizer.from_path(file.path).best()) is None:
        return None
    Path(copy := file.database.scratch_path()).write_bytes(str(text).encode())
    return file._replace(path=copy)


def _telling_sample(path: str) -> bytes:
    """The start of UTF-16 or UTF-32, or else the first lines with letters beyond ASCII."""
    with open(path, "rb") as stream:
        if b"\0" in (start := stream.read(_SAMPLE)):
            return start
        stream.seek(0)
        lines: list[bytes] = []
        for block in iter(partial(stream.read, _SAMPLE), b""):
            if not (whole := block + stream.readline(_SAMPLE)).isascii():
                lines += [line for line in whole.splitlines(True) if not line.isascii()]
            if len(lines) > 10_000:
                break
    return b"".join(lines)


def _converted(file: File, encoding: str) -> File | None:
    copy = file.database.scratch_path()
    with (
        open(file.path, encoding=encoding, newline="") as source,
        open(copy, "w", encoding="utf-8", newline="") as target,
    ):
        try:
            shutil.copyfileobj(source, target)
        except UnicodeError:
            return None
    return file._replace(path=copy)


def _is_utf8(path: str) -> bool:
    try:
        with open(path, encoding="utf-8", newline="") as stream:
            start = stream.read(4)
            while stream.read(1 << 20):
                pass
    except UnicodeDecodeError:
        return False
    return "\0" not in start  # plain letters in UTF-16 pass for UTF-8
