"""A report of every verb and shape, for the tests of the formats. Each is made once."""

from functools import cache

import numpy as np

import surescore as ss
from support.reports import quietly

ODD_TEXTS = [
    "<script>alert(1)</script>",
    "</script><!--",
    '"><b id=x>&amp;',
    "$x$ 50% a_b #1",
    "[red]a|b[/red]",
    "=1+1 {{7*7}}",
    "*a* _b_ `c` ~d~ \\e^",
    "@ann :tada: --",
]
ESCAPE, ESCAPE_SPELT_OUT = "\x1b[31mred\n\u202e", r"\x1b[31mred\n\u202e"


def scored(rows=400, models=("old", "new"), seed=0):
    """Columns of true labels, and of each model's probabilities. Later models are better."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < 0.3).astype(int)
    shared = rng.normal(size=rows)
    columns = {"truth": truth}
    for place, name in enumerate(models):
        skill = 1.2 + place / len(models)
        logit = skill * (truth - 0.5) + 0.8 * shared + 0.6 * rng.normal(size=rows) - 0.7
        columns[name] = 1 / (1 + np.exp(-logit))
    return columns


def labelled(labels, models, rows):
    """True labels, and each model's predictions."""
    rng, labels = np.random.default_rng(0), np.array(labels)
    truth = labels[np.arange(rows) % len(labels)]
    return truth, {
        name: np.where(rng.random(rows) < 0.6 + 0.02 * place, truth, rng.choice(labels, rows))
        for place, name in enumerate(models)
    }


def long_names(noun, count):
    return [
        f"{noun}_with_a_name_that_goes_on_and_on_and_on"[:37] + f"_{n:02}" for n in range(count)
    ]


def _one_model():
    return ss.evaluate("truth", y_score="new", data=scored(), require="roc_auc>=0.7")


def _two_models():
    return ss.compare("truth", y_score=["old", "new"], data=scored(), require="diff(f1)>=0.02")


def _sliced():
    columns = scored(600)
    columns["site"] = ["north", "south", ODD_TEXTS[0]] * 198 + [None] * 6
    columns["split"] = ["valid", "test", "test", "test"] * 150
    columns["new"][::3] = 1 - columns["new"][::3]
    options = {"by": "site", "tune_on": "split==valid", "cost": {"fp": 1, "fn": 4}}
    return ss.compare("truth", y_score=["old", "new"], data=columns, **options)


def _class_scores():
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 3
    odds = np.exp(rng.normal(size=(300, 3)) + 2 * np.eye(3)[truth])
    return ss.evaluate(truth, y_score=odds / odds.sum(axis=1, keepdims=True), metrics="all")


def _multi_label():
    rng = np.random.default_rng(0)
    truth = rng.random((200, 3)) < 0.4
    return ss.evaluate(truth.astype(int), (truth ^ (rng.random((200, 3)) < 0.2)).astype(int))


def _twelve_models():
    names = long_names("model", 12)
    return ss.compare("truth", y_score=names, data=scored(models=names))


def _hundred_classes():
    truth, predicted = labelled(long_names("class", 100), ["model"], 5000)
    return ss.evaluate(truth, predicted["model"])


def _long_labels():
    return ss.compare(*labelled(long_names("class", 5), long_names("model", 2), 500))


def _odd_labels():
    truth, predicted = labelled([*ODD_TEXTS[1:], ESCAPE], ["model"], 400)
    return ss.evaluate(truth, predicted["model"])


def _odd_models():
    columns = scored(models=ODD_TEXTS)
    truth = np.array([ESCAPE, ODD_TEXTS[0]])[columns.pop("truth")]
    return ss.compare(truth, y_score=columns, pos_label=ODD_TEXTS[0])


def _undefined():
    return ss.evaluate(counts=[[90, 0], [10, 0]], require="recall>=0.5")


def _reports():
    four = ss.evaluate(counts=np.eye(4, dtype=int) * 40 + 5)
    return ss.compare({"four": four, "two": ss.evaluate(counts=[[90, 10], [15, 85]])})


def _cross_validate():
    from sklearn.naive_bayes import GaussianNB
    from sklearn.tree import DecisionTreeClassifier

    columns = scored()
    features = np.column_stack([columns["old"], columns["new"]])
    estimators = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(max_depth=2)}
    return ss.cross_validate(estimators, features, columns["truth"], repeats=2)


def _rank():
    rng = np.random.default_rng(0)
    results = {name: rng.normal(0.6 * at, 1, 14) for at, name in enumerate(("knn", "tree", "svm"))}
    return ss.rank({"set": [f"set {n}" for n in range(14)], **results}, task="set")


def _means():
    return ss.means(["old", "new"], data=scored(), better="higher")


def _dependence():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    return ss.dependence(x, x * x + rng.normal(size=300), resamples=200)


def _plan():
    return ss.plan("accuracy", expected=0.9, difference=0.02)


_MAKERS = {
    make.__name__.lstrip("_"): make
    for make in (
        _one_model,
        _two_models,
        _sliced,
        _class_scores,
        _multi_label,
        _twelve_models,
        _hundred_classes,
        _long_labels,
        _odd_labels,
        _odd_models,
        _undefined,
        _reports,
        _cross_validate,
        _rank,
        _means,
        _dependence,
        _plan,
    )
}
NAMES = list(_MAKERS)


@cache
def report_of(name):
    return quietly(_MAKERS[name])
