"""What every verb returns."""

import os
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from surescore.aliases import Label
from surescore.cached import cached_property
from surescore.messages import Note
from surescore.results import document, files, tidy
from surescore.results.confusion import Confusion
from surescore.results.curve import Curve
from surescore.results.estimate import Estimate
from surescore.results.flat import flat
from surescore.results.lookup import Index, NotInReport, choose_curve, choose_model
from surescore.results.records import Entry, Rule, Test
from surescore.results.schema import Data, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


Value = TypeVar("Value")


class _Deferred(Generic[Value]):
    """A field that can be given as a function, which is called if the field is ever read.

    In a loop over small samples, the verdict and the notes would take a third of the time.
    """

    def __init__(self, *default: Value) -> None:
        self._default = default

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, report: "Report | None", _: object = None) -> Value:
        if report is None:  # `dataclass` asks for the default.
            if self._default:
                return self._default[0]
            raise AttributeError(self._name)
        if callable(value := vars(report)[self._name]):
            value = vars(report)[self._name] = value()
        return cast(Value, value)

    def __set__(self, report: "Report", value: Value | Callable[[], Value]) -> None:
        vars(report)[self._name] = value


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Report:
    """Estimates with their intervals, and what a reader needs in order to judge them.

    Print it for the whole picture, take one number with `report["f1"]` or `report.get`, and
    keep it with `report.save("report.json")`.
    """

    verdict: _Deferred[str] = _Deferred()
    """The answer in a sentence or two."""
    data: Data
    """What was counted: rows, groups, labels, the positive class."""
    settings: _Deferred[Settings] = _Deferred()
    """What was asked for: the verb, level, method, metrics."""
    entries: Sequence[Entry]
    notes: _Deferred[Sequence[Note]] = _Deferred(())
    confusions: _Deferred[Sequence[Confusion]] = _Deferred(())
    curves: Sequence[Curve] = ()
    tests: Sequence[Test] = ()
    rules: Sequence[Rule] = ()
    status: str | None = None
    """How the rules of `require` came out: "pass", "fail" or "undecided". None without rules."""
    paths: Sequence[str] = ()
    """The files that were read, which `save` never replaces. Not stored."""
    predictions: Any = None
    """The out-of-fold predictions of `cross_validate`. Not stored."""
    _source: dict[str, Any] | None = field(default=None, init=False)
    """What `load` read, kept whole so that keys added by a later version are saved again."""

    def __post_init__(self) -> None:
        if self.paths:  # The working directory may have changed by the time of saving.
            object.__setattr__(self, "paths", tuple(map(os.path.abspath, self.paths)))

    def get(
        self,
        metric: str,
        model: str | None = None,
        versus: str | None = None,
        label: Label | None = None,
        slice: Mapping[str, Label | None] | None = None,
    ) -> Estimate:
        """One estimate. What is left out must be clear from the rest.

        `versus` selects the difference `model` minus `versus`, in either order. `label` selects
        a class, and `slice` is like `{"site": "north"}`. If there is no such estimate, or more
        than one, the error (a `KeyError` and an `InputError`) lists what the report holds.
        """
        return self._index.find(metric, model, versus, label, slice)

    def __getitem__(self, metric: str) -> Estimate:
        return self.get(metric)

    def __contains__(self, metric: object) -> bool:
        return self._index.stored_name(metric) is not None

    __iter__ = None  # Or Python would iterate by asking for the metrics 0, 1, 2.

    def confusion(self, model: str | None = None) -> Confusion:
        """A model's confusion matrix: true classes in rows, predicted ones in columns."""
        self._refuse_over_runs("confusion matrix")
        if not self.confusions:
            raise NotInReport(
                "This report holds no confusion matrix. "
                "One needs one label a row, predicted or from scores and a threshold."
            )
        by_model = {matrix.model: matrix for matrix in self.confusions}
        return by_model[choose_model("confusion matrix", list(by_model), model)]

    def curve(self, kind: str, model: str | None = None, label: Label | None = None) -> Curve:
        """The points of "roc", "pr", "threshold", "calibration", "decision" or "gain", with bands.

        `label` selects a class, where each has its own curve against the rest.
        """
        self._refuse_over_runs("curve")
        return choose_curve(self.curves, kind, model, label, self.data.get("pos_label"))

    def _refuse_over_runs(self, what: str) -> None:
        if "runs" in self.data:
            raise NotInReport(
                f"A {what} belongs to one run. Choose it with where, in place of run."
            )

    def plot(
        self,
        kind: str,
        ax: "Axes | None" = None,
        *,
        metric: str | None = None,
        model: str | Sequence[str] | None = None,
        label: Label | None = None,
    ) -> "Figure":
        """Draw one plot, in a new Matplotlib figure or in the axes `ax`, and return the figure.

        The kinds are "intervals", "differences", "confusion", "residuals", "roc", "pr", "gain",
        "threshold", "calibration", "decision", "slices", "trend", "folds", "ranks", "information"
        and "dependence".
        `metric`, `model` (one or several) and `label` narrow what is drawn.
        """
        from surescore.render.plots import draw

        return draw(self, kind, ax, metric=metric, model=model, label=label)

    def to_dict(self) -> dict[str, Any]:
        """The stored format, as strict JSON: undefined is None and infinity is "inf"."""
        return document.write(self) if self._source is None else deepcopy(self._source)

    def to_frame(self, backend: str | None = None) -> Any:
        """A row for each estimate, in the first installed of "pandas", "polars" and "pyarrow"."""
        return tidy.frame(self.entries, backend)

    def flat(self) -> dict[str, float]:
        """Every estimate and its limits as plain floats: `f1`, `f1_low`, `f1_high` and so on.

        The class, the model and the slice follow the metric where there are any, as in
        `recall__cat__new__site_north`, and a difference is `f1__new_minus_old`. Keys hold only
        letters, digits and `_`, which MLflow, Weights & Biases and Hugging Face all accept.
        """
        return flat(self.entries, self.data.get("pos_label"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report in the format that the suffix names.

        .html is a page to forward, .json the whole report for `load`, .csv the table of
        estimates, and .md and .tex are tables for a pull request or a paper.
        """
        target = files.checked_destination(path, self.paths)
        files.write_whole(target, files.writer(target.suffix)(self))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in list(vars(self)) if name != "_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self).pop("_index", None)  # The first release stored this cache too.

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Report) else NotImplemented

    def __repr__(self) -> str:
        from surescore.render.terminal import plain_text

        return plain_text(self)

    def _repr_html_(self) -> str:
        from surescore.render.html import notebook_view

        return notebook_view(self)

    @cached_property
    def _index(self) -> Index:
        return Index(self.entries, self.data.get("pos_label"))
