"""The speed benchmark's rows against other libraries' bare numbers."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import rapidstats.metrics
import scors
from sklearn import metrics as sk
from speed_rows import MILLION, Pair, Row, binary

import surescore as ss


def _on_labels(function: Callable[..., float], **options: Any) -> Callable[..., float]:
    return lambda truth, scores: function(truth, scores >= 0.5, **options)


SKLEARN = {
    "roc_auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
    "accuracy": _on_labels(sk.accuracy_score),
    "balanced_accuracy": _on_labels(sk.balanced_accuracy_score),
    "precision": _on_labels(sk.precision_score),
    "recall": _on_labels(sk.recall_score),
    "specificity": _on_labels(sk.recall_score, pos_label=0),
    "f1": _on_labels(sk.f1_score),
    "mcc": _on_labels(sk.matthews_corrcoef),
}
FROM_SCORES = ("roc_auc", "average_precision", "log_loss", "brier")


def one_metric(metric: str, rows: int, peer: Callable[..., float] | None = None) -> Pair:
    truth, scores = binary(rows)
    if metric not in FROM_SCORES:
        scores = (scores >= 0.5).astype(np.int64)
    answers = {"y_score" if metric in FROM_SCORES else "y_pred": scores}
    return (
        lambda: ss.evaluate(truth, **answers, metrics=metric)[metric],
        partial(peer or SKLEARN[metric], truth, scores),
    )


def macro_f1(names: np.ndarray) -> Pair:
    random = np.random.default_rng(0)
    codes, guesses = random.integers(0, len(names), (2, MILLION))
    truth, predicted = names[codes], names[np.where(random.random(MILLION) < 0.7, codes, guesses)]
    return (
        lambda: ss.evaluate(truth, predicted, metrics="f1_macro")["f1_macro"],
        lambda: sk.f1_score(truth, predicted, average="macro"),
    )


def default_evaluate() -> Pair:
    truth, scores = binary(MILLION)

    def ours() -> list[float]:
        return [entry.estimate for entry in ss.evaluate(truth, y_score=scores).entries]

    names = [entry.metric for entry in ss.evaluate(truth, y_score=scores).entries]
    return ours, lambda: [SKLEARN[name](truth, scores) for name in names]


def default_of_numbers() -> Pair:
    truth, noise = np.random.default_rng(0).normal(size=(2, MILLION))
    predicted, peers = (
        truth + noise,
        (sk.mean_absolute_error, sk.root_mean_squared_error, sk.r2_score),
    )

    def ours() -> list[float]:
        return [entry.estimate for entry in ss.evaluate(truth, predicted).entries[:3]]

    return ours, lambda: [peer(truth, predicted) for peer in peers]


def two_aucs(*, design: bool) -> Pair:
    truth, *scores = binary(MILLION, models=2)
    models = dict(zip("ab", scores, strict=True))
    random = np.random.default_rng(1)
    weight = random.uniform(0.5, 2, MILLION) if design else None
    groups = random.integers(0, MILLION // 10, MILLION) if design else None

    def ours() -> list[float]:
        report = ss.compare(
            truth, y_score=models, metrics="roc_auc", sample_weight=weight, groups=groups
        )
        return [report.get("roc_auc", model) for model in models]

    return ours, lambda: [sk.roc_auc_score(truth, one, sample_weight=weight) for one in scores]


def many_classes(rows: int = 50_000, classes: int = 1_000) -> Pair:
    random = np.random.default_rng(0)
    truth = random.permutation(np.arange(rows) % classes)
    scores = random.exponential(size=(rows, classes))
    scores[np.arange(rows), truth] *= 5
    scores /= scores.sum(axis=1, keepdims=True)
    return (
        lambda: ss.evaluate(truth, y_score=scores, metrics="roc_auc_macro")["roc_auc_macro"],
        lambda: sk.roc_auc_score(truth, scores, multi_class="ovr"),
    )


def many_slices() -> Pair:
    truth, scores = binary(MILLION)
    shop = pd.Categorical(np.random.default_rng(1).integers(0, 1_000, MILLION))
    frame = pd.DataFrame({"y_true": truth, "y_score": scores, "shop": shop})
    names = ("f1", "roc_auc")

    def ours() -> list[float]:
        report = ss.evaluate(data=frame, by="shop", metrics=names)
        return [entry.estimate for entry in report.entries if entry.slice]

    return ours, lambda: [
        SKLEARN[name](part["y_true"], part["y_score"])
        for _, part in frame.groupby("shop")
        for name in names
    ]


def gaps() -> Pair:
    from fairlearn import metrics as fair

    truth, scores = binary(100_000)
    predicted, race = (
        (scores >= 0.5).astype(np.int64),
        np.random.default_rng(1).integers(0, 6, 100_000),
    )
    rates = {
        "selection_rate": fair.selection_rate,
        "fpr": fair.false_positive_rate,
        "fnr": fair.false_negative_rate,
        "precision": sk.precision_score,
    }

    def ours() -> list[list[float]]:
        report = ss.evaluate(truth, predicted, by={"race": race}, metrics="fairness", reference=0)
        return [
            [report.get(f"{kind}({name})", slice={"race": other}) for name in rates]
            for kind in ("gap", "ratio")
            for other in range(1, 6)
        ]

    def peer() -> pd.DataFrame:
        frame = fair.MetricFrame(
            metrics=rates, y_true=truth, y_pred=predicted, sensitive_features=race
        )
        base, others = frame.by_group.iloc[0], frame.by_group.iloc[1:]
        return pd.concat([others - base, others / base])

    return ours, peer


def search() -> Pair:
    from sliceline.slicefinder import Slicefinder

    random = np.random.default_rng(0)
    truth, columns = random.integers(0, 2, 100_000), random.integers(0, 8, (100_000, 20))
    wrong = random.random(100_000) < np.where((columns[:, 3] == 1) & (columns[:, 7] == 2), 0.4, 0.1)
    frame = pd.DataFrame(columns).add_prefix("c").assign(y_true=truth, y_pred=truth ^ wrong)

    def ours() -> list[int]:
        report = ss.evaluate(data=frame, metrics="accuracy", search=True)
        return list(report.data["found"][0]["slice"].values())

    def peer() -> list[int]:
        finder = Slicefinder(alpha=0.99, k=5, max_l=2, verbose=False).fit(columns, wrong * 1.0)
        return [value for value in finder.top_slices_[0] if value is not None]

    return ours, peer


def command_start() -> Pair:
    folder = tempfile.TemporaryDirectory()  # Removed when `run`, which holds it, is dropped.
    table = np.column_stack(list(binary(1_000)))
    path = Path(folder.name, "rows.csv")
    np.savetxt(path, table, fmt="%d,%.6f", header="y_true,y_score", comments="")

    def run(*words: str | Path) -> None:
        subprocess.run(words, cwd=folder.name, check=True, stdout=subprocess.DEVNULL)

    return (
        partial(run, Path(sys.executable).with_name("surescore"), "evaluate", path),
        partial(run, sys.executable, "-c", "import sklearn.metrics"),
    )


def by_polars_ds(rows: int) -> Pair:
    truth, scores = binary(rows)
    frame = pl.DataFrame({"truth": truth.astype(np.uint32), "scores": scores})
    ours, _ = one_metric("roc_auc", rows)
    return ours, lambda: frame.select(polars_ds.query_roc_auc("truth", "scores")).item()


_RAPID = rapidstats.metrics.roc_auc
_WORDS = np.array([f"class_{letter}" for letter in "abcdefghij"])
ROWS = [
    Row("roc_auc, 1e6 rows", "sklearn", 8, partial(one_metric, "roc_auc", MILLION)),
    Row("roc_auc, 1e6 rows", "rapidstats", 2, partial(one_metric, "roc_auc", MILLION, _RAPID)),
    Row("roc_auc, 1e6 rows", "scors", 1, partial(one_metric, "roc_auc", MILLION, scors.roc_auc)),
    Row("roc_auc, 1e6 rows", "polars-ds", 1, partial(by_polars_ds, MILLION)),
    Row("roc_auc, 1e7 rows", "sklearn", 8, partial(one_metric, "roc_auc", 10 * MILLION)),
    Row("roc_auc, 1e7 rows", "rapidstats", 2, partial(one_metric, "roc_auc", 10 * MILLION, _RAPID)),
    Row("f1, 1e6 rows", "sklearn", 15, partial(one_metric, "f1", MILLION)),
    Row("f1_macro, 10 classes", "sklearn", 15, partial(macro_f1, np.arange(10))),
    Row("f1_macro, text labels", "sklearn", 10, partial(macro_f1, _WORDS)),
    Row("default evaluate, 1e6 rows", "sklearn", 12, default_evaluate),
    Row("evaluate numbers, 1e6 rows", "sklearn", 1, default_of_numbers),
    Row("compare two AUCs", "sklearn", 7, partial(two_aucs, design=False)),
    Row("compare, weights and groups", "sklearn", 3, partial(two_aucs, design=True)),
    *(
        Row(f"200 rows, {metric}", "sklearn", 3, partial(one_metric, metric, 200))
        for metric in ("accuracy", "f1", "mcc", *FROM_SCORES)
    ),
    Row("1,000 classes, roc_auc_macro", "sklearn", 8, many_classes),
    Row("1,000 slices, f1 and roc_auc", "pandas, sklearn", 8, many_slices),
    Row("gap and ratio, 6 slices", "fairlearn", 100, gaps),
    Row("search, 20 columns", "sliceline", 30, search),
    Row("command, start to end", "import sklearn", 1.5, command_start),
]
