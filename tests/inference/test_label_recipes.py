"""Default intervals of label metrics against the recipes, worked out cell by cell."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import recipes
from support.formulas import changes, entropy, formula, mutual_info, table_of
from support.recipes import exact_share, freedom, one_more_row, paired_test, size_biased, tail
from support.reports import Z, limits
from support.samples import DESIGNS, draw

import surescore as ss

TABLES = [[[17, 3], [2, 8]], [[9, 0], [0, 4]], [[40, 1], [3, 0]], [[0, 5], [2, 1]]]
WIDE_TABLES = [
    [[20, 3, 1], [2, 9, 0], [4, 1, 5]],
    [[9, 0, 0], [0, 4, 0], [0, 0, 2]],
    [[9, 2, 0, 0], [1, 6, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]],
]
AGREEMENT = ["mcc", "kappa", "kappa_linear", "kappa_quadratic"]


def found(table, metric):
    return limits(ss.evaluate(counts=table, metrics=metric)[metric])


def span(metric):
    return (-1, 1) if metric in (*AGREEMENT, "youden") else (0, 1)


def test_check_values():
    assert found([[17, 3], [2, 8]], "f1") == pytest.approx((0.4993, 0.9181), abs=5e-5)
    assert found([[17, 3], [2, 8]], "mcc") == pytest.approx((0.2763, 0.8670), abs=5e-5)
    assert found([[15, 0], [0, 15]], "accuracy") == pytest.approx((0.9011, 1), abs=5e-5)
    assert found([[15, 0], [3, 12]], "accuracy") == pytest.approx((0.7456, 0.9750), abs=5e-5)
    truth, weights = [1] * 132 + [0] * 10, [1] * 132 + [50] * 10
    precision = ss.evaluate(truth, truth, sample_weight=weights)["precision"]
    assert limits(precision) == pytest.approx((0.4542, 1), abs=5e-5)


@pytest.mark.parametrize("table", TABLES)
def test_shares_and_f1_are_in_exact_form(table):
    (tn, fp), (fn, tp) = table
    shares = {"accuracy": (tp + tn, fp + fn), "precision": (tp, fp), "recall": (tp, fn)}
    shares |= {"specificity": (tn, fp), "npv": (tn, fn), "fpr": (fp, tn), "jaccard": (tp, fp + fn)}
    for metric, (hits, misses) in shares.items():
        assert found(table, metric) == pytest.approx(exact_share(hits, hits + misses)), metric
    assert found(table, "f1") == pytest.approx(
        [2 * j / (1 + j) for j in exact_share(tp, tp + fp + fn)]
    )


@pytest.mark.parametrize("table", TABLES + WIDE_TABLES)
def test_general_recipe(table):
    table = np.array(table, float)
    for metric in AGREEMENT + ["f2", "f0.5", "balanced_accuracy", "youden"] * (len(table) == 2):
        f = formula(metric)
        d = changes(f, table)
        expected = one_more_row(
            f(table), (table * d * d).sum(), d.min(), d.max(), span=span(metric)
        )
        assert found(table, metric) == pytest.approx(expected, abs=1e-7), metric


@pytest.mark.parametrize("metric", ["mcc", "kappa_quadratic"])
def test_general_recipe_where_only_the_extreme_cells_are_tried(metric):
    table, f = table_of(draw(50)), formula(metric)
    d = changes(f, table)
    expected = one_more_row(f(table), (table * d * d).sum(), d.min(), d.max(), span=(-1, 1))
    assert found(table, metric) == pytest.approx(expected, abs=1e-4)


def spreads(x, m):
    mean = np.mean(x / m)
    return np.where(m > 1, x * (m - x) / (m * np.maximum(m - 1, 1)), mean * (1 - mean))


@pytest.mark.parametrize("table", WIDE_TABLES)
@pytest.mark.parametrize(("metric", "axis"), [("balanced_accuracy", 1), ("precision_macro", 0)])
def test_macro_recall_and_precision(table, metric, axis):
    sizes = np.sum(table, axis)
    x, m = np.diag(table)[sizes > 0], sizes[sizes > 0]
    p, k = x / m, len(m)
    v = (spreads(x, m) / m).sum() / k**2
    expected = one_more_row(p.mean(), v, -max(p / (m + 1)) / k, max((1 - p) / (m + 1)) / k)
    assert found(table, metric) == pytest.approx(expected)


def macro_f1_parts(table):
    """The estimate, variance, down and up; the bias; and each cell's influence."""
    tp, k = np.diag(table), len(table)
    m = table.sum(0) + table.sum(1) - tp
    j, f1, q = tp / m, 2 * tp / (m + tp), spreads(tp, m)
    g = f1 / (m + tp)
    v = ((4 * q / ((1 + j) ** 4 * m)).sum() + 2 * g @ (table - np.diag(tp)) @ g) / k**2
    down = -np.sort(f1 - 2 * tp / (m + tp + 1))[-2:].sum() / k
    up = max(2 * (tp + 1) / (m + tp + 2) - f1) / k
    influence = np.diag(2 / (m + tp)) - g[:, None] - g
    return (f1.mean(), v, down, up), -(2 * q / ((1 + j) ** 3 * m)).sum() / k, influence


