"""Means over the folds of cross-validation, their intervals and their paired tests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.dataset import Dataset
from surescore.data.take import selections, take
from surescore.engines import partitioned
from surescore.errors import InputError
from surescore.inference.differences import (
    TestResult,
    normal_test,
    stricter,
    with_p_at_least,
    within,
)
from surescore.inference.distributions import Confidence, confidence
from surescore.inference.folds import FoldMean, corrected_test, fold_mean
from surescore.messages import Note, counted, option
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.closed_form import closed_form, summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.options import Options
from surescore.results.schema import FoldValues
from surescore.statistics.contrasts import bounds_apart
from surescore.summaries.groups import group_cells
from surescore.summaries.model import Summaries
from surescore.summaries.sums import sum_by

_MOST_STORED_VALUES = 100_000


class Splitting(NamedTuple):
    test_to_train: float
    """The size of a test fold over that of its training set."""
    tested_share: float = 1.0
    """The share of all rows that one repeat tests."""
    margins: Dataset | None = None
    """The same rows scored by decision functions, if some model has probabilities too."""

    def ranks_by_margin(self, metric: Metric) -> bool:
        """As scikit-learn's scorers do. Those of ROC AUC by class take probabilities."""
        if self.margins is None or metric.needs != "scores" or isinstance(metric, FunctionMetric):
            return False
        if metric.name.startswith(("roc_auc", "gini")):
            return metric.name in ("roc_auc", "gini") and len(self.margins.classes) == 2
        return "@" not in metric.name  # an operating point has a threshold on the probabilities


def check_method_suits_folds(method: str) -> None:
    if method == "bootstrap":
        raise InputError(
            "Folds share training rows, which resampling test rows cannot allow for. Leave out "
            f"{option('method', 'bootstrap')}: folds get Nadeau and Bengio's correction."
        )


