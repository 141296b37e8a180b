"""Standard streams that may be closed, full or left by their reader."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from surescore.errors import InputError

_READER_LEFT = (errno.EPIPE, errno.EBADF, errno.EINVAL)  # Windows reports a closed pipe as the last


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Printing stops quietly if nobody reads, as under `| head`, so the exit status survives."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may not fit the encoding.
    output: Any = _Guarded(sys.stdout or io.StringIO(), must_arrive=True)
    errors: Any = _Guarded(sys.stderr or io.StringIO(), must_arrive=False)
    with redirect_stdout(output), redirect_stderr(errors):
        yield


class _Guarded:
    def __init__(self, stream: TextIO, must_arrive: bool) -> None:
        self._stream, self._must_arrive = stream, must_arrive

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            # Or Python would fail again, noisily, when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if self._must_arrive and error.errno not in _READER_LEFT:
                raise InputError(
                    f"Standard output cannot be written: {error.strerror}. Send it elsewhere."
                ) from None
        return len(text)