@pytest.mark.parametrize("table", [*WIDE_TABLES, TABLES[0], table_of(draw(50))])
def test_macro_f1(table):
    parts, bias, _ = macro_f1_parts(np.array(table))
    assert found(table, "f1_macro") == pytest.approx(one_more_row(*parts, bias=bias))


@pytest.mark.parametrize("table", [[[170, 30], [20, 80]], [[30, 1], [9, 1]], WIDE_TABLES[0]])
@pytest.mark.parametrize("metric", ["mutual_info", "mutual_info_share"])
def test_mutual_information(table, metric):
    table, f = np.array(table, float), formula(metric)
    n, t, truth = table.sum(), f(table), entropy(table.sum(1))
    without, added = changes(f, table, -1), changes(f, table)
    mean = (table * without).sum() / n
    v, bias = (table * (without - mean) ** 2).sum() * (n - 1) / n, (n - 1) * mean
    low, high = one_more_row(t, v, added.min(), added.max(), bias=bias, law="normal")
    unit, top = (1, np.log2(len(table))) if metric == "mutual_info" else (truth, 1)
    low -= (table == 1).sum() / n / unit
    high += Z**2 * (1 - mutual_info(table) / truth) / (n * np.log(2)) / unit
    assert found(table, metric) == pytest.approx((max(low, 0), min(high, top)))
    if metric == "mutual_info":
        corrected = ss.evaluate(counts=table, metrics="mutual_info_corrected")
        assert corrected["mutual_info_corrected"] == pytest.approx(max(t - bias, 0))


def ingredients(sample, f, models="a"):
    """For one model's f, or a difference: the value, the rows' variance, the full variance, the
    groups' effects, and each class as a stratum."""
    tables = [table_of(sample, model) for model in models]
    weights = np.ones(len(sample.truth)) if sample.weights is None else sample.weights
    members = [sample.truth == code for code in range(sample.classes)]
    one_row = np.array([size_biased(weights[rows]) for rows in members])
    influence, steps = [], []
    for model, table in zip(models, tables, strict=True):
        typical = np.where(table > 0, table_of(sample, model, 2) / np.maximum(table, 1e-300), 1)
        by_cell = changes(f, table, typical) / typical
        influence.append(by_cell[sample.truth, sample.predicted[model]])
        steps.append(changes(f, table, one_row[:, None]))
    signs = np.array([1, -1][: len(models)])
    t, by_row = signs @ [f(each) for each in tables], ((signs @ influence * weights) ** 2).sum()
    step = steps[0] if len(models) == 1 else steps[0][:, :, None] - steps[1][:, None]
    strata = [(rows, own.min(), own.max()) for rows, own in zip(members, step, strict=True)]
    if sample.groups is None:
        return t, by_row, by_row, None, strata
    groups = np.unique(sample.groups)
    without = [
        signs @ [f(table_of(sample, model, rows=sample.groups != group)) for model in models]
        for group in groups
    ]
    effects = (np.array(without) - t) * np.sqrt(1 - 1 / len(groups))
    return t, by_row, recipes.full_variance(sample, strata, by_row, effects), effects, strata


def without_heavy_row(sample, metric):
    weight, squared = table_of(sample), table_of(sample, power=2)
    excess = squared / np.maximum(weight, 1e-300) - min(squared.sum(1) / weight.sum(1))
    return changes(formula(metric), weight, -np.maximum(excess, 0))


def clustered(sample):
    """Groups that hold rows alike, so that their variance exceeds the rows'."""
    if sample.groups is None:
        return sample
    return replace(sample, groups=2 * (sample.groups % 7) + (sample.truth == sample.predicted["a"]))


