"""The estimates as one dict of numbers, for an experiment tracker."""

import re
from collections.abc import Sequence
from itertools import count

from surescore.aliases import Label
from surescore.results.records import Entry

MAX_KEY = 230
"""MLflow takes 250 characters. The rest is room for a suffix, and for a prefix such as `eval_`."""

_SUFFIXES = ("", "_low", "_high")
# Dropping these signs would give `pass@2` and `pass^2`, or the classes 1 and -1, the same key.
_SIGNS = {"@": "at", "^": "all", "%": "pct", ">=": "ge", "<=": "le", ">": "gt", "<": "lt"}
_SIGNS |= {"+": "plus", "-": "minus"}
_SIGN = re.compile(r"[<>]=?|[@^%+]|(?<!\w)-(?=[\d.])")


def flat(entries: Sequence[Entry], pos_label: Label | None) -> dict[str, float]:
    has_several = len({entry.model for entry in entries} - {None}) > 1
    unlabelled = {entry.metric for entry in entries if entry.label is None}
    numbers: dict[str, float] = {}
    for metric, model, estimate, versus, label, pairs, _ in entries:
        parts = [metric]
        if label is not None and (label != pos_label or metric in unlabelled):
            parts.append(str(label))
        if has_several and model is not None:
            word = "minus" if estimate.chance is None else "against"  # A win rate is no difference.
            parts.append(model if versus is None else f"{model} {word} {versus}")
        parts += [f"{column} {'missing' if value is None else value}" for column, value in pairs]
        key = wanted = "__".join(map(_words, parts))[:MAX_KEY]
        repeats = count(2)
        while any(key + suffix in numbers for suffix in _SUFFIXES):
            key = f"{wanted}__{next(repeats)}"
        values = estimate.value, estimate.low, estimate.high
        numbers |= {key + suffix: value for suffix, value in zip(_SUFFIXES, values, strict=True)}
    return numbers


def _words(text: str) -> str:
    return "_".join(re.findall(r"\w+", _SIGN.sub(lambda sign: f" {_SIGNS[sign[0]]} ", text)))
