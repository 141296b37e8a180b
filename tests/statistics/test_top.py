"""The top of the list, Gini and KS, against sorting by hand, SciPy and scikit-learn."""

from itertools import permutations
from math import isnan

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from support.parts import assert_same, in_tiny_parts
from support.reading import refused
from support.reports import quietly

import surescore as ss

_random = np.random.default_rng(0)
TRUTH = (_random.random(200) < 0.3).astype(int)
SCORES, OTHER = TRUTH + _random.normal(size=(2, 200))
TIED = SCORES.round()
WEIGHTS = _random.integers(1, 5, 200)
NAMES = ["precision@top30", "recall@top10%", "lift@top25%", "ks", "gini", "lift", "selection_rate"]


def limits(estimate):
    return np.array([estimate, estimate.low, estimate.high])


def values(names, truth=TRUTH, scores=SCORES, **options):
    report = quietly(ss.evaluate, truth, y_score=scores, metrics=names, threshold=0.5, **options)
    return [report[name] for name in names]


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("precision", sk.precision_score),
        ("recall", sk.recall_score),
        ("f1", sk.f1_score),
        ("accuracy", sk.accuracy_score),
        ("mcc", sk.matthews_corrcoef),
        ("lift", lambda truth, flagged: truth[flagged].mean() / truth.mean()),
    ],
)
def test_a_metric_in_the_top_is_that_of_flagging_those_rows(name, function):
    expected = function(TRUTH, np.sort(SCORES)[-30] <= SCORES)
    assert values([f"{name}@top30", f"{name}@top15%"]) == pytest.approx([expected] * 2)


def test_the_threshold_of_the_top_is_the_last_score_reached():
    assert values(["threshold@top30"]) == [np.sort(SCORES)[-30]]


def test_tied_rows_share_the_cut_as_every_order_of_them_would():
    truth, scores = np.array([1, 1, 0, 0, 1, 0]), np.array([3.0, 2, 2, 2, 2, 1])
    hits = [truth[[0, *order][:3]].mean() for order in permutations(range(1, 5))]
    assert values(["precision@top3"], truth, scores) == pytest.approx([np.mean(hits)])


@pytest.mark.parametrize("scores", [SCORES, TIED, -SCORES, 0 * SCORES])
def test_ks_and_gini_are_scipys_and_scikit_learns(scores):
    ks = stats.ks_2samp(scores[TRUTH == 1], scores[TRUTH == 0], method="asymp").statistic
    expected = [ks, 2 * sk.roc_auc_score(TRUTH, scores) - 1]
    assert values(["ks", "gini", "auc"], scores=scores)[:2] == pytest.approx(expected)


