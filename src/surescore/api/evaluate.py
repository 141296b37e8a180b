"""How good is this model, and how sure is that?"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from surescore.api.call import LEVEL, RESAMPLES, Call
from surescore.inputs import read_dataset
from surescore.results import Report


def evaluate(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    proxy: Any = None,
    counts: Any = None,
    target: str | None = None,
    separator: str | None = None,
    pos_label: Any = None,
    labels: Any = None,
    ignore_label: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    reference: Any = None,
    search: Any = None,
    id: str | Sequence[str] | None = None,
    model: str | None = None,
    run: str | None = None,
    where: Any = None,
    fold: Any = None,
    repeat: Any = None,
    metrics: Any = None,
    threshold: float | str | None = None,
    tune_on: Any = None,
    cost: Mapping[str, Any] | None = None,
    curves: bool | None = None,
    logits: bool = False,
    low_is_positive: bool = False,
    prevalence: float | None = None,
    population: bool = False,
    missing: str = "error",
    sheet: str | None = None,
    require: str | Sequence[str] | None = None,
    anytime: bool | int = False,
    save_rows: str | os.PathLike[str] | None = None,
    level: float = LEVEL,
    method: str = "auto",
    resamples: int = RESAMPLES,
    random_state: int = 0,
    memory_limit: int | str | None = None,
    n_jobs: int | None = None,
) -> Report:
    """How good is this model, and how sure is that?

    A column is an array or, when `data` is given, a name in it.

    >>> report = evaluate(counts=[[17, 3], [2, 8]])
    >>> round(report["f1"], 4), round(report["f1"].low, 4), round(report["f1"].high, 4)
    (0.7619, 0.4993, 0.9181)

    Args:
        y_true: The true labels. For several a row, a list or set in each cell, or a matrix of 0
            and 1. For a distribution, a matrix of shares.
        y_pred: The predicted labels.
        y_score: For two classes one column, higher meaning positive; for more, a column for each
            class, or in each row a dict of class to score or a list of label and score records.
            Scores between 0 and 1 count as probabilities.
        data: A frame (lazy ones and Spark's too), a DuckDB relation, or a path, folder, glob or
            list of paths.
        proxy: A cheap stand-in for the truth on every row, such as a judge's verdict. `y_true` is
            then given on a random few rows, and missing on the rest. The results are those of the
            truth, however biased the proxy, and narrower the more often it agrees.
        counts: A confusion matrix (rows true, columns predicted, negative first), or a column
            that says how many identical rows each row stands for.
        target: What the truth is: "classes", "numbers", "distributions" or "sets". By default it
            follows from the input, and the heading says which.
        separator: The text between the items of a set, such as "|", in the truth and predictions.
        pos_label: The positive class. Known for 0/1, -1/1, false/true, no/yes and
            negative/positive.
        labels: The classes, in order. By default those in `y_true`, sorted.
        ignore_label: Leave out, and count, the rows whose truth is this, such as -100.
        sample_weight: Sampling weights. Multiplying them all by a constant changes nothing, except
            that in a number of top rows, as in `precision@top500`, a row counts as its weight.
        groups: Rows with the same value are not independent: a patient, a user, a document.
        by: Columns to slice by, beside the whole. Numbers are cut into quartiles, dates by month.
            "race:sex" crosses two.
        reference: The slice to set the others against, as `{"race": "Caucasian"}`. It adds
            `gap(m)` and `ratio(m)` for every metric.
        search: True, or columns: look for slices of one or two conditions in which the first
            metric is worse, and keep those that other rows confirm.
        id: The column, or columns, on which to join the files. `solution.target` then names the
            column `target` of `solution.csv`.
        model: In a long table, the column that names the model. Its rows are joined on `id`.
        run: The column that tells a model's training runs apart, such as the seed. Estimates are
            means over the runs, and intervals count the luck of both rows and runs.
        where: Keep only these rows: "split==test", "split!=train", a list of such, or a true/false
            column. The others are counted, and need not be valid.
        fold: The fold of saved cross-validation predictions.
        repeat: The repeat of saved cross-validation predictions.
        metrics: Names, "all", "clinical", "fairness", or functions `f(y_true, y_pred_or_score)`,
            which are bootstrapped. The first is the verdict's. By default up to eight that fit the
            input. With `by`, also `gap(m)`, `ratio(m)`, `trend(m)` and `new_slice(m)`.
        threshold: A score at or above it is positive; 0.5 for probabilities. Or a metric to make
            best ("f1"), or a floor ("precision>=0.5") at which to find the most positives.
        tune_on: The rows that choose the threshold ("split==valid"), which are then left out.
            Without it, each row is judged at a threshold chosen on the others.
        cost: What a false positive and a false negative cost, each a number or a column:
            `{"fp": 5, "fn": "amount"}`. The threshold of least cost is chosen, unless one is given.
        curves: Whether to keep curves. By default yes, but for named metrics on over 100,000
            scores.
        logits: Whether the scores are logits.
        low_is_positive: Low scores mean positive, as in a credit score. A score at or below a
            threshold is then positive, and none is taken as a probability.
        prevalence: Report as if this share of the rows, and of each slice, were positive. It is
            taken as known.
        population: The rows or `counts` are all there is, or are shares or percentages. Values are
            exact, with no intervals; differences and rules go by value.
        missing: "error", or "drop" to leave out, and count, the rows with a missing value.
        sheet: The sheet of a workbook.
        require: Rules such as "recall>=0.9", which the whole interval must meet.
            "each(recall)>=0.9" holds every slice to it.
        anytime: True, or the number of rows planned: intervals, p-values and rules then hold
            however often you look as rows arrive. They are at their best near the planned size,
            which for True is 500 rows or groups.
        save_rows: A .csv or .parquet file for the rows that the model got wrong, or on which
            models differ: the worst first, with all their columns.
        level: The confidence level.
        method: "auto", "classic" (the textbook's), "bootstrap", or one method's name.
        resamples: How many resamples a bootstrap draws.
        random_state: The seed of a bootstrap, and of the folds that choose a threshold.
        memory_limit: Files, relations and lazy frames too large for this much memory ("2GB" by
            default) are worked on in parts, with the same results.
        n_jobs: How many cores to use; by default up to 8.
    """
    return Call("evaluate", locals()).run(read_dataset)
