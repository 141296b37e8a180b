"""Rows that come a batch at a time: checked, copied compactly, and put together.

Labels are held as they were spelled. Which classes they make is left until all have come, since
a batch may show only some.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surescore.aliases import Ints, Label
from surescore.errors import InputError
from surescore.inputs.dataset import assemble
from surescore.inputs.design.completion import keep_complete_rows, leave_out_rows
from surescore.inputs.design.rows import check_aligned, require_finite, require_single
from surescore.inputs.gather import Gathered, gather
from surescore.inputs.options import InputOptions
from surescore.inputs.request import ModelRequest, Request, given
from surescore.inputs.targets.classes import truth_codes
from surescore.inputs.targets.multi_label import is_matrix, request_multi_label
from surescore.inputs.targets.numbers import as_numbers, checked_numbers
from surescore.inputs.targets.padding import refuse_padding
from surescore.inputs.targets.scores import column_order
from surescore.io.columns.column import Column, LabelColumn, NumberColumn, position
from surescore.io.text.spelling import ClassIndex
from surescore.messages import counted, listing, option
from surescore.summaries.merged import Arrays

_FEW_FRACTIONS = 20  # Up to this many could be classes, such as ratings in half stars.


@dataclass
class Batches:
    """One batch or many. Every dict is by argument, such as "y_true".

    Users store this in pickles: any change but a field with a default needs a new
    `accumulator.FORMAT`.
    """

    shapes: dict[str, tuple[int, tuple[str, ...]]] = field(default_factory=dict)
    """A matrix's width and headers; the width 0 for a column. Empty until a row has come."""
    names: dict[str, str] = field(default_factory=dict)
    """The columns' own names, where all batches agree."""
    spellings: dict[str, dict[Label, int]] = field(default_factory=dict)
    """The code of each label. Codes count up in the order of the dict."""
    dropped: int = 0
    gaps: dict[str, int] = field(default_factory=dict)
    """How many of the dropped rows lacked a value in each column."""
    ignored: int = 0
    """Rows whose truth was `ignore_label`."""
    tables: list[Arrays] = field(default_factory=list)
    """Codes, numbers, or several labels a row packed as bits. Shared, so never written to."""
    merged: bool = False
    """Whether the tables hold lines of merged rows (`summaries.merged`)."""
    classes: list[Label] | None = None
    """What the columns of scores were taken for when rows were merged."""
    are_numbers: bool = False
    """Whether the truth and the predictions are held as numbers, and not as labels."""
    sums: tuple[Any, ...] = ()
    """What `streaming.numbers` keeps of merged numbers, beside the tables."""
    place: Callable[[int], str] = position
    """Where a kept row was in its batch. Not stored."""

    @property
    def multi_label(self) -> bool:
        return self.shapes["y_true"][0] > 0

    def check_like(self, other: "Batches") -> None:
        if not self.shapes or not other.shapes:
            return
        for key in {**self.shapes, **other.shapes}:
            if self.shapes.get(key) != other.shapes.get(key):
                raise InputError(
                    f"{option(key)} is {other._described(key)}, but in the rows before it is "
                    f"{self._described(key)}. Give every batch the same columns, in the same order."
                )

    def check_target(self, target: str) -> None:
        """Refuse a kind of truth that these rows can no longer be taken for."""
        is_summed_as_sets = self.multi_label and self.merged and "y_score" in self.shapes
        kept_as = "numbers" if self.are_numbers else "sets" if is_summed_as_sets else None
        if target != (kept_as or target):
            raise InputError(
                f"These rows were kept as {kept_as}, so {option('target', target)} does not apply. "
                "Leave it out, or give it when the Accumulator is made."
            )
        if target == "sets" and not self.multi_label:
            raise InputError(
                f"An Accumulator takes sets only as a 0/1 matrix in {option('y_true')}."
            )

    def _described(self, key: str) -> str:
        if key not in self.shapes:
            return "left out"
        width, headers = self.shapes[key]
        if headers:
            return f"the columns {listing(headers)}"
        return f"a matrix of {counted(width, 'column')}" if width else "one column"

    def absorb(self, other: "Batches") -> None:
        """Add rows that are like these. `other` is not changed."""
        if not other.shapes:
            return
        if not self.shapes:
            self.shapes, self.names = other.shapes, other.names
        self.names = {key: name for key, name in self.names.items() if other.names.get(key) == name}
        self.dropped += other.dropped
        self.ignored += other.ignored
        self.gaps = {
            key: self.gaps.get(key, 0) + other.gaps.get(key, 0) for key in self.gaps | other.gaps
        }
        new_codes = {
            key: _codes(labels, self.spellings.setdefault(key, {}))
            for key, labels in other.spellings.items()
        }
        self.tables += [
            table | {key: codes.take(table[key]) for key, codes in new_codes.items()}
            for table in other.tables
        ]


def _codes(labels: Iterable[Label], known: dict[Label, int]) -> Ints:
    """Each label's code, in the smallest type that holds it. New labels are added to `known`."""
    codes = [known.setdefault(label, len(known)) for label in labels]
    return np.array(codes, np.min_scalar_type(len(known)))


def joined(tables: Sequence[Arrays]) -> Arrays:
    if len(tables) == 1:
        return tables[0]
    if any("top_tied" in table for table in tables):  # Stored tables may lack it.
        tables = [{"top_tied": np.zeros(len(t["y_true"]), np.bool_)} | t for t in tables]
    return {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}


