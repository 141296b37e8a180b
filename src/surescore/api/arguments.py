"""From the arguments of `evaluate`, `compare` or `means` to their report."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from surescore.data.dataset import Dataset
from surescore.engines.budget import Budget
from surescore.engines.workspace import Workspace
from surescore.inputs import InputOptions
from surescore.pipeline.options import Options
from surescore.pipeline.run import assess
from surescore.results import Report

_INPUTS = frozenset(each.name for each in fields(InputOptions))
_DESCRIBED = ("tune_on", "cost")


def split_arguments(verb: str, arguments: dict[str, Any]) -> tuple[InputOptions, Options, Budget]:
    """A verb's `locals()` as what to read, what to work out, and what that may use."""
    inputs, others = InputOptions(), {}
    for name, value in arguments.items():
        if name in _INPUTS:
            setattr(inputs, name, value)
        else:
            others[name] = value
    others |= {name: arguments[name] for name in _DESCRIBED if name in arguments}
    budget = Budget.checked(others.pop("memory_limit", None), others.pop("n_jobs", None))
    return inputs, Options.checked(verb, **others), budget


def report_on(
    read: Callable[[InputOptions, Workspace], Dataset],
    inputs: InputOptions,
    options: Options,
    budget: Budget,
) -> Report:
    with Workspace(budget) as workspace:
        draft = assess(read(inputs, workspace), options)
    return draft.report()
