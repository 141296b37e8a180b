"""Scores that came with their class names, of which a row may lack some, as top-k output does."""

from collections.abc import Callable, Sequence

import numpy as np

from surescore.aliases import Floats, Label
from surescore.engines.partitioned import map_partitions, persist, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.rows import refuse_cells
from surescore.inputs.gather import Gathered
from surescore.inputs.targets.scores import ALL_THE_SCORES, class_names
from surescore.io.columns.column import NumberColumn, first_place, without_cells
from surescore.io.columns.keyed import ABSENT
from surescore.io.text.spelling import ClassIndex, loose_key
from surescore.messages import Note, listing

_ROUNDING = 0.01


def complete_scores(
    found: Gathered, true_classes: Callable[[], Sequence[Label]], *, one_a_row: bool
) -> None:
    """Give each row of such scores a number for every class. `one_a_row` is false for sets."""
    for at, model in enumerate(found.models):
        if (scores := model.scores) is not None and scores.origin.typing == "nested":
            index = ClassIndex(list({loose_key(c): c for c in true_classes()}.values()))
            scores = _completed(scores, index, one_a_row, found.notes)
            found.models[at] = model._replace(scores=scores)


def _completed(
    scores: NumberColumn, index: ClassIndex, one_a_row: bool, notes: list[Note]
) -> NumberColumn:
    if scores.finite and len(scores.headers) > 1:
        return scores
    # A class may be named only in rows that were left out.
    used = np.flatnonzero((scores.values > ABSENT).any(axis=0)).tolist()
    if not used:
        return scores
    names = class_names([scores.headers[at] for at in used], index)
    values = shaped_like(map_partitions(np.take, scores.values, used, 1), (len(scores), len(used)))
    if len(used) > 1 and not (values == ABSENT).any():
        return NumberColumn(scores.origin, values, names)
    if named := {index.find(name) for name in names} - {None}:
        names += [str(label) for code, label in enumerate(index.classes) if code not in named]
    shape = len(scores), len(names)
    values = shaped_like(map_partitions(widened, values, len(names)), shape)
    wide, absent = NumberColumn(scores.origin, values, names), values == ABSENT
    where = without_cells(first_place(wide, wide.where(absent))) if absent.any() else ""
    if where and (others := ((values < 0) & ~absent) | (values > 1)).any():
        mend = f"Only probabilities may leave classes out, as these do. {ALL_THE_SCORES}"
        refuse_cells(wide, others, mend)
    takes_rest = one_a_row and bool(map_partitions(_leaves_one, values, len(used) == 1).all())
    if where:
        lacking = [names[at] for at in absent.any(axis=0).nonzero()[0].tolist()]
        taken = "the rest of the row's probability"
        if not takes_rest:
            taken = f"0, which changes ROC AUC, average precision and the losses. {ALL_THE_SCORES}"
        text = (
            f"{scores.origin.title} has no score for one of {listing(lacking, 4)} {where}. It was "
            f"taken as {taken.rstrip('.')}."
        )
        notes.append(Note("absent_scores", text))
    elif len(names) == 1:
        raise InputError(
            f"{scores.origin.title} names only {listing(names)}, but the classes are "
            f"{listing(index.classes)}. Name them alike in both."
        )
    filled = shaped_like(persist(map_partitions(_filled, values, takes_rest)), shape)
    return NumberColumn(scores.origin, filled, names)


def widened(values: Floats, width: int) -> Floats:
    return np.pad(values, ((0, 0), (0, width - values.shape[1])), constant_values=ABSENT)


def _rest(values: Floats) -> Floats:
    rest: Floats = 1 - values.sum(axis=1, where=values != ABSENT)
    return rest


def _leaves_one(values: Floats, is_one_class: bool) -> Floats:
    """Whether a row lacks at most one class, and what is left could be that one's."""
    absent, rest = (values == ABSENT).sum(axis=1), _rest(values)
    least = values.min(axis=1, where=values != ABSENT, initial=1)
    fits = (absent == 1) & (rest >= -_ROUNDING) & (is_one_class | (rest <= least + _ROUNDING))
    return fits | (absent == 0) | np.isnan(rest)  # type: ignore[no-any-return]


def _filled(values: Floats, takes_rest: bool) -> Floats:
    rest = np.maximum(_rest(values), 0)[:, None] * takes_rest
    return np.where(values == ABSENT, rest, values)
