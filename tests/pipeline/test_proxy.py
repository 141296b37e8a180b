"""`proxy`: the estimate against PPI++ written out by hand, and all that a report says of it."""

import re
from math import nan

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from support.reading import refused
from support.reports import quietly

import surescore as ss
from surescore.cli.app import run
from surescore.render.html import methods

ROWS, LABELS = 2000, 200
_random = np.random.default_rng(6)
TRUTH = _random.integers(0, 2, ROWS)
KNOWN = np.arange(ROWS) < LABELS
_scores = {
    name: 1 / (1 + np.exp(lead / 2 - lead * TRUTH - _random.normal(size=ROWS)))
    for name, lead in (("a", 1.2), ("b", 1.7))
}
DATA = pd.DataFrame(
    {
        "y": np.where(KNOWN, TRUTH, nan),
        "judge": TRUTH ^ (_random.random(ROWS) < 0.03),
        **_scores,
        **{f"said_{name}": 1 * (scores >= 0.5) for name, scores in _scores.items()},
        "site": _random.choice(["north", "south"], ROWS),
        "batch": np.arange(ROWS) // 4,
    }
)
GRADES = pd.DataFrame(
    {
        f"{who}_{name}": (DATA[f"said_{name}"] == DATA[column]) * 1.0 + 0 * DATA[column]
        for who, column in (("human", "y"), ("judge", "judge"))
        for name in "ab"
    }
)
HUMAN, JUDGE = ["human_a", "human_b"], ["judge_a", "judge_b"]


def limits(report):
    return np.array(
        [(each.estimate, each.estimate.low, each.estimate.high) for each in report.entries]
    )


def test_the_check_value():
    truth, judge = [0] * 10 + [1] * 40 + [None] * 950, [0] * 8 + [1] * 850 + [0] * 142
    graded = ss.means(truth, proxy=judge)
    for found in graded["mean"], ss.evaluate(truth, [1] * 1000, proxy=judge)["accuracy"]:
        assert (found, found.low, found.high) == pytest.approx((0.809, 0.7204, 0.8877), abs=5e-5)
    facts = graded.data["proxy"]
    assert (graded.data["rows"], facts["labelled"], facts["agreement"]) == (
        1000,
        50,
        {"values": 0.96},
    )
    assert facts["estimates"][0]["proxy_alone"] == pytest.approx(0.85)
    assert graded.verdict.endswith(
        "The proxy agrees with 96.0% of the 50 true labels and makes them worth about 94; alone it "
        "would say 0.85."
    )


@pytest.mark.parametrize(
    ("metric", "function"),
    [
        ("f1", sk.f1_score),
        ("mcc", sk.matthews_corrcoef),
        ("balanced_accuracy", sk.balanced_accuracy_score),
        ("f1_macro", lambda *both: sk.f1_score(*both, average="macro")),
        ("roc_auc", sk.roc_auc_score),
    ],
)
def test_the_estimate_is_the_labelled_rows_less_a_share_of_the_proxys_error(metric, function):
    answers, judge = DATA["b" if metric == "roc_auc" else "said_b"], DATA["judge"]
    true, judged = (function(each[KNOWN], answers[KNOWN]) for each in (TRUTH, judge))
    report = ss.evaluate("y", y_score="b", data=DATA, proxy="judge", metrics=metric)
    twentieths = 20 * (true - report[metric]) / (judged - function(judge, answers))
    assert twentieths == pytest.approx(round(twentieths))
    assert 6 <= twentieths <= 20.001
    (facts,) = report.data["proxy"]["estimates"]
    assert facts["proxy_alone"] == pytest.approx(function(judge, answers))
    assert facts["labels_alone"][0] == pytest.approx(true)


@pytest.mark.parametrize("groups", [None, "batch"])
@pytest.mark.parametrize("judge", [DATA["judge"], 1 - TRUTH, np.ones(ROWS, int), DATA["said_a"]])
def test_no_interval_is_wider_than_that_of_the_labels_alone(judge, groups):
    given = {"y_score": ["a", "b"], "data": DATA, "groups": groups, "by": "site"}
    given["metrics"] = "accuracy,recall,kappa,roc_auc,gini,log_loss,lr_positive,mutual_info"
    report = ss.compare("y", **given, proxy=judge)
    (value, low, high), alone = limits(report).T, limits(ss.compare("y", **given, missing="drop"))
    assert (high - low <= alone[:, 2] - alone[:, 1] + 1e-12).all()
    assert ((low <= value) & (value <= high)).all()
    for each in report.entries:
        if each.versus:
            assert (each.estimate.p_value < 0.05) == (each.estimate.low * each.estimate.high > 0)
    assert "log_loss, lr_positive and mutual_info" in dict(report.notes)["labels_alone"]