@pytest.mark.parametrize("method", ["auto", "classic", "newcombe"])
def test_gini_has_the_interval_and_the_test_of_roc_auc(method):
    options = {"metrics": "gini,roc_auc", "groups": np.arange(200) // 4, "method": method}
    report = ss.compare(TRUTH, y_score={"a": SCORES, "b": OTHER}, **options)
    assert limits(report.get("gini", "a")) == pytest.approx(2 * limits(report.get("auc", "a")) - 1)
    gini, area = (report.get(name, "b", versus="a") for name in ("gini", "auc"))
    assert [*limits(gini), gini.p_value] == pytest.approx([*2 * limits(area), area.p_value])


@pytest.mark.parametrize("scores", [SCORES, TIED])
def test_a_row_counts_as_its_weight_or_its_count(scores):
    repeated = values(NAMES, TRUTH.repeat(WEIGHTS), scores.repeat(WEIGHTS))
    assert values(NAMES, scores=scores, sample_weight=WEIGHTS) == pytest.approx(repeated)
    counted = values(NAMES, scores=scores, counts=WEIGHTS)
    assert np.array([*map(limits, counted)]) == pytest.approx(np.array([*map(limits, repeated)]))


def test_a_note_says_what_a_number_of_rows_is_under_weights():
    options = {"y_score": SCORES, "metrics": "recall@top100"}
    report = ss.evaluate(TRUTH, sample_weight=np.full(200, 5), **options)
    assert report["recall@top100"] == pytest.approx(values(["recall@top20"])[0])
    assert "10.00% of the total weight, 1,000" in dict(report.notes)["top_of_weight"]
    assert "top_of_weight" not in dict(ss.evaluate(TRUTH, **options).notes)


def test_the_interval_allows_for_the_cut():
    """With the cut held, recall's would be a binomial's: wider, where the top is all positives."""
    random = np.random.default_rng(1)
    truths = random.random((400, 2000)) < 0.3
    scores = 2.0 * truths + random.normal(size=truths.shape)
    found = np.take_along_axis(truths, scores.argsort(axis=1)[:, -200:], 1).sum(axis=1)
    (recall,) = values(["recall@top10%"], truths[0], scores[0])
    spread = (found / truths.sum(axis=1)).std()
    assert (recall.high - recall.low) / (2 * 1.96) == pytest.approx(spread, rel=0.15)


def test_a_top_of_only_positives_is_unsure_if_the_next_rows_are_negatives():
    """With 103 positives in 1,000 rows, as few as 90 in 1,000 are plausible."""
    truth = np.arange(1000) < 103
    report = ss.evaluate(truth, y_score=-np.arange(1000.0), metrics="ppv@top10%,ppv@top1%")
    assert (report["ppv@top10%"], report["ppv@top10%"].low < 0.9) == (1, True)
    assert dict(report.notes)["top_at_corner"].startswith("For precision@top10%, the")


def test_labels_of_a_set_each_have_a_top_and_a_ks():
    names = ["ks_macro", "recall_macro@top30"]
    found = values(names, np.c_[TRUTH, TRUTH], np.c_[SCORES, OTHER])
    each = [values(["ks", "recall@top30"], scores=scores) for scores in (SCORES, OTHER)]
    assert found == pytest.approx(np.mean(each, axis=0))


def test_ks_of_noise_is_not_told_from_no_skill():
    noise = np.random.default_rng(1).random((40, 200))
    found = [values(["ks"], scores=scores)[0] for scores in noise]
    assert np.mean(found) > 0.1
    assert sum(each.low > 0 for each in found) <= 2


def test_each_slice_has_its_own_top_and_one_too_short_has_none():
    site = np.arange(200) < 20
    report = quietly(ss.evaluate, TRUTH, y_score=SCORES, by={"s": site}, metrics="recall@top30")
    small, large = (report.get("recall@top30", slice={"s": each}) for each in (True, False))
    assert large == values(["recall@top30"], TRUTH[20:], SCORES[20:])[0]
    assert isnan(small)
    assert "fewer than 30 rows" in small.reason


def test_folds_are_pooled_so_that_the_top_is_of_all_rows():
    names = ["precision@top100", "ks"]
    assert values(names, fold=np.arange(200) % 5) == pytest.approx(values(names))


def test_rules_and_other_spellings():
    rules = ["PPV @ Top 10.0 %>=20%", "lift@top20<1", "diff(recall@top1%)>-1"]
    report = ss.compare(TRUTH, y_score={"a": SCORES, "b": OTHER}, require=rules, baseline="a")
    assert [rule.status for rule in report.rules] == ["pass", "fail", "pass"]
    assert report.get("precision@top10%", "a") == values(["precision@top20"])[0]


@pytest.mark.parametrize("top", ["top0", "top101%", "top2.5", "top", "top-1", "top1e999", "top0%"])
def test_a_top_that_is_none_is_refused(top):
    with refused("names no top of the list"):
        values([f"precision@{top}"])


def test_only_label_metrics_have_a_top():
    with refused("There is no roc_auc@top5"):
        values(["roc_auc@top5"])


def test_rows_in_parts_give_the_same():
    options = {"y_score": {"a": SCORES, "b": TIED}, "metrics": [*NAMES[:5], "threshold@top30"]}
    options |= {"sample_weight": WEIGHTS, "groups": np.arange(200) // 4, "curves": True}
    expected = ss.compare(TRUTH, **options)
    with in_tiny_parts():
        assert_same(ss.compare(TRUTH, **options), expected)


def test_the_gain_curve_is_recall_in_the_top_with_nearly_its_interval():
    report = ss.evaluate(TRUTH, y_score=SCORES, metrics="recall@top20%,lift@top20%")
    curve = report.curve("gain")
    (at,) = np.flatnonzero(np.isclose(curve.selection_rate, 0.2))
    band = [curve[f"recall{end}"][at] for end in ("", "_low", "_high")]
    assert band == pytest.approx(limits(report["recall@top20%"]), abs=0.005)
    assert curve.lift[at] == pytest.approx(report["lift@top20%"])
    (line,) = (each for each in report.plot("gain").axes[0].lines if len(each.get_xdata()) > 2)
    assert line.get_ydata().tolist() == curve.recall.tolist()
