"""The `surescore` command. This file imports little, so that Ctrl-C is in hand from the start."""

import os
import signal
import sys
from collections.abc import Callable, Sequence

__all__ = ["main"]

BUG, SIGNALLED = 70, 128

_DEFAULTS: dict[int, Callable[..., object] | int] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
    getattr(signal, "SIGHUP", signal.SIGTERM): signal.SIG_DFL,  # Windows has none.
}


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
            return SIGNALLED + (ctrl_c.pressed or signal.SIGINT)
        import traceback

        # Python would exit with 1, which a release gate takes for a model that failed.
        traceback.print_exc()
        print("This is a fault in surescore, not in your input.", file=sys.stderr)
        return BUG


class _CtrlC:
    """Stands in for the default handlers, so that `kill` and a closed terminal tidy up too."""

    pressed = 0
    """The signal that came."""
    at_once = True
    """During the first imports, which can swallow an exception and leave nothing to tidy up."""

    def __enter__(self) -> None:
        for number, default in _DEFAULTS.items():
            if signal.getsignal(number) is default:
                try:
                    signal.signal(number, self)
                except ValueError:  # Only the main thread may.
                    return

    def __exit__(self, *_: object) -> None:
        for number, default in _DEFAULTS.items():
            if signal.getsignal(number) is self:
                signal.signal(number, default)

    def __call__(self, number: int, _: object) -> None:
        # `timeout` and a closing terminal signal twice, which must not cut the tidying short.
        if self.pressed and number != signal.SIGINT:
            return
        self.pressed = number
        if self.at_once:
            os.write(2, b"Interrupted.\n")
            os._exit(SIGNALLED + number)
        raise KeyboardInterrupt
