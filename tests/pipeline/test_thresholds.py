from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk
from support.reports import assert_same, figures, notes, quietly
from support.scores import groups, risks, weights

import surescore as ss

TUNING = np.arange(300) % 2 == 0
GOALS = {
    "f1": sk.f1_score,
    "f2": partial(sk.fbeta_score, beta=2),
    "accuracy": sk.accuracy_score,
    "youden": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "f1_macro": partial(sk.f1_score, average="macro"),
    "error_rate": sk.accuracy_score,
}


def best_by_search(value_at, scores):
    """The highest of the thresholds with the greatest value."""
    values = {
        each: round(value_at(scores >= each), 11) for each in [np.inf, *np.unique(scores)[::-1]]
    }
    return max(values, key=values.get)


@pytest.mark.parametrize("goal", GOALS)
def test_the_best_threshold_is_the_one_that_a_search_finds(goal):
    truth, scores = risks(digits=1)
    report = ss.evaluate(
        truth, y_score=scores, threshold=goal, tune_on=TUNING, sample_weight=weights()
    )
    measure = partial(GOALS[goal], truth[TUNING], sample_weight=weights()[TUNING])
    assert report["threshold"] == best_by_search(
        lambda flagged: measure(flagged * 1), scores[TUNING]
    )
    assert (report.data["rows"], report.data["tuning_rows"]) == (150, 150)
    assert report.settings["threshold_from"] == "tune_on"


@pytest.mark.parametrize(
    "floor", ["precision>=0.8", "specificity >= 90%", "recall>=0.9", "fpr<=0.2"]
)
def test_a_floor_is_met_with_the_most_to_show_for_it(floor):
    truth, scores = risks()
    sick = truth[TUNING] == 1

    def worth(flagged):
        recall, specificity = flagged[sick].mean(), 1 - flagged[~sick].mean()
        if floor.startswith("recall"):
            return specificity if recall >= 0.9 else -1
        precision = sick[flagged].mean() if flagged.any() else 0
        met = {"p": precision >= 0.8, "s": specificity >= 0.9, "f": specificity >= 0.8}[floor[0]]
        return recall if met else -1

    report = ss.evaluate(truth, y_score=scores, threshold=floor, tune_on=TUNING)
    assert report["threshold"] == best_by_search(worth, scores[TUNING])


def test_the_cheapest_threshold_with_a_cost_for_each_row():
    truth, scores = risks()
    amount = np.random.default_rng(1).integers(1, 30, 300)
    report = ss.evaluate(truth, y_score=scores, cost={"fp": 4, "fn": amount}, tune_on=TUNING)
    stakes = np.where(truth, amount, 4)
    chosen = best_by_search(
        lambda flagged: -stakes[TUNING] @ (flagged != truth[TUNING]), scores[TUNING]
    )
    assert report["threshold"] == chosen
    assert report["cost"] == pytest.approx((stakes * ((scores >= chosen) != truth))[~TUNING].mean())
    by_class = np.bincount(truth[~TUNING], stakes[~TUNING])
    assert report["cost"].chance == pytest.approx(by_class.min() / 150)


def test_a_given_threshold_is_priced_and_not_moved():
    report = ss.evaluate(
        [1, 1, 0, 0], y_score=[0.9, 0.2, 0.6, 0.1], threshold=0.5, cost={"fp": 1, "fn": 7}
    )
    assert (report["cost"], report.settings["threshold_rule"]) == (2, None)


