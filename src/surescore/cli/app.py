"""The commands, and what becomes of their errors."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from surescore.cli import explain, show, verbs
from surescore.cli.completion import completable
from surescore.cli.flags import STANDARD_INPUT
from surescore.cli.streams import guarded_streams
from surescore.errors import InputError, SurescoreWarning
from surescore.messages import command_line_wording
from surescore.results.text import printable
from surescore.version import __version__

BAD_INPUT = 2

_HELP = """How good is a model, how sure is that, and is B really better than A?

Files come first, then flags:
  surescore evaluate test.csv --y-true label --y-score risk
  surescore compare test.csv --y-true label --y-pred old new
  surescore means grades.csv --values prompt_a prompt_b

Exit status: 0 done or pass, 1 fail, 2 bad input, 3 undecided."""

Commands = dict[str, Callable[..., int | None]]


@guarded_streams()
def run(words: Sequence[str]) -> int:
    try:
        with command_line_wording(), warnings.catch_warnings():
            warnings.simplefilter("ignore", SurescoreWarning)  # The report's notes say it.
            return _dispatch(words)
    except (InputError, CycloptsError) as error:
        message = str(error).replace(STANDARD_INPUT, "-").strip()
        print("Error:", *map(printable, message.splitlines()), file=sys.stderr)
        return BAD_INPUT


def _dispatch(words: Sequence[str]) -> int:
    # Cyclopts takes a bare dash for a mistyped flag.
    parsed = [
        STANDARD_INPUT if word == "-" else word for word in verbs.with_one_flag_a_column(words)
    ]
    command, bound, _ = application(commands(words)).parse_args(parsed)
    return int(command(*bound.args, **bound.kwargs) or 0)


def commands(words: Sequence[str] = ()) -> Commands:
    """Declaring a command takes time, so a verb that is being run leaves out the others."""
    if words and words[0] in verbs.VERBS:
        return {words[0]: verbs.command(words[0], words)}
    every: Commands = {verb: verbs.command(verb, words) for verb in verbs.VERBS}
    return every | {"show": show.show, "metrics": explain.metrics, "completion": completion}


def application(declared: Commands) -> App:
    app = App(
        name="surescore",
        help=_HELP,
        help_format="plaintext",
        version=__version__,
        print_error=False,
        exit_on_error=False,
    )
    for place, (name, command) in enumerate(declared.items()):
        # Cyclopts would show the flags first, where one that takes a list swallows the files.
        reads_files = "files" in command.__annotations__
        usage = f"Usage: surescore {name} FILE... [OPTIONS]" if reads_files else None
        app.command(command, name=name, sort_key=place, usage=usage)
    return app


def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], Parameter(help="The shell that you use.")], /
) -> None:
    """Print the script with which Tab completes commands, flags, files and metrics.

    bash: save it, and source it from ~/.bashrc.
    zsh: save it as _cyclopts_surescore in a folder of fpath.
    fish: save it as ~/.config/fish/completions/surescore.fish.
    """
    app = application({name: completable(command) for name, command in commands().items()})
    print(app.generate_completion(shell=shell))
