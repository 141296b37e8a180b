"""The numbers of each row that every metric of numbers, and its influence, is made of."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import map_reduce
from surescore.summaries.sums import dot

TERMS = (
    *("error", "absolute_error", "squared_error", "squared_truth"),
    *("squared_predicted", "product", "truth", "predicted"),
)
"""The error is the prediction minus the truth. The last five are taken around a centre."""
USUAL_TERMS = 4
"""Those that the default metrics need."""

Centre = tuple[float, float]
"""Of the truth and of the predictions."""


def term_matrix(truth: Floats, predicted: Floats, centre: Centre, terms: int) -> Floats:
    """The usual `TERMS`, or if more are wanted all of them, by the rows."""
    found = np.empty((USUAL_TERMS if terms <= USUAL_TERMS else len(TERMS), len(truth)))
    np.abs(np.subtract(predicted, truth, out=found[0]), out=found[1])
    np.square(found[0], out=found[2])
    np.square(np.subtract(truth, centre[0], out=found[3]), out=found[3])
    if terms > USUAL_TERMS:
        y, p = truth - centre[0], predicted - centre[1]
        found[USUAL_TERMS:] = p * p, y * p, y, p
    return found


def recentring(old: Centre, new: Centre) -> tuple[Floats, Floats]:
    """The matrix and the vector that turn all the terms around one centre into another's."""
    y, p = old[0] - new[0], old[1] - new[1]
    matrix = np.eye(len(TERMS))
    matrix[3:6, 6:] = [[2 * y, 0], [0, 2 * p], [p, y]]
    return matrix, np.array([0, 0, 0, y * y, p * p, y * p, y, p])


class TermMoments(NamedTuple):
    """What the mean of any sum of terms and its variance need. Parts merge without cancellation."""

    weight: float
    mean: Floats
    squared_weight: float
    centre: Floats
    """The mean if each row counts by its squared weight."""
    products: Floats
    """Of each two terms around `centre`, summed in the same way."""

    @classmethod
    def of(cls, terms: Floats, weight: Floats | None, squared: Floats | None) -> "TermMoments":
        """`terms` is used up."""
        if weight is None or squared is None:
            mean = np.einsum("ij->i", terms) / (length := terms.shape[1])
            terms -= mean[:, None]
            # In two halves, since BLAS takes five times as long over a matrix times itself.
            return cls(
                length, mean, length, mean, np.vstack([terms[:2] @ terms.T, terms[2:] @ terms.T])
            )
        total, total_squared = float(weight.sum()), float(squared.sum())
        mean, centre = terms @ weight / total, terms @ squared / total_squared
        terms -= centre[:, None]
        return cls(total, mean, total_squared, centre, (terms * squared) @ terms.T)

    def merged(self, other: "TermMoments") -> "TermMoments":
        weight, squared = self.weight + other.weight, self.squared_weight + other.squared_weight
        step, share = other.centre - self.centre, other.squared_weight / squared
        between = step[:, None] * (step * (self.squared_weight * share))
        return TermMoments(
            weight,
            self.mean + (other.mean - self.mean) * (other.weight / weight),
            squared,
            self.centre + step * share,
            self.products + other.products + between,
        )

    def weighted(self, factor: float) -> "TermMoments":
        """With every weight times this factor."""
        weight, mean, squared, centre, products = self
        return TermMoments(weight * factor, mean, squared * factor**2, centre, products * factor**2)

    def mapped(self, matrix: Floats, shift: Floats) -> "TermMoments":
        """Of `matrix @ terms + shift`."""
        mean, centre = matrix @ self.mean + shift, matrix @ self.centre + shift
        return self._replace(mean=mean, centre=centre, products=matrix @ self.products @ matrix.T)

    def of_sum(self, factors: Floats) -> tuple[float, float]:
        """The mean of the first terms, each times its factor, and the variance of that mean."""
        own = slice(len(factors))
        mean, centre = float(factors @ self.mean[own]), float(factors @ self.centre[own])
        spread = max(float(factors @ self.products[own, own] @ factors), 0.0)
        return mean, (spread + self.squared_weight * (centre - mean) ** 2) / self.weight**2


class Extent(NamedTuple):
    """Where a column's numbers lie."""

    weight: float
    mean: float
    smallest: float
    largest: float

    @classmethod
    def of(cls, values: Floats, weight: Floats | None) -> "Extent":
        def of_part(values: Floats, weight: Floats | None) -> Extent:
            total = len(values) if weight is None else float(weight.sum())
            mean = (float(values.sum()) if weight is None else dot(values, weight)) / total
            low, high = float(values.min()), float(values.max())
            return cls(total, min(max(mean, low), high), low, high)  # A constant has no spread.

        return map_reduce(of_part, values, weight, merge=cls.merged)

    def merged(self, other: "Extent") -> "Extent":
        weight = self.weight + other.weight
        mean = self.mean + (other.mean - self.mean) * other.weight / weight
        ends = min(self.smallest, other.smallest), max(self.largest, other.largest)
        return Extent(weight, mean, *ends)
