"""From gathered columns to a checked `Dataset`."""

from typing import Any

import numpy as np

from surescore.aliases import Ints, Label
from surescore.columns import Dataset, Model
from surescore.errors import InputError
from surescore.inputs import classes as naming
from surescore.inputs.coding import recoded
from surescore.inputs.column import Column, LabelColumn
from surescore.inputs.containers import plain_label
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.request import check_distinct
from surescore.inputs.rows import build_rows, check_aligned, fold_codes, require_finite, select_rows
from surescore.inputs.scores import classes_named_by, column_order, one_against_rest, scale_of
from surescore.inputs.spelling import ClassIndex
from surescore.messages import Note, counted, listing, option


def assemble(found: Gathered, pos_label: Any, labels: Any, logits: bool, missing: str) -> Dataset:
    """Check and code the columns. `found` is used up."""
    dropped = _keep_complete_rows(found, missing)
    truth, notes = found.labels["y_true"], found.notes
    if pos_label is not None and (pos_label := plain_label(pos_label, option("pos_label"))) is None:
        raise InputError(f"{option('pos_label')} is empty. Name the positive class.")
    classes = _classes(found, pos_label) if labels is None else naming.given_classes(labels)
    index = ClassIndex(classes)
    positive = naming.positive_class(index, pos_label, truth.origin.title)
    codes = naming.truth_codes(truth, index)
    _note_tidied(truth, index, found)

    merge = None
    if _needs_two_classes(found, classes, positive) and positive is not None and len(classes) > 2:
        merge = [int(code == positive) for code in range(len(classes))] + [2]
        notes.append(_merge_note(classes, positive))
    models = []
    for answers in found.models:
        predicted = _predicted(answers, index, found)
        if merge and predicted is not None:
            predicted = recoded(predicted, merge)
        only = positive if merge or len(classes) == 2 else None
        models.append(_model(answers, predicted, index, only, logits, labels is not None, notes))
    if merge and positive is not None:
        codes, chosen = recoded(codes, merge), classes[positive]
        classes, positive = [f"not {chosen}", chosen], 1

    rows, unit, n_groups = build_rows(
        codes, len(classes), found.amounts, found.labels.get("groups")
    )
    fold, fold_names = fold_codes(found.labels.get("fold"), found.labels.get("repeat"))
    return Dataset(
        rows=rows,
        models=tuple(models),
        classes=tuple(classes),
        positive=positive,
        dropped=dropped,
        weight_unit=unit,
        groups_given=n_groups,
        column_names=_column_names(found),
        paths=found.paths,
        notes=tuple(notes),
        fold=fold,
        fold_names=fold_names,
        audit=found.audit,
    )


def _keep_complete_rows(found: Gathered, missing: str) -> int:
    """Cut every column to the rows that count, and return how many were dropped."""
    check_distinct([model.name for model in found.models])
    required: list[Column] = [*found.labels.values()]
    for _, predicted, scores in found.models:
        if predicted is not None and found.audit is None:
            required.append(predicted)
        if scores is not None:
            required.append(scores)
    check_aligned([*required, *found.amounts.values()])
    rows, dropped, notes = select_rows(required, found.amounts, missing)
    if rows is not None:
        found.notes += notes
        found.labels = {name: column.take(rows) for name, column in found.labels.items()}
        found.amounts = {name: column.take(rows) for name, column in found.amounts.items()}
        found.models = [
            Answers(name, predicted and predicted.take(rows), scores and scores.take(rows))
            for name, predicted, scores in found.models
        ]
    return dropped


def _classes(found: Gathered, pos_label: Label | None) -> list[Label]:
    predictions = [model.predicted for model in found.models if model.predicted is not None]
    classes = naming.classes_in(found.labels["y_true"], predictions, found.notes)
    for model in found.models:
        if model.scores is not None and model.scores.headers:
            classes = classes_named_by(model.scores, classes)
    if len(classes) == 1:
        return naming.with_second_class(classes[0], predictions, pos_label)
    return classes


