"""The `surescore` command. This file imports little, so that Ctrl-C is in hand from the start."""

import os
import signal
import sys
from collections.abc import Sequence

__all__ = ["main"]

BUG, INTERRUPTED = 70, 130


def main(words: Sequence[str] | None = None) -> int:
    """Run the command on these words, or on the process's own, and return its exit status."""
    ctrl_c = _CtrlC()
    try:
        with ctrl_c:
            from surescore.cli.app import run

            ctrl_c.at_once = False
            return run(sys.argv[1:] if words is None else words)
    except (KeyboardInterrupt, Exception) as error:
        # A library may pass an interruption on as an error of its own.
        if ctrl_c.pressed or isinstance(error, KeyboardInterrupt):
            print("Interrupted.", file=sys.stderr)
            return INTERRUPTED
        import traceback

        # Python would exit with 1, which a release gate takes for a model that failed.
        traceback.print_exc()
        print("This is a fault in surescore, not in your input.", file=sys.stderr)
        return BUG


class _CtrlC:
    """Stands in for Python's own handler, if that is the one in use."""

    pressed = False
    at_once = True
    """During the first imports, which can swallow an exception and leave nothing to tidy up."""

    def __enter__(self) -> None:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            try:
                signal.signal(signal.SIGINT, self)
            except ValueError:  # Only the main thread may.
                return

    def __exit__(self, *_: object) -> None:
        if signal.getsignal(signal.SIGINT) is self:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def __call__(self, *_: object) -> None:
        self.pressed = True
        if self.at_once:
            os.write(2, b"Interrupted.\n")
            os._exit(INTERRUPTED)
        raise KeyboardInterrupt
