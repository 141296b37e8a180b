"""Textbook intervals against sandwich variances from numerical derivatives."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from support.formulas import LABEL_METRICS, changes, formula, table_of
from support.recipes import placement_terms
from support.reports import Z, assert_none, limits, standard_error
from support.samples import DESIGNS, draw

import surescore as ss


def sandwich_error(sample, slopes):
    """The standard error from each row's slope, and its quantile."""
    effects = slopes if sample.weights is None else slopes * sample.weights
    if sample.groups is None:
        return np.sqrt(effects @ effects), Z
    sums = np.bincount(np.unique(sample.groups, return_inverse=True)[1], effects)
    return np.sqrt(sums @ sums * len(sums) / (len(sums) - 1)), stats.t.isf(0.025, len(sums) - 1)


@pytest.mark.parametrize(
    ("classes", "design"),
    [*((2, each) for each in DESIGNS), (3, "plain"), (3, "both"), (9, "both")],
)
def test_delta_intervals_of_label_metrics(classes, design):
    sample = draw(classes, design, rows=60 * classes)

    @cache
    def slopes(metric, label, model):
        f, table = formula(metric, label), table_of(sample, model)
        by_cell = (changes(f, table, 1e-5) - changes(f, table, -1e-5)) / 2e-5
        return by_cell[sample.truth, sample.predicted[model]]

    faults, checked = [], set()
    for entry in sample.compare(metrics=LABEL_METRICS, method="wald").entries:
        metric, model, estimate, versus, label, *_ = entry
        if estimate.method not in ("delta", "wald") or label not in (None, 1) or np.isnan(estimate):
            continue
        by_row = slopes(metric, label, model) - (slopes(metric, label, versus) if versus else 0)
        error, quantile = sandwich_error(sample, by_row)
        checked.add(metric)
        if standard_error(estimate, quantile) != pytest.approx(error, rel=1e-5, abs=1e-8):
            faults.append((metric, estimate, versus, standard_error(estimate, quantile), error))
    assert_none(faults)
    assert len(checked) > 50


@pytest.mark.parametrize("design", DESIGNS)
def test_katz_interval_is_the_delta_method_on_the_logarithm(design):
    sample = draw(2, design)
    ratio, table = formula("lr_positive"), table_of(sample)
    by_cell = changes(lambda t: np.log(ratio(t)), table, 1e-7) / 1e-7
    error, quantile = sandwich_error(sample, by_cell[sample.truth, sample.predicted["a"]])
    found = sample.evaluate(metrics="lr_positive", method="katz")["lr_positive"]
    expected = ratio(table) * np.exp([-quantile * error, quantile * error])
    assert limits(found) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("design", ["plain", "grouped"])
@pytest.mark.parametrize("classes", [2, 4])
def test_delong_sums_placements_over_classes_groups_and_pairs(classes, design):
    sample = draw(classes, design, rows=120)
    metric = "roc_auc" if classes == 2 else "roc_auc_macro"

    def terms(scores):
        if classes == 2:
            return placement_terms(sample.truth == 1, scores)[1]
        return np.mean(
            [placement_terms(sample.truth == k, s)[1] for k, s in enumerate(scores.T)], 0
        )

    a, b = (terms(sample.scores[model]) for model in "ab")
    report = sample.compare(metrics=metric, method="classic")
    for estimate, slopes in (report.get(metric, "a"), a), (report.get(metric, "b", "a"), b - a):
        error, quantile = sandwich_error(sample, slopes)
        assert standard_error(estimate, quantile) == pytest.approx(error)


@pytest.mark.parametrize("design", ["plain", "weighted", "both"])
def test_score_metrics_are_near_the_sandwich_of_their_derivatives(design):
    """Only near: DeLong's variance and the jackknife's add terms of order 1 / rows."""
    sample = draw(3, design, rows=240)
    names = ["roc_auc_ovo", "log_loss", "brier", "absolute_loss", "top2_accuracy"]
    names += [
        f"{a}_{b}" for a in ("roc_auc", "average_precision") for b in ("macro", "micro", "weighted")
    ]
    weights = np.ones(240) if sample.weights is None else sample.weights
    report = sample.evaluate(metrics=names, method="wald")
    kinds, kind = np.unique(np.c_[sample.truth, sample.scores["a"]], axis=0, return_inverse=True)
    slopes = []
    for row in (np.argmax(kind == each) for each in range(len(kinds))):
        moved = weights + 1e-5 * (np.arange(240) == row)
        after = sample.evaluate(metrics=names, sample_weight=moved, groups=None, method="wald")
        slopes.append([(after[name] - report[name]) / 1e-5 for name in names])
    for name, by_row in zip(names, np.array(slopes)[kind].T, strict=True):
        error, quantile = sandwich_error(sample, by_row)
        loose = 0.12 if name.startswith("average_precision") else 0.025
        assert standard_error(report[name], quantile) == pytest.approx(error, rel=loose), name


def test_losses_get_students_interval_and_paired_test():
    sample = draw(2)
    a, b = ((sample.scores[model] - sample.truth) ** 2 for model in "ab")
    report, paired = sample.compare(metrics="brier", method="classic"), stats.ttest_rel(b, a)
    gap = report.get("brier", "b", "a")
    own = stats.ttest_1samp(a, 0).confidence_interval()
    assert limits(report.get("brier", "a")) == pytest.approx(own)
    assert (*limits(gap), gap.p_value) == pytest.approx(
        (*paired.confidence_interval(), paired.pvalue)
    )


def test_small_groups_keep_their_digits_among_billions_of_rows():
    """Two giant groups with the mix of the whole have no effect, so only the scale changes."""
    rng = np.random.default_rng(0)
    truth, answers = np.tile(rng.integers(0, 2, (2, 600)), 3)
    groups = np.concatenate([np.arange(600) // 3, np.repeat([-1, -2], 600)])

    def scaled_widths(copies):
        counts = np.repeat([1, copies, copies], 600)
        options = {"groups": groups, "counts": counts, "method": "classic"}
        report = ss.evaluate(truth, answers, metrics=["f1", "mcc"], **options)
        return [(report[name].high - report[name].low) * counts.sum() for name in ("f1", "mcc")]

    assert scaled_widths(10**8) == pytest.approx(scaled_widths(1000), rel=1e-3)