def test_a_difference_is_that_of_the_values_and_a_gate_uses_the_proxy():
    given = {"data": GRADES, "baseline": "human_a", "require": "diff(mean)>0"}
    report = ss.means(HUMAN, proxy=JUDGE, **given)
    first, second, gap = limits(report)[:, 0]
    assert gap == pytest.approx(second - first)
    assert (report.status, ss.means(HUMAN, missing="drop", **given).status) == ("pass", "undecided")


def test_a_lead_on_the_labelled_rows_that_the_proxy_belies_is_no_verdict():
    """On all rows the two are level, but 14 of b's 15 wins and none of a's got a label."""
    a = np.arange(ROWS) % 2 * 1.0
    b = a.copy()
    b[[*range(0, 28, 2), 1000]], b[1001:1031:2] = 1, 0
    grades = {"a": np.where(KNOWN, a, nan), "b": np.where(KNOWN, b, nan)}
    judge = {"a": np.where(np.arange(ROWS) % 10 == 0, 1 - a, a), "b": b}
    (first, *_), (second, *_), (gap, low, high) = limits(ss.means(grades, proxy=judge))
    assert gap == pytest.approx(second - first)
    assert low < 0 < high


def test_classes_each_get_their_own_correction():
    truth = _random.integers(0, 12, ROWS)
    said, judge = (np.where(_random.random(ROWS) < p, truth, (truth + 1) % 12) for p in (0.6, 0.98))
    given = {"metrics": "recall,f1_weighted", "groups": DATA["batch"]}
    known = np.where(np.arange(ROWS) < 800, truth, nan)
    found = limits(ss.evaluate(known, said, proxy=judge, **given))
    alone = limits(ss.evaluate(known, said, missing="drop", **given))
    exact = [
        *sk.recall_score(truth, said, average=None),
        sk.f1_score(truth, said, average="weighted"),
    ]
    assert ((found[:, 1] < exact) & (exact < found[:, 2])).all()
    assert np.abs(found[:, 0] - exact).mean() < 0.7 * np.abs(alone[:, 0] - exact).mean()


def test_copies_in_a_group_tell_no_more_and_counts_stand_for_rows():
    given = {"y_pred": "said_a", "proxy": "judge", "metrics": "accuracy,mcc"}
    once = limits(ss.evaluate("y", data=DATA, **given))
    thrice = DATA.loc[DATA.index.repeat(3)].reset_index()
    grouped = limits(ss.evaluate("y", data=thrice, groups="index", **given))
    np.testing.assert_allclose(np.diff(grouped[:, 1:]), np.diff(once[:, 1:]), rtol=0.12)
    tallies = DATA.value_counts(["y", "judge", "said_a"], dropna=False).reset_index()
    counted = ss.evaluate("y", data=tallies, counts="count", **given)
    np.testing.assert_allclose(limits(counted), once)
    assert (counted.data["rows"], counted.data["proxy"]["labelled"]) == (ROWS, LABELS)


def test_one_label_in_each_group_gives_what_it_does_beside_scores():
    group = np.arange(len(DATA)) // 10
    truth = DATA["judge"].where(np.arange(len(DATA)) % 10 == 0)
    options = {"proxy": DATA["judge"] ^ (group % 9 == 0), "groups": group, "metrics": "accuracy"}
    of_labels = ss.evaluate(truth, DATA["said_a"], **options)["accuracy"]
    of_scores = ss.evaluate(truth, y_score=DATA["said_a"] * 0.8 + 0.1, **options)["accuracy"]
    assert of_labels.method == "prediction_powered"
    assert (of_labels, of_labels.low) == pytest.approx((of_scores, of_scores.low))


def test_a_slice_is_its_own_rows_and_one_without_labels_is_undecided():
    data = DATA.assign(site=np.where(np.arange(ROWS) < 1900, DATA["site"], "west"))
    given = {"y_pred": "said_b", "data": data, "proxy": "judge", "metrics": "f1"}
    report = ss.evaluate("y", **given, by="site", require="each(f1)>=0.5")
    north, west = (report.get("f1", slice={"site": site}) for site in ("north", "west"))
    alone = ss.evaluate("y", **given, where="site==north")["f1"]
    assert (north, north.low) == pytest.approx((alone, alone.low))
    assert (west.reason, report.status) == ("no row has a true label", "undecided")


