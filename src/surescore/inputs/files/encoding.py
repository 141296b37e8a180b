"""Text files in UTF-8, the one encoding that DuckDB reads."""

import os
from pathlib import Path

from surescore.errors import InputError
from surescore.inputs.files.database import File

_LARGEST_TO_CONVERT = 200_000_000


def in_utf8(file: File) -> File | None:
    """The file itself, or a converted copy. None if it is not text."""
    if _is_utf8(file.path):  # charset-normalizer would load it whole
        return file
    if os.path.getsize(file.path) > _LARGEST_TO_CONVERT:
        raise InputError(
            f"{file.name} is not UTF-8 text, and other encodings are read only up to "
            f"{_LARGEST_TO_CONVERT / 1e6:g} MB. Save it as UTF-8, as iconv can, or as Parquet."
        )
    import charset_normalizer

    if (text := charset_normalizer.from_path(file.path).best()) is None:
        return None
    Path(copy := file.database.scratch_path()).write_bytes(str(text).encode())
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
