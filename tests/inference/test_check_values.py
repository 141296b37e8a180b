"""The manual's check values: the limits from the product, and the steps from the description."""

import re
from pathlib import Path

import numpy as np
from support import recipes
from support.samples import Sample

import surescore as ss

PAGE = (Path(__file__).parents[2] / "docs/methods.md").read_text("utf-8")
SECTION = PAGE.partition("## Check values")[2].partition("\n## ")[0]
_, _, *LINES = (re.split(r" *\| *", line)[1:-1] for line in SECTION.splitlines() if line[:1] == "|")
TABLE = {name: figures for name, *figures in LINES}

GROUPS = np.arange(8).repeat(10)
RIGHT = {
    model: np.tile(np.arange(10), 8) >= np.array(re.findall(r"\d+", errors), int)[GROUPS]
    for model, errors in re.findall(r"odel (\w) (?:errs )?on the first ([\d,and\s]+)", SECTION)
}
TRUTH = np.arange(80) % 2
ANSWERS = {model: np.where(right, TRUTH, 1 - TRUTH) for model, right in RIGHT.items()}


def steps(values, fall, rise, span, groups=GROUPS):
    """v, the jackknife's variance, V and d for a mean of these values over the groups."""
    t, influence = values.mean(), (values - values.mean()) / 81
    effects = np.array([values[each != groups].mean() - t for each in np.unique(groups)])
    v, effects = influence @ influence, effects * np.sqrt(1 - 1 / len(effects))
    sample, strata = Sample(2, TRUTH, {}, {}, None, groups), [(groups >= 0, fall, rise)]
    variance = recipes.full_variance(sample, strata, v, effects)
    *_, (d,) = recipes.pseudo_observation(sample, strata, t, span, v, variance)
    return v, effects @ effects, variance, d


def grouped_accuracy(groups=GROUPS):
    found = ss.evaluate(TRUTH, ANSWERS["A"], groups=groups, metrics="accuracy")["accuracy"]
    return found, steps(1.0 * RIGHT["A"], -found / 81, (1 - found) / 81, (0, 1), groups)


def grouped_difference():
    found = ss.compare(TRUTH, ANSWERS, groups=GROUPS, metrics="accuracy").get("accuracy", "B", "A")
    return found, steps(1.0 * RIGHT["B"] - RIGHT["A"], -(1 + found) / 81, (1 - found) / 81, (-1, 1))


def weighted_precision():
    truth = [1] * 132 + [0] * 10
    return ss.evaluate(truth, truth, sample_weight=[1] * 132 + [50] * 10)["precision"], ()


def perfect_ranking():
    truth = [1] * 15 + [0] * 60
    return ss.evaluate(truth, y_score=truth)["roc_auc"], ()


CASES = {
    "27 of 30": lambda: (ss.proportion(27, 30), ()),
    "MCC of TN 17, FP 3, FN 2, TP 8": lambda: (ss.evaluate(counts=[[17, 3], [2, 8]])["mcc"], ()),
    "ROC AUC of 15 positives above 60 negatives": perfect_ranking,
    "Precision of 132 positives of weight 1, and 10 unflagged negatives of 50": weighted_precision,
    "A's accuracy, grouped": grouped_accuracy,
    "The same, with groups 2 to 6 as one": lambda: grouped_accuracy(
        np.where((GROUPS > 0) & (GROUPS < 6), 1, GROUPS)
    ),
    "B's minus A's, grouped": grouped_difference,
}


def figures(name):
    estimate, worked = CASES[name]()
    found = estimate, *(worked or [None] * 4), estimate.low, estimate.high, estimate.p_value
    return ["" if each is None else f"{each:.4g}" for each in found]


def test_the_manual_gives_every_check_value():
    assert {name: figures(name) for name in CASES} == TABLE
