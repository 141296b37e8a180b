"""Time surescore, checks and intervals included, against its peers' bare numbers.

Usage: python benchmarks/speed.py [WORD...]    Words select the rows whose names hold them.

Ours and the peer's take turns, and each keeps its best time, so that a busy moment costs both
alike. Only ratios within one run mean anything. Exits with 1 if a target is missed.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rapidstats.metrics
import speed_files
from sklearn import metrics as sk
from speed_rows import MILLION, Pair, Row, Work, binary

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


def over_runs(*, as_models: bool) -> Pair:
    """Two recipes of five runs, against the same lines as ten models, or as two longer ones."""
    truth, *scores = binary(rows := 50_000, models=10)
    line = np.arange(10 * rows)
    table = {"y": np.tile(truth, 10), "score": np.concatenate(scores), "item": line % rows}
    table |= {"seed": line // rows, "recipe": line // (5 * rows), "pooled": line % (5 * rows)}
    without = {"id": "item", "model": "seed"} if as_models else {"id": "pooled", "model": "recipe"}

    def work(**options: Any) -> None:
        ss.compare("y", y_score="score", data=table, baseline="0", curves=False, **options)

    return partial(work, id="item", model="recipe", run="seed"), partial(work, **without)


def best_of(models: int) -> Pair:
    """Equal models, so that all contend. A population's report does the same work but for best."""
    truth, *scores = binary(50_000, models)

    def work(**options: Any) -> None:
        ss.compare(truth, y_score=dict(enumerate(scores)), curves=False, **options)

    return work, partial(work, population=True)


def with_proxy(rows: int, argument: str) -> Pair:
    """Against the same rows with the whole truth. One row in 100 is labelled."""
    truth, scores = binary(rows)
    judge = truth ^ (np.random.default_rng(1).random(rows) < 0.05)
    answers = {argument: scores if argument == "y_score" else (scores >= 0.5).astype(np.int64)}

    def work(given: np.ndarray, **options: Any) -> None:
        str(ss.evaluate(given, **answers, **options).notes)

    few = np.where(np.arange(rows) % 100, np.nan, truth)
    return partial(work, few, proxy=judge), partial(work, truth * 1.0)


def at_any_time(rows: int) -> Pair:
    truth, *scores = binary(rows, models=2)

    def work(anytime: bool) -> None:
        str(ss.compare(truth, y_score=scores, anytime=anytime).verdict)

    return partial(work, True), partial(work, False)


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
        finder = Slicefinder(alpha=0.95, k=5, max_l=2, verbose=False).fit(columns, wrong * 1.0)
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


def ten_times_the_rows() -> Pair:
    truth, scores = binary(10 * MILLION)

    def run(rows: int) -> None:
        ss.evaluate(truth[:rows], y_score=scores[:rows])

    return partial(run, 10 * MILLION), partial(run, MILLION)


_RAPID = rapidstats.metrics.roc_auc
_WORDS = np.array([f"class_{letter}" for letter in "abcdefghij"])
ROWS = [
    Row("roc_auc, 1e6 rows", "sklearn", 8, partial(one_metric, "roc_auc", MILLION)),
    Row("roc_auc, 1e6 rows", "rapidstats", 2, partial(one_metric, "roc_auc", MILLION, _RAPID)),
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
        Row(f"200 rows, {metric}", "sklearn", 2, partial(one_metric, metric, 200))
        for metric in ("accuracy", "f1", "mcc", *FROM_SCORES)
    ),
    Row("1,000 classes, roc_auc_macro", "sklearn", 8, many_classes),
    Row("1,000 slices, f1 and roc_auc", "pandas, sklearn", 8, many_slices),
    Row("gap and ratio, 6 slices", "fairlearn", 100, gaps),
    Row("search, 20 columns", "sliceline", 30, search),
    Row("run, 5e5 lines", "ours, as models", 1 / 2, partial(over_runs, as_models=True)),
    Row("run, 5e5 lines", "ours, as rows", 1 / 2, partial(over_runs, as_models=False)),
    Row("proxy, scores, 1e6 rows", "ours, without", 1 / 2, partial(with_proxy, MILLION, "y_score")),
    Row("proxy, labels, 1e6 rows", "ours, without", 1 / 2, partial(with_proxy, MILLION, "y_pred")),
    Row("anytime, 200 rows", "ours, without", 1 / 2, partial(at_any_time, 200)),
    Row("anytime, 1e5 rows", "ours, without", 1 / 2, partial(at_any_time, 100_000)),
    Row("best of 3", "ours, without", 1 / 2, partial(best_of, 3)),
    Row("best of 10", "ours, without", 1 / 2, partial(best_of, 10)),
    *speed_files.ROWS,
    Row("command, start to end", "import sklearn", 1.5, command_start),
    Row("ten times the rows", "ours, 1e6 rows", 1 / 13, ten_times_the_rows),
]


def turn(work: Work) -> tuple[float, Any]:
    """The best time and the value. Quick work is repeated, or it would only ever run cold."""
    times: list[float] = []
    while sum(times) < 0.02:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
    return min(times), value


def best_times(pair: Pair, seconds: float = 2.0) -> tuple[float, float]:
    """The best of at least three turns each, and of more for as long as `seconds` allows."""
    turns, end = [], time.perf_counter() + seconds
    while len(turns) < 3 or time.perf_counter() < end:
        times, (ours, peers) = zip(*map(turn, pair), strict=True)
        turns.append(times)
        if peers is not None:
            np.testing.assert_allclose(ours, peers, rtol=1e-9, err_msg="The values differ.")
    return min(ours for ours, _ in turns), min(peer for _, peer in turns)


def main(words: list[str]) -> int:
    rows = [row for row in ROWS if all(word.lower() in row.name.lower() for word in words)]
    if not rows:
        sys.exit(f"No row's name holds {' and '.join(words)}.")
    print(f"{'work':30}{'peer':16}{'ours, ms':>10}{'peer, ms':>12}{'ratio':>8}{'target':>8}")
    missed = False
    for row in rows:
        ours, peer = best_times(row.prepare())
        ratio = peer / ours
        holds = ratio >= row.target
        missed |= not holds
        # A target below 1 is a limit on how much longer ours may take.
        shown, target = (
            (ratio, f">= {row.target:g}")
            if row.target >= 1
            else (1 / ratio, f"<= {1 / row.target:g}")
        )
        print(
            f"{row.name:30}{row.peer:16}{1000 * ours:10,.3f}{1000 * peer:12,.3f}{shown:8.1f}"
            f"{target:>8}  {'holds' if holds else 'MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
