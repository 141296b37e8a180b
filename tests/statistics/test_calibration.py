import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit
from support.reports import notes, quietly, standard_error
from support.scores import groups, risks, weights

import surescore as ss

LOGISTIC = ["calibration_intercept_joint", "calibration_slope", "calibration_intercept"]


@pytest.mark.parametrize("weight", [None, weights()], ids=["plain", "weighted"])
@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_slope_and_intercepts_are_a_logistic_regressions(weight):
    truth, scores = risks()
    report = ss.evaluate(
        truth, y_score=scores, sample_weight=weight, metrics=LOGISTIC, method="classic"
    )
    options = {"family": sm.families.Binomial(), "var_weights": weight}
    joint = sm.GLM(truth, sm.add_constant(logit(scores)), **options).fit(cov_type="HC0", tol=1e-12)
    held = sm.GLM(truth, np.ones(300), offset=logit(scores), **options).fit(
        cov_type="HC0", tol=1e-12
    )
    assert [report[name] for name in LOGISTIC] == pytest.approx([*joint.params, *held.params])
    assert [standard_error(report[name]) for name in LOGISTIC] == pytest.approx(
        [*joint.bse, *held.bse]
    )


def test_logits_give_what_their_probabilities_give():
    truth, scores = risks(digits=9)
    names = [*LOGISTIC, "ece", "observed_expected", "net_benefit"]
    of_logits = ss.evaluate(truth, y_score=logit(scores), logits=True, metrics=names)
    of_risks = ss.evaluate(truth, y_score=scores, metrics=names)
    assert [of_logits[name] for name in names] == pytest.approx([of_risks[name] for name in names])


def test_a_risk_of_exactly_zero_counts_as_a_rounded_one():
    truth, scores = risks()
    zeroed, nudged = (np.where(np.arange(300) < 9, each, scores) for each in (0, 0.0005))
    slopes = [
        ss.evaluate(truth, y_score=each, metrics="calibration_slope")["calibration_slope"]
        for each in (zeroed, nudged)
    ]
    assert slopes[0] == pytest.approx(slopes[1])


@pytest.mark.parametrize("scores", [[0.1, 0.2, 0.8, 0.9], [0.4] * 4, [0.1, 0.5, 0.5, 0.9]])
def test_scores_that_separate_the_classes_or_never_vary_have_no_slope(scores):
    report = quietly(ss.evaluate, [0, 0, 1, 1], y_score=scores, metrics=LOGISTIC)
    assert "no overlap" in report["calibration_slope"].reason
    assert np.isfinite(report["calibration_intercept"])


def test_ece_puts_both_ends_in_a_bin():
    # Bins: {0, 0.05} with one event, {0.1} with none, {0.9, 1} with one.
    report = ss.evaluate([1, 0, 0, 1, 0], y_score=[0, 0.05, 0.1, 0.9, 1], metrics="ece")
    assert report["ece"] == pytest.approx((0.95 + 0.1 + 0.9) / 5)


def test_ece_of_many_classes_is_of_the_top_label():
    scores = [[0.75, 0.2, 0.05], [0.1, 0.72, 0.18], [0.3, 0.25, 0.45]]
    report = ss.evaluate([0, 2, 2], y_score=scores, labels=[0, 1, 2], metrics="ece")
    assert report["ece"] == pytest.approx((abs(1 - 0.75 - 0.72) + 0.55) / 3)


def test_eces_interval_reaches_zero_only_for_true_risks():
    random, reaches_zero = np.random.default_rng(0), []
    for _ in range(20):
        scores = random.random(3000)
        truth = random.random(3000) < scores
        honest, low = (
            ss.evaluate(truth, y_score=s, metrics="ece")["ece"] for s in (scores, scores**2)
        )
        reaches_zero.append(honest.low == 0 < honest)
        assert 0.12 < low.low < low.high < 0.21  # The truth is 1/6.
    assert sum(reaches_zero) >= 19


def test_observed_over_expected_and_net_benefit():
    truth, scores = risks()
    report = ss.evaluate(
        truth,
        y_score=scores,
        sample_weight=weights(),
        groups=groups(),
        threshold=0.2,
        metrics="clinical",
    )
    gains = np.where(truth, 1, -0.25)
    assert report["observed_expected"] == pytest.approx(weights() @ truth / (weights() @ scores))
    assert report["net_benefit"] == pytest.approx(
        np.average(gains * (scores >= 0.2), weights=weights())
    )
    assert report["net_benefit"].chance == pytest.approx(np.average(gains, weights=weights()))


@pytest.mark.parametrize(
    ("power", "said"), [(3, "too extreme (overconfident)"), (0.3, "too timid"), (1, None)]
)
def test_the_verdict_says_what_is_wrong_with_the_risks(power, said):
    truth, scores = risks(1500)
    odds = (scores / (1 - scores)) ** power
    report = ss.evaluate(truth, y_score=odds / (1 + odds), metrics=["roc_auc", "calibration_slope"])
    assert (f"The risks are {said}." in report.verdict) if said else "risks" not in report.verdict
    assert "undefined" not in notes(report)


@pytest.mark.parametrize("easy", [10**10, 10**11])
def test_the_slope_among_billions_of_easy_rows(easy):
    """Two risks, so the fitted line passes through both observed log odds."""
    table = {"y": [0, 1, 0, 1], "risk": [0.01, 0.01, 0.95, 0.95], "n": [easy, 55, 75, easy]}
    report = ss.evaluate("y", y_score="risk", counts="n", data=table, metrics="calibration_slope")
    slope = (np.log(easy / 75) + np.log(easy / 55)) / (np.log(19) + np.log(99))
    assert report["calibration_slope"] == pytest.approx(slope, rel=1e-9)
