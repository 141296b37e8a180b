"""The keys of a report's `data` and `settings`, and of the JSON document that stores a report.

mypy holds the verbs and the renderers to these types, and msgspec holds a loaded file to them. A
key that is added must be optional, since older files lack it.
"""

from collections.abc import Sequence
from typing import Any, Literal, Required, TypeAlias, TypedDict

from surescore.aliases import Label

StoredNumber: TypeAlias = float | Literal["inf", "-inf"] | None
"""A float in strict JSON, where None stands for NaN."""
Status: TypeAlias = Literal["pass", "fail", "undecided"]


class _OfMetric(TypedDict, total=False):
    metric: Required[str]
    model: str | None
    label: Label | None


class SliceFlag(_OfMetric):
    """A metric on which a slice differs from the other rows."""

    outcome: str


class SliceFacts(TypedDict, total=False):
    slice: Required[dict[str, Label | None]]
    rows: float | None
    groups: float | None
    class_rows: Sequence[float]
    too_small: bool
    flags: Required[list[SliceFlag]]


class SliceOrder(TypedDict):
    column: str
    step: str
    positions: list[float | None]
    """Of that column's slices, in steps."""


class RuleSlices(TypedDict):
    rule: str
    model: str | None
    fail: list[dict[str, Label | None]]
    undecided: list[dict[str, Label | None]]


class Found(TypedDict):
    """A slice that a search confirmed."""

    slice: dict[str, Label | None]
    rows: int
    tested_rows: int
    """Those that had no say in its choice, on which its estimates rest."""
    model: str
    versus: str | None
    outcome: str


class SearchFacts(TypedDict):
    metric: str
    columns: list[str]
    slices: int
    could_miss: Sequence[Sequence[float | None]]
    """Shares of the rows, each with how far such a slice could fall short unseen; None for any."""


class FoldValues(_OfMetric, total=False):
    values: Required[list[float | None]]
    sd: float | None


class RunDoubt(_OfMetric):
    versus: str | None
    share: float
    """Of the interval's squared width, what more runs could take away."""


class Histogram(TypedDict, total=False):
    """Rows counted on a grid of two columns. Each axis has either edges or labels."""

    x: Label | None
    y: Label | None
    x_edges: list[float]
    y_edges: list[float]
    x_labels: list[Label]
    y_labels: list[Label]
    counts: Required[list[list[float]]]
    """A row for each step of x."""


class Residuals(TypedDict):
    """Both have the prediction as x."""

    truth: Histogram
    error: Histogram
    """Prediction minus truth."""


class ProxyEstimate(TypedDict):
    """What the true labels alone, and the proxy alone, would say in place of one estimate."""

    metric: str
    model: str
    versus: str | None
    label: Label | None
    labels_alone: list[float | None]
    """The value and its limits."""
    proxy_alone: float | None
    worth: int
    """How many true labels alone would give as narrow an interval."""


class ProxyFacts(TypedDict, total=False):
    labelled: int
    """The rows that have the truth, of which the classes, slices and curves are counted."""
    groups: int | None
    """The groups that they are in."""
    agreement: dict[str, float]
    """By model, the share of them on which the proxy is the truth."""
    correlation: dict[str, float | None]
    """By model, between grades and their proxy."""
    estimates: list[ProxyEstimate]


