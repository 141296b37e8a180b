"""Whether a column holds measurements or categories, and the order of its categories."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.errors import InputError
from surescore.io.columns.column import LabelColumn
from surescore.io.text.number_text import parse_numbers
from surescore.io.text.spelling import Key, exact_key, in_natural_order

_LEADING_ZERO = re.compile(r"\s*0[0-9]")
_CODE_WORDS = {"id", "code", "key", "no", "nr", "zip", "zipcode", "postcode", "sku", "mrn", "uuid"}
_ORDINARY_WORD = re.compile(r".*(aid|acid|lipid|[lq]uid|oid|valid|solid|humid|rapid)|bid|mid")


def measured_values(column: LabelColumn) -> Floats | None:
    """The number of each code in `column.used`, NaN if missing; None unless all are numbers."""
    if isinstance(column.values, range):
        return np.asarray(column.used, np.float64) + column.values.start
    if column.origin.typing == "category":
        return None
    values = [column.values[code] for code in column.used]
    if column.origin.typing == "plain":
        if str in set(map(type, values)):
            return None
        with suppress(OverflowError):
            return np.array(values, np.float64)
        return None
    texts = [None if value is None else str(value) for value in values]
    if has_leading_zeros(filter(None, texts)):
        return None
    if not any("_" in text for text in texts if text):  # Python reads 1_2 as 12
        with suppress(ValueError):
            return np.array([float(text or "nan") for text in texts])
    with suppress(InputError):
        # Words are found out in the first few, but what a comma means may be settled by the last.
        for size in (0 if any("," in text for text in texts[:100] if text) else 100, len(texts)):
            numbers = parse_numbers(column.origin, np.arange(len(texts[:size])), texts[:size])
        return numbers if numbers.ndim == 1 else None
    return None


def has_leading_zeros(texts: Iterable[str]) -> bool:
    return any(map(_LEADING_ZERO.match, texts))


def is_code(name: str, distinct: Floats) -> bool:
    """Whether these sorted numbers stand for things, as store numbers do."""
    if not (np.floor(distinct) == distinct).all():
        return False
    # No age goes so far, and a measurement would leave gaps in its tail.
    numbering = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    return named_like_a_code(name) or (numbering and 120 < len(distinct) <= 10_000)


def named_like_a_code(name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    last = words[-1].lower() if words else ""
    return last in _CODE_WORDS or (last.endswith("id") and not _ORDINARY_WORD.fullmatch(last))


def category_table(column: LabelColumn) -> tuple[Ints, list[Label | None]]:
    """Each code's place among the distinct values in use, and those in order, None last."""
    values = column.values
    spelled: dict[Key, Label] = {}
    keys: list[Key | None] = []
    for code in column.used:
        if (value := values[code]) is None:
            keys.append(None)
            continue
        keys.append(key := exact_key(value))
        value = value.strip() if isinstance(value, str) else value
        value = key if isinstance(value, float) and value.is_integer() else value
        spelled[key] = min(spelled.get(key, value), value, key=repr)  # whatever the rows' order
    labels = list(spelled.values())
    labels = column.origin.in_level_order(labels) or in_natural_order(labels)
    place: dict[Key | None, int] = {exact_key(label): at for at, label in enumerate(labels)}
    table = np.zeros(len(values), np.intp)
    table[column.used] = [place.get(key, len(labels)) for key in keys]
    return table, [*labels, *([None] if None in keys else [])]