@pytest.mark.parametrize("logits", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_printed_threshold_gives_back_its_counts(dtype, logits):
    truth, scores = risks(digits=15)
    given = {"y_score": scores.astype(dtype), "logits": logits}
    tuned = ss.evaluate(truth, threshold="f1", **given)
    printed = tuned.verdict.rpartition(" is ")[2].rstrip(".")
    assert ss.evaluate(truth, threshold=printed, **given).confusion() == tuned.confusion().tolist()


def test_cross_fitting_takes_away_what_choosing_adds():
    gains = []
    for seed in range(15):
        truth, scores = risks(80, seed, skill=0.5, digits=6)
        fair = quietly(ss.evaluate, truth, y_score=scores, threshold="youden")
        kind = quietly(
            ss.evaluate, truth, y_score=scores, threshold=fair["threshold"], metrics="youden"
        )
        gains.append(kind["youden"] - fair["youden"])
        assert fair["youden"].low <= kind["youden"].low
        assert fair["youden"].high >= kind["youden"].high
    assert np.mean(gains) > 0.04
    assert fair.settings["threshold_from"] == "cross_fit"
    assert "cross_fitted" in notes(fair)


def test_cross_fitting_keeps_groups_whole():
    # Copies of a row that fell into other folds would choose the threshold that judges it.
    truth, scores = risks(60, skill=0.5, digits=6)
    once = ss.evaluate(truth, y_score=scores, threshold="youden", groups=np.arange(60) // 2)
    copies = ss.evaluate(
        truth.repeat(20),
        y_score=scores.repeat(20),
        threshold="youden",
        groups=np.arange(1200) // 40,
    )
    ungrouped = ss.evaluate(truth.repeat(20), y_score=scores.repeat(20), threshold="youden")
    assert copies["youden"] == pytest.approx(once["youden"])
    assert ungrouped["youden"] > copies["youden"]


@pytest.mark.parametrize("grouped", [False, True])
def test_cross_fitting_does_not_depend_on_row_order(grouped):
    truth, scores = risks(digits=1)
    reports = [
        ss.evaluate(
            truth[at], y_score=scores[at], threshold="f1", groups=groups()[at] if grouped else None
        )
        for at in (slice(None), slice(None, None, -1))
    ]
    assert_same(*map(figures, reports))


def test_each_model_gets_its_own_threshold():
    truth, scores = risks()
    report = ss.compare(truth, y_score={"a": scores, "b": scores / 2}, threshold="f1")
    assert report.get("threshold", "b") == report.get("threshold", "a") / 2
    assert report.get("f1", "b", versus="a").p_value == 1


def test_a_floor_that_is_not_shown_or_not_met_is_said():
    truth, scores = risks()
    close = ss.evaluate(truth, y_score=scores, threshold="precision>=0.8", tune_on=TUNING)
    assert "cannot show that precision>=0.8" in notes(close)["floor_not_shown"]
    easy = ss.evaluate(truth, y_score=scores, threshold="precision>=0.1", tune_on=TUNING)
    assert "floor_not_shown" not in notes(easy)
    never = quietly(ss.evaluate, truth, y_score=1 - scores, threshold="precision>=0.9")
    assert (never["threshold"], never["recall"]) == (np.inf, 0)
    assert "floor_not_met" in notes(never)


def test_groups_on_both_sides_of_the_tuning_rows_are_noted():
    truth, scores = risks()
    report = ss.evaluate(truth, y_score=scores, threshold="f1", tune_on=TUNING, groups=groups())
    assert "groups_split" in notes(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": "roc_auc"}, "No threshold can be chosen by roc_auc"),
        ({"threshold": "precison>=0.5"}, "Did you mean 'precision'"),
        ({"threshold": "precision>=50"}, "from 0 to 1"),
        ({"threshold": "precision<=0.5"}, "It takes >="),
        ({"threshold": "precision=0.5"}, "not a floor"),
        ({"threshold": "cost"}, "what each error costs"),
        ({"threshold": float("nan")}, "must be a number"),
        ({"tune_on": TUNING}, "without a threshold to choose"),
        ({"threshold": "f1", "tune_on": risks()[0] == 1}, "needs both classes"),
        ({"metrics": "cost"}, "price of each error"),
    ],
)
def test_bad_goals_are_refused(options, message):
    truth, scores = risks()
    with pytest.raises(ss.InputError, match=message):
        ss.evaluate(truth, y_score=scores, **options)


def test_net_benefit_is_not_given_at_a_threshold_that_the_data_chose():
    truth, scores = risks()
    assert "net_benefit" not in ss.evaluate(
        truth, y_score=scores, threshold="f1", metrics="clinical"
    )
    with pytest.raises(ss.InputError, match="risk at which you would act"):
        ss.evaluate(truth, y_score=scores, threshold="f1", metrics="net_benefit")


def test_huge_logits_are_still_ranked_as_given():
    truth, scores = risks()
    names = ["recall@specificity>=0.9", "partial_auc@specificity>=0.9"]
    raw, logits = (
        ss.evaluate(truth, y_score=scores + 60, logits=each, metrics=names)
        for each in (False, True)
    )
    assert [logits[name] for name in names] == [raw[name] for name in names]
    assert "saturated_logits" in notes(logits)


@pytest.mark.parametrize(
    ("rule", "message"), [("fpr<=5", "per cent"), ("threshold>=0.1", "no interval")]
)
def test_rules_that_could_never_decide_are_refused(rule, message):
    truth, scores = risks()
    with pytest.raises(ss.InputError, match=message):
        ss.evaluate(truth, y_score=scores, require=rule)


def test_a_threshold_in_per_cent_is_noted():
    truth, scores = risks()
    assert "threshold_out_of_reach" in notes(
        quietly(ss.evaluate, truth, y_score=scores, threshold=50)
    )


def test_a_cross_fitted_model_fares_the_same_whoever_it_is_compared_with():
    truth, scores = risks()
    both = ss.compare(truth, y_score={"a": risks(skill=0.5)[1], "b": scores}, threshold="f1")
    assert both.get("f1", "b") == ss.evaluate(truth, y_score=scores, threshold="f1")["f1"]


def test_training_rows_among_the_judges_are_noted():
    truth, scores = risks()
    data = {"y_true": truth, "y_score": scores, "split": ["train", "valid", "test"] * 100}
    report = ss.evaluate(data=data, threshold="f1", tune_on="split==valid")
    assert "'test' and 'train'" in notes(report)["mixed_splits"]


def test_a_floor_that_the_judging_rows_refute_is_said_to_be_missed():
    truth, scores = risks()
    shifted = np.where(TUNING, scores, scores[::-1].clip(0.6))
    report = ss.evaluate(truth, y_score=shifted, threshold="precision>=0.8", tune_on=TUNING)
    assert "is not met" in notes(report)["floor_missed"]


@pytest.mark.parametrize("seed", range(6))
def test_a_threshold_tuned_on_float32_flags_the_same_rows_however_they_are_saved(seed):
    random = np.random.default_rng(seed)
    truth = random.random(200) < 0.4
    scores = ((random.random(200) + truth / 2) / 1.5).astype(np.float32)
    tuned = ss.evaluate(truth, y_score=scores, threshold="f1")
    for saved in scores, scores.astype(float), scores.astype(str).astype(float):
        again = ss.evaluate(truth, y_score=saved, threshold=tuned["threshold"], metrics="f1")
        assert again.confusion() == tuned.confusion()
