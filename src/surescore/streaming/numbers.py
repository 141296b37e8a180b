"""Batches of numbers, reduced to sums of bounded size, and those sums to a dataset.

A batch cannot always tell numbers from classes. So few values are held as labels, which lose
nothing, and become numbers once they are many.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Dataset
from surescore.errors import InputError
from surescore.inputs.options import InputOptions
from surescore.inputs.targets.numbers import check_true_numbers, checked_numbers
from surescore.inputs.targets.numbers_or_classes import are_numbers
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin
from surescore.io.label_numbers import label_numbers, leading_numbers, numbers_among
from surescore.messages import option
from surescore.streaming.batch_dataset import dataset_of
from surescore.streaming.batches import Batches, joined
from surescore.summaries.errors import MergedNumbers, Points
from surescore.summaries.merged import MEAN, merged, single_rows
from surescore.summaries.sums import sum_by
from surescore.summaries.terms import TERMS, Centre, Extent, TermMoments, recentring, term_matrix

_MOST_LABELS = 256
_OUTERMOST = 64
"""Rows kept at each end of the truth, the predictions and the errors, to find the worst case."""
_QUANTILES = 512
"""Ranges of the truth, from which the no-skill value of mae is right to about four digits."""

_BOTH = ("y_true", "y_pred")
_TERMS = MEAN + "terms"


def starts_with_numbers(columns: dict[str, Any]) -> bool:
    """Whether a long batch had better not be read as labels."""
    return columns["y_score"] is None and _are_many(*(leading_numbers(columns[k]) for k in _BOTH))


def become_numbers(held: Batches, more: Batches) -> bool:
    """Whether the labels of both together are numbers, and too many to go on holding."""
    if held.are_numbers or more.are_numbers:
        return True
    own, new = ([each.spellings.get(key, {}) for key in _BOTH] for each in (held, more))
    if "y_score" in more.shapes or sum(map(len, own + new)) <= _MOST_LABELS:
        return False
    if not any(type(label) is float and label % 1 for labels in new for label in labels):
        return False
    return _are_many(*(numbers_among([*a | b], "plain") for a, b in zip(own, new, strict=True)))


def _are_many(truth: Floats | None, predicted: Floats | None) -> bool:
    if truth is None or predicted is None:
        return False
    return max(len(truth), len(predicted)) > _MOST_LABELS and are_numbers(truth, predicted, 0)


def as_numbers(held: Batches) -> Batches:
    if held.are_numbers or not held.tables:
        return replace(held, are_numbers=True)
    if held.multi_label:
        raise InputError(f"{option('y_true')} is a matrix, but numbers are one a row.")
    table, spellings = dict(joined(held.tables)), dict(held.spellings)
    for key in _BOTH:
        column = LabelColumn(_origin(key), table[key], list(spellings.pop(key)))
        table[key] = checked_numbers(label_numbers(column))
    return replace(held, tables=[table], spellings=spellings, are_numbers=True)


def _origin(key: str) -> Origin:
    return Origin(option(key), place=lambda _: "some row")


class _Sums(NamedTuple):
    """`Batches.sums` holds these fields, as plain tuples and arrays."""

    unit: float
    """What a weight of 1 was in the input."""
    centre: Centre
    """Of `moments`, and of each line's mean terms."""
    moments: tuple[Any, ...]
    outermost: Floats
    quantiles: Floats


