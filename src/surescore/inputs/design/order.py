"""Where each slice of an ordered column lies, so that a trend can be drawn over them."""

import re
from collections.abc import Sequence
from math import nan
from typing import cast

from surescore.aliases import Label
from surescore.data.dataset import Order
from surescore.io.text.spelling import exact_key

_PERIODS = {
    "month": (re.compile(r"(\d{4})[-/](0?[1-9]|1[0-2])", re.ASCII), 12),
    "quarter": (re.compile(r"(\d{4})[- ]?[Qq]([1-4])", re.ASCII), 4),
}


def order_of(values: Sequence[Label | None], levels: Sequence[Label | None] | None) -> Order | None:
    """A month or a level that has no rows still counts as a step."""
    known = [value for value in values if value is not None]
    if levels:
        rank = {exact_key(level): at for at, level in enumerate(levels) if level is not None}
        places = (nan if each is None else rank.get(exact_key(each), nan) for each in values)
        return Order(tuple(places), "step")
    if known and all(type(v) in (int, float) and abs(cast(float, v)) < 1e100 for v in known):
        return Order(tuple(nan if value is None else float(value) for value in values), None)
    for step, (pattern, in_a_year) in _PERIODS.items():
        found = [pattern.fullmatch(str(value)) for value in values]
        if 2 * sum(map(bool, found)) > len(known):
            places = (int(each[1]) * in_a_year + int(each[2]) if each else nan for each in found)
            return Order(tuple(places), step)
    return None


def in_turn(values: Sequence[Label | None]) -> Order:
    """For ranges, each of which follows the last."""
    return Order(tuple(nan if value is None else at for at, value in enumerate(values)), "step")
