"""Data that statsmodels ships, in their natural groups, with logistic models fitted once."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np
from scipy.special import expit

from coverage_study.scenario import Rows, Source

_ROWS_TO_FIT = 120  # So few that the three fits differ as rival models do.


def _countries(table):
    """A row is a country's year. Will births per woman fall by a tenth within five years?"""
    rates = table.loc[:, "1960":"2011"].dropna().to_numpy(float)
    before, now, later = rates[:, :-10], rates[:, 5:-5], rates[:, 10:]
    country, year = np.indices(now.shape)
    features = np.stack([now, now**2, now / before, year], axis=-1).reshape(-1, 4)
    return features, (later < 0.9 * now).ravel(), country.ravel()


def _districts(table):
    """A row stands for 25 pupils of a school district. Are they above the median in maths?"""
    counts = np.ceil(table[["NBELOW", "NABOVE"]].to_numpy() / 25).astype(int)
    district, above = (each.ravel().repeat(counts.ravel()) for each in np.indices(counts.shape))
    return table.loc[:, "LOWINC":"PCTAF"].to_numpy()[district], above, district


def _travellers(table):
    """A row is one of a traveller's four ways to go. Was it taken?"""
    features = np.column_stack([table[["ttme", "invc", "invt"]], table["mode"] == 1])
    return features, table["choice"], table["individual"]


def _patients(table):
    """A row is a year, in a run of years with one plan and state of health. Was a doctor seen?"""
    features = table.drop(columns="mdvis").to_numpy()
    starts = np.append(True, np.diff(features, axis=0).any(axis=1))
    return features, table["mdvis"] > 0, starts.cumsum()


def _years(table):
    """A row is a month of a year. Is the sea warmer than usual, given three months before?"""
    warmth = table.drop(columns="YEAR").to_numpy()
    warmth = (warmth - np.median(warmth, axis=0)).ravel()
    at = np.arange(12, len(warmth))
    return np.column_stack([warmth[at - lag] for lag in range(3, 9)]), warmth[at] > 0, at // 12


def _places(table):
    """A row is a voter, in a place of some size. Was the vote for the Republican?"""
    features = table[["selfLR", "ClinLR", "age", "educ", "income"]]
    return features, table["vote"], table["popul"]


def _households(table):
    """A row is a wife, among those alike in schooling and both jobs. Did she have an affair?"""
    kind = table.groupby(["educ", "occupation", "occupation_husb"]).ngroup()
    return table.loc[:, "rate_marriage":"religious"], table["affairs"] > 0, kind


def _weeks(table):
    """A row is a week of a year. Does carbon dioxide rise, given the four weeks before?"""
    steps = np.diff(table["co2"].interpolate().to_numpy())
    at = np.arange(4, len(steps))
    return np.column_stack([steps[at - lag] for lag in range(1, 5)]), steps[at] > 0, at // 52


_DATA_SETS = {
    "fertility": _countries,
    "star98": _districts,
    "modechoice": _travellers,
    "randhie": _patients,
    "elnino": _years,
    "anes96": _places,
    "fair": _households,
    "co2": _weeks,
}


@cache
def _fitted(name):
    """The truth, the log odds of three fits with the worst last, and the groups."""
    from sklearn.linear_model import LogisticRegression  # Slow to import.

    table = import_module(f"statsmodels.datasets.{name}").load_pandas().data
    features, truth, groups = (np.asarray(each, float) for each in _DATA_SETS[name](table))
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    fits = [
        LogisticRegression().fit(features[rows], truth[rows]).decision_function(features)
        for rows in np.random.default_rng(0).integers(len(truth), size=(3, _ROWS_TO_FIT))
    ]
    fits.sort(key=lambda odds: np.mean((expit(odds) - truth) ** 2))
    return truth.astype(int), np.array(fits), groups


@dataclass(frozen=True)
class Real(Source):
    """The better model is the third fit, with its log odds moved toward the truth by the gain."""

    name: str
    grouped = True

    def draw(self, random, gain):
        truth, odds, groups = _fitted(self.name)
        return Rows(truth, expit(odds + np.outer([0, 0, gain], truth - 0.5)), groups)