def test_anytime_counts_the_labels():
    given = {"data": GRADES, "proxy": "judge_a"}
    found = ss.means("human_a", **given, anytime=LABELS)["mean"]
    assert found.low == pytest.approx(
        ss.means("human_a", **given, level=0.997595)["mean"].low, 1e-4
    )


def test_files_long_tables_and_spellings_give_the_same(tmp_path):
    expected = limits(ss.compare("y", ["said_a", "said_b"], data=DATA, proxy="judge"))
    words = DATA.assign(key=DATA.index, y=DATA["y"].map({0: "No", 1: "Yes"}))
    for name in ("judge", "said_a", "said_b"):
        words[name] = words[name].map({0: "no", 1: "yes"})
    files = {"gold": words[KNOWN][["key", "y"]], "judge": words[["key", "judge"]]}
    files |= {name: words[["key"]].assign(said=words[f"said_{name}"]) for name in "ab"}
    for name, table in files.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    paths = [tmp_path / f"{name}.csv" for name in files]
    joined = ss.compare("y", "said", data=paths, id="key", proxy="judge")
    np.testing.assert_allclose(limits(joined), expected)
    assert joined.data["labels"] == ["No", "Yes"]

    expected = limits(ss.means(HUMAN, data=GRADES, proxy=JUDGE))
    long = pd.wide_to_long(GRADES.reset_index(), ["human", "judge"], "index", "who", "_", r"\w")
    for report in (
        ss.means("human", data=long.reset_index(), id="index", model="who", proxy="judge"),
        ss.means("human_*", data=GRADES, proxy="judge_*"),
        ss.means(HUMAN, data=GRADES, proxy={"human_b": "judge_b", "human_a": "judge_a"}),
        ss.means([GRADES[name] for name in HUMAN], proxy=[GRADES[name] for name in JUDGE]),
    ):
        np.testing.assert_allclose(limits(report), expected)


def test_every_format_says_so(tmp_path, capsys):
    DATA.to_csv(rows := tmp_path / "rows.csv", index=False)
    saved = [tmp_path / f"report.{kind}" for kind in ("json", "html", "md", "tex")]
    words = ["evaluate", str(rows), "--y-true", "y", "--y-pred", "said_a", "--proxy", "judge"]
    assert run([*words, *(f"--output={path}" for path in saved)]) == 0
    for text in capsys.readouterr().out, *(path.read_text() for path in saved[1:]):
        assert "the truth on 200" in " ".join(text.split())
        assert "proxy alone" in text
    report = ss.load(saved[0])
    assert report.settings["proxy"] == "judge"
    assert "Angelopoulos" in methods.of(report).paragraph
    assert (
        run(["plan", "f1", "--expected", "0.7", "--margin", "0.03", "--proxy", str(saved[0])]) == 0
    )
    assert "more of its 2,000 rows" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("picked", "kind"),
    [
        (DATA["judge"] != DATA["said_a"], "the model and the proxy (agree|differ)"),
        (DATA["judge"] == 1, "the proxy calls"),
        ((DATA["a"] - 0.5).abs() < 0.15, "the model's score is"),
        (DATA["site"] == "north", "with site="),
    ],
)
def test_labels_that_were_picked_are_noted(picked, kind):
    truth = np.where(picked & (picked.cumsum() <= 60), TRUTH, nan)
    report = quietly(ss.evaluate, truth, y_score="a", data=DATA, proxy="judge", by="site")
    assert re.search(kind, dict(report.notes)["labels_not_random"])
    assert "no random sample" in report.verdict


def test_random_labels_are_not_noted_though_whole_groups_are_alike():
    groups, noted = np.arange(ROWS) // 20, 0
    for _ in range(20):
        judge = (_random.random(100) < 0.8)[groups] * 1.0
        grades = np.where(KNOWN, judge, nan)
        assert "labels_not_random" not in dict(ss.means(grades, proxy=judge, groups=groups).notes)
        noted += "labels_not_random" in dict(ss.means(grades, proxy=judge).notes)
    assert noted


def _with_labels(labels, rows=20_000):
    """Pass rates of 70% and 73%, and a judge who errs on one row in 20."""
    random = np.random.default_rng(1)
    truth = random.random((2, rows)) < [[0.7], [0.73]]
    judge = truth ^ (random.random((2, rows)) < 0.05)
    return list(np.where(np.arange(rows) < labels, truth, nan)), list(judge * 1.0)


