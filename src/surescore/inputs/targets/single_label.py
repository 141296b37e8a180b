"""One class a row: from gathered columns to a checked `Dataset`."""

from dataclasses import replace
from heapq import nsmallest
from typing import Any

import numpy as np

from surescore.aliases import Ints, Label
from surescore.data.dataset import Dataset, Model
from surescore.engines.partitioned import map_partitions, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.completion import keep_complete_rows, shared_fields
from surescore.inputs.design.costs import cost_columns, only_where_due, row_costs
from surescore.inputs.design.rows import require_finite
from surescore.inputs.design.selection import ignored_labels
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.request import Request
from surescore.inputs.targets import classes as naming
from surescore.inputs.targets.confusion import refuse_total_rows
from surescore.inputs.targets.padding import padding_notes, refuse_padding
from surescore.inputs.targets.scores import (
    classes_named_by,
    column_order,
    one_against_rest,
    refuse_stray_column,
    reordered,
    scale_of,
)
from surescore.io.columns.coding import recoded
from surescore.io.columns.column import LabelColumn, NumberColumn
from surescore.io.columns.rowwise import tallied
from surescore.io.text.spelling import ClassIndex
from surescore.messages import Note, counted, joined, listing, option


def assemble_classes(found: Gathered, request: Request) -> Dataset:
    options = request.options
    labels, logits, missing = options.labels, options.logits, options.missing
    pos_label = naming.given_positive(options.pos_label)
    if request.has_costs:
        _blank_undue_costs(found, pos_label, labels, missing)
    dropped = keep_complete_rows(found, missing)
    truth, notes = found.labels["y_true"], found.notes
    # Unnamed score columns follow the sorted classes, whichever is positive.
    sorted_index, scored = _index_and_positive(found, pos_label, labels)
    index, positive = sorted_index, scored
    if labels is None and positive == 0 and len(index.classes) == 2:
        index, positive = ClassIndex(index.classes[::-1]), 1
    is_ordered = labels is not None
    if not is_ordered and len(index.classes) > 2:
        in_order, is_ordered = naming.in_type_order(
            index.classes, [truth, *(m.predicted for m in found.models)]
        )
        if in_order != index.classes:
            index = ClassIndex(in_order)
            positive = naming.positive_class(index, pos_label, truth.origin.title)
    classes = list(index.classes)
    if options.ignore_label is not None and any(
        m.scores and m.scores.headers for m in found.models
    ):
        for label in filter(index.has, ignored_labels(options.ignore_label)):
            raise InputError(
                f"{label!r} is no class, being in {option('ignore_label')}, but "
                f"{option('y_score')} has a column for it. Give the other classes' scores alone."
            )
    truth = truth.narrowed(index.has)
    codes = naming.truth_codes(truth, index)
    _note_tidied(truth, index, found)
    proxy = naming.truth_codes(found.labels["proxy"], index) if "proxy" in found.labels else None

    merge = None
    if _needs_two_classes(found, classes, positive) and positive is not None and len(classes) > 2:
        merge = [int(code == positive) for code in range(len(classes))] + [2]
        notes.append(_merge_note(classes, positive))
    models = []
    for answers in found.models:
        predicted = _predicted(answers, index, found)
        if merge and predicted is not None:
            predicted = shaped_like(map_partitions(recoded, predicted, merge), predicted)
        only = scored if merge or len(classes) == 2 else None
        models.append(
            _model(answers, predicted, sorted_index, index, only, logits, labels is not None, notes)
        )
    if merge and positive is not None:
        codes, chosen = shaped_like(map_partitions(recoded, codes, merge), codes), classes[positive]
        classes, positive = [f"not {chosen}", chosen], 1
        proxy = None if proxy is None else recoded(proxy, merge)

    costs = row_costs(found, request, codes, classes, positive) if request.has_costs else None
    fields = shared_fields(found, request, codes, len(classes), costs)
    if proxy is not None:
        fields["rows"] = replace(fields["rows"], proxy=proxy)
    return Dataset(
        models=tuple(models),
        classes=tuple(classes),
        positive=positive,
        is_ordered=is_ordered,
        dropped=dropped,
        **fields,
    )


def _index_and_positive(
    found: Gathered, pos_label: Label | None, labels: Any
) -> tuple[ClassIndex, int | None]:
    if labels is not None:
        index = ClassIndex(naming.given_classes(labels))
    else:
        index = ClassIndex(found.classes or _classes(found, pos_label))
    return index, naming.positive_class(index, pos_label, found.labels["y_true"].origin.title)


def _blank_undue_costs(found: Gathered, pos_label: Label | None, labels: Any, missing: str) -> None:
    """A row needs only its own class's cost, so the classes are found before costs drop rows."""
    costs = cost_columns(found)
    if all(column.finite for column in costs.values()):
        return
    amounts = {key: column for key, column in found.amounts.items() if key not in costs}
    trial = replace(found, amounts=amounts, notes=[])
    keep_complete_rows(trial, missing)
    index, positive = _index_and_positive(trial, pos_label, labels)
    found.amounts |= only_where_due(costs, found.labels["y_true"], index, positive)


