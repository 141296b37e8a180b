"""`run`: means over training runs, with intervals that count both rows and runs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from support.reading import refused
from support.reports import assert_none, figures, limits, notes, quietly
from support.samples import AVERAGES, draw
from support.sweep import swept

import surescore as ss
from surescore.cli import main
from surescore.render.html import methods

LONG = {"id": "item", "model": "recipe", "run": "seed"}


def runs_table(runs, rows=120, spread=0.3, seed=0):
    """`runs` gives each recipe's skill and number of runs."""
    random = np.random.default_rng(seed)
    truth, ease, item = np.arange(rows) % 2, random.normal(size=rows), np.arange(rows)
    shared = {"item": item, "y": truth, "g": item // 4, "site": item % 3, "w": 1 + item % 5}
    frames = []
    for recipe, (skill, count) in runs.items():
        for run in range(count):
            margin = skill + spread * random.normal() + ease + 0.5 * random.normal(size=rows)
            score = 1 / (1 + np.exp(-(2 * truth - 1) * margin))
            frames.append(pd.DataFrame({**shared, "recipe": recipe, "seed": run, "score": score}))
    return pd.concat(frames, ignore_index=True).assign(said=lambda t: (t.score >= 0.5) * 1)


TABLE = runs_table({"a": (0.8, 3), "b": (1.2, 5)})


def test_the_check_values():
    item = np.tile(np.arange(100), 3)
    right = item < np.repeat([80, 85, 90], 100)
    table = {"item": item, "seed": np.repeat([1, 2, 3], 100), "y": item % 2}
    table["said"] = np.where(right, item % 2, 1 - item % 2)
    report = ss.evaluate("y", "said", data=table, id="item", run="seed")
    assert report["accuracy"] == pytest.approx(0.85)
    assert limits(report["accuracy"]) == pytest.approx((0.6828, 0.9579), abs=5e-5)
    assert report.data["runs"] == {"model": 3}
    assert "77% of the doubt comes from the training runs" in report.verdict
    assert "more runs would" in report.verdict


def test_estimates_are_weighted_means_over_runs_in_the_whole_and_in_slices():
    report = ss.compare("y", y_score="score", data=TABLE, by="site", sample_weight="w", **LONG)
    for place, table in ({}, TABLE), ({"site": 1}, TABLE[TABLE.site == 1]):
        for metric, peer, column in (
            ("roc_auc", sk.roc_auc_score, "score"),
            ("f1", sk.f1_score, "said"),
        ):
            a, b = (
                np.mean([peer(t.y, t[column], sample_weight=t.w) for _, t in own.groupby("seed")])
                for _, own in table.groupby("recipe")
            )
            assert report.get(metric, "a", slice=place) == pytest.approx(a)
            assert report.get(metric, "b", versus="a", slice=place) == pytest.approx(b - a)


def test_where_runs_differ_and_rows_do_not_it_is_students_and_welchs_t():
    a, b = [10.0, 12.5, 11.0, 9.5], [14.0, 13.0, 17.5, 12.0]
    table = {
        "item": np.tile(np.arange(50), 8),
        "recipe": np.repeat(["a", "b"], 200),
        "seed": np.repeat(np.arange(8), 50),
        "x": np.repeat(a + b, 50),
    }
    report, welch = ss.means("x", data=table, **LONG), stats.ttest_ind(b, a, equal_var=False)
    own, gap = report.get("mean", "a"), report.get("mean", "b", versus="a")
    assert limits(own) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval(), rel=1e-5)
    assert limits(gap) == pytest.approx(welch.confidence_interval(), rel=1e-5)
    assert gap.p_value == pytest.approx(welch.pvalue, rel=1e-5)
    assert "more rows would do little" in report.verdict
    assert "would settle" not in report.verdict


