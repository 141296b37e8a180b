"""Which classes there are, which is positive, and each row's class code."""

from collections.abc import Sequence
from typing import Any

from surescore.aliases import Ints, Label
from surescore.engines.partitioned import map_partitions, shaped_like
from surescore.errors import InputError
from surescore.io.columns.cells import plain_label
from surescore.io.columns.coding import recoded
from surescore.io.columns.column import LabelColumn, Origin, first_place
from surescore.io.columns.containers import label_column
from surescore.io.text.spelling import (
    MISSING_WORDS,
    ClassIndex,
    Key,
    as_number,
    exact_key,
    in_order,
    is_fraction,
    loose_key,
    lowest,
)
from surescore.messages import Note, listing, option, suggestion

MAX_CLASSES = 100_000
_PAIRS: list[tuple[Key, Key]] = [(0, 1), (-1, 1), ("no", "yes"), ("negative", "positive")]


def given_positive(pos_label: Any) -> Label | None:
    if pos_label is not None and (pos_label := plain_label(pos_label, option("pos_label"))) is None:
        raise InputError(f"{option('pos_label')} is empty. Name the positive class.")
    return pos_label


def given_classes(labels: Any) -> list[Label]:
    """The `labels` argument, checked."""
    title = option("labels")
    if isinstance(labels, str):
        raise InputError(f"{title} is the one text {listing([labels])}. List the classes.")
    column = label_column(labels, Origin(title))
    classes: dict[Key, Label] = {}
    for code in column.codes.tolist():
        if (label := column.values[code]) is None:
            raise InputError(f"{title} holds an empty or missing value. Remove it.")
        if exact_key(label) in classes:
            raise InputError(f"{title} names {listing([label])} twice. List each class once.")
        classes[exact_key(label)] = label
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(
            f"{title} must list every class, from 2 to {MAX_CLASSES:,}, but has {len(classes):,}. "
            f"To pick one class, use {option('pos_label')}."
        )
    return list(classes.values())


def classes_in(
    truth: LabelColumn, rows: float, predictions: Sequence[LabelColumn], notes: list[Note]
) -> list[Label]:
    """The truth's classes, sorted, each in its commonest spelling."""
    if (distinct := truth.count_distinct()) > MAX_CLASSES:
        raise InputError(
            f"{truth.origin.title} holds {distinct:,} distinct values, and the limit is "
            f"{MAX_CLASSES:,} classes. Is it an id or a measurement? Pass the true classes."
        )
    labels = truth.distinct()
    if isinstance(truth.values, range):
        return labels
    labels = lowest(labels)
    _refuse_continuous(truth, rows, labels)
    by_key = {loose_key(label): label for label in labels}
    _refuse_mistyped(truth, labels, by_key)
    _note_missing_as_class(truth, by_key, notes)
    if len(by_key) < len(labels):
        labels = _merged_spellings(truth, predictions, notes)
    return in_order(label.strip() if isinstance(label, str) else label for label in labels)


def in_type_order(
    classes: Sequence[Label], columns: Sequence[LabelColumn | None]
) -> tuple[Sequence[Label], bool]:
    """The classes in the order of the first ordered type that holds them all, if there is one.

    And whether that settles their distances, as it does unless a level between them has no rows.
    """
    for origin in (column.origin for column in columns if column is not None):
        if ordered := origin.in_level_order(classes):
            keys = [exact_key(level) for level in origin.levels if level is not None]
            span = keys.index(exact_key(ordered[-1])) - keys.index(exact_key(ordered[0])) + 1
            return ordered, span == len(ordered)
    return classes, False


def _refuse_continuous(truth: LabelColumn, rows: float, labels: list[Label]) -> None:
    numbers = [number for label in labels if (number := as_number(label)) is not None]
    if len(numbers) < len(labels) or not any(map(is_fraction, numbers)):
        return
    like_probabilities = len(numbers) > 2 and min(numbers) >= 0 and max(numbers) <= 1
    # A few decimals in text may be codes, such as the versions 1.1 and 1.10.
    may_be_codes = len(numbers) <= 20 and any(isinstance(label, str) for label in labels)
    if like_probabilities or (2 * len(numbers) > rows and not may_be_codes):
        raise InputError(
            f"{truth.origin.title} holds measurements such as {listing(labels[:3])}, not classes. "
            f"The true classes go in {option('y_true')} and scores in {option('y_score')}. "
            f"To judge predicted amounts, pass only {option('y_pred')}, with "
            f"{option('target', 'numbers')} and metrics such as mae. If they are the positive "
            f"class's share, add {option('target', 'distributions')}. If these are the classes, "
            f"list them in {option('labels')}."
        )


