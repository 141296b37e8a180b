"""A user's own function as a metric."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.messages import option
from surescore.metrics.metric import Metric, Needs
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries

_MOST_REPEATED_ROWS = 50_000_000


@dataclass(frozen=True, kw_only=True)
class FunctionMetric(Metric):
    function: Callable[..., Any]
    classes: tuple[Label, ...]

    def compute(self, summaries: Summaries) -> Statistic:
        """Undefined where the function raises ValueError, as scikit-learn's do for one class."""
        try:
            value = self.call(summaries)
        except InputError:
            raise
        except (ValueError, ZeroDivisionError):
            value = np.nan
        return Statistic(np.array([value]), self.bounds, summaries)

    def check(self, summaries: Summaries) -> None:
        try:
            self.call(summaries)
        except InputError:
            raise
        except Exception as error:
            given = "scores" if self.needs == "scores" else f"predicted {self.needs}"
            raise InputError(
                f"The function {self.name} failed on the truth and the {given} of "
                f"{summaries.model.name!r}: {type(error).__name__}: {error}"
                + f" If it needs labels, pass them as {option('y_pred')}."
                * (given == "scores")
            ) from error

    def call(self, summaries: Summaries) -> float:
        rows, model = summaries.rows, summaries.model
        each = np.arange(len(rows.truth))
        if rows.count is not None:
            if summaries.design.n > _MOST_REPEATED_ROWS:
                raise InputError(
                    f"The function {self.name} needs every row, and the counts stand for "
                    f"{summaries.design.n:,.0f}. The limit is {_MOST_REPEATED_ROWS:,}: use a "
                    "built-in metric."
                )
            each = each.repeat(rows.count.astype(np.intp))
        if self.needs == "labels":
            assert model.predicted is not None
            answers = self._labels(with_outside=True)[model.predicted[each]]
        else:
            answers = summaries.scores[each]
            if model.scale == "logit":
                answers = expit(answers) if answers.ndim == 1 else softmax(answers, axis=1)
        options = {} if rows.weight is None else {"sample_weight": rows.weight[each]}
        truth = rows.truth[each]
        truth = self._labels(with_outside=False)[truth] if self.classes else truth
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Or each of thousands of resamples would warn.
            result = self.function(truth, answers, **options)
        if np.ndim(result) != 0 or not isinstance(np.asarray(result).item(), int | float):
            raise InputError(
                f"The function {self.name} returned {type(result).__name__}. It must return one "
                "number."
            )
        return float(result)

    def _labels(self, with_outside: bool) -> np.ndarray[Any, Any]:
        """The classes, and for an answer outside them a label of the same type."""
        numbers = [label for label in self.classes if not isinstance(label, str)]
        all_numbers = len(numbers) == len(self.classes)
        outside = [max(numbers) + 1 if all_numbers else "(no class)"] if with_outside else []
        return np.array([*self.classes, *outside], None if all_numbers or not numbers else object)


def function_metric(
    function: Callable[..., Any], classes: tuple[Label, ...], *, needs: Needs, weighted: bool
) -> FunctionMetric:
    """It is given the predicted labels if the user gave any, else the scores."""
    name = getattr(getattr(function, "func", function), "__name__", "function").strip("<>")
    if weighted and not _takes_weights(function):
        raise InputError(
            f"The rows have weights, which the function {name} would ignore. Give it a parameter "
            "sample_weight."
        )
    return FunctionMetric(
        name=name,
        doc="A function of your own.",
        chance_text="unknown",
        needs=needs,
        better=None,
        bounds=(-inf, inf),
        undefined="the function gave no number",
        function=function,
        classes=classes,
    )


def _takes_weights(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind_partial(sample_weight=None)
    except (TypeError, ValueError):
        return False
    return True
