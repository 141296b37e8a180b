"""What surescore raises and warns with."""

import os
import sys
import warnings

_PACKAGE = os.path.dirname(__file__) + os.sep


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the cause, the place and the mend."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook prints: the user's own line and the message, without our frames."""
        import traceback

        frames = traceback.extract_tb(self.__traceback__)
        ours = (at for at, frame in enumerate(frames) if frame.filename.startswith(_PACKAGE))
        lines = [frame.line for frame in frames[: next(ours, None)][-1:] if frame.line]
        return [*lines, f"InputError: {self}"]


class SurescoreWarning(UserWarning):
    """A result was returned, but part of it is undefined."""


def warn(text: str) -> None:
    """Points at the user's line."""
    frame, level = sys._getframe(), 1  # `inspect` would slow the import
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, SurescoreWarning, stacklevel=level)