def _refuse_mistyped(truth: LabelColumn, labels: list[Label], by_key: dict[Key, Label]) -> None:
    """'sick.' beside 'sick' would be a class of its own, or count among the negatives."""
    for label in labels:
        if not isinstance(label, str) or (bare := label.strip().rstrip(".,;")) == label.strip():
            continue
        if (meant := by_key.get(loose_key(bare))) is not None:
            place = first_place(truth, truth.codes == truth.values.index(label))
            raise InputError(
                f"{truth.origin.title} holds {label!r} {place}, which looks like {meant!r} "
                f"mistyped. Correct it, or if it is a class, list them all in {option('labels')}."
            )


def _note_missing_as_class(truth: LabelColumn, by_key: dict[Key, Label], notes: list[Note]) -> None:
    """'NA' may be North America among words, but hardly beside 0 and 1."""
    gaps = [label for key, label in by_key.items() if key in MISSING_WORDS]
    others = by_key.keys() - MISSING_WORDS
    are_plain = all(isinstance(key, int) for key in others) or others in map(set, _PAIRS)
    if gaps and len(others) > 1 and are_plain:
        text = (
            f"{listing(gaps)} in {truth.origin.title} counts as a class. If it marks a missing "
            f"label, empty those cells and pass {option('missing', 'drop')}."
        )
        notes.append(Note("missing_as_class", text))


def _merged_spellings(
    truth: LabelColumn, predictions: Sequence[LabelColumn], notes: list[Note]
) -> list[Label]:
    """One spelling a class. 'a' and 'A' stay two only if the data shows that case matters."""
    tally = truth.tally()
    families: dict[Key, dict[Key, Label]] = {}
    for label in sorted(truth.distinct(), key=lambda label: (-tally[label], repr(label))):
        families.setdefault(loose_key(label), {}).setdefault(exact_key(label), label)
    predictions = [c.narrowed(lambda label: loose_key(label) in families) for c in predictions]
    answered = [set(map(exact_key, column.distinct())) for column in predictions]
    is_pair = any(families.keys() <= set(pair) for pair in _PAIRS)
    case_matters = not is_pair and (
        len(families) == 1
        or any(len(keys & family.keys()) > 1 for family in families.values() for keys in answered)
    )
    if not case_matters:
        return [next(iter(family.values())) for family in families.values()]
    if twins := [one for f in families.values() if len(f) > 1 for one in f.values()]:
        text = (
            f"{listing(twins)} in {truth.origin.title} differ only in letter case, and count as "
            f"different classes. To merge them, give one spelling of each in {option('labels')}."
        )
        notes.append(Note("similar_labels", text))
    return [label for family in families.values() for label in family.values()]


def with_second_class(
    only: Label, predictions: Sequence[LabelColumn], pos_label: Label | None
) -> list[Label]:
    """The classes when the truth shows just one."""
    key = loose_key(only)
    partners = [pair[pair[0] == key] for pair in _PAIRS if key in pair]
    if pos_label is not None and loose_key(pos_label) != key:
        return in_order([only, _spelled_like(only, pos_label)])
    predictions = [c.narrowed(lambda label: loose_key(label) in partners) for c in predictions]
    answers = in_order(label for column in predictions for label in column.distinct())
    others = {loose_key(label): label for label in answers if loose_key(label) != key}
    if partner := [partner for partner in partners if partner in others]:
        return in_order([only, _spelled_like(only, others[partner[0]])])
    if len(others) == 1:
        ((other_key, other),) = others.items()
        both_whole = isinstance(key, int) and isinstance(other_key, int)
        if both_whole or (not partners and as_number(only) is as_number(other) is None):
            return in_order([only, _spelled_like(only, other)])
    if partners:
        return in_order([only, _spelled_like(only, partners[0])])
    return [only] if pos_label is None else [f"not {only}", only]


