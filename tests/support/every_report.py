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


def _clinical():
    """An outcome of 7%, and risks that are too extreme."""
    rng = np.random.default_rng(0)
    logit = rng.normal(-3, 1, 1500)
    truth = np.where(rng.random(1500) < 1 / (1 + np.exp(-logit)), "sick", "well")
    risks = 1 / (1 + np.exp(-(1.7 * logit + 1.6)))
    return ss.evaluate(truth, y_score=risks, pos_label="sick", metrics="clinical", threshold=0.1)


def _many_scores():
    """Of twelve classes the last is the weakest, and is mostly taken for the first."""
    rng, names = np.random.default_rng(0), [f"Adenocarcinoma{n}" for n in "ABCDEFGHIJKL"]
    truth = np.arange(480) % 12
    logits = rng.normal(size=(2, 480, 12)) + 4 * np.eye(12)[truth]
    logits[:, truth == 11] += 3 * (np.eye(12)[0] - np.eye(12)[11])
    scores = dict(zip(("old", "new"), logits, strict=True))
    return ss.compare(np.array(names)[truth], y_score=scores, labels=names, logits=True)


# In those that follow, models, classes, columns and slices all have odd names.
ODD, ODDER, ODDEST = ODD_TEXTS[:3]


def _numbers():
    rng = np.random.default_rng(0)
    truth, month = rng.normal(50, 10, 360), np.arange(360) % 6
    columns = {ODDEST: truth, ESCAPE: np.datetime64("2024-01") + month}
    columns[ODD] = truth + rng.normal(3, 4, 360)
    columns[ODDER] = truth + rng.normal(0, 1 + month)
    return ss.compare(ODDEST, [ODD, ODDER], data=columns, by=ESCAPE)


def _sets():
    rng = np.random.default_rng(0)
    held = rng.random((120, 3)) < 0.5
    said = held ^ (rng.random((120, 3)) < [0.4, 0.1, 0.1])
    tags = np.array([ODD, ODDER, ODDEST])
    return ss.evaluate(*([tags[row].tolist() for row in rows] for rows in (held, said)))


def _distributions():
    rng = np.random.default_rng(0)
    votes = rng.dirichlet([1, 1, 1], 60)
    scores = 0.6 * votes + 0.4 * rng.dirichlet([1, 1, 1], 60)
    return ss.evaluate(votes, y_score=scores, labels=[ODD, ODDER, ODDEST])


def _grades():
    """With win rates, and the best of three."""
    rng = np.random.default_rng(0)
    grades = {name: rng.binomial(4, 0.7 - at / 9, 90) + 1 for at, name in enumerate(ODD_TEXTS[:3])}
    metrics = ["mean", "win_rate", "best(mean)"]
    return ss.means(grades, bounds=(1, 5), better="higher", metrics=metrics)


def _gaps():
    """With a search, and a rule on every slice."""
    rng = np.random.default_rng(0)
    truth, site = np.arange(900) % 2, np.array([ODD, ODDER, ESCAPE])[np.arange(900) % 3]
    kind = rng.choice([ODD, ODDEST], 900)
    wrong = rng.random(900) < 0.05 + 0.2 * (site == ODD) + 0.3 * (kind == ODDEST)
    columns = {"truth": truth, "said": truth ^ wrong, ODDEST: site, ODDER: kind}
    options = {"by": ODDEST, "reference": {ODDEST: ODDER}, "search": [ODDER]}
    rule = "gap(accuracy)<=0.05"
    return ss.evaluate("truth", "said", data=columns, metrics="accuracy", require=rule, **options)


def _runs():
    """From a long table, in which answers are untidy or invalid."""
    rng, item = np.random.default_rng(0), np.arange(360) % 60
    truth = np.array(["yes", "no", ODDEST])[item % 3]
    said = np.where(rng.random(360) < 0.8, truth, rng.choice(["Yes ", ODD], 360))
    columns = {"truth": truth, "said": said, "item": item, ODD: np.arange(360) // 60 % 3}
    columns["recipe"] = np.repeat([ODD, ODDER], 180)
    return ss.compare("truth", "said", data=columns, model="recipe", id="item", run=ODD)


def _proxy():
    rng = np.random.default_rng(0)
    truth = rng.random(600) < 0.4
    judge, said = (truth ^ (rng.random(600) < wrong) for wrong in (0.05, 0.2))
    known, judge, said = (np.where(each, ODD, ODDER).tolist() for each in (truth, judge, said))
    columns = {"truth": known[:150] + [None] * 450, ODDEST: judge, ESCAPE: said}
    return ss.evaluate("truth", ESCAPE, data=columns, proxy=ODDEST, pos_label=ODD)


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
        _clinical,
        _many_scores,
        _numbers,
        _sets,
        _distributions,
        _grades,
        _gaps,
        _runs,
        _proxy,
    )
}
NAMES = list(_MAKERS)


@cache
def report_of(name):
    return quietly(_MAKERS[name])
