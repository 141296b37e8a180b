"""The `surescore` command."""

import io
import sys
import traceback
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from surescore.cli import explain, show, verbs
from surescore.cli.flags import STANDARD_INPUT
from surescore.cli.output import reader_may_leave
from surescore.errors import InputError, SurescoreWarning
from surescore.messages import command_line_wording
from surescore.results.text import printable
from surescore.version import __version__

__all__ = ["main"]

BAD_INPUT, BUG, INTERRUPTED = 2, 70, 130

_HELP = """How good is a classifier, how sure is that, and is B really better than A?

Files come first, then flags: surescore evaluate test.csv --y-true label --y-score risk

Exit status: 0 done or pass, 1 fail, 2 bad input, 3 undecided."""


def main(words: Sequence[str] | None = None) -> int:
    """Run the command on these words, or on the process's own, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may not fit the encoding.
    try:
        with command_line_wording(), warnings.catch_warnings():
            warnings.simplefilter("ignore", SurescoreWarning)  # The report's notes say it.
            return _run(sys.argv[1:] if words is None else words)
    except (InputError, CycloptsError) as error:
        message = str(error).replace(STANDARD_INPUT, "-").strip()
        print("Error:", *map(printable, message.splitlines()), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        # Python would exit with 1, which a release gate takes for a model that failed.
        traceback.print_exc()
        print("This is a fault in surescore, not in your input.", file=sys.stderr)
        return BUG


def _run(words: Sequence[str]) -> int:
    app = App(
        name="surescore",
        help=_HELP,
        help_format="plaintext",
        version=__version__,
        print_error=False,
        exit_on_error=False,
    )
    # Declaring a command takes time, so leave out those that are not being run.
    asked = [verb for verb in verbs.VERBS if verb in words[:1]]
    for place, verb in enumerate(asked or verbs.VERBS):
        app.command(verbs.command(verb, words), name=verb, sort_key=place)
    if not asked:
        app.command(show.show, sort_key=len(verbs.VERBS))
        app.command(explain.metrics, sort_key=len(verbs.VERBS) + 1)
    # Cyclopts takes a bare dash for a mistyped flag.
    run, bound, _ = app.parse_args([STANDARD_INPUT if word == "-" else word for word in words])
    with reader_may_leave():
        return int(run(*bound.args, **bound.kwargs) or 0)
    return 0
