"""Any two options work together, or the table of restrictions says that they do not."""

import inspect
from itertools import combinations
from operator import attrgetter

import numpy as np
import pytest
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from support.reading import refused
from support.reports import quietly
from support.sweep import SWEEPING

import surescore as ss
from surescore.pipeline.checks import METHODS
from surescore.pipeline.combinations import RESTRICTIONS

ROWS = 96
_random = np.random.default_rng(0)
_truth = _random.permutation(np.arange(ROWS) % 2)
_scores = {name: 0.1 * _truth + 0.9 * _random.random(ROWS) for name in "ab"}
DATA = {
    "y": _truth,
    **_scores,
    **{f"said_{name}": (scores > 0.6).astype(int) for name, scores in _scores.items()},
    "w": _random.random(ROWS) + 0.5,
    "n": _random.integers(1, 4, ROWS),
    "g": np.arange(ROWS) // 2,
    "m": ["one"] * ROWS,
    "key": np.arange(ROWS),
    **{name: np.arange(ROWS) // step % 2 for name, step in (("r", 4), ("v", 8))},
    # Folds so alike that the default interval, unlike the classic one, is widened.
    "f": np.lexsort((_scores["a"], _truth)).argsort() % 4,
    "site": np.arange(ROWS) // 48,
    "kept": np.arange(ROWS) % 7 > 0,
}
BASES = {
    ss.evaluate: {"y_true": "y", "y_score": "a", "data": DATA, "metrics": "recall,mcc"},
    ss.compare: {"y_true": "y", "y_score": ["a", "b"], "data": DATA, "metrics": "recall,mcc"},
    ss.means: {"values": ["a", "b"], "data": DATA},
}
EXAMPLES = {
    "y_pred": lambda verb: "said_a" if verb is ss.evaluate else ["said_a", "said_b"],
    "counts": "n",
    "pos_label": 0,
    "labels": ["0", "1"],
    "ignore_label": -100,
    "sample_weight": "w",
    "groups": "g",
    "by": "site",
    "reference": {"site": 1},
    "search": ["r", "v"],
    "id": "key",
    "model": "m",
    "run": "m",
    "attempt": "r",
    "bounds": (-1, 2),
    "where": "kept",
    "fold": "f",
    "repeat": "r",
    "metrics": lambda verb: "win_rate" if verb is ss.means else "precision",
    "threshold": "precision>=0.6",
    "tune_on": "v==1",
    "cost": {"fp": 1, "fn": 3},
    "curves": False,
    "logits": True,
    "low_is_positive": True,
    "prevalence": 0.3,
    "population": True,
    "baseline": "b",
    "paired": False,
    "better": "lower",
    "require": lambda verb: "mean>=0.1" if verb is ss.means else "recall>=0.1",
    "anytime": True,
    "proxy": lambda verb: ["b", "a"] if verb is ss.means else "said_b",
    "save_rows": "rows.csv",
    "level": 0.9,
    "method": "bootstrap" if SWEEPING else "classic",
    "resamples": 150,
    "random_state": 4,
}
# These change how rows are read, or only what becomes of a gap, and have tests of their own.
NO_EFFECT_ON_CLEAN_ROWS = {"sheet", "missing", "memory_limit", "n_jobs", "target", "separator"}


limits = attrgetter("real", "low", "high")


def outcome(verb, names):
    """What the report says, but for the settings that only repeat the call; or the refusal."""
    given = {name: each(verb) if callable(each := EXAMPLES[name]) else each for name in names}
    if "baseline" in given and "y_pred" in given:
        given["baseline"] = "said_b"
    if "low_is_positive" in given and given.keys().isdisjoint(("y_pred", "cost")):
        given = {"threshold": 0.5} | given
    if given.get("method") == "bootstrap":
        given = {"resamples": 100} | given
    try:
        report = quietly(verb, **BASES[verb] | given)
    except ss.InputError as error:
        return error
    estimates = [
        (*each[:2], *each[3:], *map(float, limits(each.estimate))) for each in report.entries
    ]
    return repr((estimates, report.data, report.notes, report.rules, report.curves == ()))


@pytest.mark.parametrize("verb", BASES)
def test_every_pair_has_its_effect_or_is_refused_or_noted_by_name(verb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = inspect.signature(verb).parameters.keys() - NO_EFFECT_ON_CLEAN_ROWS
    assert parameters <= EXAMPLES.keys() | BASES[verb].keys(), "Give each new option an example."
    names = [name for name in EXAMPLES if name in parameters]
    alone = {name: outcome(verb, [name]) for name in names}
    faults = []
    for pair in combinations(names, 2):
        if verb is ss.compare and not SWEEPING and set(pair).isdisjoint(("baseline", "y_pred")):
            continue  # The others take the way that they take in evaluate.
        if "save_rows" in pair and not SWEEPING:
            continue
        both = outcome(verb, pair)
        if isinstance(both, ss.InputError):
            rules = [r for r in RESTRICTIONS if r.outcome == "refused" and {*r.options} & {*pair}]
            if not any(r.reason.partition("{")[0] in str(both) for r in rules):
                faults.append(f"{pair} is refused, but not by the table: {both}")
        elif set(pair) != {"search", "random_state"}:  # Either half of noise confirms nothing.
            faults += [
                f"{a} is ignored beside {b}" for a, b in (pair, pair[::-1]) if both == alone[b]
            ]
    assert not faults


MATRIX = {"counts": [[40, 10], [5, 45]]}
LABELS = {"y_true": _truth, "y_pred": DATA["said_a"]}


@pytest.mark.parametrize(
    ("base", "name", "value"),
    [
        (LABELS, "logits", True),
        (LABELS, "curves", True),
        (LABELS, "resamples", 500),
        (LABELS, "random_state", 42),
        (LABELS, "method", "delong"),
        (LABELS, "method", "koopman"),
        (LABELS, "memory_limit", "1GB"),
        (MATRIX, "missing", "drop"),
    ],
)
def test_an_idle_option_is_noted_and_changes_nothing(base, name, value):
    plain, report = ss.evaluate(**base), ss.evaluate(**base, **{name: value})
    assert dict(report.notes)["idle_option"].startswith(f"{name} has no effect")
    assert report.to_dict()["estimates"] == plain.to_dict()["estimates"]


@pytest.mark.parametrize(
    "method",
    METHODS,
)
def test_a_method_that_applies_to_some_metric_is_not_idle(method):
    metrics = ["accuracy", "roc_auc", "lr_positive"]
    options = {"method": method} | ({"resamples": 100} if method == "bootstrap" else {})
    report = ss.evaluate(_truth, y_score=DATA["a"], metrics=metrics, **options)
    assert "idle_option" not in dict(report.notes)


def idle(report):
    return [note.text.split()[0] for note in report.notes if note.code == "idle_option"]


def test_the_other_verbs_note_their_idle_options_too():
    running = ss.Accumulator(logits=True)
    running.update(**LABELS)
    assert idle(running.evaluate(resamples=500, method="classic")) == ["logits", "resamples"]
    assert idle(ss.plan("accuracy", expected=0.9, margin=0.02, power=0.9)) == ["power"]
    assert not idle(ss.plan("accuracy", expected=0.9, difference=0.02, power=0.9))
    fitting = GaussianNB(), DATA["a"][:, None], _truth
    report = ss.cross_validate(*fitting, cv=KFold(2), repeats=9, method="delong")
    assert idle(report) == ["method", "repeats"]
    assert not idle(ss.cross_validate(*fitting, cv=2, repeats=1, method="classic", random_state=1))
    with refused("sheet cannot be used without data"):
        ss.dependence(DATA["a"], DATA["b"], sheet="first")


def test_a_whole_number_may_be_written_as_a_float():
    assert ss.evaluate(**LABELS, anytime=1e4) == ss.evaluate(**LABELS, anytime=10_000)
    for number in (100.5, np.inf, np.nan):
        with refused("a whole number"):
            ss.evaluate(**LABELS, anytime=number)


def test_finished_reports_refuse_options_for_rows_and_note_the_rest():
    reports = {name: ss.evaluate(**MATRIX) for name in "ab"}
    with refused("where cannot be used with finished reports"):
        ss.compare(reports, where="split==test")
    assert idle(ss.compare(reports, logits=True, method="bootstrap")) == ["logits", "method"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"data": "absent.csv", "fold": "f", "method": "bootstrap"},
            "fold cannot be used with the",
        ),
        ({"data": "absent.csv", "repeat": "r"}, "repeat cannot be used without fold"),
        (MATRIX | {"groups": [1, 2]}, "groups cannot be used with a confusion matrix"),
        (LABELS | {"where": "split==test"}, "A condition as text cannot be used without data"),
    ],
)
def test_a_refusal_comes_before_any_row_is_read(options, message):
    with refused(message):
        ss.evaluate(**options)
