"""Checked columns: what `inputs` hands to everything after it."""

from dataclasses import dataclass, field
from typing import Literal

from surescore.aliases import Bools, Floats, Ints, Label
from surescore.cached import cached_property
from surescore.messages import Note


@dataclass(frozen=True)
class Rows:
    """What all models share: at least one row, none missing, none of weight or count zero.

    The arrays may be the caller's own memory, so nothing writes to them. Beyond memory each is
    a stand-in (`engines.parted`), here and in all that follows, and no part is empty.
    """

    truth: Ints
    """Class codes from 0, of any integer type but uint64; uint8 or int8 for two classes."""
    n_classes: int
    weight: Floats | None = None
    """Sampling weights in float64, the largest being 1. None if all are equal."""
    count: Floats | None = None
    """How many identical rows each row stands for: whole numbers, in float64."""
    group: Ints | None = None
    """Group codes from 0, each one used. None if every group is a single row."""
    n_groups: int = 0
    costs: Floats | None = None
    """For two classes, what it costs to get each row wrong: finite float64, not negative."""
    owners: Ints | None = None
    """Beyond memory a part holds whole groups, coded from 0, or a piece of one huge group. If
    any does, this gives for each part the first that holds its groups."""

    @cached_property
    def total_weight(self) -> Floats | None:
        """The total weight that each row stands for. None if always 1."""
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        return self.weight * self.count

    @cached_property
    def squared_weight(self) -> Floats | None:
        """The sum of squared weights that each row stands for."""
        return (
            self.count
            if self.weight is None or self.total_weight is None
            else self.weight * self.total_weight
        )


@dataclass(frozen=True)
class Model:
    """One model's answers, row by row."""

    name: str
    predicted: Ints | None = None
    """Class codes. The code `n_classes` is an answer outside the classes, or no answer."""
    scores: Floats | None = None
    """Finite float32 or float64. For two classes always one column, the positive class's;
    for more, a column per class."""
    scale: Literal["probability", "logit", "raw"] = "raw"
    unsummed: str | None = None
    """The refusal to give if scores within [0, 1] that do not sum to 1 are taken for
    probabilities. Their scale is "raw"."""
    threshold: float | None = None
    """The threshold that made `predicted` from the scores. Set after reading."""
    tuned: bool = False
    """Whether the data chose that threshold."""


@dataclass(frozen=True)
class Slicing:
    """One column of `by`."""

    name: str
    codes: Ints
    """Each row's place in `values`, each one used."""
    values: tuple[Label | None, ...]
    """In the order to show them. None, for a missing value, is last."""


@dataclass(frozen=True)
class Dataset:
    """The rows, the models' answers, and the names needed to speak of them."""

    rows: Rows
    models: tuple[Model, ...]
    classes: tuple[Label, ...]
    positive: int | None = None
    """The positive class's code. Never None for two classes with scores."""
    dropped: int = 0
    """Rows dropped for a missing value."""
    weight_unit: float | None = None
    """What a weight of 1 in `rows` was in the input. None if no weights were given."""
    groups_given: int | None = None
    """The number of groups, if groups were given, one-row groups too."""
    column_names: dict[str, str] = field(default_factory=dict)
    """The names of the columns behind arguments, where known: `{"groups": "patient"}`."""
    paths: tuple[str, ...] = ()
    """The files read, which saving must never replace."""
    notes: tuple[Note, ...] = ()
    fold: Ints | None = None
    """Codes from 0 of each row's (repeat, fold) pair in saved cross-validation predictions."""
    fold_names: tuple[tuple[Label | None, Label], ...] = ()
    """The (repeat, fold) of each code."""
    audit: dict[str, dict[str, int]] | None = None
    """After a join on `id`, each model's count of "missing", "repeated", "tidied", "invalid" and
    "unknown" answers."""
    slicings: tuple[Slicing, ...] = ()
    tuning: Bools | None = None
    """The rows that choose the threshold: some, but not all."""
    multi_label: bool = False
    """Whether a row can have several labels. Then `classes` are the labels, `positive` is None,
    `rows.n_classes` is 2, and the truth, predictions (both uint8, 0 or 1) and scores are
    matrices with a column for each label."""


@dataclass(frozen=True)
class Numbers:
    """Columns of any number per row, whose means are wanted."""

    columns: dict[str, tuple[Floats, Rows]]
    """Finite float64 values, and their rows: one class, and one object for all if paired."""
    dropped: int = 0
    weight_unit: float | None = None
    groups_given: int | None = None
    column_names: dict[str, str] = field(default_factory=dict)
    paths: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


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
