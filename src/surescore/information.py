"""Entropy and its relatives, as plain formulas on a distribution or a joint table.

A distribution is whole counts, or probabilities that sum to 1 within 0.01; either is divided by
its sum. Results are in bits unless `base` says otherwise (`math.e` for nats), and 0 log 0 is 0.
These functions give no interval: for a classifier, ask `evaluate` for the metric `mutual_info`.

Entropy from a small sample runs low, and mutual information high. On counts,
`correction="miller_madow"` adds (non-empty cells - 1) / (2 n) nats to each entropy involved.
"""

from math import inf, isfinite, log, log1p
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from surescore.aliases import Floats
from surescore.errors import InputError

__all__ = [
    "binary_entropy",
    "conditional_entropy",
    "cross_entropy",
    "entropy",
    "information_content",
    "joint_entropy",
    "kl_divergence",
    "mutual_information",
]

Correction: TypeAlias = Literal["miller_madow"] | None

_SUM_TOLERANCE = 0.011
"""Wide enough for probabilities typed to two decimals, such as three times 0.33."""


def information_content(p: float, base: float = 2) -> float:
    """The surprise of an outcome of probability p: -log p, and infinite at 0.

    >>> information_content(1 / 8)
    3.0
    """
    p = _probability(p)
    return _in_base(-log(p) if p else inf, base)


def binary_entropy(p: float, base: float = 2) -> float:
    """The entropy of two outcomes, one of which has probability p.

    >>> binary_entropy(0.5)
    1.0
    """
    p = _probability(p)
    return _in_base(-p * log(p) - (1 - p) * log1p(-p) if 0 < p < 1 else 0.0, base)


def entropy(p: ArrayLike, base: float = 2, *, correction: Correction = None) -> float:
    """The mean surprise of a distribution: -sum p log p, from 0 to the log of its length.

    >>> entropy([10, 10, 20])
    1.5
    """
    cells = _checked(p, "p", 1)
    return _in_base(_entropy(cells) + _bias(cells, correction), base)


def cross_entropy(p: ArrayLike, q: ArrayLike, base: float = 2) -> float:
    """The mean surprise under q of outcomes drawn from p: -sum p log q.

    Infinite if q rules out an outcome that p allows.

    >>> cross_entropy([1, 0, 0], [0.25, 0.5, 0.25])
    2.0
    """
    p, q = _where_possible(p, q)
    return _in_base(-(p @ np.log(q)) if q.all() else inf, base)


def kl_divergence(p: ArrayLike, q: ArrayLike, base: float = 2) -> float:
    """What it costs to believe q when p is true: sum p log(p / q). Not symmetric.

    Infinite if q rules out an outcome that p allows.

    >>> kl_divergence([1, 0], [0.5, 0.5])
    1.0
    """
    p, q = _where_possible(p, q)
    return _in_base(max(p @ (np.log(p) - np.log(q)), 0.0) if q.all() else inf, base)


def joint_entropy(table: ArrayLike, base: float = 2, *, correction: Correction = None) -> float:
    """H(x, y): the entropy of the cells of a joint table.

    >>> joint_entropy([[1, 1], [1, 1]])
    2.0
    """
    cells = _checked(table, "table", 2)
    return _in_base(_entropy(cells) + _bias(cells, correction), base)


def conditional_entropy(
    table: ArrayLike, base: float = 2, *, correction: Correction = None
) -> float:
    """H(x | y), with x in rows: what is left unknown of x once y is known.

    >>> conditional_entropy([[2, 1], [0, 1]])
    0.5
    """
    cells = _checked(table, "table", 2)
    y = cells.sum(axis=0)
    rows, columns = np.nonzero(cells)
    held = cells[rows, columns]
    plain = -(held / y.sum()) @ np.log(held / y[columns])
    return _in_base(plain + _bias(cells, correction) - _bias(y, correction), base)


def mutual_information(
    table: ArrayLike, base: float = 2, *, correction: Correction = None
) -> float:
    """H(x) + H(y) - H(x, y): how much each of two variables tells of the other.

    0 if they are independent; a corrected value can fall below that. scikit-learn's
    `mutual_info_score` is the same number in nats.

    >>> mutual_information([[5, 0], [0, 5]])
    1.0
    """
    cells = _checked(table, "table", 2)
    x, y = cells.sum(axis=1), cells.sum(axis=0)
    rows, columns = np.nonzero(cells)
    held, total = cells[rows, columns], x.sum()
    # Cell by cell, since the difference of entropies loses a small value to rounding.
    plain = max((held / total) @ (np.log(held / x[rows]) - np.log(y[columns] / total)), 0.0)
    bias = _bias(x, correction) + _bias(y, correction) - _bias(cells, correction)
    return _in_base(plain + bias, base)


def _entropy(cells: Floats) -> float:
    shares = cells[cells > 0] / cells.sum()
    return float(-(shares @ np.log(shares)))


def _bias(cells: Floats, correction: Correction) -> float:
    """By how many nats the plain entropy of these counts runs low."""
    if correction is None:
        return 0.0
    if correction != "miller_madow":
        raise InputError(f"No correction {correction!r}. Use 'miller_madow' or None.")
    if not _are_counts(cells):
        raise InputError("The correction depends on the sample size: give counts, not shares.")
    return float((np.count_nonzero(cells) - 1) / (2 * cells.sum()))


def _where_possible(p: ArrayLike, q: ArrayLike) -> tuple[Floats, Floats]:
    """Both as probabilities, on the outcomes that p allows."""
    p, q = _checked(p, "p", 1), _checked(q, "q", 1)
    if len(p) != len(q):
        raise InputError(f"p has {len(p)} outcomes and q has {len(q)}. Give both the same ones.")
    return p[p > 0] / p.sum(), q[p > 0] / q.sum()


def _checked(values: ArrayLike, name: str, dimensions: int) -> Floats:
    shape = "a list" if dimensions == 1 else "a table, with rows of equal length,"
    wanted = f"{name} must be {shape} of probabilities or counts"
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "biufO":
            raise TypeError
        cells = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{wanted}, not {values!r:.60}.") from None
    if cells.ndim != dimensions or not cells.size:
        raise InputError(f"{wanted}, but its shape is {cells.shape}.")
    if (bad := np.argwhere(~(np.isfinite(cells) & (cells >= 0)))).size:
        raise InputError(f"{wanted}, but {name}{bad[0].tolist()} is {cells[tuple(bad[0])]}.")
    with np.errstate(over="ignore"):
        total = cells.sum()
    if not 0 < total < inf or not (_are_counts(cells) or abs(total - 1) <= _SUM_TOLERANCE):
        raise InputError(
            f"{name} sums to {total:g}. Give probabilities that sum to 1, or whole counts; "
            "divide weights by their sum first."
        )
    return cells


def _are_counts(cells: Floats) -> bool:
    return bool((cells == np.floor(cells)).all())


def _probability(p: object) -> float:
    if not (isinstance(p, Real) and 0 <= float(p) <= 1):
        raise InputError(f"p must be one probability, from 0 to 1, not {p!r:.60}.")
    return float(p)


def _in_base(nats: float | np.floating | Floats, base: object) -> float:
    if not (isinstance(base, Real) and isfinite(base) and float(base) > 1):
        raise InputError(f"base must be a number above 1, such as 2 or math.e, not {base!r}.")
    return float(nats) / log(base) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
