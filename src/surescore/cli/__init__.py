"""The `surescore` command. This file imports little, so that Ctrl-C is in hand from the start."""

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable, Sequence
else:
    import _signal as signal  # `signal` adds only enums, whose import would leave Ctrl-C unhandled

__all__ = ["main"]

BUG, SIGNALLED = 70, 128

_DEFAULTS: "dict[int, Callable[..., object] | int]" = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
    getattr(signal, "SIGHUP", signal.SIGTERM): signal.SIG_DFL,  # Windows has none.
}


def main(words: "Sequence[str] | None" = None) -> int:
    """Run the command on these words, or on the process's own, and return its exit status."""
    with _CtrlC(ends_process=words is None) as ctrl_c:
        try:
            if words is None:  # Until a verb starts: the imports make little garbage to look for.
                gc.disable()
            from surescore.cli.app import run

            ctrl_c.at_once = False
            return run(sys.argv[1:] if words is None else words)
        except (KeyboardInterrupt, Exception) as error:
            # A library may pass an interruption on as an error of its own.
            if ctrl_c.pressed or isinstance(error, KeyboardInterrupt):
                print("Interrupted.", file=sys.stderr)
                ctrl_c.is_over = True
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

    is_over = False

    def __init__(self, ends_process: bool) -> None:
        self._ends_process = ends_process

    def __enter__(self) -> "_CtrlC":
        for number, default in _DEFAULTS.items():
            if signal.getsignal(number) is default:
                try:
                    signal.signal(number, self)
                except ValueError:  # Only the main thread may.
                    break
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over = True
        # While Python shuts down, another signal would only add a traceback.
        is_ending = self._ends_process and self.pressed
        for number, default in _DEFAULTS.items():
            if signal.getsignal(number) is self:
                signal.signal(number, signal.SIG_IGN if is_ending else default)

    def __call__(self, number: int, _: object) -> None:
        # A second signal must not cut the tidying short. It counts if the first was swallowed.
        if self.is_over or (self.pressed and sys.exception() is not None):
            return
        self.pressed = number
        if self.at_once:
            os.write(2, b"Interrupted.\n")
            os._exit(SIGNALLED + number)
        raise KeyboardInterrupt