@np.errstate(all="ignore")
def summed(held: Batches) -> Batches:
    """With a line for each group, or one for all the rows."""
    if held.sums or not held.tables:
        return replace(held, merged=True)
    table = joined(held.tables)
    y, p = table["y_true"], table["y_pred"]
    lines = table if held.merged else single_rows(len(y), table.get("sample_weight"), {})
    weight = squared = lines["count"]
    if unit := float(lines["heaviest"].max()) if "heaviest" in lines else 0.0:
        share = lines["heaviest"] / unit
        weight, squared = lines["mass"] * share, lines["squared_mass"] * share**2
    centre = Extent.of(y, weight).mean, Extent.of(p, weight).mean
    terms = term_matrix(y, p, centre, len(TERMS))
    codes = dict.fromkeys(_BOTH, np.zeros(len(y), np.uint8))
    codes |= {"groups": table["groups"]} if "groups" in table else {}
    lines = merged(lines | codes | {_TERMS: terms.T})
    moments = tuple(TermMoments.of(terms, weight, squared))
    sums = _Sums(unit or 1.0, centre, moments, _outermost(y, p), _quantiles(y, weight))
    return replace(held, tables=[lines], merged=True, sums=tuple(sums))


def added_up(held: Batches, more: Batches) -> tuple[Batches, Batches]:
    """Two that are `summed`: the first with the sums of both, the second ready to be absorbed."""
    if not (held.sums and more.sums):
        return replace(held, sums=held.sums or more.sums), more
    first = _Sums(*held.sums)
    more = _recentred(more, first.centre)
    both = first, _Sums(*more.sums)
    unit = max(each.unit for each in both)
    own, other = (TermMoments(*each.moments).weighted(each.unit / unit) for each in both)
    quantiles = np.hstack([each.quantiles * [[1], [each.unit / unit]] for each in both])
    outermost = _outermost(*np.hstack([each.outermost for each in both]))
    sums = _Sums(unit, first.centre, tuple(own.merged(other)), outermost, _quantiles(*quantiles))
    return replace(held, sums=tuple(sums)), more


def _recentred(held: Batches, centre: Centre) -> Batches:
    sums = _Sums(*held.sums)
    matrix, shift = recentring(sums.centre, centre)
    moments = tuple(TermMoments(*sums.moments).mapped(matrix, shift))
    tables = [each | {_TERMS: each[_TERMS] @ matrix.T + shift} for each in held.tables]
    return replace(held, tables=tables, sums=tuple(sums._replace(centre=centre, moments=moments)))


def _outermost(truth: Floats, predicted: Floats) -> Floats:
    if len(truth) <= 2 * _OUTERMOST:
        return np.array([truth, predicted])
    columns = truth, predicted, predicted - truth
    orders = [each.argpartition([_OUTERMOST, -_OUTERMOST]) for each in columns]
    rows = np.unique([(order[:_OUTERMOST], order[-_OUTERMOST:]) for order in orders])
    return np.array([truth[rows], predicted[rows]])


def _quantiles(values: Floats, weight: Floats) -> Floats:
    """The means and the weights of ranges of about equal weight."""
    if len(values) <= _QUANTILES:
        return np.array([values, weight])
    order = values.argsort()
    values, weight = values[order], weight[order]
    middles = weight.cumsum() - weight / 2
    ranges = (middles * (_QUANTILES / weight.sum())).astype(np.intp)
    totals, weights = (sum_by(ranges, each, 0) for each in (values * weight, weight))
    return np.array([totals[weights > 0] / weights[weights > 0], weights[weights > 0]])


def summed_dataset(held: Batches) -> Dataset:
    """A row for each line, whose own truth and prediction say nothing."""
    sums = _Sums(*held.sums)
    y, p = TermMoments(*sums.moments).mean[-2:] + sums.centre
    held = _recentred(held, (y, p))
    sums, lines = _Sums(*held.sums), merged(joined(held.tables))
    dataset = dataset_of(held, lines, InputOptions())
    notes = check_true_numbers(NumberColumn(_origin("y_true"), sums.outermost[0]))
    rows = MergedNumbers.of(
        dataset.rows,
        lines,
        terms=lines[_TERMS],
        centre=sums.centre,
        moments=TermMoments(*sums.moments),
        outermost=Points(sums.outermost[0], sums.outermost[1], None),
        quantiles=(sums.quantiles[0], sums.quantiles[1]),
    )
    return replace(dataset, rows=rows, notes=(*dataset.notes, *notes))