def read_batch(
    columns: dict[str, Any], options: InputOptions, index: ClassIndex | None, are_numbers: bool
) -> Batches:
    """Refuses only what no other batch could mend. `index` has the classes, if they are given.

    Rows that could be numbers or classes are read as labels.
    """
    if columns["y_true"] is None:
        raise InputError(f"The true classes are missing. Pass them as {option('y_true')}.")
    answers = ModelRequest(None, columns["y_pred"], columns["y_score"])
    request = Request(
        options,
        given(y_true=columns["y_true"], groups=columns["groups"]),
        given(sample_weight=columns["sample_weight"]),
        [] if answers.y_pred is None and answers.y_score is None else [answers],
    )
    if are_numbers:
        request = as_numbers(request, [])
    elif is_matrix(columns["y_true"]):
        request_multi_label(request)
    found = gather(request, None)
    whole = _by_argument(found)
    if not are_numbers:
        _refuse_other_truths(whole)
    if not any(map(len, whole.values())):
        return Batches()
    check_aligned(list(whole.values()))
    held = Batches(
        shapes={key: _shape(column) for key, column in whole.items()},
        names={key: column.origin.name for key, column in whole.items() if column.origin.name},
        are_numbers=are_numbers,
    )
    if options.target == "sets":
        held.check_target("sets")
    any_left = leave_out_rows(found, request)
    held.ignored = found.left_out.get("ignore_label", 0)
    if not (any_left and _count_gaps(found, held, options.missing)):
        return held
    keep_complete_rows(found, options.missing)
    _check_values(found, request, index)
    kept = _by_argument(found)
    held.place = kept["y_true"].origin.place
    held.tables.append({key: _compact(key, column, held) for key, column in kept.items()})
    return held


def _by_argument(found: Gathered) -> dict[str, Column]:
    """In the order in which a note on dropped rows names them."""
    _, predicted, scores, marks, *_ = found.models[0]
    columns: dict[str, Column | None] = {**found.labels, **found.amounts}
    weights = columns.pop("sample_weight", None)
    columns |= given(y_pred=predicted, y_score=scores) | given(y_pred=marks, sample_weight=weights)
    return {key: column for key, column in columns.items() if column is not None}


def _refuse_other_truths(columns: dict[str, Column]) -> None:
    truth = columns["y_true"]
    nested = [option(key) for key, column in columns.items() if column.origin.typing == "nested"]
    if nested or (isinstance(truth, NumberColumn) and (truth.values % 1 > 0).any()):
        held = f"{nested[0]} holds lists or dicts" if nested else f"{option('y_true')} holds shares"
        raise InputError(
            f"{held}, which an Accumulator does not take. Give it one label a row or a 0/1 matrix, "
            "and scores in columns; or collect the rows and pass them to evaluate."
        )


def _shape(column: Column) -> tuple[int, tuple[str, ...]]:
    if isinstance(column, LabelColumn) or column.values.ndim == 1:
        return 0, ()
    return column.values.shape[1], tuple(column.headers)


def _count_gaps(found: Gathered, held: Batches, missing: str) -> bool:
    """Whether any row is left to keep or to refuse. Unlike a whole data set, a batch needs none."""
    columns = _by_argument(found)
    present = np.ones(len(columns["y_true"]), bool)
    if (weights := found.amounts.get("sample_weight")) is not None:
        present = require_single(weights).values != 0
    if missing == "error":
        return bool(present.any())
    lost = np.zeros_like(present)
    for column in columns.values():
        rows = column.missing()
        gaps = np.zeros_like(present) if rows is None else rows & present
        held.gaps[column.origin.title] = int(np.count_nonzero(gaps))
        lost |= gaps
    held.dropped = int(np.count_nonzero(lost))
    return bool((present & ~lost).any())


def _check_values(found: Gathered, request: Request, index: ClassIndex | None) -> None:
    if request.target == "numbers":
        for column in filter(None, (found.amounts["y_true"], found.models[0].marks)):
            checked_numbers(column)
        return
    if request.target == "sets":
        assemble(replace(found, labels=dict(found.labels), amounts=dict(found.amounts)), request)
        return
    truth, answers = found.labels["y_true"], found.models[0]
    if index is not None:
        truth_codes(truth, index)
    else:
        refuse_padding(truth, truth.distinct())
    if (scores := answers.scores) is not None:
        require_finite(scores)
        if index is not None and scores.values.ndim == 2:
            column_order(scores, index, True, [])
    if _holds_scores(truth) or _holds_scores(answers.predicted):
        without_scores = Gathered(dict(found.labels), {}, [answers._replace(scores=None)], [])
        options = request.options if scores is None else replace(request.options, target="classes")
        assemble(without_scores, replace(request, options=options))


def _holds_scores(column: LabelColumn | None) -> bool:
    """Such a mistake is better found now than after it has filled the memory."""
    if column is None or isinstance(column.values, range):
        return False
    fractions = [isinstance(each, float) and not each.is_integer() for each in column.distinct()]
    return sum(fractions) > _FEW_FRACTIONS


def _compact(key: str, column: Column, held: Batches) -> NDArray[Any]:
    """A copy, since the caller may fill the same buffer again."""
    if isinstance(column, NumberColumn):
        if key in ("y_true", "y_pred") and held.are_numbers:
            return column.values.astype(np.float64)
        if key in ("y_true", "y_pred"):
            return np.packbits(column.values == 1, axis=1)
        return np.array(column.values, order="C")
    used = _codes(column.distinct(), held.spellings.setdefault(key, {}))
    codes = np.zeros(len(column.values), used.dtype)
    codes[column.used] = used
    return codes.take(column.codes)
