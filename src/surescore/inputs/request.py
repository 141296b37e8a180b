"""The column arguments, sorted into what the models share and what each model answers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from surescore.data.dataset import Target
from surescore.errors import InputError
from surescore.inputs.options import InputOptions
from surescore.messages import counted, listing, option

MAX_MODELS = 200


class ModelRequest(NamedTuple):
    """Each of `y_pred` and `y_score` is None, a column, or a name; `y_score` may be several."""

    name: str | None
    y_pred: Any
    y_score: Any
    marks: Any = None
    """In place of `y_pred` for multi-label data, whose predictions are read as numbers."""
    proxy: Any = None
    """Of a column of grades."""


class Condition(NamedTuple):
    """`column==value` or `column!=value`."""

    column: str
    value: str
    negated: bool


@dataclass(slots=True)
class Request:
    """Columns or their names, by argument. Only those given are present."""

    options: InputOptions
    labels: dict[str, Any]
    """`y_true`, `groups`, `fold`, `repeat`, `model`, `attempt`, `tune_on`, `by:1`, `where:1` ..."""
    amounts: dict[str, Any]
    """`sample_weight`, `counts`, `cost:fp`, `cost:fn`, and a multi-label `y_true`."""
    models: list[ModelRequest]
    target: Target = "classes"
    slice_names: dict[str, str | None] = field(default_factory=dict)
    """For each `by` in `labels`, the name that a dict gave it."""
    crossed: dict[str, list[str]] = field(default_factory=dict)
    """For a `by` such as "race:sex", the keys in `labels` of its columns."""
    search_names: dict[str, str | None] = field(default_factory=dict)
    """As `slice_names`, for the columns of `search`."""
    unsearched: list[str] = field(default_factory=list)
    conditions: dict[str, Condition | None] = field(default_factory=dict)
    """For `tune_on` and each `where` in `labels`, what is meant. None for a true/false column."""
    fixed_costs: dict[str, float] = field(default_factory=dict)
    """The costs that are one number for all rows, by the key that a column would have."""
    tries_needed: int = 0
    """The largest k of any pass@k or pass^k."""

    @property
    def truth(self) -> Any:
        """Be it read as labels or as numbers. None for grades."""
        return self.labels.get("y_true", self.amounts.get("y_true"))

    @property
    def has_truth(self) -> bool:
        return self.truth is not None

    @property
    def is_searched(self) -> bool:
        return self.options.search is not None and self.options.search is not False

    @property
    def has_costs(self) -> bool:
        return bool(self.fixed_costs) or "cost:fp" in self.amounts

    @property
    def where(self) -> dict[str, Condition | None]:
        return {key: each for key, each in self.conditions.items() if key != "tune_on"}

    def typed_names(self) -> list[str]:
        """Every name and pattern that a table's header is expected to hold."""
        specs = [*self.labels.values(), *self.amounts.values()]
        specs += distinct_names(self.labels.get("y_true"))
        for model in self.models:
            specs += [*distinct_names(model.y_pred), *(names_in(model.y_score) or ())]
        if self.target == "grades":
            specs += [spec for _, spec in entries(self.options.proxy, has_data=True)]
        if not self.models:
            specs += ["y_pred", "y_score"]
        return list(dict.fromkeys(spec for spec in specs if isinstance(spec, str)))


def title_of(key: str) -> str:
    """How messages speak of a key of `Request.labels` or `Request.amounts`."""
    argument, _, part = key.partition(":")
    return f"{option(argument)} {part}" if argument == "cost" else option(argument)


def given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def names_in(spec: Any) -> list[str] | None:
    """The names in a name or a list of names; None for anything else."""
    if isinstance(spec, str):
        return [spec]
    is_list = isinstance(spec, list | tuple) or type(spec).__name__ == "Index"
    if is_list and len(spec) and all(isinstance(name, str) for name in spec):
        return list(spec)
    return None


def distinct_names(spec: Any) -> list[str]:
    """As `names_in`, but a list that repeats itself is a column of labels."""
    names = names_in(spec) or []
    return names if len(set(names)) == len(names) else []


def several_models(y_pred: Any, y_score: Any, has_data: bool) -> list[ModelRequest]:
    """One request for each entry of a list or dict, pairing the two by key or position."""
    predictions, scores = entries(y_pred, has_data), entries(y_score, has_data)
    if predictions and scores:
        if isinstance(y_pred, Mapping) and isinstance(y_score, Mapping):
            by_name = dict(scores)
            if unpaired := sorted(map(str, by_name.keys() ^ dict(predictions).keys())):
                raise InputError(
                    f"{listing(unpaired)} is in only one of {option('y_pred')} and "
                    f"{option('y_score')}. Give both for every model, or only one of the two."
                )
            scores = [(name, by_name[name]) for name, _ in predictions]
        elif len(predictions) != len(scores):
            raise InputError(
                f"{option('y_pred')} gives {counted(len(predictions), 'model')} and "
                f"{option('y_score')} gives {len(scores)}. Give both for every model, in the same "
                "order, or only one of the two."
            )
    blanks = [(None, None)] * max(len(predictions), len(scores))
    check_model_count(len(blanks))
    return [
        ModelRequest(name or other_name, predicted, score)
        for (name, predicted), (other_name, score) in zip(
            predictions or blanks, scores or blanks, strict=True
        )
    ]


def entries(spec: Any, has_data: bool) -> list[tuple[str | None, Any]]:
    """The named or unnamed columns in a dict, a list of columns or names, or one column."""
    if spec is None:
        return []
    if isinstance(spec, Mapping):
        if empty := [name for name, entry in spec.items() if entry is None]:
            raise InputError(f"The entry for {listing(empty)} is None. Give it a column.")
        return [(str(name), entry) for name, entry in spec.items()]
    if has_data and (names := names_in(spec)):
        return [(None, name) for name in names]
    if isinstance(spec, list | tuple) and spec and all(_is_column(e, has_data) for e in spec):
        return [(None, entry) for entry in spec]
    return [(None, spec)]


def _is_column(entry: Any, has_data: bool) -> bool:
    if isinstance(entry, str | bytes):
        return has_data
    return hasattr(entry, "__len__") and getattr(entry, "ndim", 1) > 0


def check_model_count(count: int) -> None:
    if count > MAX_MODELS:
        raise InputError(
            f"{count:,} models were given, and the limit is {MAX_MODELS}. Each entry of a list "
            "is one model: pass one model's class probabilities as a NumPy matrix."
        )


def check_distinct(names: list[str]) -> None:
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(
            f"{listing(repeated)} is given more than once. Give each once, or name them in a dict."
        )
