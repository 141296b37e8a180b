"""The checked input of `rank` and of `dependence`, which judge no answers against a truth."""

from dataclasses import dataclass

from surescore.aliases import Floats, Ints, Label
from surescore.messages import Note


@dataclass(frozen=True)
class ResultsTable:
    """One result for each model on each task, both in order of appearance."""

    tasks: tuple[Label, ...]
    models: tuple[str, ...]
    values: Floats
    """Finite float64, tasks by models."""
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Variable:
    """One of two columns whose dependence is wanted."""

    name: str
    codes: Ints
    """Each row's place among the distinct values, each one used."""
    numbers: Floats | None
    """The distinct values, finite and ascending, if they are numbers."""
    labels: tuple[Label, ...] = ()
    """The distinct values, if they count as categories. Empty for a continuous column."""
    ordered: bool = True
    """Whether the order of the codes means something."""


@dataclass(frozen=True)
class VariablePair:
    """Two columns on the same rows, sorted by x and then y so that row order cannot matter."""

    x: Variable
    y: Variable
    dropped: int = 0
    paths: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
