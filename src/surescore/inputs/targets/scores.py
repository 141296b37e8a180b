"""Matching score columns to classes, and telling probabilities from other scores."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from surescore.aliases import Floats, Label
from surescore.data.dataset import Scale
from surescore.engines.partitioned import collect, map_partitions, shaped_like
from surescore.errors import InputError
from surescore.io.columns.column import NumberColumn, first_place
from surescore.io.columns.rowwise import first_value, rows_at, spaced_rows
from surescore.io.text.spelling import (
    ClassIndex,
    as_number,
    common_start,
    exact_key,
    in_natural_order,
    in_order,
    typed_from_text,
)
from surescore.messages import Note, counted, listing, option

NAME_THE_COLUMNS = "If a pattern took in a column that is no score, list the columns by name."
ALL_THE_SCORES = "Have the model give every class's score, as top_k=None does in a pipeline."
_MOST_ROUNDING = 0.05
"""The furthest from 1 that rounding may put the sum of a row's probabilities."""


def classes_named_by(scores: NumberColumn, classes: list[Label]) -> list[Label]:
    """The classes, with any that only the score columns name."""
    if len(scores.headers) <= len(classes):
        return classes
    index = ClassIndex(classes)
    names = class_names(scores.headers, index)
    if len({index.find(name) for name in names} - {None}) < len(classes):
        return classes
    added = [name for name in names if index.find(name) is None]
    typed: Sequence[Label | None] = added
    if not all(isinstance(label, str) for label in classes):
        typed = typed_from_text(added)
    return in_order({*classes, *(label for label in typed if label is not None)})


def refuse_stray_column(scores: NumberColumn, classes: list[Label]) -> None:
    """A column that names no class may be one that the truth lacks, or no score at all."""
    index = ClassIndex(classes)
    names = class_names(scores.headers, index)
    unknown = np.array([not index.has(name) for name in names])
    if not (unknown.any() and len(scores)) or scores.origin.typing == "nested":
        return
    sample = spaced_rows(scores.values, 200).astype(np.float64)
    with np.errstate(all="ignore"):
        excess = sample.sum(axis=1, keepdims=True) - 1
        if np.abs(excess).max() <= _MOST_ROUNDING:
            return
        # The others sum to 1; or it is whole and they are not; or they are named by numbers.
        signs = [np.abs(excess - sample).max(axis=0) <= _MOST_ROUNDING]
        is_whole = (sample % 1 == 0).all(axis=0)
    if len(sample) > 5 and not is_whole[~unknown].any() and not is_whole.all():
        signs.append(is_whole & (sample != sample[0]).any(axis=0))
    if len(names) > len(classes) == (~unknown).sum() and None not in map(as_number, classes):
        signs.append(np.array([as_number(name) is None for name in names]))
    if not unknown.all() and np.abs(sample[:, ~unknown].sum(axis=1) - 1).max() <= _MOST_ROUNDING:
        signs.append(unknown)
    if strays := list(compress(scores.headers, unknown & np.any(signs, axis=0))):
        raise InputError(
            f"{scores.origin.title} takes in {listing(strays)}, which seems to be no class's "
            f"score. {NAME_THE_COLUMNS} If it is one, list every class in {option('labels')}."
        )


def column_order(
    scores: NumberColumn, index: ClassIndex, labels_given: bool, notes: list[Note]
) -> list[int]:
    """For each class, the column of a score matrix that is its own."""
    classes, title, width = index.classes, scores.origin.title, scores.values.shape[1]
    names = class_names(scores.headers, index)
    found = [index.find(name) for name in names]
    if width == len(classes) == len(set(found) - {None}):
        return sorted(range(width), key=lambda column: found[column] or 0)
    numbers = [exact_key(name) for name in class_names(scores.headers, ClassIndex(range(width)))]
    numbered = set(numbers) in (set(range(width)), set(range(1, width + 1)))
    if scores.origin.typing == "nested" and not (numbered and width == len(classes)):
        raise names_no_class(scores, classes)
    if width != len(classes):
        columns = f" ({listing(scores.headers)})" if names else ""
        raise InputError(
            f"{title} has {counted(width, 'column')}{columns}, but there are "
            f"{counted(len(classes), 'class', 'classes')}: {listing(classes)}. Give a column for "
            f"each class, and pass {option('labels')} with all the classes in the columns' order."
            + f" {NAME_THE_COLUMNS}"
            * (len(names) > len(classes))
        )
    if any(code is not None for code in found) and not numbered:
        lacking = [label for code, label in enumerate(classes) if code not in found]
        raise InputError(
            f"No column of {title} is named for {listing(lacking)}: they are "
            f"{listing(scores.headers)}. Name each column after its class."
        )
    order = sorted(range(width), key=numbers.__getitem__) if numbered else list(range(width))
    if labels_given:
        return order
    texts = [label for label in classes if isinstance(label, str)]
    if len(texts) == width and texts != sorted(texts):
        raise InputError(
            f"The classes {listing(classes)} sort one way as numbers and another as text, so the "
            f"order of the columns of {title} is unclear. Give it in {option('labels')}."
        )
    if names:
        text = (
            f"The score columns {listing([scores.headers[column] for column in order])} name no "
            f"class, so they were taken for {listing(classes)}, in that order. "
            f"{option('labels')} sets another."
        )
        notes.append(Note("matched_by_order", text))
    elif len(texts) == width and in_natural_order(texts) != texts:
        text = (
            f"The scores in {title} were taken for the classes in text order: {listing(classes)}. "
            f"If they follow the classes' numbers, give that order in {option('labels')}."
        )
        notes.append(Note("matched_by_order", text))
    return order


