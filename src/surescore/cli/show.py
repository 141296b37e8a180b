"""`surescore show`: a saved report printed, converted or drawn."""

import sys
from typing import Annotated

from cyclopts import Parameter

from surescore.cli.flags import CHOICE_FLAGS, OUTPUT_FLAGS, restored
from surescore.cli.output import Outputs
from surescore.errors import InputError
from surescore.results.loading import from_json, load


def show(
    file: Annotated[str, Parameter(help="A report saved as JSON; - is standard input.")],
    /,
    *,
    json: bool = False,
    output: list[str] | None = None,
    plot: list[str] | None = None,
    metric: list[str] | None = None,
    model: list[str] | None = None,
    label: str | None = None,
) -> None:
    """Print a saved report, convert it or draw it.

    For example: surescore show saved.json -o report.html --plot roc=roc.png
    """
    file = restored(file)
    if (metric or model or label) and not plot:
        raise InputError("--metric, --model and --label narrow a plot. Add --plot KIND=PATH.")
    outputs = Outputs.checked(json, restored(output or []), restored(plot or []), [file])
    if file == "-" and sys.stdin is None:
        raise InputError("Nothing is piped to standard input. Pipe a report, or name its file.")
    report = from_json(sys.stdin.buffer.read(), "standard input") if file == "-" else load(file)
    outputs.deliver(report, metric=metric, model=model, label=restored(label))


show.__annotations__ |= OUTPUT_FLAGS | CHOICE_FLAGS
