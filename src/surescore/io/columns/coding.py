"""Turning values into integer codes without sorting them. These loops set the input's speed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surescore.aliases import Ints

Coded = tuple[Ints, Sequence[Any]]
"""Codes from 0, and the value of each code."""

_SAMPLE = 2048
_BLOCK = 1 << 15


def used_codes(codes: Ints, size: int) -> Sequence[int]:
    """The codes below `size` that occur, in order."""
    if size <= 2:
        ones = np.count_nonzero(codes)
        return range(0 if ones < len(codes) else 1, 2 if ones else 1)
    if len(codes) > 8 * _SAMPLE and size <= 256:
        seen = np.bincount(codes[:: len(codes) // _SAMPLE], minlength=size)
        if np.count_nonzero(seen) >= size - 16:
            return [code for code in range(size) if seen[code] or (codes == code).any()]
    used: list[int] = np.bincount(codes).nonzero()[0].tolist()
    return used


def recoded(codes: Ints, table: Sequence[int]) -> Ints:
    """`table[codes]`, in uint8 where that holds the table."""
    if max(table, default=0) > 255:
        return np.array(table, np.int32).take(codes)
    if codes.dtype == np.uint8 and len(table) <= 256:
        if bytes(table) == bytes(range(len(table))):
            return codes.copy()
        # Unlike `take`, this does not first widen every code to eight bytes.
        return np.frombuffer(codes.tobytes().translate(bytes(table).ljust(256)), np.uint8)
    return np.array(table, np.uint8).take(codes)


def code_array(array: NDArray[Any]) -> Coded:
    """Code a one-dimensional array of any type."""
    kind = array.dtype.kind
    if not len(array):
        return np.zeros(0, np.uint8), []
    if kind in "iu":
        return _code_integers(array)
    if kind == "b":
        return array.view(np.uint8), (False, True)
    if kind == "f":
        return _code_floats(array)
    if kind in "US" and len(array) > _SAMPLE and (coded := _code_fixed_width(array)):
        return coded
    if kind in "Mm":
        values, codes = np.unique(array, return_inverse=True)
        return codes, [None if text == "NaT" else text for text in values.astype(str).tolist()]
    return code_objects(array.tolist())


def code_objects(items: Collection[Any]) -> Coded:
    """Code Python objects in order of appearance. Raises TypeError for unhashable ones."""
    index: defaultdict[Any, int] = defaultdict(count().__next__)
    codes: Ints
    try:
        codes = np.frombuffer(bytearray(map(index.__getitem__, items)), np.uint8)
    except ValueError:  # the 257th value
        codes = np.fromiter(map(index.__getitem__, items), np.intp, len(items))
    return codes, list(index)


def chained_codes(columns: Iterable[Coded]) -> Coded:
    """Coded columns one below another, with one code for each value."""
    index: dict[Any, int] = {}
    codes = [
        np.array([index.setdefault(value, len(index)) for value in values], np.int32).take(own)
        for own, values in columns
    ]
    return np.concatenate(codes), list(index)


def small_codes(array: Ints, below: int) -> Ints | None:
    """The integers as bytes, if all are from 0 to below a power of two."""
    if len(array) <= _BLOCK or array.itemsize == 1:
        fits = 0 <= int(np.bitwise_or.reduce(array)) < below
        return array.astype(np.uint8, copy=False) if fits else None
    small = np.empty(len(array), np.uint8)
    for start in range(0, len(array), _BLOCK):  # so that the cast finds each block in the cache
        block = array[start : start + _BLOCK]
        if not 0 <= int(np.bitwise_or.reduce(block)) < below:
            return None
        small[start : start + _BLOCK] = block
    return small


def _code_integers(array: Ints) -> Coded:
    if (small := small_codes(array, below=256)) is not None:
        return small, range(int(np.maximum.reduce(small)) + 1)
    low, high = int(array.min()), int(array.max())
    if high - low < 256:  # bytes wrap around, so the difference is right
        return array.astype(np.uint8) - np.uint8(low % 256), range(low, high + 1)
    if high - low < 2 * len(array) and high < 2**63:
        shifted = array.astype(np.intp, copy=False)
        return shifted - low if low else shifted, range(low, high + 1)
    values, codes = np.unique(array, return_inverse=True)
    return codes, values.tolist()


def _code_floats(array: NDArray[Any]) -> Coded:
    if np.isnan(array[:: len(array) // 8 + 1]).any() and len(rows := (array == array).nonzero()[0]):
        own, known = _code_floats(array[rows])  # Many gaps need no sort.
        kind: Any = np.uint8 if len(known) < 256 else np.intp
        codes: Ints = np.full(len(array), len(known), kind)
        codes[rows] = own
        return codes, [*known, np.nan]
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int32)
    if (whole == array).all():
        codes, integers = _code_integers(whole)
        return codes, [float(value) for value in integers]
    values, codes = np.unique(array, return_inverse=True)
    return codes, values.astype(np.float64).tolist()


def _code_fixed_width(array: NDArray[Any]) -> Coded | None:
    """Guess each text from a few telling characters, then verify all of its bytes.

    None if a sample shows too many distinct texts for that.
    """
    known = np.unique(array[:: len(array) // _SAMPLE])
    if len(known) > 128 or not array.itemsize:
        return None
    letter: Any = np.uint32 if array.dtype.kind == "U" else np.uint8
    letters = np.ascontiguousarray(array).view(letter).reshape(len(array), -1)
    known_letters = known.view(letter).reshape(len(known), -1)
    steps = _telling_steps(known_letters)
    codes = np.zeros(len(array), np.uint8)
    unknown = []
    for start in range(0, len(array), _BLOCK):
        block = letters[start : start + _BLOCK]
        guess = codes[start : start + _BLOCK]
        for at, table in steps:
            low_byte = block[:, at].astype(np.uint8)
            guess[:] = table.take(guess.astype(np.uint16) << 8 | low_byte)
        differs = known_letters.take(guess, axis=0) != block
        if differs.any():
            unknown.append(start + np.flatnonzero(differs.any(axis=1)))
    if not unknown:
        return codes, known.tolist()
    rows = np.concatenate(unknown)
    late_codes, late_values = code_objects(array[rows].tolist())
    wide = codes.astype(np.intp)
    wide[rows] = late_codes.astype(np.intp) + len(known)
    return wide, [*known.tolist(), *late_values]


def _telling_steps(known: Ints) -> list[tuple[int, Ints]]:
    """Positions that tell the known texts apart, each with a table: (guess, byte) to new guess."""
    low_bytes = (known & 255).astype(np.intp)
    guess = np.zeros(len(known), np.intp)
    steps: list[tuple[int, Ints]] = []
    while True:
        states = guess[:, None] << 8 | low_bytes
        told_apart = np.count_nonzero(np.diff(np.sort(states, axis=0), axis=0), axis=0) + 1
        at = int(told_apart.argmax())
        if told_apart[at] == len(np.unique(guess)):
            return steps
        table = np.zeros(len(known) << 8, np.uint8)
        table[states[:, at]] = np.arange(len(known))
        guess = table[states[:, at]].astype(np.intp)
        steps.append((at, table))
