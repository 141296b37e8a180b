"""Classes that look like sets: `sun wind` beside `wind sun`, or beside `sun` and `wind`."""

import re
from collections.abc import Sequence

from surescore.io.columns.column import LabelColumn
from surescore.messages import Note, listing, option

_SEPARATORS = ("|", ";", ",", " ")
_MAY_BE_CUT = re.compile(r"[|;, \[]")
_LIST = re.compile(r"""\[(['"].*['"]|[01](,? ?[01]){2,})?\]""", re.DOTALL)
_MOST_LABELS = 5000


def set_like_notes(truth: LabelColumn, predictions: Sequence[LabelColumn | None]) -> list[Note]:
    if not (classes := _texts(truth)) or not _MAY_BE_CUT.search("".join(classes)):
        return []
    if lists := list(filter(_LIST.fullmatch, classes)):
        return [_note(truth, lists[:2], option("target", "sets"))]
    answers = [text for column in predictions if column is not None for text in _texts(column)]
    for separator in _SEPARATORS:
        if examples := _evidence(classes, answers, separator):
            return [_note(truth, examples, option("separator", separator))]
    return []


def _texts(column: LabelColumn) -> list[str]:
    if column.is_wide or isinstance(column.values, range):
        return []
    texts = [label for label in column.distinct() if isinstance(label, str)]
    return sorted(texts)[:: len(texts) // _MOST_LABELS + 1]


def _evidence(classes: list[str], answers: list[str], separator: str) -> list[str]:
    """Labels of the same items in two orders, or one made of labels that also stand alone."""

    def items(label: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, label.split(separator))))

    alone = {label.strip() for label in classes}
    cut = {label: own for label in classes if len(set(own := items(label))) > 1}
    first_of = {frozenset(own): label for label, own in reversed(cut.items())}
    for label in (*cut, *answers) if cut else ():
        twin = first_of.get(frozenset(own := items(label)))
        if twin is not None and own != cut[twin] and len(own) == len(cut[twin]):
            return [twin, label]
    for label, own in cut.items():
        if alone.issuperset(own):
            return [label, *own[:2]]
    if separator in "|;":  # No name holds these, and a path keeps each part at its own depth.
        ends = {own[-1]: label for label, own in cut.items()}
        for label, own in cut.items():
            if own[0] in ends:
                return [label, ends[own[0]]]
    return []


def _note(truth: LabelColumn, examples: list[str], mend: str) -> Note:
    text = (
        f"Cells of {truth.origin.title} such as {listing(examples)} look like sets, but each "
        f"counts as one class. To judge their items, add {mend}."
    )
    return Note("looks_like_sets", text)
