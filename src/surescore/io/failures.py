"""Failures that libraries report in their own ways, and that are no fault of the input."""

import errno
import os

from surescore.engines.disk import scratch_failure

_FULL = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


def machine_failure(error: BaseException) -> BaseException | None:
    """What to raise if the cause is Ctrl-C or a full disk."""
    text = str(error)
    if type(error) is RuntimeError and text == "Query interrupted":  # DuckDB's Ctrl-C
        return KeyboardInterrupt()
    if isinstance(error, ValueError):  # ours, which may quote the input
        return None
    if "max_temp_directory_size" in text:  # DuckDB stops just short of a full disk
        return scratch_failure(_FULL[0])
    return next((scratch_failure(cause) for cause in _FULL if cause in text), None)