def _spelled_like(model: Label, label: Label) -> Label:
    """`label` in the type and letter case of `model`: False beside True, 'No' beside 'Yes'."""
    key = loose_key(label)
    if not isinstance(model, str):
        fits = isinstance(key, int) and (key in (0, 1) or not isinstance(model, bool))
        return type(model)(key) if fits else label
    if isinstance(exact_key(model), int):
        return str(label).strip()
    if not any({loose_key(model), key} == set(pair) for pair in _PAIRS):
        return label.strip() if isinstance(label, str) else label
    word = key if isinstance(key, str) else str(bool(key)).lower()
    return word.upper() if model.isupper() else word.title() if model.istitle() else word


def positive_class(index: ClassIndex, pos_label: Label | None, title: str) -> int | None:
    """The code of `pos_label`, or of the positive one of a recognised pair."""
    classes = index.classes
    if pos_label is None:
        if len(classes) != 2:
            return None
        keys = loose_key(classes[0]), loose_key(classes[1])
        return 1 if keys in _PAIRS else 0 if keys[::-1] in _PAIRS else None
    if (code := index.find(pos_label)) is None:
        raise InputError(
            f"{option('pos_label', pos_label)} is not a class of {title}, which has "
            f"{listing(classes)}.{suggestion(str(pos_label), map(str, classes))}"
        )
    return code


def class_codes(column: LabelColumn, index: ClassIndex) -> tuple[Ints, list[Label]]:
    """Each row's class code, one past the last for no class; and the labels that match none."""
    outside = len(index.classes)
    table = [0] * len(column.values)
    strangers = []
    unchanged = outside > 255 or column.has_byte_codes
    for code in column.used:
        label = column.values[code]
        found = None if label is None else index.find(label)
        if found is None and label is not None:
            strangers.append(label)
        table[code] = outside if found is None else found
        unchanged = unchanged and table[code] == code
    codes = column.codes if unchanged else map_partitions(recoded, column.codes, table)
    return shaped_like(codes, column.codes), strangers


def truth_codes(truth: LabelColumn, index: ClassIndex) -> Ints:
    codes, strangers = class_codes(truth, index)
    if strangers:
        raise InputError(
            f"{truth.origin.title} holds {listing(lowest(strangers), more=truth.unlisted)} "
            f"{first_place(truth, codes == len(index.classes))}, but the classes are "
            f"{listing(index.classes)}. List every true class in {option('labels')}."
        )
    return codes


def as_answers(predicted: LabelColumn, index: ClassIndex) -> LabelColumn:
    """A column that `predicted_codes` can take. Scores are refused."""
    if predicted.is_wide or not isinstance(predicted.values, range):
        _refuse_scores(predicted, index)
    return predicted.narrowed(index.has)


def predicted_codes(predicted: LabelColumn, index: ClassIndex) -> tuple[Ints, list[Label]]:
    """As `class_codes`, refusing answers that are in another vocabulary."""
    codes, strangers = class_codes(predicted, index)
    if strangers and codes.min() == len(index.classes):
        held = listing(lowest(strangers), 4, predicted.unlisted)
        raise InputError(
            f"No value of {predicted.origin.title} is a class: it holds {held}, "
            f"and the classes are {listing(index.classes)}. Name the classes alike in both, or "
            f"pass scores as {option('y_score')}."
        )
    return codes, strangers


def _refuse_scores(predicted: LabelColumn, index: ClassIndex) -> None:
    labels = predicted.sample()
    numbers = {label: number for label in labels if (number := as_number(label)) is not None}
    fractions = [label for label, number in numbers.items() if is_fraction(number)]
    fractions = [label for label in fractions if index.find(label) is None]
    if not fractions or any(is_fraction(as_number(label) or 0) for label in index.classes):
        return
    # One "3.5" among the ratings that a language model gave is a wrong answer, not a score.
    if (
        2 * len(fractions) > len(labels)
        or any(isinstance(label, float) for label in fractions)
        or (len(numbers) == len(labels) and all(0 <= n <= 1 for n in numbers.values()))
    ):
        examples = predicted.lowest(
            3, lambda label: is_fraction(as_number(label) or 0) and not index.has(label)
        )
        raise InputError(
            f"{predicted.origin.title} holds scores such as {listing(examples)}, not "
            f"predicted classes. Pass it as {option('y_score')}; or if it predicts an amount, "
            f"such as a rating, add {option('target', 'numbers')}."
        )
