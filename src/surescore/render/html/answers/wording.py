"""Phrases that the answers share."""

from collections.abc import Iterable
from typing import TypeVar

from surescore.aliases import Label
from surescore.render import digits
from surescore.render.contents import Contents, Measure

_Key = TypeVar("_Key")
UNSHOWN = (None, "can't tell", "equal")
"""The outcomes that show no difference."""


def grouped(pairs: Iterable[tuple[_Key, str]]) -> dict[_Key, list[str]]:
    """The names under each key, once each and in the order met."""
    groups: dict[_Key, dict[str, None]] = {}
    for key, name in pairs:
        groups.setdefault(key, {})[name] = None
    return {key: list(names) for key, names in groups.items()}


def two_models(contents: Contents) -> list[str]:
    """Those that an answer speaks of: both of two, the one on trial first; of more, the leaders."""
    return contents.foremost(2, contents.candidates_first)


def class_name(label: Label) -> str:
    """A number alone would be read as an amount."""
    return f"class {label}" if str(label)[:1] in "-0123456789" else str(label)


def subject(contents: Contents, model: str | None) -> str:
    return str(model) if len(contents.models) > 1 else "the model"


def for_model(contents: Contents, model: str | None) -> str:
    return f" for {model}" * (len(contents.models) > 1)


def of_model(contents: Contents, model: str | None) -> str:
    return f" of {model}" * (len(contents.models) > 1)


def values(contents: Contents, measure: Measure) -> str:
    """`mae is 2.6 (2.3, 2.9) for new and 4.0 (3.7, 4.3) for old`."""
    found = contents.estimates[measure]
    models = [model for model in two_models(contents) if model in found] or [*found][:1]
    places = digits.shared_decimals(found[model] for model in models)
    each = (digits.with_interval(found[m], places) + for_model(contents, m) for m in models)
    return f"{contents.title(measure)} is {' and '.join(each)}"