def _classes(found: Gathered, pos_label: Label | None) -> list[Label]:
    predictions = [model.predicted for model in found.models if model.predicted is not None]
    truth, counts = found.labels["y_true"], found.amounts.get("counts")
    rows = len(truth) if counts is None else float(counts.values.sum())
    classes = naming.classes_in(truth, rows, predictions, found.notes)
    if counts is not None:
        refuse_total_rows(truth, counts, classes)
    refuse_padding(truth, classes)
    found.notes += padding_notes(truth, classes, predictions)
    for model in found.models:
        if model.scores is not None and model.scores.headers:
            refuse_stray_column(model.scores, classes)
            classes = classes_named_by(model.scores, classes)
    if len(classes) == 1:
        return naming.with_second_class(classes[0], predictions, pos_label)
    return classes


def _needs_two_classes(found: Gathered, classes: list[Label], positive: int | None) -> bool:
    """Whether some model scores only the positive class, which must then be known."""
    for scores in (model.scores for model in found.models):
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


def _sorted_scores_note(title: str, index: ClassIndex) -> Note:
    text = (
        f"The scores in {title} were taken for the sorted classes, as scikit-learn gives them: "
        f"{listing(index.classes)}. If they follow the categories' order, give it in "
        f"{option('labels')}."
    )
    return Note("matched_by_order", text)


def _predicted(answers: Answers, index: ClassIndex, found: Gathered) -> Ints | None:
    """Class codes, with notes on the answers that were tidied or match no class."""
    if (column := answers.predicted) is None:
        return None
    column = naming.as_answers(column, index)
    codes, strangers = naming.predicted_codes(column, index)
    unmatched = _unmatched(column, strangers, found.amounts.get("counts"))
    if found.audit is not None:
        tally = column.tally()
        audit = found.audit[answers.name]
        audit["tidied"] = sum(rows for label, rows in tally.items() if index.is_tidied(label))
        audit["missing"] = int(np.count_nonzero(found.unanswered.get(answers.name, False)))
        unusable = sum(tally.get(label, 0) for label in {*strangers, None})
        audit["invalid"] = unusable - audit["missing"]
    else:
        _note_tidied(column, index, found)
    if unmatched:
        rows = sum(unmatched.values())
        unmatched.pop(column.stands_for_rest, None)
        commonest = nsmallest(4, unmatched, lambda label: (-unmatched[label], str(label)))
        shown = [f"{listing([label])} ({unmatched[label]:,})" for label in commonest]
        if rest := len(set(strangers)) + column.unlisted - len(shown):
            shown.append(f"{rest:,} more")
        source = column.origin.title if found.audit is None else repr(answers.name)
        text = (
            f"{counted(rows, 'prediction')} in {source} matched no class and counted as wrong: "
            f"{joined(shown, 5)}. If these are classes, list all the classes in {option('labels')}."
        )
        found.notes.append(Note("outside_labels", text))
    return codes


def _unmatched(
    column: LabelColumn, strangers: list[Label], counts: NumberColumn | None
) -> dict[Label | None, int]:
    """The rows of each answer that matches no class."""
    if not strangers:
        return {}
    sizes = tallied(column.codes, len(column.values), None if counts is None else counts.values)
    unmatched: dict[Label | None, int] = dict.fromkeys(strangers, 0)
    for code in column.used:
        if (label := column.values[code]) in unmatched:
            unmatched[label] += int(sizes[code])
    return unmatched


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
    shown: ClassIndex,
    only: int | None,
    logits: bool,
    labels_given: bool,
    notes: list[Note],
) -> Model:
    """Unnamed scores follow `index`, and the model's follow `shown`, unless `only` one is kept."""
    if (scores := answers.scores) is None:
        return Model(answers.name, predicted)
    require_finite(scores)
    values = scores.values
    order = column_order(scores, index, labels_given, notes) if values.ndim == 2 else None
    if order and only is None and shown is not index:
        if not scores.headers and "matched_by_order" not in dict(notes):
            notes.append(_sorted_scores_note(scores.origin.title, index))
        order = [order[index.exact[key]] for key in shown.exact]
    scale, unsummed = (answers.summed, None) if answers.summed else scale_of(scores, logits)
    if order and only is not None:
        values = shaped_like(
            map_partitions(one_against_rest, values, order[only], logits), (len(scores),)
        )
        if scale == "raw":
            text = (
                f"{scores.origin.title} is not probabilities, so rows are ranked by the column of "
                f"{index.classes[only]!r} alone. If it is logits, add {option('logits', True)}."
            )
            notes.append(Note("one_score_column", text))
    elif order:
        values = reordered(values, order)
    return Model(answers.name, predicted, None if answers.summed else values, scale, unsummed)