def test_the_labels_that_plan_asks_for_give_the_margin():
    def after(labels):
        grades, judge = _with_labels(labels)
        return ss.means(grades[0], proxy=judge[0])

    planned = ss.plan("accuracy", expected=0.7, margin=0.015, proxy=after(600))
    assert planned["more_labels"] + 600 < planned["rows"] / 2
    found = after(600 + planned["more_labels"])["mean"]
    assert (found.high - found.low) / 2 == pytest.approx(0.015, rel=0.12)
    assert ss.plan("accuracy", expected=0.7, margin=0.1, proxy=after(600))["more_labels"] == 0
    assert "too few" in ss.plan("accuracy", expected=0.7, margin=0.002, proxy=after(600)).verdict
    with refused("does not show what the proxy adds to a difference in accuracy"):
        ss.plan("accuracy", expected=0.7, difference=0.1, proxy=after(600))
    with refused("a report that was made with a proxy"):
        ss.plan("accuracy", expected=0.7, margin=0.1, proxy=ss.means([0, 1]))


def test_the_verdict_asks_for_labels_while_they_can_settle_it():
    grades, judge = _with_labels(300)
    assert re.search(r"About [\d,]+ more true labels would", ss.means(grades, proxy=judge).verdict)
    few = ss.means([each[:400] for each in grades], proxy=[each[:400] for each in judge])
    assert "more rows, as large a share of them labelled" in few.verdict


def test_gaps_in_the_proxy_and_in_some_grades():
    data = DATA.assign(judge=DATA["judge"].where(DATA.index != 500))
    with refused("column 'judge' has a missing value at row 500"):
        ss.evaluate("y", "said_a", data=data, proxy="judge")
    report = ss.evaluate("y", "said_a", data=data, proxy="judge", missing="drop")
    assert (report.data["rows"], report.data["dropped"]) == (ROWS - 1, 1)
    data = GRADES.assign(human_b=GRADES["human_b"].where(GRADES.index != 7))
    with refused("column 'human_b' lacks a grade that another column has at row 7"):
        ss.means(HUMAN, data=data, proxy=JUDGE)
    report = ss.means(HUMAN, data=data, proxy=JUDGE, missing="drop")
    assert report.data["proxy"]["labelled"] == LABELS - 1
    assert "partly_labelled" in dict(report.notes)


def test_a_proxy_beside_a_whole_truth_changes_nothing():
    report = ss.evaluate(TRUTH, "said_a", data=DATA, proxy="judge")
    np.testing.assert_array_equal(limits(report), limits(ss.evaluate(TRUTH, DATA["said_a"])))
    assert dict(report.notes)["idle_option"].startswith("proxy has no effect")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_true": DATA["y"] * nan}, "is empty, and a proxy alone"),
        ({"y_true": DATA["y"].where(DATA.index < 1)}, "fewer than two"),
        ({"y_true": DATA["y"].where(DATA.index < 4), "groups": "batch"}, "are in one group"),
        ({"proxy": DATA["judge"].where(DATA.index != 900, 7)}, "holds 7 at row 900"),
        ({"proxy": "a"}, "Give the proxy's verdict as one of those"),
        ({"proxy": [0, 1]}, "has 2,000 rows, but proxy has 2"),
        ({"y_true": DATA["a"].where(KNOWN), "y_pred": "b"}, "the truth is numbers"),
        ({"sample_weight": "a"}, "proxy cannot be used with sample_weight"),
        ({"ignore_label": 2}, "Rows without the truth may have that label too"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        ss.evaluate(**{"y_true": "y", "y_pred": "said_a", "data": DATA, "proxy": "judge"} | options)


def test_refusals_of_grades_and_of_rows_in_parts(tmp_path):
    with refused("values has 2 columns and proxy has 1"):
        ss.means(HUMAN, data=GRADES, proxy="judge_a")
    with refused("Give it the same names as values"):
        ss.means(HUMAN, data=GRADES, proxy={"a": "judge_a", "b": "judge_b"})
    with refused("proxy cannot be used with the metric win_rate"):
        ss.means(HUMAN, data=GRADES, proxy=JUDGE, metrics="win_rate")
    GRADES.to_csv(path := tmp_path / "grades.csv")
    with refused("proxy needs all the rows at once"):
        ss.means(HUMAN, data=path, proxy=JUDGE, memory_limit=10_000)


def test_always_guessing_one_of_two_classes_is_right_at_least_half_the_time():
    random = np.random.default_rng(0)
    for _ in range(40):
        truth = random.integers(2, size=2000)
        judge, answers = truth ^ (random.random((2, 2000)) < 0.08)
        few = np.where(np.arange(2000) < 60, truth, np.nan)
        assert ss.evaluate(few, answers, proxy=judge, metrics="accuracy")["accuracy"].chance >= 0.5
