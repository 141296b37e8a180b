"""What a verb is to work out from its rows, as one object below the public signatures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, cast

from surescore.inputs.design.selection import ignored_labels
from surescore.inputs.options import checked_choice
from surescore.inputs.request import entries
from surescore.pipeline import checks
from surescore.pipeline.metric_choice import listed_metrics
from surescore.pipeline.reporting.gate import Requirement, parse_rules
from surescore.results.schema import Settings


@dataclass(slots=True)
class Options:
    """Checked before any row is read. They hold no rows, as they go into reports and to Spark."""

    verb: str
    level: float
    method: str
    resamples: int
    random_state: int
    rules: list[Requirement]
    metrics: list[Any] | None = None
    """Names, presets and functions. None for those that fit the input."""
    threshold: Any = None
    curves: bool | None = None
    baseline: Any = None
    better: str | None = None
    """Which way a mean is better, if either."""
    described: Settings = field(default_factory=Settings)
    """What the report's settings say of the options that choose rows or may be columns."""

    @classmethod
    def checked(
        cls,
        verb: str,
        level: Any,
        method: Any,
        resamples: Any,
        random_state: Any,
        require: Any,
        *,
        metrics: Any = None,
        threshold: Any = None,
        curves: Any = None,
        baseline: Any = None,
        better: Any = None,
        where: Any = None,
        ignore_label: Any = None,
        **columns: Any,
    ) -> "Options":
        methods = checks.METHODS[:3] if verb == "means" else checks.METHODS
        described = {name: _as_text(given) for name, given in columns.items()}
        if where is not None:
            described["where"] = [_as_text(each) for _, each in entries(where, has_data=True)]
        if ignore_label is not None:
            described["ignore_label"] = ignored_labels(ignore_label)
        return cls(
            verb,
            checks.checked_share("level", level),
            checked_choice("method", method, methods),
            checks.checked_whole("resamples", resamples, 100, 1_000_000),
            checks.checked_whole("random_state", random_state, 0, 2**32 - 1),
            parse_rules(require),
            None if metrics is None else listed_metrics(metrics),
            threshold,
            curves,
            baseline,
            None if better is None else checked_choice("better", better, _DIRECTIONS),
            cast(Settings, described),
        )


_DIRECTIONS = ("higher", "lower")


def _as_text(given: Any) -> Any:
    if given is None:
        return None
    if isinstance(given, Mapping):
        return {str(key): _as_text(each) for key, each in given.items()}
    return str(given) if isinstance(given, str | Real) else "(a column)"