class Data(TypedDict, total=False):
    """What was counted. Each verb gives the keys that apply to it."""

    target: str
    """What the truth was taken for; "grades" if there is none, as in `means`."""
    rows: int | None
    rows_by_model: dict[str, int]
    tables: int
    shares: bool
    """Whether `counts` were shares or percentages, so that the rows are not known."""
    dropped: int
    left_out: dict[str, int]
    """By "where" and "ignore_label", if given, how many rows it left out."""
    groups: int | None
    weighted: bool
    columns: dict[str, Any]
    """The name of the column that each argument was read from."""
    labels: list[Label]
    pos_label: Label | None
    class_rows: Sequence[float]
    multi_label: bool
    all_labels: int
    """How many labels the sets have, if `labels` lists only the commonest."""
    models: list[str]
    could_be_best: dict[str, list[str | None]]
    """By metric, the models that no other is shown to beat."""
    scale: dict[str, str | None]
    """By model, whether its scores are "probability", "logit" or "raw"."""
    audit: dict[str, dict[str, int]]
    """By model, how many answers a join found missing, repeated, tidied, invalid or unknown."""
    slices: list[SliceFacts]
    dropped_slices: list[dict[str, Label | None]]
    """Those whose rows were all dropped for missing values."""
    reference: list[dict[str, Label | None]]
    """For each column of `by`, the slice that gaps and ratios are from."""
    order: SliceOrder
    rule_estimates: list[int | None]
    """For each of the report's rules, the place among its estimates of the one that decides it."""
    rule_slices: list[RuleSlices]
    found: list[Found]
    search: SearchFacts
    saved_rows: dict[str, str | int]
    """The "path" and "rows" of `save_rows`, and for several models the rows of each `change`."""
    proxy: ProxyFacts
    tuning_rows: int | None
    runs: dict[str, int]
    """By model, how many training runs its estimates are the mean of."""
    doubt_from_runs: list[RunDoubt]
    folds: int
    repeats: int
    fold_values: list[FoldValues]
    sd: dict[str, Any]
    """By model, the standard deviation: a float, or once loaded a `StoredNumber`."""
    bounds: list[float]
    """The least and greatest grade possible."""
    tries: list[int]
    """The fewest and the most tries of an item."""
    residuals: dict[str, Residuals]
    """By model, where its predictions of numbers lie."""
    tasks: int
    kinds: dict[str, str]
    picture: Histogram


class StoredRequirement(TypedDict, total=False):
    metric: Required[str]
    difference: bool
    each: bool
    comparison: Required[str]
    limit: Required[float]


class Settings(TypedDict, total=False):
    """What was asked for. Each verb gives the keys that apply to it."""

    verb: str
    version: str
    command: str
    level: float
    proxy: str | list[str] | dict[str, str]
    anytime: bool | int
    """True or the rows planned, if the results hold however often one looks."""
    method: str
    resamples: int
    random_state: int
    metrics: list[str]
    derived: list[str]
    """Those such as `gap(fpr)` that were asked for."""
    shown: dict[str, str]
    """By metric, the name as the user typed it."""
    directions: dict[str, str | None]
    """By metric, whether "higher" or "lower" is better."""
    explanations: dict[str, str]
    requirements: list[StoredRequirement]
    baseline: str | None
    paired: bool | None
    better: str | None
    threshold: float | None
    thresholds: dict[str, float | None]
    threshold_rule: str | None
    threshold_from: str | None
    where: list[str]
    ignore_label: list[Label]
    tune_on: str | None
    cost: dict[str, str] | None
    planned: str
    expected: float
    margin: float | None
    difference: float | None
    power: float
    prevalence: float | None
    low_is_positive: bool
    population: bool
    correlation: float | None
    disagreement: float | None


class _OfModels(TypedDict, total=False):
    model: str | None
    versus: str | None
    slice: dict[str, Label | None] | None
    p_adjusted: StoredNumber


class StoredEstimate(_OfModels, total=False):
    metric: Required[str]
    label: Label | None
    value: Required[StoredNumber]
    low: Required[StoredNumber]
    high: Required[StoredNumber]
    level: Required[float]
    method: str | None
    n: Required[int]
    chance: StoredNumber
    p_value: StoredNumber
    reason: str | None
    outcome: str | None


class StoredTest(_OfModels, total=False):
    name: Required[str]
    metric: str | None
    statistic: Required[StoredNumber]
    df: StoredNumber | tuple[StoredNumber, StoredNumber]
    p_value: Required[StoredNumber]


class StoredRule(TypedDict):
    rule: str
    model: str | None
    status: Status


class StoredNote(TypedDict):
    code: str
    text: str


class StoredCells(TypedDict):
    true: list[int]
    predicted: list[int]
    rows: list[int]
    weight: list[float] | None


class StoredConfusion(TypedDict):
    model: str | None
    labels: list[Label]
    counts: list[list[int]] | None
    cells: StoredCells


class StoredCurve(TypedDict):
    kind: str
    model: str | None
    label: Label | None
    points: dict[str, list[int | StoredNumber]]


class Document(TypedDict, total=False):
    format: Required[int]
    verdict: Required[str]
    status: Status | None
    data: Required[Data]
    settings: Settings
    estimates: Required[list[StoredEstimate]]
    tests: list[StoredTest]
    rules: list[StoredRule]
    notes: list[StoredNote]
    confusions: list[StoredConfusion]
    curves: list[StoredCurve]
