"""The metrics of numbers: values against scikit-learn and SciPy, and the laws of their limits."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import median_absolute_error
from support import parts
from support.laws import assert_sound, assert_tests_match_intervals
from support.numbers import DESIGNS, PEERS, table
from support.reading import refused
from support.reports import assert_same, figures, limits, notes, quietly

import surescore as ss
from surescore.summaries.median import weighted_median

DATA = table()


def compare(data=DATA, **options):
    return ss.compare("y", ["a", "b"], data=data, **{"metrics": list(PEERS)} | options)


@pytest.mark.parametrize("method", ["auto", "classic", "bootstrap"])
@pytest.mark.parametrize("design", ["plain", "both"])
def test_values_and_no_skill(design, method):
    report = compare(**DESIGNS[design], method=method, resamples=100)
    y, weights = DATA["y"], None if design == "plain" else DATA["w"]
    for name, peer in PEERS.items():
        a, b = (peer(y, DATA[model], sample_weight=weights) for model in "ab")
        assert report.get(name, "a") == pytest.approx(a, rel=1e-12)
        assert report.get(name, "b", versus="a") == pytest.approx(b - a, rel=1e-10)
    mean = np.full(len(y), np.average(y, weights=weights))
    expected = {name: PEERS[name](y, mean, sample_weight=weights) for name in list(PEERS)[1:5]}
    expected["mae"] = np.average(abs(y - y[:, None]), 1, weights).min()
    assert {name: report.get(name, "a").chance for name in expected} == pytest.approx(expected)
    assert_sound(report)
    assert_tests_match_intervals(report)


def test_the_defaults_and_other_names():
    y, p = [3, -0.5, 2, 7], [2.5, 0.0, 2, 8]
    report = ss.evaluate(y, p)
    assert report.settings["metrics"] == ["mae", "rmse", "r2", "mean_error"]
    assert (report["absolute_loss"], report["mean_error"]) == (0.5, 0.25)
    assert "numbers" in str(report)
    assert ss.evaluate(y, p, metrics="all").settings["metrics"] == list(PEERS)
    assert ss.evaluate(y, p, metrics="absolute_loss", require="absolute_loss<9").status == "pass"


def test_limits_worked_out_by_hand():
    x = np.arange(1.0, 11)
    report = ss.evaluate(0 * x, x, metrics="mae,mse,rmse")
    assert limits(report["mae"]) == pytest.approx((3.2902, 8.0650), abs=1e-4)
    assert limits(report["mse"]) == pytest.approx((18.290, 104.242), abs=1e-3)
    assert limits(report["rmse"]) == pytest.approx(np.sqrt(limits(report["mse"])))
    r2 = ss.evaluate(x, x + np.array([1, -1] * 4 + [1, -2]), metrics="r2")["r2"]
    assert limits(r2) == pytest.approx((0.6942, 0.9354), abs=1e-4)


def test_classic_methods_are_scipys():
    report, (y, a, b) = compare(method="classic"), (DATA[name] for name in "yab")
    for name, loss in ("mae", abs), ("mse", np.square), ("mean_error", np.positive):
        own = stats.ttest_1samp(loss(a - y), 0).confidence_interval()
        assert limits(report.get(name, "a")) == pytest.approx(tuple(own))
        paired = stats.ttest_rel(loss(b - y), loss(a - y))
        assert report.get(name, "b", versus="a").p_value == pytest.approx(paired.pvalue)
    fisher = stats.pearsonr(y, a).confidence_interval()
    assert limits(report.get("pearson", "a")) == pytest.approx(tuple(fisher))


def test_rmse_and_mse_share_their_test():
    report = compare(groups="g")
    root, square = (report.get(name, "b", versus="a") for name in ("rmse", "mse"))
    assert root.p_value == pytest.approx(square.p_value)
    assert root.low / root == pytest.approx(square.low / square)


@pytest.mark.parametrize("name", ["r2", "pearson"])
def test_the_variance_of_a_difference_is_that_of_numerical_derivatives(name):
    data = table(40)
    y, n = data["y"], 40

    def gap(weights):
        a, b = (PEERS[name](y, data[model], sample_weight=weights) for model in "ab")
        return b - a

    influence = np.array([gap(1 + 1e-6 * row) - gap(np.ones(n)) for row in np.eye(n)]) / 1e-6
    error = np.sqrt((influence**2).sum() * n / (n - 1))
    found = compare(data, method="classic", metrics=name).get(name, "b", versus="a")
    assert found.high - found == pytest.approx(stats.t.isf(0.025, n - 1) * error, rel=1e-4)


def test_counts_are_repeated_rows():
    repeated = {name: column.repeat(DATA["n"]) for name, column in DATA.items()}
    found, expected = compare(counts="n", groups="g"), compare(repeated, groups="g")
    assert_same(figures(found), figures(expected))


@pytest.mark.parametrize("design", ["plain", "both"])
def test_in_parts(design):
    options = {"metrics": "all", "by": "site", **DESIGNS[design]}
    with parts.in_tiny_parts():
        found = compare(**options)
    parts.assert_same(found, compare(**options))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["spread", "tied", "sorted", "periodic"])
def test_the_median_of_many_rows(kind, weighted):
    random = np.random.default_rng(0)
    values = random.lognormal(size=50_001)
    values = {
        "spread": values,
        "tied": values.round(),
        "sorted": np.sort(values),
        "periodic": values
        + 100 * (np.arange(len(values)) % 12 == 0),  # The sample sees only these.
    }[kind]
    weight = random.lognormal(0, 2, len(values)) if weighted else None
    expected = np.quantile(values, 0.5, weights=weight, method="inverted_cdf")
    assert weighted_median(values, weight) == expected


def test_what_never_varies():
    y = DATA["y"]
    flat = quietly(ss.evaluate, np.full(120, 0.1), y, metrics="all")
    assert flat["r2"].reason == "the truth never varies"
    assert np.isnan(quietly(ss.evaluate, y, np.full(120, 0.1), metrics="pearson")["pearson"])
    perfect = ss.evaluate(y, y.copy(), metrics="all")
    assert (perfect["mae"], perfect["r2"], perfect["pearson"]) == pytest.approx((0, 1, 1))
    assert 0 < perfect["mae"].high < perfect["mae"].chance
    for report in flat, perfect, quietly(ss.compare, y, {"a": y + 1, "b": y + 1}, metrics="all"):
        assert_sound(report)


def test_a_function_gets_the_numbers():
    report = compare(metrics=[median_absolute_error], resamples=100, target="numbers")
    assert report.get("median_absolute_error", "a") == median_absolute_error(DATA["y"], DATA["a"])

    def mae(y, p):
        return float(np.mean(abs(y - p)))

    assert ss.evaluate([1, 2, 3], [1, 3, 3], metrics=mae, resamples=100)["mae"] == 1 / 3


def test_the_note_on_a_few_rows_and_the_remark_on_bias():
    wild = DATA["b"] + 90 * (np.arange(120) == 7)
    report = compare(DATA | {"b": wild})
    assert "squared error of b: in effect 1 of the 120" in notes(report)["few_rows_carry_error"]
    report = compare()
    assert "few_rows_carry_error" not in notes(report)
    assert report.verdict.endswith("The predictions of b are too high on the whole.")


def test_a_slice_is_flagged_for_its_errors_and_not_for_its_narrow_range():
    data = table(900)
    data["band"] = np.digitize(data["b"], [47, 55])
    data["b"] = data["b"] - 1 + 5 * (data["site"] == 2)
    report = ss.evaluate("y", "b", data=data, by=["site", "band"])
    flagged = {
        (*each["slice"].items(), flag["metric"], flag["outcome"])
        for each in report.data["slices"]
        for flag in each["flags"]
    }
    assert {(("site", 2), "mae", "worse"), (("site", 2), "mean_error", "higher")} <= flagged
    assert all(where[0] == "site" for where, *_ in flagged)


@pytest.mark.parametrize("target", [None, "numbers"])
@pytest.mark.parametrize(
    "given",
    [{"pos_label": 1}, {"logits": True}, {"cost": {"fp": 1, "fn": 2}}, {"threshold": 0.5}],
    ids=str,
)
def test_options_for_classes_are_refused_by_name(given, target):
    with refused(*given, "cannot be used with"):
        ss.evaluate("y", "a", data=DATA, target=target, **given)


def test_metrics_of_the_other_target_are_refused():
    with refused("f1 is not for numbers", "target"):
        ss.evaluate("y", "a", data=DATA, metrics="mae,f1")
    with refused("mae is only for numbers", "target"):
        ss.evaluate([0, 1], [0, 1], metrics="mae", target="classes")
    with refused("y_score cannot be used", "y_pred"):
        ss.evaluate("y", y_score="a", data=DATA, metrics="mae")


@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_the_unit_changes_only_the_unit(unit):
    scaled = DATA | {name: DATA[name] * unit for name in "yab"}
    found, expected = (compare(data, **DESIGNS["both"]) for data in (scaled, DATA))
    for own, usual in zip(found.entries, expected.entries, strict=True):
        factor = unit ** {"mse": 2, "r2": 0, "pearson": 0}.get(own.metric, 1)
        assert np.divide(limits(own.estimate), factor) == pytest.approx(limits(usual.estimate))


def test_r2_finds_no_winner_that_the_squared_errors_do_not():
    random = np.random.default_rng(0)
    for _ in range(20):
        truth = random.normal(size=100)
        a, b = truth + 0.3 * random.normal(size=(2, 100))
        truth[0], a[0], b[0] = 30, random.uniform(5, 30), random.uniform(5, 30)
        report = ss.compare(truth, {"a": a, "b": b}, metrics=["r2", "mse"])
        r2, mse = (report.get(metric, "b", "a").p_value for metric in ("r2", "mse"))
        assert r2 >= mse * (1 - 1e-9)


def test_classes_and_numbers_mixed_up_are_told_so():
    with pytest.raises(ss.InputError, match=r"clinical.* is for classes"):
        ss.evaluate([1.5, 2.2, 3.1], [1.1, 2.9, 3.3], target="numbers", metrics="clinical")
    with pytest.raises(ss.InputError, match="which metrics were asked for"):
        ss.evaluate(list("abab"), list("abba"), metrics="mae")
