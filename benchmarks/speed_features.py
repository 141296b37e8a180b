"""The speed benchmark's rows that time a feature against surescore without it."""

from functools import partial
from typing import Any

import numpy as np
from speed_rows import MILLION, Pair, Row, binary

import surescore as ss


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


def all_pairs(models: int, rows: int = 1_000, method: str = "auto") -> Pair:
    """Against evaluating each model alone. Both include the printed report."""
    truth, *scores = binary(rows, models)

    def alone() -> None:
        for one in scores:
            str(ss.evaluate(truth, y_score=one, method=method))

    return lambda: str(ss.compare(truth, y_score=dict(enumerate(scores)), method=method)), alone


def slices_with_design(rows: int = 100_000) -> Pair:
    """Two models with weights and groups, against one model on plain rows."""
    truth, *scores = binary(rows, models=2)
    random = np.random.default_rng(1)
    by, groups = {"shop_id": random.integers(0, 1_000, rows)}, random.integers(0, rows // 5, rows)
    design = {"sample_weight": random.uniform(0.5, 2, rows), "groups": groups}

    def plain() -> None:
        ss.evaluate(truth, y_score=scores[0], by=by)

    return partial(ss.compare, truth, y_score=scores, by=by, **design), plain


def ten_times_the_rows() -> Pair:
    truth, scores = binary(10 * MILLION)

    def run(rows: int) -> None:
        ss.evaluate(truth[:rows], y_score=scores[:rows])

    return partial(run, 10 * MILLION), partial(run, MILLION)


ROWS = [
    Row("run, 5e5 lines", "ours, as models", 1 / 2, partial(over_runs, as_models=True)),
    Row("run, 5e5 lines", "ours, as rows", 1 / 2, partial(over_runs, as_models=False)),
    Row("proxy, scores, 1e6 rows", "ours, without", 1 / 2, partial(with_proxy, MILLION, "y_score")),
    Row("proxy, labels, 1e6 rows", "ours, without", 1 / 2, partial(with_proxy, MILLION, "y_pred")),
    Row("anytime, 200 rows", "ours, without", 1 / 2, partial(at_any_time, 200)),
    Row("anytime, 1e5 rows", "ours, without", 1 / 2, partial(at_any_time, 100_000)),
    Row("best of 3", "ours, without", 1 / 2, partial(best_of, 3)),
    Row("best of 10", "ours, without", 1 / 2, partial(best_of, 10)),
    Row("compare 200 models", "ours, each alone", 1 / 4, partial(all_pairs, 200)),
    Row(
        "100 models, classic", "ours, each alone", 1 / 4, partial(all_pairs, 100, 1_000, "classic")
    ),
    Row("30 models, 1e5 rows", "ours, each alone", 1 / 4, partial(all_pairs, 30, 100_000)),
    Row("1,000 slices, weights, groups", "ours, one, plain", 1 / 4, slices_with_design),
    Row("ten times the rows", "ours, 1e6 rows", 1 / 13, ten_times_the_rows),
]
