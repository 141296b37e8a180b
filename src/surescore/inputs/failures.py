"""Failures that libraries report in their own ways, and that are no fault of the input."""

import errno
import os
import tempfile
from contextlib import ExitStack

from surescore.engines.disk import scratch_failure

_FULL = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


def scratch_folder(stack: ExitStack) -> str:
    try:
        return stack.enter_context(tempfile.TemporaryDirectory(prefix="surescore-"))
    except OSError as error:
        raise scratch_failure(error.strerror) from error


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
