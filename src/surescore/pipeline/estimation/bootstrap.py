"""Intervals and paired tests by resampling whole groups, the same draws for every model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Dataset, Model, Rows
from surescore.data.take import take
from surescore.engines.regroup import distinct
from surescore.inference import differences
from surescore.inference.bootstrap import percentile_test
from surescore.messages import Note
from surescore.metrics.function_metric import FunctionMetric
from surescore.metrics.metric import Metric
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.estimation.estimates import Estimates, Findings
from surescore.pipeline.options import Options
from surescore.progress import with_progress
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import differing_units
from surescore.summaries.sums import sum_by


def bootstrap(
    summaries: Sequence[Summaries],
    metrics: Sequence[Metric],
    pairs: Sequence[tuple[int, int]],
    options: Options,
) -> Findings:
    """One resample is held at a time."""
    findings, design = Findings(), summaries[0].design
    statistics = [[metric.compute(model) for model in summaries] for metric in metrics]
    draws = [np.empty((len(each), options.resamples, len(each[0].value))) for each in statistics]
    resamples = _resamples(summaries, metrics, options)
    for draw, resample in enumerate(with_progress(resamples, options.resamples, "Resampling")):
        for metric, into in zip(metrics, draws, strict=True):
            for model, each in enumerate(resample):
                into[model, draw] = metric.compute(each).value

    units = max(min(design.n_groups or inf, design.effective_n), 2)
    for metric, by_model, drawn in zip(metrics, statistics, draws, strict=True):
        for model, statistic in enumerate(by_model):
            tested = percentile_test(statistic.value, drawn[model], units, options.level)
            findings.estimates[metric.name, model, None] = Estimates.of(statistic, tested.interval)
        for a, b in pairs:
            value = by_model[a].value - by_model[b].value
            differing = differing_units(summaries[a], summaries[b], metric.needs != "labels", None)
            # With uneven weights, a few of the rows that differ carry the whole difference.
            evenness = design.effective_n / design.n
            carrying = differing * evenness / max(1 - evenness, 1e-12) / 2
            tested = percentile_test(
                value, drawn[a] - drawn[b], max(min(units, carrying), 2), options.level
            )
            tested = differences.at_least_sign_test(tested, differing, options.level)
            tested = differences.with_p_at_least(tested, tested.p_value, options.level)
            findings.add_difference(metric, a, b, value, tested)
        findings.notes += _undefined_draws(metric, drawn)
    return findings


def _resamples(
    summaries: Sequence[Summaries], metrics: Sequence[Metric], options: Options
) -> Iterator[list[Summaries]]:
    random = np.random.default_rng(options.random_state)
    rows, models = summaries[0].rows, [each.model for each in summaries]
    only_counts = all(m.needs == "labels" and not isinstance(m, FunctionMetric) for m in metrics)
    alike = all(each is None for each in (rows.group, rows.weight, rows.costs))
    if only_counts and alike and not rows.set_width:
        rows, models = _as_counts(rows, models)
    ungrouped = Dataset(replace(rows, group=None, n_groups=0), tuple(models))
    length, positive = len(rows.truth), summaries[0].positive
    for _ in range(options.resamples):
        if rows.group is not None:
            drawn = random.integers(rows.n_groups, size=rows.n_groups)
            times = np.bincount(drawn, minlength=rows.n_groups)[rows.group]
        elif rows.count is not None:
            total = rows.count.sum()
            times = random.multinomial(int(total), rows.count / total)
        else:
            times = np.bincount(random.integers(length, size=length), minlength=length)
        if rows.count is None:
            resample = take(ungrouped, np.arange(length).repeat(times))
        else:
            count = times * (1.0 if rows.group is None else rows.count)
            resample = take(ungrouped, times.nonzero()[0], count[times > 0])
        yield summarise(resample.rows, resample.models, positive, metrics)


def _as_counts(rows: Rows, models: list[Model]) -> tuple[Rows, list[Model]]:
    """One row for each combination of truth and answers, which is far less to draw from."""
    width = rows.n_classes + 1
    cell, cells = rows.truth, width
    for model in models:
        assert model.predicted is not None
        found, cell = distinct(cell * np.int64(width) + model.predicted, cells * width)
        cells = len(found)
    example = np.empty(cells, np.intp)
    example[cell] = np.arange(len(cell))
    merged = take(Dataset(rows, tuple(models)), example, sum_by(cell, rows.count, cells))
    return merged.rows, list(merged.models)


def _undefined_draws(metric: Metric, drawn: Floats) -> list[Note]:
    undefined = np.isnan(drawn).mean(axis=1)
    share = undefined[undefined < 1].max(initial=0)
    if share < 0.005:
        return []
    text = (
        f"{metric.name} was undefined in {share:.0%} of the resamples, which were left out. Its "
        "bootstrap interval is rough."
    )
    return [Note("undefined_resamples", text)]