def test_where_runs_differ_only_by_their_rows_it_is_the_mean_of_each_item():
    grades = np.random.default_rng(0).normal(size=60)
    runs = np.array([grades, grades[::-1], np.roll(grades, 7)])
    table = {"item": np.tile(np.arange(60), 3), "seed": np.repeat([0, 1, 2], 60), "x": runs.ravel()}
    for design in {}, {"groups": "g"}:
        table["g"] = table["item"] // 3
        found = ss.means("x", data=table, id="item", run="seed", **design)
        plain = ss.means("x", data={"x": runs.mean(axis=0), "g": np.arange(60) // 3}, **design)
        # A little wider, as one more row could be extreme in every run.
        assert 1 <= np.ptp(limits(found["mean"])) / np.ptp(limits(plain["mean"])) < 1.25
        assert found.verdict.count("0% of the doubt comes from the training runs") == 1


@pytest.mark.parametrize("effects", [(1, 0, -1), (1, 1.1, 1.3)], ids=["opposed", "shared"])
def test_a_gap_or_trend_is_as_sure_as_it_is_steady_over_the_runs(effects):
    by_run = np.arange(3) + np.outer([0.3, -0.9, 0.1, 1.2], effects)
    item = np.tile(np.arange(90), 4)
    table = {"item": item, "seed": np.arange(4).repeat(90), "step": item // 30}
    table["x"] = by_run.ravel().repeat(30) + item * 1e-9
    options = {"by": "step", "reference": {"step": 0}, "metrics": "trend(mean)"}
    report = ss.means("x", data=table, id="item", run="seed", **options)
    gaps = by_run[:, 2] - by_run[:, 0]
    for found, each in (
        (report.get("gap(mean)", slice={"step": 2}), gaps),
        (report["trend(mean)"], gaps / 2),
    ):
        assert limits(found) == pytest.approx(
            stats.ttest_1samp(each, 0).confidence_interval(), abs=1e-4
        )


def test_a_search_confirms_a_slice_only_if_it_is_weak_over_the_runs():
    table = runs_table({"a": (1.5, 4)}, rows=1200, spread=0.02)

    def found(in_runs):
        broken = (table.site == 1) & (table.item % 5 > 1) & table.seed.isin(in_runs)
        data = table.assign(said=table.said.where(~broken, 1 - table.y))
        return ss.evaluate("y", "said", data=data, search=["site"], **LONG).data["found"]

    assert [each["slice"] for each in found(range(4))] == [{"site": 1}]
    assert found([0]) == []


def as_runs(sample, runs, metrics=None):
    """`runs` gives, for each recipe, which of the sample's models are its runs."""
    rows = len(sample.truth)
    each = [(recipe, at, model) for recipe in runs for at, model in enumerate(runs[recipe])]
    shared = {"y": sample.truth, "item": np.arange(rows), "w": sample.weights, "g": sample.groups}
    table = {k: np.tile(column, len(each)) for k, column in shared.items() if column is not None}
    table["recipe"], table["seed"] = (np.repeat([one[at] for one in each], rows) for at in (0, 1))
    table["said"] = np.concatenate([sample.predicted[model] for *_, model in each])
    table["score"] = list(np.concatenate([sample.scores[model] for *_, model in each]))
    design = {k: name for k, name in (("sample_weight", "w"), ("groups", "g")) if name in table}
    options = {
        "labels": list(range(sample.classes)),
        "metrics": metrics or sample.metrics,
        **design,
        **LONG,
    }
    return quietly(ss.compare, "y", "said", y_score="score", data=table, **options)


@pytest.mark.parametrize(
    "case", [(2, "plain"), *swept((2, "both"), (4, "weighted"), (10, "both"))], ids=str
)
def test_every_metric_of_identical_runs_is_as_that_of_one(case):
    sample = draw(*case, outside=case[0] > 2)
    plain = figures(sample.compare())
    found = figures(as_runs(sample, {"a": "aaa", "b": "bb"}))
    assert found.keys() == plain.keys()

    def agrees(key):
        # A proportion's exact form gives way to a Beta, which is wider where little is known.
        (value, low, high, *_), own = plain[key], found[key]
        slack = 1e-9 if key[2] and not key[0].startswith("lr_") else 0.25 * (high - low)
        near = np.isclose(own[1:3], (low, high), atol=np.nan_to_num(slack), equal_nan=True).all()
        near |= high - low > 0.5 and own[1] <= low and own[2] >= high
        return np.isclose(own[0], value, equal_nan=True) and near

    assert_none((key, found[key], plain[key]) for key in plain if not agrees(key))


def test_each_of_many_classes_is_as_that_class_against_the_rest():
    sample, runs = draw(10, rows=200), {"a": "aab", "b": "bba"}
    said = {name: (each == 3) * 1 for name, each in sample.predicted.items()}
    one = replace(sample, classes=2, truth=(sample.truth == 3) * 1, predicted=said, scores=said)
    for model, versus in ("a", None), ("b", "a"):
        many, two = (
            as_runs(s, runs, "f1").get("f1", model, versus, c) for s, c in ((sample, 3), (one, 1))
        )
        assert (many, *limits(many)) == pytest.approx((two, *limits(two)))


def test_for_every_metric_the_test_agrees_with_the_interval_that_holds_the_value():
    sample = draw(2, "grouped", rows=400)
    metrics = [name for name in sample.metrics if not name.endswith(AVERAGES)]
    report = as_runs(sample, {"a": "aaab", "b": "bb"}, metrics)
    defined = [each for each in report.entries if np.isfinite(each.estimate)]
    assert_none(e for e in defined if not e.estimate.low <= e.estimate <= e.estimate.high)
    assert_none(
        e
        for e in defined
        if e.versus and (e.estimate.p_value < 0.05) == (e.estimate.low <= 0 <= e.estimate.high)
    )


def test_one_run_gives_the_plain_result_and_says_that_seeds_are_not_counted():
    table = TABLE[TABLE.seed == 0]
    report = ss.compare("y", y_score="score", data=table, groups="g", **LONG)
    plain = ss.compare("y", y_score="score", data=table, groups="g", id="item", model="recipe")
    assert report.entries == plain.entries
    assert "one run of a and b" in notes(report)["one_run"]
    assert "rows, not training" in str(report)
    assert "with only one run" in report.verdict
    mixed = ss.compare("y", "said", data=TABLE[(TABLE.seed == 0) | (TABLE.recipe == "b")], **LONG)
    assert "one run of a," in notes(mixed)["one_run"]
    assert "but not the training of a" in " ".join(str(mixed).split())
    assert "except for a, with one run" in methods.of(mixed).paragraph


def test_a_run_that_leaves_a_metric_undefined_does_not_drop_out_of_the_mean():
    table = TABLE.assign(said=TABLE.said * (TABLE.seed != 4))
    report = quietly(ss.compare, "y", "said", data=table, **LONG)
    assert np.isnan(report.get("precision", "b"))
    assert "'b (seed 4)' never found" in notes(report)["class_never_found"]


def test_the_order_of_the_lines_and_their_files_change_nothing(tmp_path):
    def found(data, **options):
        report = ss.compare("y", y_score="score", data=data, baseline="a", **LONG | options)
        return np.array([each for _, each in sorted(figures(report).items(), key=str)])

    for (recipe, seed), table in TABLE.groupby(["recipe", "seed"]):
        (tmp_path / recipe).mkdir(exist_ok=True)
        table.drop(columns=["recipe", "seed"]).to_csv(
            tmp_path / recipe / f"{seed}.csv", index=False
        )
    expected = pytest.approx(found(TABLE), nan_ok=True)
    assert found(TABLE.sample(frac=1, random_state=0)) == expected
    assert found(str(tmp_path / "*" / "*.csv"), model="_folder", run="_file") == expected
    one = ss.evaluate("y", "said", data=str(tmp_path / "a" / "*.csv"), id="item", run="_file")
    assert list(one.data["runs"].values()) == [3]


def test_each_run_gets_its_own_threshold():
    report = ss.compare("y", y_score="score", data=TABLE, threshold="f1", metrics="f1", **LONG)
    own = TABLE[(TABLE.recipe == "b") & (TABLE.seed == 2)]
    alone = ss.evaluate("y", y_score="score", data=own, threshold="f1")
    assert report.settings["thresholds"]["b (seed 2)"] == alone["threshold"]
    assert "their mean" in notes(report)["mean_threshold"]
    with refused("A confusion matrix belongs to one run"):
        report.confusion("a")


def test_numbers_and_sets_are_averaged_too():
    table = TABLE.assign(price=TABLE.item / 7, guess=TABLE.item / 7 + TABLE.score)
    own = table[table.recipe == "a"]
    report = ss.compare("price", "guess", data=table, **LONG)
    each = [sk.root_mean_squared_error(t.price, t.guess) for _, t in own.groupby("seed")]
    assert report.get("rmse", "a") == pytest.approx(np.mean(each))
    assert report.get("rmse", "a").low < min(each) < max(each) < report.get("rmse", "a").high
    tags = table.assign(
        y=table.y.map(["p", "p;q"].__getitem__), said=table.said.map(["p", "q"].__getitem__)
    )
    options = {"separator": ";", "metrics": "f1_micro,f1_macro,f1_samples"}
    report = ss.compare("y", "said", data=tags, **LONG, **options)
    runs = [
        ss.evaluate("y", "said", data=t, **options) for _, t in tags.loc[own.index].groupby("seed")
    ]
    for metric in options["metrics"].split(","):
        assert report.get(metric, "a") == pytest.approx(np.mean([run[metric] for run in runs]))


def test_the_gate_waits_for_the_runs_where_the_rows_alone_would_pass(tmp_path, capsys):
    table = runs_table({"a": (1, 3), "b": (1, 3)}, rows=2000, seed=3)
    table.to_csv(path := tmp_path / "runs.csv", index=False)
    pooled = table.assign(item=table.item + 2000 * table.seed)
    plain = ss.compare("y", "said", data=pooled, id="item", model="recipe", groups="g")
    assert plain.get("accuracy", "b", versus="a").p_value < 0.001
    flags = "--y-true y --y-pred said --id item --model recipe --run seed --baseline a --by site"
    saved = [str(tmp_path / f"report.{suffix}") for suffix in ("json", "html", "md", "tex")]
    rules = ["--require", "diff(accuracy)>0", "gap(recall)<=0.5"]
    assert (
        main(
            ["compare", str(path), *flags.split(), *rules, *(f"--output={path}" for path in saved)]
        )
        != 0
    )
    report = ss.load(saved[0])
    assert report.status == "undecided"
    assert "Means over 3 runs. Luck counted: rows and training." in " ".join(str(report).split())
    assert "means over training runs (3 of a and 3 of b)" in methods.of(report).paragraph


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": None, "model": None}, "run cannot be used without id"),
        ({"fold": "site"}, "run cannot be used with fold"),
        ({"method": "bootstrap"}, "run cannot be used with method"),
        ({"anytime": True}, "anytime cannot be used with run"),
        ({"by": "g", "metrics": "new_slice(f1)"}, "new_slice() cannot be used with run"),
        ({"run": None}, "If they are training runs, give run='seed'"),
        ({"run": None, "data": TABLE.assign(ok=TABLE.seed == 1)}, "give run='seed'"),
        ({"run": "sed"}, "sed"),
        ({"data": TABLE.assign(seed=TABLE.seed.where(TABLE.index != 5))}, "is empty"),
        ({"data": TABLE.assign(seed=TABLE.seed // 2)}, "several rows in model 'a' (seed 0)"),
        ({"model": None, "where": "recipe==a"}, "There is one model"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        ss.compare("y", "said", **{"data": TABLE, **LONG, **options})


def test_the_verdict_warns_of_runs_that_were_tested_on_other_items():
    report = ss.compare("y", "said", data=TABLE.assign(item=TABLE.item + 10 * TABLE.seed), **LONG)
    assert "a model has no answer for 40 of 160 ids" in report.verdict


def test_rows_in_parts_are_refused_by_name(tmp_path):
    runs_table({"a": (1, 2)}, rows=1200).to_parquet(path := tmp_path / "runs.parquet")
    with refused("run needs all the rows at once"):
        ss.evaluate("y", "said", data=path, id="item", run="seed", memory_limit="60KB")