@pytest.mark.parametrize("design", DESIGNS[1:])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("arrange", [lambda sample: sample, clustered], ids=["loose", "alike"])
def test_general_recipe_with_weights_and_groups(classes, design, arrange):
    sample = arrange(draw(classes, design))
    names = ["mcc", "kappa_linear"] + ["f2", "balanced_accuracy"] * (classes == 2)
    report = sample.evaluate(metrics=names)
    for metric in names:
        f = formula(metric)
        t, by_row, v, _, strata = ingredients(sample, f)
        *d, _ = recipes.pseudo_observation(sample, strata, t, span(metric), by_row, v)
        if sample.weights is not None:
            d = np.append(d, without_heavy_row(sample, metric))
        expected = one_more_row(t, v, min(d), max(d), span=span(metric), tail=tail(freedom(sample)))
        assert limits(report[metric]) == pytest.approx(expected), metric


@pytest.mark.parametrize("design", DESIGNS[1:])
@pytest.mark.parametrize("metric", ["precision", "recall"])
def test_weighted_and_grouped_shares(metric, design):
    sample = clustered(draw(2, design))
    t, by_row, v, _, strata = ingredients(sample, formula(metric))
    *_, rows = recipes.pseudo_observation(sample, strata, t, (0, 1), by_row, v)
    extra = rows * (table_of(sample, power=2).sum(1) / table_of(sample).sum(1))
    weight, squared = table_of(sample), table_of(sample, power=2) * v / by_row

    def limit(part, chance):
        sides = [((1, 1), part), ((0, 1) if metric == "precision" else (1, 0), 1 - part)]
        mean = np.array([weight[cell] + c * extra[cell[0]] for cell, c in sides])
        scale = np.array([squared[cell] + c * extra[cell[0]] ** 2 for cell, c in sides]) / mean
        share = stats.beta.ppf(chance, *(mean / scale))
        return share * scale[0] / (share * scale[0] + (1 - share) * scale[1])

    expected = limit(0.25, tail(freedom(sample))), limit(0.75, 1 - tail(freedom(sample)))
    assert limits(sample.evaluate(metrics=metric)[metric]) == pytest.approx(expected)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("classes", [2, 3])
def test_paired_general_recipe(classes, design):
    sample = clustered(draw(classes, design))
    names = ["accuracy", "mcc"] + ["f1", "precision"] * (classes == 2)
    report = sample.compare(metrics=names)
    for metric in names:
        if metric == "accuracy" and sample.weights is not None:
            continue  # Its cells are right and wrong, which have other typical weights.
        gap, (least, most) = report.get(metric, "b", "a"), span(metric)
        t, by_row, _, effects, strata = ingredients(sample, formula(metric), "ba")
        if metric == "accuracy":
            strata = [(sample.truth >= 0, *strata[0][1:])]
        v = recipes.full_variance(sample, strata, by_row, effects)
        given = sample, strata, t, (least - most, most - least), by_row
        one, full = (recipes.pseudo_observation(*given, each)[:2] for each in (None, v))
        expected = recipes.paired_under_design(sample, t, by_row, one, full, v, effects)
        assert (*limits(gap), gap.p_value) == pytest.approx(expected), metric


@pytest.mark.parametrize("classes", [3, 10])
def test_paired_macro_f1(classes):
    sample = draw(classes)
    (a, bias_a, by_cell_a), (b, bias_b, by_cell_b) = (
        macro_f1_parts(table_of(sample, model)) for model in "ab"
    )
    rows = (
        by_cell_a[sample.truth, sample.predicted["a"]],
        by_cell_b[sample.truth, sample.predicted["b"]],
    )
    v = a[1] + b[1] - 2 * np.corrcoef(rows)[0, 1] * np.sqrt(a[1] * b[1])
    step = np.abs([*a[2:], *b[2:]]).max()
    gap = sample.compare(metrics="f1_macro").get("f1_macro", "b", "a")
    expected = paired_test(b[0] - a[0], v, -step, step, bias=bias_b - bias_a)
    assert (*limits(gap), gap.p_value) == pytest.approx(expected)


@pytest.mark.parametrize("differing", [1, 3, 5])
@pytest.mark.parametrize("rows_in_group", [1, 20])
def test_few_differing_rows_or_groups_are_held_to_the_sign_test(differing, rows_in_group):
    right = np.ones((differing + 1) * rows_in_group, int)
    groups = np.arange(len(right)) // rows_in_group
    answers = {"a": right, "b": (groups == 0).astype(int)}
    gap = ss.compare(right, answers, groups=groups, metrics="accuracy").get("accuracy", "a", "b")
    assert gap.p_value >= 2.0 ** (1 - differing)
    assert gap.low <= 0
