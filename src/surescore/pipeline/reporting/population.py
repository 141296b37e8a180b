"""Rows that are all there is: values with no intervals, and outcomes and verdicts by value."""

from collections.abc import Iterable, Mapping
from math import isclose, isnan
from typing import Any

from surescore.messages import Note, joined
from surescore.pipeline.reporting.entries import outcome
from surescore.pipeline.reporting.verdicts import Topic
from surescore.render import digits
from surescore.results import Entry, Estimate
from surescore.results.estimate import EXACT, lead
from surescore.results.schema import Data

ROUNDING = 1e-12
"""Relative. Shares such as 0.8 + 0.1 and 0.9 must come out equal."""

_ON_SAMPLING = frozenset(
    (
        *("few_positives", "small_classes", "few_groups", "uneven_weights", "sparse_table"),
        *("groups_limit", "errors_in_few_groups", "unseen_group", "groups_split", "unpaired"),
        *("undefined_resamples", "floor_not_shown", "no_better_than_majority", "no_width"),
        *("no_bounds", "assumed_bounds", "few_rows", "few_rows_carry_error", "rare_labels"),
        "heavy_tailed_loss",
    )
)
_MOST_RANKED = 6


def exact_entries(
    entries: Iterable[Entry], better: Mapping[str, str | None], data: Data
) -> list[Entry]:
    """A model's own entries come before its differences."""
    own: dict[tuple[object, ...], float] = {}
    exact = []
    for entry in entries:
        found, said = entry.estimate, None
        value, key = found.value, (entry.metric, entry.model, entry.label, entry.slice)
        if entry.versus is None:
            own[key] = value
        elif abs(lead(found)) <= ROUNDING * abs(own.get(key, 1.0 * entry.is_win_rate)):
            value, said = found.chance or 0.0, "equal"
        else:
            said = outcome(lead(found), 0.0, better.get(entry.metric), 0.5)
        estimate = Estimate(
            value,
            level=found.level,
            method=EXACT,
            n=0 if data.get("shares") else found.n,
            chance=found.chance,
            reason=found.reason,
        )
        exact.append(entry._replace(estimate=estimate, outcome=said))
    return exact


def exact_notes(notes: Iterable[Note]) -> list[Note]:
    """Without those that are about the luck of a sample."""
    return [n for n in notes if n.code not in _ON_SAMPLING and not n.code.startswith("slice_")]


def unflagged(data: Data) -> Data:
    """A slice differs from the rest by just what its values show, however small it is."""
    if not (slices := data.get("slices")):
        return data
    plain: Any = {"too_small": False, "flags": []}
    plain |= {"rows": None, "class_rows": ()} if data.get("shares") else {}
    return {**data, "slices": [each | plain for each in slices]}


def exact_verdict(topic: Topic) -> str:
    ranked = topic.ranked()
    if not ranked:
        return f"{topic.name} is undefined: {topic.entries[0].estimate.reason}."
    if ranked[0].label is not None:
        several = len({each.model for each in ranked}) > 1
        worst, best = (
            f"{_shown(each.estimate)} for {each.label}" + f" in {each.model}" * several
            for each in (ranked[-1], ranked[0])
        )
        return f"{topic.name} runs from {worst} to {best}."
    return _on_one(topic, ranked[0].estimate) if len(topic.entries) == 1 else _ranking(topic)


def _on_one(topic: Topic, estimate: Estimate) -> str:
    said, chance = f"{topic.name} is {_shown(estimate)}", estimate.chance
    if chance is None or topic.better is None:
        return f"{said}."
    if isclose(estimate, chance, rel_tol=ROUNDING, abs_tol=0 if chance else ROUNDING):
        return f"{said}, the same as no skill."
    ahead = outcome(estimate - chance, 0.0, topic.better, 0.5)
    return f"{said}, {ahead} than the {_shown(Estimate(chance))} of no skill."


def _ranking(topic: Topic) -> str:
    """`On error_rate, from best to worst: A and B (0.100), then C (0.120).`"""
    places: list[list[Entry]] = []
    for entry in topic.ranked():
        if places and isclose(entry.estimate, places[-1][0].estimate, rel_tol=ROUNDING):
            places[-1].append(entry)
        else:
            places.append([entry])
    decimals = max(digits.decimals(tied[0].estimate) for tied in places)
    while len({round(tied[0].estimate, decimals) for tied in places}) < len(places):
        decimals += 1
    named = [
        f"{joined(sorted(str(each.model) for each in tied))} "
        f"({digits.number(tied[0].estimate, decimals)})"
        for tied in places
    ]
    if len(named) > _MOST_RANKED:
        named[_MOST_RANKED - 1 :] = ["the others"]
    order = "best to worst" if topic.better else "highest to lowest"
    said = f"On {topic.name}, from {order}: {', then '.join(named)}."
    if len(places) == 1 and len(places[0]) > 1:
        said = f"On {topic.name}, {named[0]} are equal."
    lacking = [e.model for e in topic.entries if e.versus is None and isnan(e.estimate)]
    return f"{said} It is undefined for {joined(lacking)}." if lacking else said


def _shown(estimate: Estimate) -> str:
    return digits.with_interval(estimate)
