"""When two spellings are one label, and the order of labels."""

import heapq
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

from surescore.aliases import Label

Key = int | str

MISSING_WORDS = frozenset(["na", "n/a", "#n/a", "<na>", "nan", "null", "none"])

# 1, +1, 1.0, 1,0 and NumPy's 1.000e+00, but neither 007 nor 1e3, which may be codes.
_WHOLE = re.compile(r"([-+]?(?:0|[1-9][0-9]{0,39}))(?:\.0+|,00?)?")
_EXPONENT = re.compile(r"-?[0-9]\.[0-9]+[eE][-+][0-9]{2}")
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?")
# Not the decimals of dose0.25, which is less than dose0.5.
_WHOLE_PART = re.compile(r"(?<![0-9])(?<![0-9]\.)[0-9]+")
_TRUTH_VALUES = {"false": 0, "true": 1}


def exact_key(label: Label) -> Key:
    """Equal for `1`, `1.0` and `"1"`, and for texts that differ only in outer space."""
    if isinstance(label, str):
        text = label.strip()
        if whole := _WHOLE.fullmatch(text):
            return int(whole[1])
        if _EXPONENT.fullmatch(text) and float(text).is_integer():
            return int(float(text))
        return text if text.isascii() else unicodedata.normalize("NFC", text)
    if isinstance(label, float):
        return int(label) if label.is_integer() else repr(label)
    return label


def loose_key(label: Label) -> Key:
    """Also equal across letter case and width, and for `"true"`, `True` and `1`."""
    if not isinstance(label, str):
        return exact_key(label)
    folded = unicodedata.normalize("NFKC", label).casefold().strip()
    return _TRUTH_VALUES[folded] if folded in _TRUTH_VALUES else exact_key(folded)


def as_number(label: Label) -> float | None:
    """The number that a label is or spells."""
    if not isinstance(label, str):
        return label
    if not _NUMBER.fullmatch(text := label.strip()):
        return None
    return float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Sorted: by value if all are numbers, else as text."""
    numbers = [(as_number(label), str(label), label) for label in labels]
    if any(number is None for number, _, _ in numbers):
        numbers.sort(key=lambda entry: entry[1])
    else:
        numbers.sort(key=lambda entry: entry[:2])
    return [label for _, _, label in numbers]


def in_natural_order(labels: Iterable[Label]) -> list[Label]:
    """As `in_order`, but s2 comes before s10. Not for classes, whose order scores follow."""
    ordered = in_order(labels)
    if all(as_number(label) is not None for label in ordered):
        return ordered
    return sorted(ordered, key=lambda label: _WHOLE_PART.sub(_padded, str(label)))


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(40)


def lowest(labels: Iterable[Label], most: int | None = None) -> list[Label]:
    """Numbers before texts, for examples that do not depend on the order of the rows."""

    def key(label: Label) -> tuple[bool, Label]:
        return isinstance(label, str), label

    return sorted(labels, key=key) if most is None else heapq.nsmallest(most, labels, key)


def common_start(texts: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda same: len(set(same)) == 1, zip(*texts, strict=False))))


def is_fraction(number: float) -> bool:
    return isinstance(number, float) and not (math.isfinite(number) and number.is_integer())


def typed_from_text(texts: Sequence[str | None]) -> list[Label | None]:
    """A text file's labels: blanks are missing, integers become int, the rest stay as typed."""
    keys = [None if text is None else exact_key(text) for text in texts]
    all_whole = not any(key and isinstance(key, str) for key in keys)
    return [
        None
        if key in (None, "")
        else key
        if isinstance(key, int) and (all_whole or str(key) == text)
        else text
        for key, text in zip(keys, texts, strict=True)
    ]


class ClassIndex:
    """Finds the class that a spelling means: exactly, or loosely where that leaves one."""

    def __init__(self, classes: Sequence[Label]) -> None:
        self.classes = classes
        self.exact = {exact_key(label): code for code, label in enumerate(classes)}
        self._loose: dict[Key, int | None] = {}

    def find(self, label: Label) -> int | None:
        code = self.exact.get(exact_key(label))
        if code is not None:
            return code
        if not self._loose:
            for known, key in enumerate(map(loose_key, self.classes)):
                self._loose[key] = None if key in self._loose else known
        return self._loose.get(loose_key(label))

    def has(self, label: Label) -> bool:
        return self.find(label) is not None

    def is_tidied(self, label: Label | None) -> bool:
        """Whether this text reaches a class only once its space or case is ignored."""
        return (
            isinstance(label, str)
            and (label != label.strip() or exact_key(label) not in self.exact)
            and (code := self.find(label)) is not None
            and label != self.classes[code]
        )
