"""Scores as integer keys, sorted from the highest score down.

NumPy sorts plain values with vector instructions and `argsort` several times slower, so whatever
must travel with a score is packed into its key. The lowest bit says that the row is positive,
which puts the negatives of a tie before its positives.
"""

from collections.abc import Callable
from math import frexp

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.memory import BLOCK, blocks, run, threads_for

_TOO_FEW_TO_PACK = 1024


def score_keys(scores: Floats, positive: Bools, *, probabilities: bool = False) -> Ints:
    """Keys that order the rows exactly as their scores do, reversed."""
    return reversible_keys(scores, positive, probabilities)[0]


def reversible_keys(
    scores: Floats, positive: Bools, probabilities: bool
) -> tuple[Ints, Callable[[Ints], Floats]]:
    """The keys, and what turns any of them into scores again."""
    low, high = (0.0, 1.0) if probabilities else (float(scores.min()), float(scores.max()))
    # Below 2 a float's highest exponent bit is clear, which makes room for the label.
    shrink = 2.0 ** -max(frexp(max(-low, high))[1] - 1, 0)
    keys = np.empty(len(scores), f"i{scores.itemsize}")

    def fill(block: slice) -> None:
        bits = (scores[block] if shrink == 1 else scores[block] * shrink).view(keys.dtype)
        key = np.left_shift(bits, 1, out=keys[block])
        if low < 0:
            sign = bits >> (8 * keys.itemsize - 1)
            key ^= sign
            key -= sign
        np.subtract(positive[block], key, out=key)

    def scores_of(keys: Ints) -> Floats:
        bits = keys >> 1
        np.negative(bits, out=bits)
        own: Floats = (np.abs(bits) if low < 0 else bits).view(scores.dtype)
        if low < 0:
            np.negative(own, out=own, where=bits < 0)
        return own if shrink == 1 else own / shrink

    try:
        with np.errstate(under="raise"):
            run(fill, blocks(len(keys)), len(keys))
    except FloatingPointError:  # Shrinking would merge the tiniest scores.
        distinct, ranks = np.unique(scores, return_inverse=True)
        return positive - 2 * ranks, lambda keys: distinct.take(-(keys >> 1))
    return keys, scores_of


def sort_keys(keys: Ints) -> None:
    """Sort in place."""
    pieces = [keys]
    while 2 * len(pieces) <= threads_for(len(keys)):
        pieces = [half for halves in run(_halve, pieces, len(keys)) for half in halves]
    run(np.ndarray.sort, pieces, len(keys))


def _halve(keys: Ints) -> tuple[Ints, Ints]:
    middle = len(keys) // 2
    keys.partition(middle)
    return keys[:middle], keys[middle:]


def sort_with_rows(keys: Ints) -> tuple[Ints, Ints]:
    """Sorted keys that tie exactly where these do, and the row that each came from.

    Each key gives up its low bits, but not the label, to its row number. Only the rows whose
    remaining bits collide are looked at again.
    """
    if len(keys) <= _TOO_FEW_TO_PACK:
        return keys.take(order := keys.argsort()), order
    row_bits = max(len(keys) - 1, 1).bit_length()
    row_mask = (1 << row_bits) - 1
    kept = ~(2 * row_mask + 1)
    packed, order = np.empty(len(keys), np.int64), np.empty(len(keys), np.intp)
    collides = np.zeros(len(keys) + 1, bool)
    parts = blocks(len(keys), BLOCK // 2)

    def pack(block: slice) -> None:
        key = _widened(keys[block])
        out = np.bitwise_and(key, kept, out=packed[block])
        out |= (key & 1) << row_bits
        out |= np.arange(block.start, block.stop)

    def unpack(block: slice) -> None:
        key = packed[block]
        np.bitwise_and(key, row_mask, out=order[block])
        label = key >> row_bits
        label &= 1
        key &= kept
        np.equal(key[1:], key[:-1], out=collides[block.start + 1 : block.stop])
        key |= label

    run(pack, parts, len(keys))
    sort_keys(packed)
    run(unpack, parts, len(keys))
    if keys.itemsize == 4 and row_bits <= 32:  # Nothing was given up.
        return packed, order
    for block in parts[1:]:
        collides[block.start] = packed[block.start] ^ packed[block.start - 1] in (0, 1)
    at = (collides[1:] | collides[:-1]).nonzero()[0]
    exact = _widened(keys.take(order[at]))
    if (exact[1:] < exact[:-1]).any():
        mended = exact.argsort(kind="stable")
        exact, order[at] = exact[mended], order[at[mended]]
    packed[at] = exact
    return packed, order


def _widened(keys: Ints) -> Ints:
    return keys if keys.itemsize == 8 else (keys >> 1).astype(np.int64) << 33 | keys & 1


def distinct_rows(scores: Floats, positive: Bools, *, by_class: bool) -> tuple[Ints, Ints]:
    """A row for each score, or each score and class, and each row's place among those."""
    keys, order = sort_with_rows(score_keys(scores, positive))
    if not by_class:
        keys >>= 1
    new = np.append(True, keys[1:] != keys[:-1])
    place: Ints = np.empty(len(order), np.int32 if len(order) < 2**30 else np.intp)
    place[order] = new.cumsum(dtype=place.dtype) - 1
    return order[new], place


def score_ranges(keys: Ints, size: int) -> list[slice]:
    """Slices of sorted keys, of about this size, that never part tied scores."""
    ranges, start = [], 0
    while len(keys) - start > size:
        stop = int(keys.searchsorted(keys[start + size - 1] | 1, "right"))
        ranges.append(slice(start, stop))
        start = stop
    return [*ranges, slice(start, len(keys))] if start < len(keys) else ranges
