"""What each kind of plot draws."""

import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from support.every_report import report_of
from support.reports import quietly

import surescore as ss
from surescore.render.plots import describe, for_page
from surescore.results import Entry, Estimate, Report

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(2, size=400)
SITE = RANDOM.choice(["east", "north", "south"], size=400)


def risks(skill):
    return 1 / (1 + np.exp(-(RANDOM.normal(size=400) + skill * (TRUTH - 0.5))))


@pytest.fixture(scope="module")
def pair():
    scores = {"old": risks(1), "new": risks(np.where(SITE == "east", -1, 4))}
    return ss.compare(
        "y",
        y_score=["old", "new"],
        data={"y": TRUTH, "site": SITE, **scores},
        by="site",
        metrics=["roc_auc", "recall", "calibration_slope", "mutual_info", "entropy_true"],
        require=["diff(roc_auc)>=-0.02", "recall>=0.6"],
    )


@pytest.fixture(scope="module")
def many_classes():
    truth = np.arange(600) % 12
    scores = RANDOM.random((600, 12))
    scores[np.arange(600), truth] += 0.1 + truth / 20
    scores /= scores.sum(axis=1, keepdims=True)
    return ss.evaluate(truth, y_score=scores, metrics=["accuracy", "roc_auc"], curves=True)


def marks(ax, gid):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]


def xs(ax, gid):
    return [points[0, 0] for points in marks(ax, gid)]


def texts(ax):
    return [text.get_text() for text in ax.texts]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def has_line(ax, x, y=None):
    return any(
        np.array_equal(line.get_xdata(), x, equal_nan=True)
        and (y is None or np.array_equal(line.get_ydata(), y, equal_nan=True))
        for line in ax.lines
    )


def test_intervals(pair):
    (ax,) = pair.plot("intervals", metric="auc").axes
    estimates = [pair.get("roc_auc", model) for model in ("old", "new")]
    assert xs(ax, "estimate") == estimates
    assert all(has_line(ax, [each.low, each.high]) for each in estimates)
    assert xs(ax, "no_skill") == [0.5, 0.5]
    assert xs(pair.plot("intervals", metric="recall", model="new").axes[0], "required") == [0.6]


def test_unlike_scales_get_their_own_axes(pair):
    shares, slope, bits = pair.plot("intervals").axes
    assert {"roc_auc", "recall (needs >= 0.6)"} <= set(texts(shares))
    assert xs(slope, "reference") == [1]
    assert "mutual_info (bits)" in texts(bits)


def test_in_given_axes_the_caption_counts_what_is_drawn(pair):
    (ax,) = pair.plot("intervals", Figure().subplots()).axes
    assert len(marks(ax, "estimate")) == 4
    assert texts(ax)[-1].replace("\n", " ").endswith("Showing 2 of 5 metrics.")


def test_infinite_and_undefined_estimates():
    entries = [
        Entry("lr_positive", "m", Estimate(np.inf, 12, np.inf)),
        Entry("f1", "m", Estimate(np.nan)),
    ]
    report = Report(verdict="", data={}, settings={}, entries=entries)
    (ax,) = report.plot("intervals").axes
    assert "inf (12.00, inf)" in texts(ax)
    assert ">" in [line.get_marker() for line in ax.lines]


def test_differences_mark_zero_and_the_margin(pair):
    (ax,) = pair.plot("differences", metric="roc_auc").axes
    gain = pair.get("roc_auc", "new", versus="old")
    assert ax.get_title("left") == "new minus old"
    assert (xs(ax, "estimate"), xs(ax, "reference"), xs(ax, "required")) == ([gain], [0], [-0.02])
    (turned,) = pair.plot("differences", metric="roc_auc", model="old").axes
    assert (xs(turned, "estimate"), xs(turned, "required")) == ([-gain], [])


def test_many_models_are_set_against_the_leader_and_the_best_are_named():
    report = ss.compare(TRUTH, y_score={f"m{skill}": risks(skill / 2) for skill in range(8)})
    (ax,) = report.plot("differences").axes
    assert ax.get_title("left") == "Each model minus m7"
    assert len(marks(ax, "estimate")) == 7
    keys = legend(report.plot("roc").axes[0])
    assert (keys[0][:3], keys[3]) == ("m7:", "5 other models")


