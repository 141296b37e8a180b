"""What the shell offers as an argument's value."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from surescore.metrics.registry import METRICS
from surescore.pipeline.checks import METHODS


def completable(command: Callable[..., int | None]) -> Callable[..., None]:
    """The command with narrower types than it parses, since Cyclopts completes by type."""
    literal: Any = Literal
    metric = literal[tuple(name for name in METRICS if name.isidentifier())]
    offered = {
        "files": Path,
        "file": Path,
        "output": list[Path],
        "method": literal[METHODS],
        "metrics": list[metric],  # type: ignore[valid-type]
        "name": metric,
    }

    def stand_in() -> None: ...

    parameters = [
        each.replace(annotation=Annotated[offered[name], *get_args(each.annotation)[1:]])
        if name in offered
        else each
        for name, each in inspect.signature(command).parameters.items()
    ]
    stand_in.__doc__ = command.__doc__
    stand_in.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(stand_in)["__signature__"] = inspect.Signature(parameters)
    return stand_in
