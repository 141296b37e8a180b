"""A range of sorted scores as the steps of its ROC curve: one for each score a positive holds.

The negatives between two steps all rank alike, so they need no entries of their own.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints


class Runs(NamedTuple):
    """Where each step's positives lie among the sorted keys."""

    positive: Bools
    stop: Ints
    seen: Ints
    """The positives before `stop`."""
    length: Ints | None
    """None if every run is one row."""
    tied: Ints | None
    """The negatives with the same score, which lie just before. None if there are none."""

    def spread(
        self, rows: Ints, into: Floats, positive: Floats, gap: Floats, tied: Floats | None
    ) -> None:
        """Give each of the sorted rows the value of its step, or of the gap that it lies in."""
        if self.length is None and self.tied is None and 8 * len(self.stop) > len(rows):
            negatives = (~self.positive).nonzero()[0]
            into[rows.take(self.stop - 1)] = positive
            into[rows.take(negatives)] = gap.take(negatives - np.arange(len(negatives)))
            return
        values = np.empty(3 * len(self.stop) + 1)
        edges = np.empty(len(values) + 1, np.intp)
        start = self.stop - (1 if self.length is None else self.length)
        values[::3], values[1::3], values[2::3] = gap, 0 if tied is None else tied, positive
        edges[0], edges[-1] = 0, len(rows)
        edges[1:-1:3] = start if self.tied is None else start - self.tied
        edges[2:-1:3], edges[3:-1:3] = start, self.stop
        into[rows] = values.repeat(edges[1:] - edges[:-1])


class RocSteps(NamedTuple):
    """Weights at each step. Running totals include the ranges of higher scores."""

    positives: Floats | None
    """At the step. None if always one."""
    tied: Floats | None
    """The negatives at the step. None if always zero."""
    tp: Floats
    """The positives at or above the step, after a first entry for those above the range."""
    fp: Floats
    """The negatives at or above the step."""
    one_positive: Floats | float = 1.0
    """The typical weight of a positive at or above the step."""
    one_negative: Floats | float = 1.0

    @classmethod
    def of_tie(cls, positives: int, negatives: int, tp: int, fp: int) -> "RocSteps":
        """Of plain rows that all have one score, given those above it."""
        steps = 1 if positives else 0
        own, tied, fp_through = np.array([[positives], [negatives], [fp + negatives]], float)[
            :, :steps
        ]
        return cls(own, tied, np.append(tp, tp + own), fp_through)


def is_positive(keys: Ints) -> Bools:
    return (keys.astype(np.uint8) & 1).view(bool)


def find_runs(keys: Ints, positive: Bools) -> Runs:
    at = positive.nonzero()[0]
    held = keys.take(at)
    seen = np.arange(1, len(at) + 1)
    differs = held[1:] != held[:-1]
    start, length = at, None
    if not differs.all():
        last = np.append(differs.nonzero()[0], len(at) - 1)
        at, held, seen = at[last], held[last], last + 1
        length = np.diff(seen, prepend=0)
        start = at - length + 1
    held -= 1  # Now the key of a negative with the same score.
    shared = (keys.take(start - 1, mode="clip") == held).nonzero()[0]
    tied = None
    if len(shared):
        tied = np.zeros(len(at), np.intp)
        tied[shared] = start[shared] - keys.searchsorted(held[shared])
    return Runs(positive, at + 1, seen, length, tied)


def plain_steps(runs: Runs, positives_above: float, negatives_above: float) -> RocSteps:
    tp = np.empty(len(runs.seen) + 1)
    tp[0] = positives_above
    np.add(runs.seen, positives_above, out=tp[1:])
    return RocSteps(
        None if runs.length is None else runs.length.astype(np.float64),
        None if runs.tied is None else runs.tied.astype(np.float64),
        tp,
        runs.stop - runs.seen + negatives_above,
    )


class Running(NamedTuple):
    """Running totals of an amount over a range's positives and over its negatives, from 0."""

    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, amounts: Floats, positive: Bools) -> "Running":
        return cls(_running(amounts.compress(positive)), _running(amounts.compress(~positive)))

    def after(self, above: Iterable[float]) -> tuple[float, float]:
        """Go on from the totals above the range, and give those through it."""
        for own, total in zip(self, above, strict=True):
            own += total
        return self.positives[-1], self.negatives[-1]


def weighted_steps(runs: Runs, weight: Running, squared: Running | None) -> RocSteps:
    """With the squared weights, the steps have typical weights too."""
    negatives_seen = runs.stop - runs.seen
    tp = weight.positives if runs.length is None else weight.positives[np.append(0, runs.seen)]
    fp = weight.negatives.take(negatives_seen)
    tied = None if runs.tied is None else fp - weight.negatives.take(negatives_seen - runs.tied)
    steps = RocSteps(tp[1:] - tp[:-1], tied, tp, fp)
    if squared is None:
        return steps
    negative_squares = squared.negatives.take(negatives_seen)
    return steps._replace(
        one_positive=squared.positives.take(runs.seen) / tp[1:],
        one_negative=np.divide(negative_squares, fp, out=np.zeros(len(fp)), where=fp > 0),
    )


def _running(amounts: Floats) -> Floats:
    totals = np.zeros(len(amounts) + 1)
    amounts.cumsum(out=totals[1:])
    return totals
