"""Mutual information, in bits, from the distances to each row's nearest neighbours.

Two continuous columns take the first estimator of Kraskov, Stoegbauer and Grassberger (2004);
categories against a continuous column take Ross's (2014).
"""

from collections.abc import Sequence
from math import inf, log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, ndtri

from surescore.aliases import Floats, Ints
from surescore.inference.distributions import confidence

FEWEST_ROWS = 10
FEWEST_FOR_UPPER_LIMIT = 100
"""On fewer rows a fine pattern leaves no trace, not even a gain."""
_MOST_QUERIES = 200_000
_LN2 = log(2)
_UNRESOLVED = 0.15
"""Bits gained by halving the neighbours, beyond which no upper limit is given."""


class NeighbourEstimate(NamedTuple):
    value: float
    error: float
    gain: float
    """How much more the nearest neighbours show than twice as many: a sign of bias."""
    rows: int
    most: float = inf

    def limits(self, level: float) -> tuple[float, float]:
        quantile = float(confidence(level, self.rows - 1).quantile)
        margin = quantile * self.error + quantile**2 / (2 * self.rows * _LN2)
        # A bias that shrinks as the root of the neighbours is 1 / (sqrt(2) - 1) times the gain.
        hidden = self.gain / (sqrt(2) - 1)
        low, high = self.value - margin + min(hidden, 0), self.value + margin + max(hidden, 0)
        high = inf if self.gain > _UNRESOLVED or self.rows < FEWEST_FOR_UPPER_LIMIT else high
        return min(max(low, 0), self.most), min(max(high, margin), self.most)


def between_continuous(x: Ints, y: Ints, random: np.random.Generator) -> NeighbourEstimate:
    """From codes in the values' order."""
    n = len(x)
    points = np.column_stack([_normal_scores(x, random), _normal_scores(y, random)])
    queried, ks = _queried_rows(n, random), _neighbour_counts(n)
    distances = _distances(points, queried, ks)
    margins = [np.sort(scores) for scores in points.T]
    terms = []
    for k, radius in zip(ks, distances.T, strict=True):
        near = [_nearer(margins[at], points[queried, at], radius) for at in (0, 1)]
        terms.append(digamma(n) + digamma(k) - digamma(near[0]) - digamma(near[1]))
    return _estimate(terms, inf)


def with_categories(category: Ints, y: Ints, random: np.random.Generator) -> NeighbourEstimate:
    """A category's only row has no neighbour, and counts as no information."""
    n, sizes = len(y), np.bincount(category)
    scores = _normal_scores(y, random)
    queried, ks = _queried_rows(n, random), _neighbour_counts(n)
    points = np.column_stack([100.0 * category, scores])  # farther apart than any two scores
    distances = _distances(points, queried, list(range(1, ks[1] + 1)))
    size, everyone = sizes[category[queried]], np.sort(scores)
    terms = []
    for most in ks:
        k = np.clip(size - 1, 1, most)
        near = _nearer(everyone, scores[queried], distances[np.arange(len(queried)), k - 1])
        terms.append(np.where(size > 1, digamma(n) + digamma(k) - digamma(size) - digamma(near), 0))
    return _estimate(terms, np.log2(len(sizes)))


def _normal_scores(codes: Ints, random: np.random.Generator) -> Floats:
    """Ranks on a normal scale, ties parted at random: neither step changes the information."""
    n = len(codes)
    shuffled = random.permutation(n)
    scores = np.empty(n)
    # Evenly spaced ranks would tie the distances.
    places = (np.arange(n) + random.uniform(0.05, 0.95, n)) / n
    scores[shuffled[np.argsort(codes[shuffled], kind="stable")]] = ndtri(places)
    return scores


def _queried_rows(n: int, random: np.random.Generator) -> Ints:
    """The rows whose neighbours are sought, among all rows."""
    return np.sort(random.permutation(n)[:_MOST_QUERIES])


def _neighbour_counts(n: int) -> list[int]:
    """More neighbours lessen the noise and blur fine structure, so they grow slowly."""
    k = int(np.clip(n**0.25, 3, 10))
    return [k, 2 * k]


def _distances(points: Floats, queried: Ints, ks: list[int]) -> Floats:
    from scipy.spatial import KDTree  # a tenth of a second that no other verb needs

    tree = KDTree(points, balanced_tree=False)
    return np.asarray(tree.query(points[queried], [k + 1 for k in ks], p=inf)[0])


def _nearer(ascending: Floats, centres: Floats, radius: Floats) -> Ints:
    """How many values lie strictly within each radius, the centre's own included."""
    radius = radius - 1e-13  # so that rounding cannot let in the neighbour that set it
    return ascending.searchsorted(centres + radius) - ascending.searchsorted(centres - radius)


def _estimate(terms: Sequence[Floats], most: float) -> NeighbourEstimate:
    fine, coarse = terms[0] / _LN2, terms[1] / _LN2
    error = 1.2 * float(fine.std(ddof=1)) / sqrt(len(fine))  # neighbours' terms are not independent
    value = float(fine.mean())
    return NeighbourEstimate(value, error, value - float(coarse.mean()), len(fine), float(most))