def _needs_two_classes(found: Gathered, classes: list[Label], positive: int | None) -> bool:
    """Whether some model scores only the positive class, which must then be known."""
    for _, _, scores in found.models:
        if scores is None or (
            scores.values.ndim > 1 and not scores.values.shape[1] == len(classes) == 2
        ):
            continue
        if positive is not None:
            return True
        holds = f"{found.labels['y_true'].origin.title} holds {listing(classes)}"
        mend = f"Add {option('pos_label', classes[0])}"
        if len(classes) <= 2:
            other = f" or {option('pos_label', classes[1])}" if len(classes) == 2 else ""
            raise InputError(f"{holds}: which is positive? {mend}{other}.")
        raise InputError(
            f"{holds}, but {scores.origin.title} is one score a row. {mend}, or whichever class "
            "it scores, to judge that class against the rest; or give a score for each class."
        )
    return False


def _merge_note(classes: list[Label], positive: int) -> Note:
    chosen, rest = classes[positive], classes[:positive] + classes[positive + 1 :]
    text = f"One score a row tells {chosen!r} from the rest, so {listing(rest)} count as one class."
    return Note("merged_classes", text)


def _predicted(answers: Answers, index: ClassIndex, found: Gathered) -> Ints | None:
    """Class codes, with notes on the answers that were tidied or match no class."""
    if (column := answers.predicted) is None:
        return None
    codes, strangers = naming.predicted_codes(column, index)
    if found.audit is not None:
        tally = column.tally()
        audit = found.audit[answers.name]
        audit["tidied"] = sum(rows for label, rows in tally.items() if index.is_tidied(label))
        audit["missing"] = int(np.count_nonzero(column.codes == len(column.values) - 1))
        unusable = sum(tally.get(label, 0) for label in {*strangers, None})
        audit["invalid"] = unusable - audit["missing"]
        return codes
    _note_tidied(column, index, found)
    if strangers:
        outside = codes == len(index.classes)
        counts = found.amounts.get("counts")
        rows = int(np.count_nonzero(outside) if counts is None else counts.values[outside].sum())
        text = (
            f"{counted(rows, 'prediction')} in {column.origin.title} matched no class and counted "
            f"as wrong: {listing(sorted(set(strangers), key=str), 4)}. If these are classes, list "
            f"all the classes in {option('labels')}."
        )
        found.notes.append(Note("outside_labels", text))
    return codes


def _note_tidied(column: LabelColumn, index: ClassIndex, found: Gathered) -> None:
    if isinstance(column.values, range):
        return
    if tidied := sorted(set(filter(index.is_tidied, column.distinct())), key=str):
        tally = column.tally()
        text = (
            f"Letter case and outer space were ignored in "
            f"{counted(sum(tally[label] for label in tidied), 'value')} of {column.origin.title}: "
            f"{listing(tidied, 4)}."
        )
        found.notes.append(Note("tidied", text))


def _model(
    answers: Answers,
    predicted: Ints | None,
    index: ClassIndex,
    only: int | None,
    logits: bool,
    labels_given: bool,
    notes: list[Note],
) -> Model:
    """`only` is the class whose scores alone are kept, if there is one."""
    if (scores := answers.scores) is None:
        return Model(answers.name, predicted)
    require_finite(scores)
    values = scores.values
    order = column_order(scores, index, labels_given, notes) if values.ndim == 2 else None
    scale, unsummed = scale_of(scores, logits)
    if order and only is not None:
        values = one_against_rest(values, order[only], logits)
        if scale == "raw":
            text = (
                f"{scores.origin.title} is not probabilities, so rows are ranked by the column of "
                f"{index.classes[only]!r} alone. If it is logits, add {option('logits', True)}."
            )
            notes.append(Note("one_score_column", text))
    elif order and order != sorted(order):
        values = values.take(order, axis=1)
    return Model(answers.name, predicted, values, scale, unsummed)


def _column_names(found: Gathered) -> dict[str, str]:
    columns: dict[str, Column | None] = {**found.labels, **found.amounts}
    if len(found.models) == 1:
        _, columns["y_pred"], columns["y_score"] = found.models[0]
    return {key: c.origin.name for key, c in columns.items() if c is not None and c.origin.name}