def test_confusion():
    (ax,) = ss.evaluate(counts=[[50, 10], [15, 25]]).plot("confusion").axes
    assert texts(ax)[:8] == ["50", "50.0%", "10", "10.0%", "15", "15.0%", "25", "25.0%"]
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.yaxis_inverted()) == ("Predicted", "True", True)


def test_with_many_classes_the_commonest_mistakes():
    counts = np.diag([50] * 20)
    perfect = ss.evaluate(counts=counts)
    assert "No row is predicted wrongly." in texts(perfect.plot("confusion").axes[0])
    counts[3, 7], counts[5, 1] = 2, 9
    (ax,) = ss.evaluate(counts=counts).plot("confusion").axes
    assert texts(ax)[:4] == ["5 \u2192 1", "9 (0.9%)", "3 \u2192 7", "2 (0.2%)"]


def test_roc_and_pr_mark_the_confusion_matrix(pair):
    tn, fp, fn, tp = pair.confusion("new").ravel()
    (roc,), (pr,) = (pair.plot(kind, model="new").axes for kind in ("roc", "pr"))
    curve = pair.curve("roc", "new")
    assert has_line(roc, curve.fpr, curve.tpr)
    assert len(roc.patches) == len(pr.collections) == 1
    assert marks(roc, "operating_point")[0][0] == pytest.approx([fp / (fp + tn), tp / (tp + fn)])
    assert marks(pr, "operating_point")[0][0] == pytest.approx([tp / (tp + fn), tp / (tp + fp)])
    assert pr.lines[0].get_drawstyle() == "steps-pre"
    assert pr.lines[-1].get_ydata() == pytest.approx([TRUTH.mean()] * 2)


def test_models_differ_in_more_than_colour(pair):
    (ax,) = pair.plot("roc").axes
    old, old_point, new, new_point, _ = ax.lines
    assert old.get_linestyle() != new.get_linestyle()
    assert old_point.get_marker() != new_point.get_marker()
    assert pair.plot("pr", model="new").axes[0].lines[0].get_color() == new.get_color()


def test_the_weakest_classes_are_named(many_classes):
    weakest = min(range(12), key=lambda label: many_classes.get("roc_auc", label=label))
    keys = legend(many_classes.plot("roc").axes[0])
    assert keys[0].startswith(f"{weakest}: roc_auc")
    assert keys[3] == "9 other classes, no weaker by roc_auc"
    (ax,) = many_classes.plot("roc", label="7").axes
    assert has_line(ax, many_classes.curve("roc", label=7).fpr)


def test_threshold(pair):
    old, new = pair.plot("threshold").axes
    assert legend(old) == ["precision", "recall", "f1", "In use: 0.5"]
    assert marks(new, "operating_point")[1][0] == pytest.approx([0.5, pair.get("recall", "new")])


def test_tiny_scores_get_a_logarithmic_axis():
    report = ss.evaluate(TRUTH, y_score=risks(2) ** 8, threshold=0.01)
    assert report.plot("threshold").axes[0].get_xscale() == "log"


def test_calibration_and_decision(pair):
    curve = pair.curve("calibration", "old")
    assert has_line(pair.plot("calibration").axes[0], curve.predicted, curve.observed)
    curve, (ax,) = pair.curve("decision", "old"), pair.plot("decision").axes
    assert has_line(ax, curve.threshold, curve.net_benefit)
    assert has_line(ax, curve.threshold, curve.treat_all)
    assert legend(ax)[-2:] == ["Treat all", "Treat none"]


def test_the_risks_of_a_rare_outcome_fill_their_plots():
    report = report_of("clinical")
    assert report.plot("decision").axes[0].get_xlim()[1] < 0.4
    curve, (ax,) = report.curve("calibration"), report.plot("calibration").axes
    joined = np.isin(curve.predicted, ax.lines[0].get_xdata())
    assert curve.rows[joined].min() >= 5 > curve.rows[~joined].min()
    assert curve.rows[joined].sum() > 0.85 * curve.rows.sum()


def test_the_bars_under_the_calibration_curve_count_the_rows():
    scores = risks(2)
    (ax,) = ss.evaluate(TRUTH, y_score=scores).plot("calibration").axes
    (bars,) = (each for each in ax.collections if each.get_gid() == "risks")
    heights = np.array([top[1] - foot[1] for foot, top in bars.get_segments()])
    rows = np.histogram(scores, 25, (0, 1))[0]
    assert heights / heights.max() == pytest.approx(rows / rows.max(), abs=0.05)


