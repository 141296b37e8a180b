"""`best(m)`: the leader, allowing for its having been picked on these rows."""

import numpy as np
import pytest
from scipy import stats
from support.parts import differences, in_tiny_parts
from support.reading import refused
from support.reports import assert_none, limits, quietly
from support.samples import draw

import surescore as ss
from surescore.inference.best import allow_for_picking
from surescore.render.html import methods, page

ROWS = 200
_random = np.random.default_rng(5)
TRUTH = np.arange(ROWS) % 2
NOISE = {f"m{at}": _random.random(ROWS) for at in range(12)}
GOOD = (0.5 * TRUTH + _random.random(ROWS)) / 1.5


def unrelated(values):
    apart = np.full((len(values),) * 2, 2**0.5)
    np.fill_diagonal(apart, 0)
    return allow_for_picking(values, 1.96 * (apart + np.eye(len(values))), apart, 0.95)


def test_for_unrelated_models_the_level_is_sidaks_and_the_value_is_unbiased():
    draws = np.sort(np.random.default_rng(0).normal(size=(300, 20)))[:, ::-1]
    found = [unrelated(values) for values in draws]
    quantile = stats.norm.isf((1 - found[0].level) / 2)
    assert quantile == pytest.approx(stats.norm.ppf(0.975 ** (1 / 20)), abs=0.1)
    assert draws[:, 0].mean() > 1.7
    assert np.mean([each.value for each in found]) == pytest.approx(0, abs=0.2)


def test_the_best_of_random_models_does_not_beat_chance():
    report = ss.compare(TRUTH, y_score=NOISE)
    leader, *others = report.data["could_be_best"]["roc_auc"]
    best, plain = report["best(AUC)"], report.get("roc_auc", leader)
    assert len(others) == 11
    assert best == report.get("best(roc_auc)", leader)
    assert best.low < plain.low
    assert best.low < 0.5 < best.high == plain.high
    assert best < plain - 0.02
    assert "can't tell that from the 0.50 of no skill" in report.verdict
    assert "data fission" in methods.of(report).paragraph
    assert report == ss.compare(TRUTH, y_score=NOISE)


def test_where_lower_is_better_the_upper_limit_moves():
    report = ss.compare(TRUTH, y_score=NOISE, metrics="accuracy,error_rate")
    high, low = report["best(accuracy)"], report["best(error_rate)"]
    assert (low, low.low, low.high) == pytest.approx((1 - high, 1 - high.high, 1 - high.low))


def test_a_clear_winner_and_copies_of_one_model_cost_nothing():
    for models in {**NOISE, "good": GOOD}, dict.fromkeys(("good", "b", "c", "d"), GOOD):
        report = ss.compare(TRUTH, y_score=models, metrics="roc_auc")
        best, plain = report["best(roc_auc)"], report.get("roc_auc", "good")
        assert (best, *limits(best)) == (plain, *limits(plain))


def test_a_winner_does_not_pay_for_the_pairs_of_the_others():
    fair = (0.36 * TRUTH + NOISE["m0"]) / 1.36
    report = ss.compare(TRUTH, y_score={**NOISE, "m0": fair, "good": GOOD}, metrics="roc_auc")
    assert report.data["could_be_best"]["roc_auc"] == ["good", "m0"]
    assert limits(report["best(roc_auc)"]) == limits(report.get("roc_auc", "good"))


def test_models_that_are_alike_cost_less_than_unrelated_ones():
    def widening(alike):
        models = {
            name: alike * GOOD + (1 - alike) * np.roll(GOOD, 2 * at + 2)
            for at, name in enumerate(NOISE)
        }
        report = ss.compare(TRUTH, y_score=models, metrics="roc_auc")
        plain = report.get("roc_auc", report.data["could_be_best"]["roc_auc"][0])
        return (plain - report["best(roc_auc)"].low) / (plain - plain.low)

    assert 1 <= widening(0.97) < 1.15 < 1.3 < widening(0)


def test_the_lower_limit_is_the_leaders_own_at_a_stricter_level():
    """At 99.9% the draws cannot place the quantile, so the level is Bonferroni's."""
    groups = np.arange(ROWS) // 20
    options = {"metrics": "f1", "groups": groups}
    report = ss.compare(TRUTH, y_score=NOISE, level=0.999, **options)
    leader = NOISE[report.data["could_be_best"]["f1"][0]]
    own = ss.evaluate(TRUTH, y_score=leader, level=1 - 0.001 / 12, **options)
    assert report["best(f1)"].low == pytest.approx(own["f1"].low)


