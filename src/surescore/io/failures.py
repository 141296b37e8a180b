"""Failures that libraries report in their own ways, and that are no fault of the input."""

import errno
import os
import sys

from surescore.engines.shelf import scratch_failure

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# DuckDB and Polars give no code, only the system's own words.
_FULL_WORDS = list(map(os.strerror, _FULL))
if sys.platform == "win32":
    import ctypes

    _FULL_WORDS += [ctypes.FormatError(code).rstrip(".") for code in (39, 112, 1295)]


def machine_failure(error: BaseException) -> BaseException | None:
    """What to raise if the cause is Ctrl-C or a full disk."""
    text = str(error)
    if type(error) is RuntimeError and text == "Query interrupted":  # DuckDB's Ctrl-C
        return KeyboardInterrupt()
    if isinstance(error, ValueError):  # ours, which may quote the input
        return None
    if isinstance(error, OSError) and error.errno in _FULL:
        return scratch_failure(error.strerror)
    if "max_temp_directory_size" in text:  # DuckDB stops just short of a full disk
        return scratch_failure(_FULL_WORDS[0])
    return next((scratch_failure(cause) for cause in _FULL_WORDS if cause in text), None)
