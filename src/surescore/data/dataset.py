"""Checked columns: what `inputs` hands to everything after it.

A new column is one field marked `PER_ROW`. Taking rows and moving them between parts follow.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from surescore.aliases import Bools, Bounds, Floats, Ints, Label
from surescore.cached import cached_property
from surescore.data.columns import PER_ROW, columns_of, map_columns
from surescore.engines.partitioned import Partitionable, PartitionedArray, map_partitions
from surescore.messages import Note

Target = Literal["classes", "numbers", "distributions", "sets", "grades"]
"""What is judged in each row.

- "classes": one class. The truth and the predictions are class codes.
- "numbers": one number. The truth, and the predictions in `Model.scores`, are float64, and
  `n_classes` is 0.
- "distributions": each class's share, in `Rows.shares`. Otherwise as for the likeliest class.
- "sets": any number of labels, which `Dataset.classes` names. The truth, the predictions (both
  uint8, 0 or 1) and the scores have a column for each. `n_classes` is 2, and none is positive.
  Lists with no scores are stored sparsely instead, as `packed_sets`.
- "grades": the models' scores themselves, with no truth. All rows are of one unnamed class.
"""

Scale = Literal["probability", "logit", "raw"]

FEW_ROWS = 4096
"""Up to so many rows of one column, keeping a copy costs less than the notes on them."""


@dataclass(frozen=True)
class Rows(Partitionable):
    """What all models share: at least one row, none missing, none of weight or count zero.

    The arrays may be the caller's own memory, so nothing writes to them. Beyond memory each is
    a `PartitionedArray`, here and in all that follows, and no part is empty.
    """

    truth: Ints = field(metadata=PER_ROW)
    """Class codes from 0, of any integer type but uint64; uint8 or int8 for two classes."""
    n_classes: int
    weight: Floats | None = field(default=None, metadata=PER_ROW)
    """Sampling weights in float64, the largest being 1. None if all are equal."""
    count: Floats | None = field(default=None, metadata=PER_ROW)
    """How many identical rows each row stands for: whole numbers, in float64."""
    group: Ints | None = field(default=None, metadata=PER_ROW)
    """Group codes from 0, each one used. None if every group is a single row."""
    n_groups: int = 0
    costs: Floats | None = field(default=None, metadata=PER_ROW)
    """For two classes, what it costs to get each row wrong: finite float64, not negative."""
    task: Ints | None = field(default=None, metadata=PER_ROW)
    """For grades, the codes of the first `by` column, over which `mean_macro` averages."""
    owners: Ints | None = None
    """Beyond memory a part holds whole groups, coded from 0, or a piece of one huge group. If
    any does, this gives for each part the first that holds its groups."""
    unit: float = 1.0
    """How many rows of the population a weight of 1 stands for."""
    shares: Floats | None = field(default=None, metadata=PER_ROW)
    """For distributions, a column for each class: float64, and each row sums to 1."""
    proxy: Ints | None = field(default=None, metadata=PER_ROW)
    """The class codes that a cheap stand-in for the truth gives."""
    n_labels: int = 0
    """For packed sets, how many labels there are."""

    @property
    def set_width(self) -> int:
        """How many labels the sets are drawn from; 0 if the truth is no sets."""
        return self.truth.shape[1] if self.truth.ndim == 2 else self.n_labels

    @property
    def partitioned(self) -> bool:
        return isinstance(self.truth, PartitionedArray)

    def by_partition(self) -> Any:
        columns = columns_of(self)
        places = map_columns(self, lambda path, _: list(columns).index(path))

        def local(*arrays: Any) -> Rows:
            own = map_columns(places, lambda _, at: arrays[at])
            n_groups = 0 if own.group is None else int(own.group.max()) + 1
            return replace(own, n_groups=n_groups, owners=None)

        return map_partitions(local, *columns.values())

    def among(self, chosen: Any) -> float:
        """How many rows the chosen ones stand for."""
        count = self.count
        return float(np.count_nonzero(chosen) if count is None else count.sum(where=chosen))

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
class ScoreSums:
    """What an accumulator keeps of scores that it let go, for rows that each merge several."""

    losses: dict[str, Floats] = field(metadata=PER_ROW)
    """By the loss's name, a matrix with the columns of `summaries.merged.LossSums`."""
    top_credit: dict[int, Floats] = field(metadata=PER_ROW)
    """By k, what `Summaries.top_credit` gave."""
    top_tied: Bools | None = field(metadata=PER_ROW)
    """Where several classes had the highest score."""
    highest_logit: float