def reordered(matrix: Any, order: list[int]) -> Any:
    """With its columns in this order."""
    if order == sorted(order):
        return matrix
    return shaped_like(map_partitions(np.take, matrix, order, 1), matrix)


def names_no_class(scores: NumberColumn, classes: Sequence[Label]) -> InputError:
    """For scores that carry their names in each row, which have no order to go by."""
    return InputError(
        f"The scores in {scores.origin.title} are named {listing(scores.headers)}, but the classes "
        f"are {listing(classes)}. Name them alike in both, or list them all in {option('labels')}."
    )


def class_names(headers: Sequence[str], index: ClassIndex) -> list[str]:
    """The headers without as much of their common start and end as names the most classes."""
    best, most = list(headers), 0
    if not headers:
        return best
    prefix, suffix = common_start(headers), common_start([header[::-1] for header in headers])
    for start in range(prefix + 1):
        for end in range(suffix + 1):
            names = [header[start : len(header) - end] for header in headers]
            matched = len({index.find(name) for name in names} - {None})
            if matched > most:
                best, most = names, matched
            if most == min(len(headers), len(index.classes)):
                return best
    return best


def scale_of(scores: NumberColumn, logits: bool) -> tuple[Scale, str | None]:
    """What the scores are, and the refusal to give if they only look like probabilities."""
    if logits:
        return "logit", None
    if not scores.within_unit:
        return "raw", None
    matrix = scores.values
    if matrix.ndim == 1:
        return "probability", None
    sums = map_partitions(lambda rows: rows @ np.ones(rows.shape[1], rows.dtype), matrix)
    errors = np.abs(sums - 1)
    worst_of_parts = collect(lambda e, rows: (e.max(), rows[e.argmax()]), errors, matrix)
    error, worst = max(worst_of_parts, key=lambda found: found[0])
    if error <= 1e-4:
        return "probability", None
    sample = np.vstack([rows_at(matrix, np.arange(0, len(matrix), len(matrix) // 200 + 1)), worst])
    bad = errors > _rounding_allowance(sample) + 1e-4
    if not bad.any():
        return "probability", None
    if scores.origin.typing == "nested":
        return "raw", (
            f"The scores in {scores.origin.title} do not sum to 1 {first_place(scores, bad)}, "
            f"where the sum is {first_value(sums, bad):.6g}. Are they only the highest few? "
            f"{ALL_THE_SCORES} Or ask only for {option('metrics', 'accuracy')} and the like."
        )
    return "raw", (
        f"The class probabilities in {scores.origin.title} do not sum to 1 "
        f"{first_place(scores, bad)}, where the sum is {first_value(sums, bad):.6g}. Give a column "
        f"for every class and divide each row by its sum, or pass {option('logits', True)} if "
        "they are logits."
    )


def _rounding_allowance(sample: Floats) -> float:
    """How far from 1 the rounding that these probabilities show can put a row's sum."""
    # Small values may carry more decimals, when significant digits were kept.
    large = sample[sample >= 0.1] if (sample >= 0.1).any() else sample
    allowances = [0.0]
    for decimals in range(2, 9):
        if np.abs(large - large.round(decimals)).max() < 4 * np.finfo(sample.dtype).eps:
            allowances.append(min(sample.shape[1] * 0.5 * 10.0**-decimals, _MOST_ROUNDING))
    if not (sample.astype(np.float32).view(np.uint32) & 0xFFFF).any():
        allowances.append(2.0**-7)  # bfloat16
    if (sample.astype(np.float16) == sample).all():
        allowances.append(2.0**-9)
    return max(allowances)


def one_against_rest(matrix: Floats, column: int, logits: bool) -> Floats:
    """One class's score: its column, or for logits its log odds against all the others."""
    if not logits:
        return np.ascontiguousarray(matrix[:, column])
    rest = np.delete(matrix, column, axis=1).astype(np.float64)
    with np.errstate(over="ignore"):
        odds: Floats = matrix[:, column] - np.logaddexp.reduce(rest, axis=1)
    return np.nan_to_num(odds, copy=False)
