"""Rules pass only if the whole interval meets them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reports import quietly

import surescore as ss
from surescore.pipeline.reporting.gate import parse_rules

TABLE = [[50, 0], [3, 27]]  # Recall is 0.9, from 0.7456 to 0.9750.
TRUTH = np.arange(200) % 2
MODELS = {
    name: np.r_[1 - TRUTH[:k], TRUTH[k:]] for name, k in [("old", 60), ("new", 10), ("mid", 40)]
}


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        (None, None),
        ("recall>=0.74", "pass"),
        ("recall>=0.75", "undecided"),
        ("recall>=0.97", "undecided"),
        ("recall>=0.98", "fail"),
        ("recall<0.98", "pass"),
        ("recall<=0.7", "fail"),
        (" Sensitivity > 74% ", "pass"),
        ("fnr<=3e-1", "pass"),
        ("specificity<=1", "pass"),
        ("specificity<1", "undecided"),
        ("lr_positive>=5", "pass"),
        ("f0.5>=.5", "pass"),
        (["recall>=0.5", "recall>=0.9"], "undecided"),
        (["recall>=0.9", "mcc<0", "recall>=0.5"], "fail"),
    ],
)
def test_status(rules, status):
    report = ss.evaluate(counts=TABLE, metrics="accuracy", require=rules)
    assert report.status == status
    assert (status or "no skill") in report.verdict


@pytest.mark.parametrize("rule", ["precision>=0", "precision<=1", "precision>2"])
def test_a_rule_on_an_undefined_metric_is_undecided(rule):
    assert quietly(ss.evaluate, counts=[[50, 0], [9, 0]], require=rule).status == "undecided"


def test_a_rule_on_a_metric_of_each_class_holds_for_all():
    table = [[99, 1, 0], [1, 99, 0], [50, 0, 50]]
    statuses = [ss.evaluate(counts=table, require=f"recall>={x}").status for x in (0.3, 0.5, 0.9)]
    assert statuses == ["pass", "undecided", "fail"]


def test_the_baseline_need_not_meet_the_rules():
    report = ss.compare(TRUTH, MODELS, baseline="old", require="accuracy>=0.8")
    assert [rule[1:] for rule in report.rules] == [("new", "pass"), ("mid", "undecided")]
    assert ss.compare(TRUTH, MODELS, require="accuracy>=0.8").status == "fail"


@pytest.mark.parametrize(("baseline", "status"), [(None, "pass"), ("old", "pass"), ("new", "fail")])
def test_a_difference_is_from_the_baseline_or_the_earlier_model(baseline, status):
    models = {name: MODELS[name] for name in ("old", "new")}
    assert ss.compare(TRUTH, models, baseline=baseline, require="diff(f1)>=-0.01").status == status


def test_a_difference_needs_something_to_differ_from():
    with pytest.raises(ss.InputError, match="baseline"):
        ss.compare(TRUTH, MODELS, require="diff(f1)>=0")
    with pytest.raises(ss.InputError, match="one model"):
        ss.evaluate(counts=TABLE, require="diff(f1)>=0")


@pytest.mark.parametrize(
    "rule",
    [
        *[
            "",
            "recall",
            "recall=0.9",
            "recall==0.9",
            "recall=>0.9",
            "recall>=",
            ">=0.9",
            "recal>=0.9",
        ],
        *[
            "recall>=nan",
            "recall>=1e999",
            "recall>=0,9",
            "recall>=1_0",
            "0.9<=recall",
            "recall>>0.9",
        ],
        *["recall>=0.9 and f1>=0.5", "recall>=0.9,f1>=0.5", "diff(f1>=0", "diff()>=0", "all>=0.5"],
        "recall>=0." + "9" * 1000,
        0.9,
    ],
    ids=lambda rule: str(rule)[:30],
)
def test_a_mistyped_rule_is_bad_input(rule):
    with pytest.raises(ss.InputError):
        ss.evaluate(counts=TABLE, require=rule)


@given(
    st.sampled_from(["f1", "f0.5", "recall@specificity>=0.9"]),
    st.booleans(),
    st.sampled_from([">=", "<=", ">", "<"]),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(["", " "]),
)
def test_a_rule_is_read_as_written(metric, of_difference, comparison, limit, space):
    text = space.join([f"diff({metric})" if of_difference else metric, comparison, repr(limit)])
    assert parse_rules(text) == [(text, metric, of_difference, comparison, limit, None, False)]


@given(st.lists(st.sampled_from(["f1", "diff(", ")", ">", "<", "=", "-", ".", "5", "e", "%", " "])))
def test_any_text_is_judged_or_refused(pieces):
    try:
        status = ss.evaluate(counts=TABLE, metrics="f1", require="f1>" + "".join(pieces)).status
    except ss.InputError:
        return
    assert status in ("pass", "fail", "undecided")


def test_a_gate_with_no_baseline_says_whom_it_judged():
    truth = [0, 1] * 50
    models = {"new": [0] * 100, "old": truth}
    report = ss.compare(truth, models, metrics="accuracy", require="diff(accuracy)>=0")
    assert "passes for old minus new" in report.verdict
    assert "baseline='old'" in dict(report.notes)["assumed_baseline"]


def test_an_interval_with_no_width_passes_no_gate():
    report = ss.evaluate(
        [0, 0, 1, 1], y_score=[0.1, 0.2, 0.8, 0.9], method="classic", require="auc>=0.99"
    )
    assert report.status == "undecided"


@pytest.mark.parametrize("seed", range(20))
def test_a_width_that_is_only_rounding_passes_no_gate(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(40) % 2
    report = ss.evaluate(
        truth,
        y_score=truth + random.random(40) / 2,
        sample_weight=random.lognormal(size=40),
        method="classic",
        require="roc_auc>=0.9",
    )
    assert report["roc_auc"].low == report["roc_auc"].high
    assert report.status == "undecided"


def test_a_rule_can_name_a_function_that_has_capitals():
    def HitRate(truth, predicted):
        return (truth == predicted).mean()

    rows = np.arange(100)
    rules = ["HitRate>0.5", "gap(HitRate)<0.5"]
    options = {"metrics": HitRate, "require": rules, "by": rows // 50, "resamples": 100}
    report = ss.evaluate(rows % 2, (rows % 2) ^ (rows % 7 == 0), **options)
    assert [each.status for each in report.rules] == ["pass", "pass"]
    assert report.settings["derived"] == ["gap(HitRate)"]
