"""Ids and groups as arrays of keys that are equal exactly where `exact_key` is.

Keys are int64 if all are whole numbers, and otherwise bytes. Both sort numbers before texts.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surescore.aliases import Ints, Label
from surescore.engines.regroup import scrambled
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.text.spelling import Key, exact_key

Keys = NDArray[Any]

# A key's first byte. Its last is never zero, which NumPy would strip.
_BELOW, _NUMBER, _ABOVE, _TEXT, _END = b"\1", b"\2", b"\3", b"\4", b"\1"
_SIGN = 2**63
_LONGEST = 80
"""Bytes. With a longer key, an array holds objects rather than padding all to its length."""
_MAY_SPELL_A_NUMBER = np.isin(np.arange(256), list(b"\x000123456789+-.,eE"))


def keys_of(chunk: LabelChunk) -> Keys:
    """Each row's key. A missing value has that of the empty text."""
    cells = chunk.cells
    if chunk.packed is None and cells.dtype.kind in "iuf":
        with np.errstate(invalid="ignore"):
            whole = cells.astype(np.int64, copy=False)
        if cells.dtype.kind == "i" or ((whole == cells) & (cells < _SIGN)).all():
            return whole
    return coded_keys(*chunk.unpacked())


def coded_keys(codes: Ints, values: Sequence[Label | None]) -> Keys:
    if isinstance(values, range) and values.stop < _SIGN:
        return codes.astype(np.int64) + values.start
    used = np.zeros(len(values), np.bool_)
    used[codes] = True
    if not used.all():
        codes = (used.cumsum() - 1).take(codes)
        values = [values[code] for code in used.nonzero()[0].tolist()]
    return _value_keys(values).take(codes)


def _value_keys(values: Sequence[Any]) -> Keys:
    if set(map(type, values)) == {str} and max(map(len, values)) <= _LONGEST - 2:
        joined = "".join(values)
        if joined.isascii() and "\0" not in joined:
            return _text_keys(values)
    return _one_by_one(values)


def _one_by_one(values: Sequence[Label | None]) -> Keys:
    keys = [exact_key("" if value is None else value) for value in values]
    if all(isinstance(key, int) and -_SIGN <= key < _SIGN for key in keys):
        return np.array(keys, np.int64)
    encoded = list(map(_encoded, keys))
    return np.array(encoded, "S" if max(map(len, encoded)) <= _LONGEST else object)


def _text_keys(values: Sequence[str]) -> Keys:
    """Plain digits and plain words at once, and the few that are neither one by one."""
    texts = np.array(values, "S")
    letters = texts.view(np.uint8).reshape(len(texts), -1)
    lengths = np.count_nonzero(letters, axis=1)
    is_digit = letters - np.uint8(ord("0")) < 10
    is_number = (np.count_nonzero(is_digit, axis=1) == lengths) & (lengths > 0) & (lengths < 19)
    is_padded = is_number & (letters[:, 0] == ord("0")) & (lengths > 1)
    is_number &= ~is_padded
    numbers = np.zeros(len(texts), np.int64)
    for at in range(int(lengths.max(where=is_number, initial=0))):
        numbers = np.where(at < lengths, numbers * 10 + (letters[:, at] & 15), numbers)
    if is_number.all():
        return numbers
    last = letters[np.arange(len(texts)), lengths - 1]
    is_odd = (letters[:, 0] <= 32) | (last <= 32) | _MAY_SPELL_A_NUMBER[letters].all(axis=1)
    is_odd &= ~(is_number | is_padded)
    odd = _one_by_one([values[row] for row in is_odd.nonzero()[0].tolist()])
    if odd.dtype == np.int64 and (is_number | is_odd).all():
        numbers[is_odd] = odd
        return numbers
    odd = as_bytes(odd)
    keys = np.char.add(np.char.add(_TEXT, texts), _END)
    keys = keys.astype(np.result_type(keys, odd, "S10"), copy=False)
    keys[is_number], keys[is_odd] = as_bytes(numbers[is_number]), odd
    return keys


def _encoded(key: Key) -> bytes:
    if isinstance(key, str):
        return _TEXT + key.encode(errors="surrogatepass") + _END
    if -_SIGN <= key < _SIGN:
        return _NUMBER + (key + _SIGN).to_bytes(8) + _END
    return (_BELOW if key < 0 else _ABOVE) + f"{key:040}".encode() + _END


def decoded(key: Any) -> Key:
    """The `exact_key` that an entry of an array of keys stands for."""
    if not isinstance(key, bytes):
        return int(key)
    kind, body = key[:1], key[1:-1]
    if kind == _TEXT:
        return body.decode(errors="surrogatepass")
    return int.from_bytes(body) - _SIGN if kind == _NUMBER else int(body)


def as_bytes(keys: Keys) -> Keys:
    if keys.dtype != np.int64:
        return keys
    encoded = np.empty(len(keys), [("kind", "S1"), ("number", ">u8"), ("end", "S1")])
    encoded["kind"], encoded["end"] = _NUMBER, _END
    encoded["number"] = keys.view(np.uint64) ^ np.uint64(_SIGN)
    return encoded.view("S10")


def alike(arrays: Sequence[Keys]) -> list[Keys]:
    """Keys of one type, so that they can be compared."""
    if all(keys.dtype == np.int64 for keys in arrays):
        return list(arrays)
    encoded = list(map(as_bytes, arrays))
    common = np.result_type(*encoded)
    return [keys.astype(common, copy=False) for keys in encoded]


def hashed(keys: Keys) -> Ints:
    """int64: a whole number itself, and a hash of any other key."""
    if keys.dtype == np.int64:
        return keys
    if keys.dtype == object:
        short = [
            key if len(key) <= _LONGEST else _TEXT + hashlib.sha256(key).digest() + _END
            for key in keys
        ]
        keys = np.array(short, "S")
    padded = keys.astype(f"S{max(-(-keys.itemsize // 8), 2) * 8}")
    hashes = np.zeros(len(keys), np.uint64)
    for word in padded.view("<u8").reshape(len(keys), -1).T:
        hashes = np.where(word == 0, hashes, scrambled(hashes ^ word))  # padding must not count
    letters = padded.view(np.uint8).reshape(len(keys), -1)
    is_number = letters[:, 0] == ord(_NUMBER)
    hashes[is_number] = letters[is_number, 1:9].copy().view(">u8")[:, 0] ^ np.uint64(_SIGN)
    return hashes.view(np.int64)
