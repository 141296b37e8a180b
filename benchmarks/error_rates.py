"""False alarms and power of the tests that the coverage study leaves out, by seeded simulation.

Usage: error_rates.py [WORD ...] [samples=N]. A word selects the parts whose name holds it.
"""

import sys
from collections import defaultdict
from itertools import product

import numpy as np
from populations import DESIGNS, Task, chosen_parts, run_cells

import surescore as ss


def rejects(report):
    return {
        e.metric: e.estimate.p_value is not None and e.estimate.p_value < 0.05
        for e in report.entries
        if e.versus
    }


def rates(samples, seed, one_sample, methods=("auto",)):
    """The share of samples in which each method finds a difference, by metric."""
    random, found = np.random.default_rng(seed), defaultdict(list)
    for _ in range(samples):
        run = one_sample(random)
        for method in methods:
            for metric, rejected in rejects(run(method)).items():
                found[metric, method].append(rejected)
    return {key: np.mean(each) for key, each in found.items()}


class Centroids:
    """A quick learner: the nearer class mean, on some of the features."""

    def __init__(self, columns):
        self.columns = columns

    def get_params(self, deep=True):
        return {"columns": self.columns}

    def set_params(self):
        return self

    def fit(self, features, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([features[y == k][:, self.columns].mean(0) for k in self.classes_])
        return self

    def decision_function(self, features):
        return (features[:, self.columns] - self.means_.mean(0)) @ (self.means_[1] - self.means_[0])

    def predict(self, features):
        return (self.decision_function(features) > 0).astype(int)


def cross_validation(rows, grouped, apart, samples):
    """Two learners that see different features, equally telling unless `apart`."""

    def one_sample(random):
        group = np.arange(rows) // (4 if grouped else 1)
        y = random.permutation(rows)[group] % 2
        noise = random.normal(size=(2, rows, 6)) / 2**0.5
        features = noise[0] + noise[1][group] + y[:, None] * np.repeat([0.7, 0.7 + apart], 3)
        learners = {"a": Centroids([0, 1, 2]), "b": Centroids([3, 4, 5])}
        saved = ss.cross_validate(
            learners,
            features,
            y,
            groups=group if grouped else None,
            metrics="accuracy",
            method="classic",
        ).predictions
        given = {"fold": "fold", "repeat": "repeat", "metrics": ["accuracy", "roc_auc", "f1"]}
        given |= {"groups": "groups"} if grouped else {}
        return lambda method: ss.compare(
            "y_true",
            ["a", "b"],
            y_score={"a": "a_score", "b": "b_score"},
            data=saved,
            method=method,
            **given,
        )

    return rates(samples, 2, one_sample, ("auto", "classic"))


def numbers(rows, skewed, paired, apart, samples):
    def one_sample(random):
        a, b = random.lognormal(size=(2, rows)) / 2 if skewed else random.normal(size=(2, rows))
        columns = {"a": a, "b": b + apart * (2 / rows) ** 0.5}
        return lambda method: ss.means(columns, paired=paired, method=method)

    return rates(samples, 3, one_sample, ("auto", "classic"))


def resampled(task, samples):
    def one_sample(random):
        truth, (a, b), design = task.draw(random, [task.auc] * 2, 0.5)
        given = {"labels": [0, 1], "metrics": ["accuracy", "f1"], "resamples": 200}
        return lambda method: ss.compare(
            truth, {"a": a > 0.5, "b": b > 0.5}, method=method, **given, **design
        )

    return rates(samples, 4, one_sample, ("bootstrap",))


def separate(task, samples):
    def one_sample(random):
        reports = {}
        for name in "ab":
            truth, (scores,), design = task.draw(random)
            reports[name] = ss.evaluate(truth, y_score=scores, labels=[0, 1], **design)
        return lambda _: ss.compare(reports)

    return rates(samples, 5, one_sample)


def many_data_sets(tasks, models, samples):
    random, found = np.random.default_rng(6), defaultdict(list)
    for _ in range(samples):
        table = {"task": np.arange(tasks)} | {
            f"m{k}": random.normal(size=tasks) for k in range(models)
        }
        smallest = defaultdict(lambda: 1.0)
        for test in ss.rank(table, task="task").tests:
            smallest[test.name] = min(smallest[test.name], test.p_adjusted or test.p_value)
        for name, p_value in smallest.items():
            found[name, "auto"].append(p_value < 0.05)
    return {key: np.mean(each) for key, each in found.items()}


def planned(metric, expected, difference, prevalence, correlation, samples):
    """The power at the size that `plan` gives for 80%."""
    asked = {"difference": difference, "prevalence": prevalence, "correlation": correlation}
    rows = int(ss.plan(metric, expected=expected, **asked)["rows"])

    def one_sample(random):
        if metric == "roc_auc":
            task = Task(rows, prevalence=prevalence)
            truth, (a, b), _ = task.draw(random, [expected, expected + difference], correlation)
            return lambda _: ss.compare(truth, y_score={"a": a, "b": b}, metrics=metric)
        truth = random.random(rows) < prevalence
        # F1 is 1 - the miss rate when there are as many false alarms as misses.
        scale = np.where(truth | (metric != "f1"), 1, prevalence / (1 - prevalence))
        first, second = scale * (1 - expected), scale * (1 - expected - difference)
        both = first * second + correlation * (first * (1 - first) * second * (1 - second)) ** 0.5
        u = random.random(rows)
        wrong = {"a": u < first, "b": (u > first - both) & (u < first - both + second)}
        return lambda _: ss.compare(truth, {k: truth ^ v for k, v in wrong.items()}, metrics=metric)

    return rates(samples, 7, one_sample)


def parts(samples):
    def designed(rows):
        return [Task(rows, design=design) for design in DESIGNS if design != "case-control"]

    folds = [(60, False, 0), (200, False, 0), (200, True, 0), (200, False, 0.5)]
    yield "cross-validation", cross_validation, [(*each, samples // 5) for each in folds]
    yield (
        "means",
        numbers,
        list(product((10, 100), (False, True), (True, False), (0, 2.8), [samples])),
    )
    yield "bootstrap", resampled, [(task, samples // 3) for task in designed(60)]
    yield "separate reports", separate, [(task, samples // 2) for task in designed(200)]
    yield "rank", many_data_sets, [(8, 3, samples), (20, 6, samples)]
    plans = [("accuracy", 0.8, 0.05, 0.5), ("accuracy", 0.95, 0.03, 0.5), ("recall", 0.7, 0.1, 0.2)]
    plans += [("f1", 0.7, 0.05, 0.2), ("roc_auc", 0.8, 0.05, 0.5), ("roc_auc", 0.9, 0.02, 0.1)]
    yield "plan", planned, [(*each, r, samples) for each in plans for r in (0, 0.5)]


def main(words):
    for name, function, cells in chosen_parts(parts, words):
        print(f"\n{name}: percent of samples with p < 0.05, as default/classic")
        for cell, found in zip(cells, run_cells(function, cells), strict=True):
            by_metric = defaultdict(list)
            for (metric, _), rate in found.items():
                by_metric[metric].append(f"{100 * rate:.1f}")
            print(" ", ", ".join(map(str, cell[:-1])))
            print(
                "     ", "  ".join(f"{k} {'/'.join(v)}" for k, v in by_metric.items()), flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