class Folds:
    def __init__(self, dataset: Dataset, splitting: Splitting | None) -> None:
        assert dataset.fold is not None
        self._dataset, self._models = dataset, dataset.models
        names = dataset.fold_names
        codes = {name: code for code, name in enumerate(dict.fromkeys(each for each, _ in names))}
        repeat = partitioned.map_partitions(
            np.take, np.array([codes[each] for each, _ in names]), dataset.fold
        )
        self._by_fold, self._by_repeat = (
            list(selections(each, len(names)).values()) for each in (dataset.fold, repeat)
        )
        sizes = sum_by(dataset.fold, None, len(names))
        self._are_single_rows = np.median(sizes[sizes > 0]) == 1 and dataset.rows.count is None
        self.repeats, self.per_repeat = len(codes), len(names) / len(codes)
        if len(names) < 2 or (splitting is None and self.per_repeat < 2):
            raise InputError(
                f"{option('fold')} has only one value in a repeat, and cross-validation needs at "
                f"least two. For one test set leave out {option('fold')} and {option('repeat')}."
            )
        self.splitting = splitting or Splitting(1 / (self.per_repeat - 1))
        self.leaks = _groups_in_several_folds(dataset, repeat)
        self.values: list[FoldValues] = []

    def first_repeat(self, metrics: Sequence[Metric]) -> list[Summaries]:
        """Each row once: what is counted and shown in the confusion matrix."""
        return self._summaries(self._by_repeat[0], metrics)

    def _summaries(
        self, chosen: Ints, metrics: Sequence[Metric], paired: bool = False
    ) -> list[Summaries]:
        fold = take(Dataset(self._dataset.rows, self._models), chosen)
        return summarise(fold.rows, fold.models, self._dataset.positive, metrics, paired=paired)

    def findings(
        self,
        whole: Sequence[Summaries],
        metrics: Sequence[Metric],
        pairs: Sequence[tuple[int, int]],
        options: Options,
    ) -> Findings:
        check_method_suits_folds(options.method)
        by_fold = [
            [[metric.compute(model).value for model in fold] for metric in metrics]
            for fold in (self._summaries(chosen, metrics) for chosen in self._by_fold)
        ]
        values = [np.array(each).swapaxes(0, 1) for each in zip(*by_fold, strict=True)]
        built_in = [each for each in metrics if not isinstance(each, FunctionMetric)]
        pooled = [m for m, each in zip(metrics, values, strict=True) if self._too_small(m, each)]
        # These are also worked out on each repeat's rows, as if they were one test set.
        on_rows = pooled if options.method == "classic" else built_in
        paired, level = bool(pairs), options.level
        by_repeat = [
            closed_form(self._summaries(chosen, on_rows, paired), on_rows, pairs, "auto", level)
            for chosen in (self._by_repeat if on_rows else ())
        ]
        findings = Findings(notes=[*self.leaks, *_on_pooling(pooled)])
        sure = confidence(level, (whole[0].design.n_groups or np.inf) - 1)
        for metric, of_metric in zip(metrics, values, strict=True):
            statistics = [metric.compute(model) for model in whole]
            for a, b in [*((model, None) for model in range(len(whole))), *pairs]:
                mean = fold_mean(of_metric[a] if b is None else of_metric[a] - of_metric[b])
                repeats = [each.of(metric, a, b) for each in by_repeat if metric in on_rows]
                used = _pooled_mean(mean, repeats) if metric in pooled else mean
                tested = corrected_test(used, self.splitting.test_to_train, level)
                if repeats:
                    tested = self._no_surer_than_rows(used.value, tested, repeats, sure)
                if b is None:
                    limits = within(tested, statistics[a].bounds).interval
                    own = Estimates.of(statistics[a], limits)._replace(value=used.value)
                    findings.estimates[metric.name, a, None] = own
                    self._keep_values(metric, a, own, of_metric[a], mean.deviation)
                else:
                    tested = within(tested, bounds_apart(statistics[a], statistics[b]))
                    findings.add_difference(metric, a, b, used.value, tested)
            findings.notes += [] if metric in pooled else _undefined_folds(metric, of_metric)
        return findings

    def _too_small(self, metric: Metric, values: Floats) -> bool:
        """Whether a mean over the folds would not be the built-in metric at all."""
        mostly_undefined = np.isnan(values).mean(axis=1).min() > 0.5
        too_small = metric.size_biased or self._are_single_rows or mostly_undefined
        return bool(too_small) and not isinstance(metric, FunctionMetric)

    def _no_surer_than_rows(
        self, value: Floats, tested: TestResult, repeats: list[Estimates], sure: Confidence
    ) -> TestResult:
        """Folds can agree by luck, or all be perfect; the rows still limit what is known."""
        shrink = self.splitting.tested_share**0.5

        def mean_of(arrays: list[Floats]) -> Floats:
            return np.nan_to_num(fold_mean(np.array(arrays)).value, posinf=np.inf)

        if tests := [each.limits for each in repeats if isinstance(each.limits, TestResult)]:
            if shrink == 1:
                least = mean_of([each.least_p + 0 * value for each in tests])
                tested = with_p_at_least(tested, least, sure.level)
            error = shrink * mean_of([each.error for each in tests])
            tested = stricter(tested, normal_test(value, error**2, sure, tested.method))
            return tested._replace(error=np.maximum(tested.error, error))
        below = shrink * mean_of([each.value - each.limits.low for each in repeats])
        above = shrink * mean_of([each.limits.high - each.value for each in repeats])
        low, high = np.fmin(tested.low, value - below), np.maximum(tested.high, value + above)
        # A margin cannot be measured from infinity.
        low = np.where(np.isinf(value), mean_of([each.limits.low for each in repeats]), low)
        return tested._replace(low=low, high=high)

    def _keep_values(
        self, metric: Metric, model: int, estimates: Estimates, values: Floats, deviation: Floats
    ) -> None:
        if values.size * len(self._models) > _MOST_STORED_VALUES:
            return
        labelled = self._dataset.positive is None
        for code, by_fold, spread in zip(estimates.classes, values.T, deviation, strict=True):
            self.values.append(
                {
                    "metric": metric.name,
                    "model": self._models[model].name,
                    "label": self._dataset.classes[code] if labelled and code is not None else None,
                    "values": [_stored(each) for each in by_fold.tolist()],
                    "sd": _stored(float(spread)),
                }
            )


def _pooled_mean(mean: FoldMean, repeats: list[Estimates]) -> FoldMean:
    """The mean of the repeats' values in place of the folds', with the folds' spread."""
    value = fold_mean(np.array([each.value for each in repeats])).value
    return FoldMean(value, np.nan_to_num(mean.deviation, posinf=0), np.maximum(mean.folds, 2))


def _stored(number: float) -> float | None:
    return number if np.isfinite(number) else None


def _on_pooling(metrics: list[Metric]) -> list[Note]:
    text = (
        f"Single folds are too small for {', '.join(each.name for each in metrics)}, so the "
        "folds of each repeat were pooled in place of taking their mean."
    )
    return [Note("folds_pooled", text)] if metrics else []


def _undefined_folds(metric: Metric, values: Floats) -> list[Note]:
    folds, undefined = values.shape[1], np.isnan(values).sum(axis=1)
    most = undefined[undefined < folds].max(initial=0)
    if not most:
        return []
    text = f"{metric.name} is undefined in {most} of {folds} folds, which its mean leaves out."
    return [Note("undefined_folds", text)]


def _groups_in_several_folds(dataset: Dataset, repeat: Ints) -> list[Note]:
    rows = dataset.rows
    if rows.group is None or dataset.fold is None:
        return []

    def spread(over: Ints) -> Ints:
        cells = group_cells(rows, over, len(dataset.fold_names), None)
        return partitioned.map_partitions(lambda found: np.bincount(found.group), cells)

    split = int(np.count_nonzero(spread(dataset.fold) > spread(repeat)))
    if not split:
        return []
    text = (
        f"{counted(split, 'group')} of {rows.n_groups:,} lie in more than one fold, so models were "
        "tested on groups that they had trained on. The results are too kind: keep groups whole."
    )
    return [Note("groups_split", text)]