def test_plots_use_the_words_of_the_tables():
    for kind in "roc", "pr", "gain", "threshold":
        drawn = " ".join(for_page(report_of("clinical"), kind)).lower()
        assert "sensitivity" in drawn
        assert not re.search("recall|precision", drawn)


def test_the_weakest_class_is_named_though_no_metric_is_by_class():
    keys = legend(report_of("many_scores").plot("roc", model="new").axes[0])
    assert keys[0] == "AdenocarcinomaL (weakest by f1)"


def test_empty_slices_leave_room_for_those_that_can_be_measured():
    site = np.r_[np.arange(25).repeat(40), [25] * 24]
    truth = np.r_[[0] * 1000, [0, 1] * 12]
    asked = {"y_score": RANDOM.random(1024), "metrics": "roc_auc"}
    report = quietly(ss.evaluate, truth, by=[f"site {n}" for n in site], **asked)
    (ax,) = report.plot("slices").axes
    assert len(xs(ax, "estimate")) == 2
    assert "It is undefined in 25." in describe(report, "slices")
    assert "site 25" in str(report)


def test_slices(pair):
    (ax,) = pair.plot("slices", model="new").axes
    sites = [pair.get("roc_auc", "new", slice={"site": site}) for site in sorted(set(SITE))]
    assert xs(ax, "estimate") == [pair.get("roc_auc", "new"), *sites]
    assert texts(ax)[2].startswith("site=east (")
    assert texts(ax)[3].endswith("worse than the rest")


def test_folds():
    report = ss.evaluate(TRUTH, risks(2) > 0.5, fold=np.arange(400) % 5, metrics=["accuracy"])
    (ax,) = report.plot("folds").axes
    assert has_line(ax, report.data["fold_values"][0]["values"])
    assert ax.get_title("left") == "accuracy over 5 folds"


def test_ranks_join_what_cannot_be_told_apart():
    results = {"a": [4, 3] * 10, "b": [3, 4.5] * 10, "c": [2, 1] * 10, "d": [1, 2] * 10}
    report = ss.rank({"task": list(range(20)), **results}, task="task")
    (ax,) = report.plot("ranks").axes
    assert [bar[:, 0].tolist() for bar in marks(ax, "tied")] == [[1.5, 1.5], [3.5, 3.5]]
    assert marks(ax, "critical")[0][1, 0] == 1 + report["critical_difference"]
    assert "Bars: a to b; c to d." in describe(report, "ranks")


@pytest.mark.parametrize(
    "metrics",
    [
        ["mutual_info", "mutual_info_share"],
        ["mutual_info", "entropy_true"],
        ["conditional_entropy", "entropy_true"],
        ["mutual_info", "conditional_entropy"],
    ],
)
def test_information_from_any_two_of_its_parts(metrics):
    (ax,) = ss.evaluate(counts=[[45, 5], [5, 45]], metrics=metrics).plot("information").axes
    explained = 1 - ss.information.binary_entropy(0.1)
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([1, explained])


def test_dependence(pair):
    picture = {"x": "age", "y": "kind", "x_edges": [0, 5, 10, 15], "y_labels": ["a", "b"]}
    report = replace(pair, data={"picture": picture | {"counts": [[4, 0], [1, 0], [0, 4]]}})
    (ax,) = report.plot("dependence").axes
    assert ax.collections[0].get_array().tolist() == [[1, 0.625, None], [None, None, 1]]
    assert (ax.get_xlabel(), ax.get_xlim()) == ("age", (0, 15))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b"]


def test_a_description_holds_the_numbers(pair):
    gain = pair.get("roc_auc", "new", versus="old")
    assert f"{gain:+.2f} (" in describe(pair, "differences", metric="roc_auc")
    assert "at the threshold in use" in describe(pair, "roc")


@pytest.mark.parametrize("tiniest", [1e-190, 1e-323])
def test_tiny_scores_are_drawn_without_a_warning(tiniest):
    scores = np.geomspace(tiniest, 0.9, 12)
    ax = Figure(figsize=(1, 1)).subplots()
    ss.evaluate([1, 0, 1] * 4, y_score=scores).plot("threshold", ax=ax)
    ax.figure.draw_without_rendering()
    assert 0 < ax.get_xlim()[0] < 1e-180
