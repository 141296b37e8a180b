"""Numbers as people type them: `85%`, `0,5`, `$1,234.5`, `NA`, `[0.2, 0.8]`."""

import math
import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import NoReturn

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.errors import InputError
from surescore.io.columns.column import Origin
from surescore.io.text.spelling import MISSING_WORDS
from surescore.messages import listing

_WORDS = {
    **dict.fromkeys(["", *MISSING_WORDS], math.nan),
    **dict.fromkeys(["inf", "+inf", "infinity"], math.inf),
    **dict.fromkeys(["-inf", "-infinity"], -math.inf),
    "true": 1.0,
    "false": 0.0,
}
_STYLES = {
    point: re.compile(
        rf"(?P<whole>[-+]?(?=[{point}]?[0-9])(?:[1-9][0-9]{{0,2}}(?:[{marks}][0-9]{{3}})+|[0-9]*))"
        rf"(?:[{point}](?P<fraction>[0-9]*))?(?:e(?P<power>[-+]?[0-9]{{1,4}}))? ?(?P<percent>%?)"
    )
    for point, marks in {".": ", '", ",": ". '"}.items()
}
_CURRENCY = re.compile("[$€£¥₹]")
_AMOUNT = re.compile(rf"([-+]?){_CURRENCY.pattern} ?(.*[0-9])|(.*[0-9]) ?{_CURRENCY.pattern}")
_NO_MARKS = str.maketrans("", "", "., '")


def parse_numbers(
    origin: Origin,
    codes: Ints,
    texts: Sequence[str | None],
    decimal_comma: bool = False,
    repeats: Ints | None = None,
) -> Floats:
    """The number, or list of numbers, in each row of a coded text column.

    One decimal mark must fit the whole column. `decimal_comma` says that the file uses commas.
    `repeats` is how many rows each row stands for.
    """
    tally = np.bincount(codes, repeats, len(texts))
    present = np.flatnonzero(tally).tolist()
    plain = {code: _plain(texts[code] or "") for code in present}

    def refuse(bad: Sequence[int], cause: str, mend: str) -> NoReturn:
        rows = np.flatnonzero(np.isin(codes, bad))
        count = int(tally[bad].sum())
        others = f" ({count:,} rows are like it)" if count > 1 else ""
        raise InputError(
            f"{origin.title} holds {listing([texts[codes[rows[0]]]])} at "
            f"{origin.place(int(rows[0]))}, {cause}{others}. {mend}"
        )

    def unread(numbers: list[float | None]) -> int:
        return int(tally[present][[number is None for number in numbers]].sum())

    if any(text.startswith("[") for text in plain.values()):
        lists = {code: _parse_list(text) for code, text in plain.items() if text not in _WORDS}
        if bad := [code for code, numbers in lists.items() if not numbers]:
            refuse(bad, "which is not a list of numbers", "Write it like [0.2, 0.8].")
        width = len(lists[next(code for code in codes if code in lists)])
        if bad := [code for code, numbers in lists.items() if len(numbers) != width]:
            refuse(bad, f"where the first list has {width} numbers", "Give one for each class.")
        matrix = np.full((len(texts), width), np.nan)
        matrix[list(lists)] = list(lists.values())
        return matrix[codes]

    signs = {code: sign[0] for code, text in plain.items() if (sign := _CURRENCY.search(text))}
    if len(set(signs.values())) > 1:
        first = signs[next(code for code in codes if code in signs)]
        bad = [code for code, sign in signs.items() if sign != first]
        refuse(bad, f"among amounts in {first}", "Convert them to one currency.")
    plain |= {code: _without_currency(plain[code]) for code in signs}

    point = [_parse(text, ".") for text in plain.values()]
    has_comma = any("," in text for text in plain.values())
    numbers = point
    if has_comma or decimal_comma:
        comma = [_parse(text, ",") for text in plain.values()]
        if None not in point and None not in comma and not (has_comma and decimal_comma):
            readings = zip(present, point, comma, strict=True)
            if bad := [code for code, one, other in readings if repr(one) != repr(other)]:
                mend = "Write numbers with a decimal point and no thousands mark."
                refuse(bad, "where the mark may set off decimals or thousands", mend)
        elif unread(comma) <= unread(point):
            numbers = comma
    if bad := [code for code, number in zip(present, numbers, strict=True) if number is None]:
        mend = "Correct it, or leave the cell empty if the value is missing."
        if len(bad) == len(present):
            mend = "Numbers are needed here: check the column, and which metrics were asked for."
        refuse(bad, "which is not a number" + " like the others" * (len(bad) < len(present)), mend)
    table = np.zeros(len(texts))
    table[present] = numbers
    if any(text.endswith("%") for text in plain.values()) and (
        bad := [code for code, text in plain.items() if table[code] > 1 and text[-1] != "%"]
    ):
        refuse(bad, "among percentages", "Give every value its % sign, or none.")
    return table[codes]


def any_number(text: str) -> float | None:
    """What one text spells, by either decimal mark. NaN for a word that marks a gap."""
    plain = _without_currency(_plain(text))
    return _parse(plain, ",") if (number := _parse(plain, ".")) is None else number


def style_of(text: str | None) -> Hashable:
    """All that `parse_numbers` asks of a text before it chooses a reading or refuses one."""
    plain = _plain(text or "")
    if plain.startswith("["):
        return len(_parse_list(plain))
    if sign := _CURRENCY.search(plain):
        plain = _without_currency(plain)
    point, comma = _parse(plain, "."), _parse(plain, ",")
    return (
        sign and sign[0],
        plain in _WORDS,
        "," in plain,
        plain.endswith("%"),
        None if point is None else point > 1,
        None if comma is None else comma > 1,
        repr(point) == repr(comma),
    )


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    return text.strip().lower()


def _without_currency(text: str) -> str:
    amount = _AMOUNT.fullmatch(text)
    return "".join(amount.groups("")) if amount else text


def _parse(text: str, point: str) -> float | None:
    if text in _WORDS:
        return _WORDS[text]
    if not (parts := _STYLES[point].fullmatch(text)):
        return None
    # Moving the exponent keeps 57% exactly 0.57, which dividing by 100 does not promise.
    power = int(parts["power"] or 0) - 2 * len(parts["percent"])
    return float(f"{parts['whole'].translate(_NO_MARKS)}.{parts['fraction'] or 0}e{power}")


def _parse_list(text: str) -> list[float]:
    """JSON's, Python's or NumPy's way of printing a list; empty if it is none of them."""
    if not (text.startswith("[") and text.endswith("]")):
        return []
    inside = text[1:-1].strip()
    separator = ";" if ";" in inside else "," if "," in inside else None
    try:
        return [
            _WORDS[word] if (word := item.strip()) in _WORDS else float(word.replace(",", "."))
            for item in inside.split(separator)
        ]
    except ValueError:
        return []
