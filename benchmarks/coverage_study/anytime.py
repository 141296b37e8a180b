"""How often `anytime` is ever wrong, looking after every 10 rows up to 5,000, and its width.

Usage: python -m coverage_study.anytime tuning|held-out [STREAMS]

A call at each of 500 looks would be too dear. So running sums of each row's true influence pick
the looks that could be wrong, with room to spare, and the verbs are called at those.
"""

import sys
import warnings
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.special import ndtr, ndtri

import surescore as ss
from surescore.inference.anytime import PLANNED_UNITS, Look

STEP, ROWS = 10, 5000
SUSPECT = 0.8
"""A look is checked if the error is over this share of the normal approximation's margin."""


@dataclass(frozen=True)
class Case:
    metric: str
    """Of classes, or `mean` of lognormal amounts, or `judged`: a pass rate with a proxy."""
    right: float = 0.8
    """The chance of a right answer."""
    positives: float = 0.5
    size: int = 1
    """Rows in a group, which arrives whole."""
    twins: bool = False
    """Whether it is of the difference between two equally good models."""
    anytime: bool | int = True

    def __str__(self):
        words = [f"{self.metric}{', twins' * self.twins}"]
        words += [f"right {self.right}"] * (self.metric != "mean")
        words += [f"{self.positives:.0%} positive"] * (self.positives != 0.5)
        words += [f"groups of {self.size}"] * (self.size > 1)
        return ", ".join(words + [f"planned {self.anytime}"] * (self.anytime is not True))

    @property
    def planned(self):
        return PLANNED_UNITS * self.size if self.anytime is True else self.anytime

    def draw(self, random):
        """A function from the rows so far to their estimate; the truth; and rows' influences."""

        def normal():
            shared = random.normal(size=ROWS // self.size).repeat(self.size)
            return 0.7**0.5 * random.normal(size=ROWS) + 0.3**0.5 * shared

        def options(n, anytime):
            groups = np.arange(n) // self.size if self.size > 1 else None
            return {"groups": groups, "anytime": anytime}

        if self.metric in ("mean", "judged"):
            grades, truth, proxy = np.exp(0.7 * normal()), np.exp(0.7**2 / 2), None
            influences = [grades - truth]
            if self.metric == "judged":
                grades, truth = 1.0 * (normal() < ndtri(self.right)), self.right
                proxy, known = np.maximum(grades, normal() > 0.8), np.arange(ROWS) % 5 == 0
                alone, luck = 5 * known * (grades - truth), (5 * known - 1) * (proxy - proxy.mean())
                grades, influences = np.where(known, grades, np.nan), [alone, alone - 0.9 * luck]

            def mean(n, anytime):
                judge = None if proxy is None else proxy[:n]
                return ss.means(grades[:n], proxy=judge, **options(n, anytime))["mean"]

            return mean, truth, influences

        y, ease, lead = 1 * (normal() < ndtri(self.positives)), normal(), 2 * ndtri(self.right)
        scores = [lead * y + 0.8 * ease + 0.6 * normal() for _ in range(1 + self.twins)]
        found = [self._truth_and_influence(y, each, lead) for each in scores]

        def estimate(n, anytime):
            given = {"metrics": self.metric, "labels": [0, 1], **options(n, anytime)}
            if self.metric != "roc_auc":
                given["threshold"] = lead / 2
            if self.twins:
                both = [each[:n] for each in scores]
                return ss.compare(y[:n], y_score=both, **given).entries[-1].estimate
            return ss.evaluate(y[:n], y_score=scores[0][:n], **given)[self.metric]

        return (
            (estimate, 0.0, [found[1][1] - found[0][1]])
            if self.twins
            else (estimate, found[0][0], [found[0][1]])
        )

    def _truth_and_influence(self, y, scores, lead):
        flagged, share, right = scores >= lead / 2, self.positives, self.right
        if self.metric == "roc_auc":
            area = ndtr(lead / 2**0.5)
            placed = (ndtr(scores) - area) / share, (ndtr(lead - scores) - area) / (1 - share)
            return area, np.where(y, *placed)
        if self.metric == "f1":
            f1 = 2 * share * right / (2 * share * right + 1 - right)
            return f1, 2 * y * flagged - f1 * (y + flagged)
        return right, ((flagged == y) - right) * (y if self.metric == "recall" else 1)


TUNING = [Case("accuracy", 0.75), Case("accuracy", 0.9, twins=True), Case("f1", size=2)]
HELD_OUT = [
    Case("accuracy", 0.55, anytime=100),
    Case("accuracy", 0.9),
    Case("accuracy", 0.99, anytime=2000),
    Case("recall", 0.8, 0.05, anytime=2000),
    Case("f1", 0.85, 0.3),
    Case("roc_auc", 0.75, 0.3),
    Case("mean"),
    Case("judged", 0.7, anytime=400),
    Case("accuracy", twins=True),
    Case("roc_auc", 0.7, twins=True, anytime=1000),
    Case("accuracy", 0.85, size=10, anytime=1000),
    Case("f1", 0.8, 0.3, size=5),
    Case("roc_auc", 0.75, size=5, anytime=1000),
    Case("mean", size=5, anytime=2000),
    Case("accuracy", size=10, twins=True, anytime=2000),
]


def _standard_errors_off(influence, size):
    """At each look, by the smaller of the spread so far and that of the whole stream."""
    sums = influence.reshape(-1, size).sum(axis=1)
    units = np.arange(STEP, ROWS + 1, STEP) // size
    mean, square = (each.cumsum()[units - 1] / units for each in (sums, sums * sums))
    spread = np.minimum(square - mean * mean, sums.var())
    return np.abs(mean) * np.sqrt(units / np.maximum(spread, 1e-12))


def ever_wrong(case, streams, anytime=None):
    """The share of streams in which some look's interval misses the truth."""
    random, wrong = np.random.default_rng(crc32(repr(case).encode())), 0
    anytime, looks = case.anytime if anytime is None else anytime, np.arange(STEP, ROWS + 1, STEP)
    counted = looks / (5 if case.metric == "judged" else 1)
    margins = Look(counted / case.planned if anytime else None).quantile(0.95)
    for _ in range(streams):
        estimate, truth, influences = case.draw(random)
        off = np.max([_standard_errors_off(each, case.size) for each in influences], 0) / margins
        suspects = looks[off.argsort()[::-1][: np.count_nonzero(off > SUSPECT)]]
        found = (estimate(n, anytime) for n in suspects.tolist() if n > case.size)
        wrong += any(each.low > truth or each.high < truth for each in found)
    return wrong / streams


def width(case, streams=30):
    """At the planned size, over that of one look."""
    random, rows = np.random.default_rng(1), case.planned * (5 if case.metric == "judged" else 1)
    estimates = [case.draw(random)[0] for _ in range(streams)]
    found = [[each(rows, anytime) for each in estimates] for anytime in (case.anytime, False)]
    ours, plain = (sum(each.high - each.low for each in own) for own in found)
    return ours / plain


def main(which, streams=500):
    warnings.simplefilter("ignore")
    print("| Case | Ever wrong | Width at the planned size |\n|---|---|---|")
    for case in TUNING if which == "tuning" else HELD_OUT:
        print(f"| {case} | {ever_wrong(case, int(streams)):.1%} | {width(case):.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
