"""Holding a call to the table in `combinations.py`.

`given` is the names of the options that differ from their defaults, and the circumstances.
"""

from collections.abc import Iterator, Set

from surescore.errors import InputError
from surescore.inference.default.limits import METHOD
from surescore.messages import Note, option
from surescore.pipeline.combinations import (
    METHOD_USED,
    RESTRICTIONS,
    SCORES,
    SEVERAL_MODELS,
    Restriction,
)
from surescore.pipeline.reporting.draft import Draft

# Most calls give none of these, and so need no look through the table.
_MAY_BE_IDLE = {name for each in RESTRICTIONS if each.outcome == "noted" for name in each.options}
_MAY_BE_REFUSED = {
    name
    for each in RESTRICTIONS
    if each.outcome == "refused"
    for name in (
        each.options if each.when == "without" else min(each.options, each.others, key=len)
    )
}


def check_combination(given: Set[str], unless: str | None = None) -> None:
    """`unless` is an option that may yet turn out to be given."""
    if given.isdisjoint(_MAY_BE_REFUSED):
        return
    for name, each in _broken(given, "refused"):
        if each.when == "with" or unless not in each.others:
            first = name.capitalize() if " " in name else option(name)
            raise InputError(f"{first} cannot be used {_why(each, given)}")


def idle_notes(given: Set[str], draft: Draft | None = None) -> list[Note]:
    """One for each option that had no effect. `draft` is the finished work, if it was on rows."""
    if given.isdisjoint(_MAY_BE_IDLE):
        return []
    given = given if draft is None else given | _outcome(draft)
    texts: dict[str, str] = {}
    for name, each in _broken(given, "noted"):
        texts.setdefault(name, f"{option(name)} has no effect {_why(each, given)}")
    return [Note("idle_option", text) for text in texts.values()]


def _broken(given: Set[str], outcome: str) -> Iterator[tuple[str, Restriction]]:
    for each in RESTRICTIONS:
        if each.outcome != outcome or given.isdisjoint(each.options):
            continue
        if given.isdisjoint(each.others) == (each.when == "without"):
            yield from ((name, each) for name in each.options if name in given)


class _Spelling(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return name if " " in name else option(name)


def _why(restriction: Restriction, given: Set[str]) -> str:
    present = [name for name in restriction.others if name in given]
    others = " or ".join(_Spelling()[name] for name in present or restriction.others)
    return f"{restriction.when} {others}. {restriction.reason.format_map(_Spelling())}"


def _outcome(draft: Draft) -> set[str]:
    """The circumstances that only the finished work shows."""
    method = draft.options.method
    found = draft.findings.estimates.stored.values()
    used = {each.limits.method for each in found} - {METHOD, "none"}
    holds = {
        SCORES: draft.data.get("scale") or draft.data.get("residuals"),
        SEVERAL_MODELS: len(draft.names.models) > 1,
        # These stand for whichever textbook method suits each metric.
        METHOD_USED: used if method in ("classic", "wald") else any(method in m for m in used),
    }
    return {circumstance for circumstance, is_so in holds.items() if is_so}
