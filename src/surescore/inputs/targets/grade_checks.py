"""The scale that grades lie on, and the rows and tries that lack a grade."""

from collections.abc import Sequence
from functools import reduce
from math import inf
from numbers import Real
from operator import or_
from typing import Any

import numpy as np

from surescore.aliases import Bools, Bounds, Floats
from surescore.engines.partitioned import collect
from surescore.errors import InputError
from surescore.inputs.design.rows import refuse_cells, require_finite, require_size
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.request import Request
from surescore.inputs.targets.padding import placeholder_notes
from surescore.io.columns.column import NumberColumn, first_place, without_cells
from surescore.io.columns.rowwise import numbers_of
from surescore.messages import Note, counted, joined, listing, option

_MOST = 1e100
"""The limit on the size of a grade or a bound. A variance needs its square."""
_MOST_STEPS = 11
"""So many distinct whole numbers look like a rating scale, such as 0 to 10."""
_HEAD = 256
_NARROW = 0.1
"""Numbers that span less of 0 to 1 may be small measurements, which that range would swamp."""


def checked_bounds(bounds: Any) -> Bounds | None:
    if bounds is None:
        return None
    pair = (
        tuple(bounds)
        if isinstance(bounds, list | tuple | np.ndarray) and np.iterable(bounds)
        else ()
    )
    if len(pair) != 2 or not all(isinstance(end, Real) for end in pair) or not pair[0] < pair[1]:
        raise InputError(
            f"{option('bounds')} is the least possible value and then the greatest, as in "
            f"{option('bounds', (1, 5))}, not {listing([bounds])}."
        )
    if pair != (-inf, inf) and max(map(abs, pair)) > _MOST:
        raise InputError(
            f"{option('bounds')} needs two finite ends. For numbers that have no limit on one "
            "side, such as times, leave it out."
        )
    return float(pair[0]), float(pair[1])


def grade_bounds(
    columns: Sequence[NumberColumn], request: Request, notes: list[Note]
) -> Bounds | None:
    """The bounds given, within which the grades must lie; or else 0 and 1, if they lie there."""
    for column in columns:
        require_finite(column)
    for column in columns if request.tries_needed else ():
        if (partial := (column.values != 0) & (np.abs(column.values - 1) > 0)).any():
            mend = "pass@k and pass^k need a grade of 1 for a pass and 0 for a fail: give those."
            refuse_cells(column, partial, mend)
    lows, highs = zip(*(column.ends() for column in columns), strict=True)
    least, most = min(lows), max(highs)
    if (given := request.options.bounds) is not None:
        low, high = given
        for column in columns if least < low or most > high else ():
            if (outside := (column.values < low) | (column.values > high)).any():
                mend = f"It is outside {option('bounds')}, {low:g} to {high:g}: correct either."
                refuse_cells(column, outside, mend)
        if low > -inf:
            return low, high
    elif least >= 0 and most <= 1:
        if most - least < _NARROW and not {least, most} <= {0, 1}:
            text = (
                f"The numbers run from {least:.3g} to {most:.3g}, and the intervals allow for an "
                f"unseen 0 or 1. If they are on another scale give {option('bounds')}, or if on "
                f"none {option('bounds', (-inf, inf))}."
            )
            notes.append(Note("assumed_bounds", text))
        return 0.0, 1.0
    require_size(max(columns, key=lambda column: max(map(abs, column.ends()))), 1 / _MOST, _MOST)
    for column in columns:
        notes += placeholder_notes(column)
    if not given and _are_ratings(columns, least, most):
        text = (
            f"These look like ratings: a few whole numbers from {least:g} to {most:g}. Give the "
            f"ends of the scale in {option('bounds')}, or the intervals can run past them, and are "
            "too narrow if a rare bad grade was not drawn."
        )
        notes.append(Note("no_bounds", text))
    return None