def test_every_metric_with_a_direction_has_one_that_is_no_kinder_than_the_leaders_own():
    sample = draw(2, "both").with_models(a="a", b="b", c="b")
    sample.predicted["c"], sample.scores["c"] = (
        np.roll(each["b"], 1) for each in (sample.predicted, sample.scores)
    )
    report, faults = sample.compare(), []
    for metric, close in report.data["could_be_best"].items():
        best, own = report[f"best({metric})"], report.get(metric, close[0])
        sign = 1 if report.settings["directions"][metric] == "higher" else -1
        holds = best.low <= min(own.low, best) and best.high >= max(own.high, best)
        faults += [] if holds and sign * best <= sign * own else [(metric, best, own)]
    assert_none(faults)


@pytest.mark.parametrize(
    "options",
    [
        {"fold": np.arange(ROWS) // 40},
        {"method": "bootstrap", "resamples": 100},
        {"method": "classic"},
        {"threshold": "f1"},
        {"anytime": True},
        {"prevalence": 0.2},
        {"by": np.arange(ROWS) // 100},
    ],
    ids=lambda options: next(iter(options)),
)
def test_it_follows_any_way_of_making_the_intervals(options):
    models = {name: (GOOD + NOISE[name]) / 2 for name in ("m0", "m1", "m2")}
    report = quietly(ss.compare, TRUTH, y_score=models, metrics="best(f1)", **options)
    own = report.get("f1", report.data["could_be_best"]["f1"][0])
    assert report["best(f1)"].low < own.low < report["best(f1)"] < own


def test_grades_paired_or_not_and_over_runs():
    grades = {name: NOISE[name] for name in ("m0", "m1", "m2")}
    long = {"item": np.tile(np.arange(ROWS), 12), "x": np.concatenate([*NOISE.values()])}
    long |= {"recipe": np.repeat([*grades], 4 * ROWS), "seed": np.arange(12).repeat(ROWS)}
    for report in (
        ss.means(grades, better="lower"),
        ss.means(grades, better="lower", paired=False),
        ss.means("x", data=long, better="lower", id="item", model="recipe", run="seed"),
    ):
        own = report.get("mean", report.data["could_be_best"]["mean"][0])
        assert own < report["best(mean)"] < own.high < report["best(mean)"].high


def test_rows_in_parts_agree():
    options = {"y_score": {name: NOISE[name] for name in ("m0", "m1", "m2")}, "metrics": "auc,f1"}
    options["groups"] = np.arange(ROWS) // 4
    with in_tiny_parts():
        parted = ss.compare(TRUTH, **options)
    assert "best(f1)" in parted
    assert not list(differences(parted.to_dict(), ss.compare(TRUTH, **options).to_dict()))


def test_a_rule_on_it_is_stricter_and_every_format_shows_it(tmp_path):
    plain = ss.compare(TRUTH, y_score=NOISE, metrics="roc_auc")
    leader = plain.data["could_be_best"]["roc_auc"][0]
    rule = f"roc_auc)>={plain.get('roc_auc', leader).low - 0.001:.3f}"
    report = ss.compare(TRUTH, y_score=NOISE, metrics="f1", require=f"best({rule}")
    assert [(each.model, each.status) for each in report.rules] == [(leader, "undecided")]
    report.save(tmp_path / "report.json")
    assert ss.load(tmp_path / "report.json")["best(roc_auc)"].low == report["best(roc_auc)"].low
    assert "to expect" in str(report)
    assert "to expect" not in str(plain)
    assert "to expect" in page(plain)


def test_for_a_population_it_is_the_leaders_exact_value():
    report = ss.compare(TRUTH, y_score=NOISE, metrics="best(roc_auc)", population=True)
    assert report["best(roc_auc)"] == max(report.get("roc_auc", name) for name in NOISE)


def test_refusals():
    with refused("best() cannot be used with baseline"):
        ss.compare(TRUTH, y_score=NOISE, metrics="best(f1)", baseline="m0")
    with refused("best(f1) is the leader of three or more models"):
        ss.evaluate(TRUTH, y_score=GOOD, require="best(f1)>0.5")
    with refused("as in best(f1_macro)"):
        ss.compare([0, 1, 2], {"a": [0, 1, 1], "b": [0, 0, 2], "c": [1, 1, 2]}, metrics="best(f1)")
    with refused("best() cannot be used with finished reports"):
        ss.compare({name: ss.evaluate(TRUTH, y_score=GOOD) for name in "abc"}, metrics="best(f1)")
    assert "best(roc_auc)" not in ss.compare(TRUTH, y_score=NOISE, baseline="m0")


def test_the_highest_bias_is_not_taken_for_the_best():
    truth = NOISE["m0"]
    models = {
        name: truth + NOISE["m1"] + bias for name, bias in {"a": 0, "b": 5, "c": 5.01}.items()
    }
    report = ss.compare(truth, models, metrics=["mean_error", "mae"])
    assert "best(mean_error)" not in report
    assert "the ideal is 0, and on these rows a is nearest" in report.verdict
    assert "beaten" not in report.verdict
    with refused("neither a higher nor a lower mean_error is better"):
        ss.compare(truth, models, metrics="best(mean_error)")