@dataclass(frozen=True)
class Model:
    """One model's answers, row by row."""

    name: str
    predicted: Ints | None = field(default=None, metadata=PER_ROW)
    """Class codes. The code `n_classes` is an answer outside the classes, or no answer."""
    scores: Floats | None = field(default=None, metadata=PER_ROW)
    """Finite float32 or float64. For two classes always one column, the positive class's;
    for more, a column per class."""
    scale: Scale = "raw"
    unsummed: str | None = None
    """The refusal to give if scores within [0, 1] that do not sum to 1 are taken for
    probabilities. Their scale is "raw"."""
    threshold: float | None = None
    """The threshold that made `predicted` from the scores. Set after reading."""
    by_highest_score: bool = False
    """Whether `predicted` is the class with the highest of several scores. Set after reading."""
    tuned: bool = False
    """Whether the data chose that threshold."""
    sums: ScoreSums | None = field(default=None, metadata=PER_ROW)
    """In place of `scores`, if only sums of them were kept."""
    bounds: Bounds | None = None
    """The least and greatest grade possible, if known."""
    tries: Floats | None = field(default=None, metadata=PER_ROW)
    """How many tries each grade is the mean of, if they were repeated."""
    recipe: str | None = None
    """The model that this is a training run of."""
    runs: "tuple[Model, ...] | None" = field(default=None, metadata=PER_ROW)
    """For a recipe, its training runs. Set after thresholds are applied."""
    proxy: Floats | None = field(default=None, metadata=PER_ROW)
    """A cheap stand-in for the grades, in float64."""
    proxy_bounds: Bounds | None = None
    negated: bool = False
    """Whether low scores were positive. `scores` and `threshold` then have the other sign."""

    def own_scale(self, threshold: Any) -> Any:
        """Thresholds on `scores` in the user's scale, or the other way round."""
        return 0.0 - threshold if self.negated and threshold is not None else threshold

    @property
    def is_scored(self) -> bool:
        """Whether it gave scores, be they kept or only summed."""
        return self.scores is not None or self.sums is not None


class Order(NamedTuple):
    positions: tuple[float, ...]
    """Of each slice. NaN for one that has no place in the order."""
    step: str | None
    """What a position counts, such as "month". None for plain numbers, which may be codes."""


@dataclass(frozen=True)
class Slicing:
    """One column of `by` or of `search`, or several crossed."""

    name: str
    codes: Ints = field(metadata=PER_ROW)
    """Each row's place in `values`, each one used."""
    values: tuple[Any, ...]
    """In the order to show them. None, for a missing value, is last."""
    order: Order | None = None
    crossed: tuple[str, ...] = ()
    """The columns, if there are several. Each value is then a tuple."""
    lost: tuple[tuple[str, Label], ...] = ()
    """The column and value of each slice whose rows were all dropped for missing values."""

    def slice(self, code: int) -> tuple[tuple[str, Label | None], ...]:
        value = self.values[code]
        return (
            tuple(zip(self.crossed, value, strict=True)) if self.crossed else ((self.name, value),)
        )


@dataclass(frozen=True)
class Dataset:
    """The rows, the models' answers, and the names needed to speak of them."""

    rows: Rows = field(metadata=PER_ROW)
    models: tuple[Model, ...] = field(metadata=PER_ROW)
    classes: tuple[Label, ...] = ()
    positive: int | None = None
    """The positive class's code. Never None for two classes with scores."""
    dropped: int = 0
    """Rows dropped for a missing value."""
    left_out: dict[str, int] = field(default_factory=dict)
    """By "where" and "ignore_label", if given, how many rows it left out."""
    weight_unit: float | None = None
    """What a weight of 1 in `rows` was in the input. None if no weights were given."""
    groups_given: int | None = None
    """The number of groups, if groups were given, one-row groups too."""
    column_names: dict[str, str] = field(default_factory=dict)
    """The names of the columns behind arguments, where known: `{"groups": "patient"}`."""
    paths: tuple[str, ...] = ()
    """The files read, which saving must never replace."""
    notes: tuple[Note, ...] = ()
    fold: Ints | None = field(default=None, metadata=PER_ROW)
    """Codes from 0 of each row's (repeat, fold) pair in saved cross-validation predictions."""
    fold_names: tuple[tuple[Label | None, Label], ...] = ()
    """The (repeat, fold) of each code."""
    audit: dict[str, dict[str, int]] | None = None
    """After a join on `id`, each model's count of "missing", "repeated", "tidied", "invalid" and
    "unknown" answers."""
    slicings: tuple[Slicing, ...] = field(default=(), metadata=PER_ROW)
    searched: tuple[Slicing, ...] = field(default=(), metadata=PER_ROW)
    tuning: Bools | None = field(default=None, metadata=PER_ROW)
    """The rows that choose the threshold: some, but not all."""
    lines: dict[str, Floats] | None = field(default=None, metadata=PER_ROW)
    """For `save_rows`, each row's line in each table that was read: from 0, or NaN for none."""
    labelled: Bools | None = field(default=None, metadata=PER_ROW)
    """With a proxy, the rows whose truth, or grades, are known. The others' must not be read."""
    is_ordered: bool = False
    """Whether `labels` or an ordered type gave the order of the classes, with none left out."""
    target: Target = "classes"
    one_hot: bool = False
    """Whether the classes came as a matrix of 0 and 1."""
    paired: bool = True
    """False if the models' numbers are separate samples, each NaN on the rows that it lacks."""
    prevalence: float | None = None
    """The share of positives to report at, if not that of the rows."""
    is_population: bool = False
    """Whether the rows are all there is."""
    is_shares: bool = False
    """Whether the weights are shares or percentages of rows whose number is not known."""
    is_copy: bool = field(default=False, repr=False)
    """Whether no column is the caller's own memory, which could change after the call."""

    @property
    def model_names(self) -> list[str]:
        """The runs of a recipe count as one model."""
        return list({model.recipe or model.name: None for model in self.models})

    def copied(self) -> "Dataset":
        """One that is safe to read after the call has returned."""
        if self.is_copy:
            return self
        return replace(map_columns(self, lambda _, column: column.copy()), is_copy=True)