def _are_ratings(columns: Sequence[NumberColumn], least: float, most: float) -> bool:
    """Whether they are a few whole numbers that lie close together, or repeat."""
    if not (least.is_integer() and most.is_integer()):
        return False
    seen = {step for column in columns for own in collect(_steps, column.values) for step in own}
    repeat = most - least < _MOST_STEPS or 2 * len(seen) < sum(map(len, columns))
    return len(seen) <= _MOST_STEPS and repeat and all(map(float.is_integer, seen))


def _steps(values: Floats) -> set[float]:
    """The distinct values, or enough of them to show that they are too many."""
    seen = set(values[:_HEAD].tolist())
    if len(values) > _HEAD and sum(step == step for step in seen) <= _MOST_STEPS:
        seen = set(np.unique(values)[: _MOST_STEPS + 1].tolist())
    return {step for step in seen if step == step}


def check_graded(found: Gathered, paired: bool) -> None:
    """Refuse what dropping rows could not mend."""
    for column in found.each_try.values():
        require_finite(column)
    for model in found.models:
        gaps = None if model.scores is None else model.scores.missing()
        if gaps is not None and (gaps | found.unanswered.get(model.name, False)).all():
            raise InputError(f"{model.name!r} has no grade in any row. Check it, or leave it out.")
    if paired and found.unanswered and reduce(or_, found.unanswered.values()).all():
        raise InputError(
            f"No id is in all of {listing([model.name for model in found.models])}. Write the ids "
            f"alike or, if these are separate samples, pass {option('paired', False)}."
        )


def note_unscored(models: Sequence[Answers], paired: bool) -> list[Note]:
    """Names the rows that are dropped for want of a grade."""
    places = [
        f"{model.name} at {_places(model.scores, gaps)}"
        for model in models
        if model.scores is not None and (gaps := model.scores.missing()) is not None
    ]
    whose = " for every model" * (paired and len(models) > 1)
    named = "; ".join(places[:4]) + "; and others" * (len(places) > 4)
    text = f"No grade, so left out{whose}: {named}."
    return [Note("unscored", text)] if places else []


def _places(column: NumberColumn, rows: Bools) -> str:
    numbers = numbers_of(rows)
    places = [column.origin.place(int(numbers[at])) for at in range(min(len(numbers), 3))]
    places = list(map(without_cells, places))
    return joined([*places, *([f"{len(numbers) - 3:,} more"] * (len(numbers) > 3))])


def check_tries(found: Gathered, request: Request) -> None:
    """Refuse, or leave out and name, tries with no grade and items with too few for pass@k."""
    needed, drop = request.tries_needed, option("missing", "drop")
    for name, column in found.each_try.items():
        if (gaps := column.missing()) is None:
            continue
        if request.options.missing == "error":
            raise InputError(
                f"{column.origin.title} has a missing value {first_place(column, gaps)}. Fill it "
                f"in, or pass {drop} to leave such tries out."
            )
        tries = counted(int(np.count_nonzero(gaps)), "try", "tries")
        text = f"Left out {tries} of {name} with no grade: at {_places(column, gaps)}."
        found.notes.append(Note("unscored_tries", text))
    for at, model in enumerate(found.models if needed > 1 else ()):
        if model.tries is None or model.scores is None:
            raise InputError(
                f"pass@{needed} and pass^{needed} need {needed} tries of each item, and "
                f"{model.name!r} has one. Name the column that numbers them as {option('attempt')}."
            )
        if not (short := (model.tries.values > 0) & (model.tries.values < needed)).any():
            continue
        items = counted(int(np.count_nonzero(short)), "item")
        said = f"{model.name!r} has fewer than {needed} tries of {items}: "
        said += _places(model.tries, short)
        scores = np.where(short, np.nan, model.scores.values)
        if (is_all := np.isnan(scores).all()) or request.options.missing == "error":
            fewest = model.tries.values.min(where=short, initial=needed)
            or_drop = "" if is_all else f" Or pass {drop} to leave such items out."
            raise InputError(f"{said}. Add tries, or ask for a k of at most {fewest:.0f}.{or_drop}")
        found.notes.append(Note("few_tries", f"{said}. They are left out of every metric."))
        found.models[at] = model._replace(scores=NumberColumn(model.scores.origin, scores))
