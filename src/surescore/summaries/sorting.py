"""Scores as integer keys, sorted from the highest score down.

NumPy sorts plain values with vector instructions and `argsort` several times slower, so whatever
must travel with a score is packed into its key. The lowest bit says that the row is positive,
which puts the negatives of a tie before its positives.
"""

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.engines.memory import blocks, run, threads_for


def score_keys(scores: Floats, positive: Bools, *, probabilities: bool = False) -> Ints:
    """Keys that order the rows exactly as their scores do, reversed."""
    low, high = (0.0, 1.0) if probabilities else (float(scores.min()), float(scores.max()))
    # Below 2 a float's highest exponent bit is clear, which makes room for the label.
    shrink = 2.0 ** -max(int(np.frexp(max(-low, high))[1]) - 1, 0)
    keys = np.empty(len(scores), f"i{scores.itemsize}")

    def fill(block: slice) -> None:
        bits = (scores[block] if shrink == 1 else scores[block] * shrink).view(keys.dtype)
        key = np.left_shift(bits, 1, out=keys[block])
        if low < 0:
            sign = bits >> (8 * keys.itemsize - 1)
            key ^= sign
            key -= sign
        np.subtract(positive[block], key, out=key)

    try:
        with np.errstate(under="raise"):
            run(fill, blocks(len(keys)), len(keys))
    except FloatingPointError:  # Shrinking would merge the tiniest scores.
        ranks: Ints = np.unique(scores, return_inverse=True)[1]
        return positive - 2 * ranks
    return keys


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
    """The sorted keys, and the row that each came from."""
    row_bits = max(len(keys) - 1, 1).bit_length()
    row_mask = (1 << row_bits) - 1
    lost = 2 * row_mask + 1
    narrow = keys.itemsize == 4 and row_bits <= 32
    packed = np.empty(len(keys), np.int64)
    for block in blocks(len(keys)):
        key = keys[block].astype(np.int64, copy=False)
        # A wide key gives up its low bits, but not the label, to the row number.
        key = key << 32 if narrow else key & ~lost | (key & 1) << row_bits
        np.bitwise_or(key, np.arange(block.start, block.stop), out=packed[block])
    sort_keys(packed)
    order = packed & row_mask
    if narrow:
        return packed >> 32, order
    keys = keys.take(order)
    misplaced = (keys[1:] < keys[:-1]).nonzero()[0]
    if len(misplaced):  # Scores that differ only in the bits given up.
        kept = np.unique(packed[misplaced] & ~lost)
        start, stop = packed.searchsorted(kept), packed.searchsorted(kept | lost, "right")
        length = stop - start
        at = np.arange(length.sum()) + np.repeat(stop - length.cumsum(), length)
        mended = at[keys[at].argsort(kind="stable")]
        keys[at], order[at] = keys[mended], order[mended]
    return keys, order


def score_ranges(keys: Ints, size: int) -> list[slice]:
    """Slices of sorted keys, of about this size, that never part tied scores."""
    ranges, start = [], 0
    while len(keys) - start > size:
        stop = int(keys.searchsorted(keys[start + size - 1] | 1, "right"))
        ranges.append(slice(start, stop))
        start = stop
    return [*ranges, slice(start, len(keys))] if start < len(keys) else ranges
