"""Gaps, ratios, trends, the range for a new slice, and rules on every slice."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.api import OLS
from statsmodels.stats.proportion import confint_proportions_2indep
from support.parts import assert_same, in_tiny_parts
from support.reading import refused
from support.reports import limits, notes, quietly
from support.scores import groups, risks, weights

import surescore as ss
from surescore.cli import main


def answers(right, rows):
    """Positives only, of which so many in each slice are found."""
    found = np.concatenate([np.arange(n) < k for k, n in zip(right, rows, strict=True)])
    names = np.repeat([*"abcdefghijklmnopqrstuvwxyz"][: len(rows)], rows)
    return {"y_true": np.ones(len(found), int), "y_pred": found.astype(int), "part": names}


def accuracy_by_part(right, rows, **options):
    options = {"metrics": "accuracy", **options}
    return quietly(ss.evaluate, data=answers(right, rows), by="part", **options)


@pytest.mark.parametrize(("right", "rows"), [((56, 48), (70, 80)), ((5, 0), (56, 69))])
def test_a_gap_of_wilson_intervals_is_newcombes(right, rows):
    report = accuracy_by_part(right, rows, metrics="gap(accuracy)", method="wilson")
    expected = confint_proportions_2indep(right[0], rows[0], right[1], rows[1], method="newcomb")
    assert report.data["reference"] == [{"part": "b"}]
    assert limits(report.get("GAP( accuracy )", slice={"part": "a"})) == pytest.approx(expected)
    assert "ratio(accuracy)" not in report


def test_a_ratios_limits_are_where_the_joined_intervals_just_allow_it():
    report = accuracy_by_part((20, 48), (70, 80), reference={"part": "b"})
    own, base = (report.get("accuracy", slice={"part": name}) for name in "ab")
    ratio = report.get("ratio(accuracy)", slice={"part": "a"})
    assert ratio == pytest.approx(20 / 70 / 0.6)
    for end, top, bottom in (ratio.low, own.low, base.high), (ratio.high, own.high, base.low):
        assert abs(own - end * base) == pytest.approx(np.hypot(own - top, end * (base - bottom)))


def sites(seed=0, count=40):
    """Each site's own level shifts all of its rows, and each has every month."""
    random = np.random.default_rng(seed)
    site, month = np.arange(count).repeat(24), np.tile(np.arange(4), count * 6)
    grade = 2 * random.normal(size=count)[site] + 0.1 * month + random.normal(size=len(site))
    grade += random.normal(size=count)[site] * month
    return pd.DataFrame({"site": site, "month": month, "grade": grade})


def test_groups_that_span_slices_get_the_cluster_robust_error():
    frame = sites()
    asked = ["trend(mean)", "gap(mean)"]
    report = ss.means(
        "grade", data=frame, by="month", groups="site", metrics=asked, method="classic"
    )
    for estimate, rows, x in (
        (report["trend(mean)"], frame, frame.month),
        (
            report.get("gap(mean)", slice={"month": 3}),
            ends := frame[frame.month % 3 == 0],
            ends.month / 3,
        ),
    ):
        model = OLS(rows.grade, np.column_stack([np.ones(len(rows)), x]))
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": rows.site}, use_t=True)
        assert estimate == pytest.approx(fit.params.iloc[1])
        assert estimate.high - estimate.low == pytest.approx(
            np.ptp(fit.conf_int().iloc[1]), rel=0.03
        )


def test_one_row_of_each_group_in_each_slice_is_paired():
    random = np.random.default_rng(0)
    before = 5 * random.normal(size=60)
    after = before + 0.3 + 6 * random.normal(size=60) - 2 * before
    by, patient = {"visit": np.repeat(["a", "b"], 60)}, np.tile(np.arange(60), 2)
    report = ss.means(
        np.append(before, after), by=by, groups=patient, reference="a", method="classic"
    )
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert limits(report.get("gap(mean)", slice={"visit": "b"})) == pytest.approx(
        expected, rel=0.03
    )


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "brier"])
def test_in_parts_as_in_memory(metric):
    (truth, scores), month = risks(), [f"2025-{m:02}" for m in np.arange(300) % 7 // 2 * 2 + 1]
    options = {"by": {"month": month}, "groups": groups(), "sample_weight": weights()}
    options |= {"metrics": metric, "reference": "2025-03", "require": f"each({metric})>=0.9"}
    whole = ss.evaluate(truth, y_score=scores, **options)
    with in_tiny_parts():
        assert_same(ss.evaluate(truth, y_score=scores, **options), whole)


def drifting(months=18, rows=200):
    random = np.random.default_rng(0)
    month, truth = np.arange(months).repeat(rows), random.integers(2, size=months * rows)
    score = truth * (1.2 - 0.05 * month) + random.normal(size=len(truth))
    day = [f"{2024 + each // 12}-{each % 12 + 1:02}-15" for each in month]
    return pd.DataFrame({"y_true": truth, "y_score": score, "day": day, "month": month})


def test_a_sinking_auc_is_in_the_verdict_and_no_month_is_left_out():
    frame = drifting()
    report = ss.evaluate(data=frame[frame.month != 4], by="day", metrics="roc_auc")
    months = [each for each in range(18) if each != 4]
    values = [entry.estimate for entry in report.entries if entry.slice]
    assert report["trend(roc_auc)"] == pytest.approx(np.polyfit(months, values, 1)[0])
    assert "roc_auc falls with day, from '2024-01' to '2025-06'" in report.verdict
    assert repr(report).count("\nday=20") == 17
    (dots,) = (each for each in report.plot("trend").axes[0].lines if each.get_gid() == "estimate")
    assert list(dots.get_xdata() - dots.get_xdata()[0]) == months


def test_only_a_sure_order_gives_a_trend_unasked():
    frame = drifting(6)
    assert "trend(roc_auc)" not in ss.evaluate(data=frame, by="month")
    asked = ss.evaluate(data=frame, by="month", metrics="trend(roc_auc)")["trend(roc_auc)"]
    frame["grade"] = pd.Categorical.from_codes(5 - frame.month, [*"zyxwvu"], ordered=True)
    assert ss.evaluate(data=frame, by=["month", "grade"])["trend(roc_auc)"] == pytest.approx(-asked)
    level = frame.assign(
        y_score=np.tile(frame.y_score[:200], 6), y_true=np.tile(frame.y_true[:200], 6)
    )
    assert "with day" not in ss.evaluate(data=level, by="day").verdict


def test_where_slices_differ_much_a_new_one_gets_the_normal_prediction_interval():
    random = np.random.default_rng(0)
    levels = 10 * random.normal(size=9)
    site = np.arange(9).repeat(50)
    grades = levels[site] + random.normal(size=450) / 100
    new = ss.means(grades, by={"site": site})["new_slice(mean)"]
    margin = stats.t.ppf(0.975, 7) * np.sqrt(9 * levels.var() / 7 * (1 + 1 / 9))
    assert limits(new) == pytest.approx(levels.mean() + np.array([-margin, margin]), rel=0.01)


def test_a_new_slice_of_a_share_stays_on_its_scale():
    report = accuracy_by_part((40, 40, 39, 40, 30), [40] * 5, metrics="new_slice(accuracy)")
    assert (
        0 < report["new_slice(accuracy)"].low < 0.75 < 0.99 < report["new_slice(accuracy)"].high < 1
    )
    assert "In a part not seen, expect accuracy" in report.verdict


@pytest.mark.parametrize("seed", range(4))
def test_a_perfect_slice_counts_alike_however_its_weights_round(seed):
    random = np.random.default_rng(seed)
    truth, weight = random.integers(0, 2, 400), random.uniform(0.5, 2, 400)
    scores, by = random.normal(size=400) + 3.2 * (truth - 0.5), {"site": np.arange(400) % 12}

    def new(metric, unit=1, **model):
        name = f"new_slice({metric})"
        return limits(
            ss.evaluate(truth, **model, sample_weight=unit * weight, by=by, metrics=name)[name]
        )

    for unit in (3, 7, 11):
        assert new("ks", unit, y_score=scores) == pytest.approx(new("ks", y_score=scores))
    low, high = new("mcc", y_pred=1 * (scores > 0))
    assert new("mcc", y_pred=1 * (scores <= 0)) == pytest.approx((-high, -low))


@pytest.mark.parametrize(
    ("right", "rows", "rule", "status", "named"),
    [
        ((950, 930), (1000, 1000), "each(accuracy)>=0.9", "pass", None),
        ((990, 700), (1000, 1000), "each(accuracy)>=0.8", "fail", "b"),
        ((990, 4), (1000, 4), "each(accuracy)>=0.8", "undecided", "b"),
        ((770, 900), (1000, 1000), "each(accuracy)>=0.8", "fail", "a"),
        ((770, *[900] * 19), [1000] * 20, "each(accuracy)>=0.8", "undecided", "a"),
        ((500, 700), (1001, 1000), "gap(accuracy)<=0.1", "fail", "b"),
        ((700, 500), (1001, 1000), "gap(accuracy)<=0.1", "fail", "b"),
        ((700, 690), (1001, 1000), "gap(accuracy)<=0.1", "pass", None),
        ((500, 700), (1001, 1000), "gap(accuracy)>=-0.1", "pass", None),
        ((700, 500), (1001, 1000), "gap(accuracy)>=-0.1", "fail", "b"),
        ((700, 400), (1001, 1000), "ratio(accuracy)>=80%", "fail", "b"),
    ],
)
def test_a_rule_on_slices(right, rows, rule, status, named):
    report = accuracy_by_part(right, rows, require=rule)
    assert report.status == status
    assert (f"{rule} in part={named}" in report.verdict) == (named is not None)
    assert report.data["rule_slices"][0].get(status, []) == [{"part": named}] * (named is not None)


def test_a_pass_says_what_it_does_not_cover():
    report = accuracy_by_part((3000, 700), (3000, 1000), require="accuracy>=0.8", labels=[0, 1])
    assert report.status == "pass"
    assert "broken in part=b: to hold every slice, write each(accuracy)>=0.8" in report.verdict
    assert "the class 0 had no rows" in report.verdict
    few = ss.evaluate([0, 1] * 500, [0, 1] * 25 + [None] * 950, missing="drop", require="f1>=0.8")
    assert "950 of 1,000 rows were dropped" in few.verdict


@pytest.mark.parametrize("baseline", ["old", None])
def test_a_slice_that_fell_is_in_the_verdict_and_is_not_marked_better(baseline):
    old, new = answers((450, 200), (500, 500)), answers((350, 450), (500, 500))
    models, by = {"old": old["y_pred"], "new": new["y_pred"]}, {"task": old["part"]}
    report = quietly(
        ss.compare, old["y_true"], models, by=by, metrics="accuracy", baseline=baseline
    )
    assert "In task=a, new is worse than old: -0.200" in report.verdict
    rows = [line for line in repr(report).splitlines() if line.startswith("task=a")]
    assert rows[-1].endswith("worse")
    assert not any("better" in row for row in rows)


def test_crossed_slices_are_those_of_the_joined_column():
    (truth, scores), at = risks(), np.arange(300)
    data = {"y_true": truth, "y_score": scores, "a": at % 2, "b": np.where(at % 3, "x", None)}
    report = ss.evaluate(data=data, by=["a", "a:b"], metrics="brier", reference={"a": 1})
    own = (at % 2 == 0) & (at % 3 == 0)
    assert report.get("brier", slice={"b": None, "a": 0}) == pytest.approx(
        np.mean((truth - scores)[own] ** 2)
    )
    assert report.data["reference"] == [{"a": 1}, {"a": 1, "b": "x"}]
    literal = ss.evaluate(data=data | {"a:b": at % 5}, by="a:b", metrics="brier")
    assert literal.data["slices"][0]["slice"] == {"a:b": 0}


def test_every_metric_that_was_named_is_shown_by_slice():
    truth, scores = risks()
    names, by = ["fpr", "fnr", "precision", "npv", "f1"], {"a long column": np.arange(300) % 3}
    report = ss.evaluate(truth, y_score=scores, by=by, metrics=names)
    headings = " ".join(line for line in repr(report).splitlines() if line.startswith("slice"))
    assert set(names) <= set(headings.split())
    assert len(report.plot("slices", metric=names[:3]).axes) == 3


def test_where_the_slices_are_the_groups_rows_are_the_units():
    (truth, scores), site = risks(600), np.arange(600) % 6
    grouped = ss.evaluate(truth, y_score=scores, by={"site": site}, groups=site, metrics="roc_auc")
    alone = ss.evaluate(truth[::6], y_score=scores[::6], metrics="roc_auc")["roc_auc"]
    assert limits(grouped.get("roc_auc", slice={"site": 0})) == pytest.approx(limits(alone))
    assert "slice_too_small" not in notes(grouped)
    assert "about that group" in notes(grouped)["slice_is_one_group"]


@pytest.mark.parametrize("options", [{"groups": "site"}, {"metrics": "new_slice(brier)"}])
def test_numbered_sites_are_not_cut_into_quartiles(options):
    (truth, scores), site = risks(), np.arange(300) % 15
    report = ss.evaluate(truth, y_score=scores, data={"site": site}, by="site", **options)
    assert len(report.data["slices"]) == 15
    assert "trend(brier)" not in report


def test_derived_entries_are_stored_and_shown(tmp_path):
    frame = drifting(6, 60).assign(y_pred=lambda f: (f.y_score > 0.5).astype(int))
    report = ss.evaluate(data=frame, by="day", metrics="fairness", require="each(fpr)<=0.2")
    report.save(tmp_path / "report.json")
    loaded = ss.load(tmp_path / "report.json")
    assert repr(loaded) == repr(report)
    kinds = {entry.metric for entry in loaded.entries}
    assert kinds >= {f"{kind}({m})" for kind in ("gap", "ratio") for m in ("selection_rate", "fnr")}


def test_a_populations_gaps_are_exact():
    report = accuracy_by_part((9, 7), (11, 10), require="gap(accuracy)<=0.12", population=True)
    assert report.status == "pass"
    assert "accuracy is lower in part=b than in part=a" in report.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": None, "metrics": "gap(fpr)"}, "without by"),
        ({"by": None, "metrics": "fairness"}, "without by"),
        ({"by": None, "require": "each(fpr)<=0.1"}, "without by"),
        ({"by": None, "reference": {"part": "a"}}, "reference cannot be used without by"),
        ({"reference": {"part": "c"}}, "has no value 'c'. It has 'a' and 'b'"),
        ({"reference": {"site": "a"}}, "must name one of the columns of by, which are 'part'"),
        ({"metrics": "trend(accuracy)"}, "needs slices in an order"),
        ({"metrics": "new_slice(accuracy)"}, "5 or more slices of the first column"),
        ({"metrics": "gap(acuracy)"}, "no metric 'acuracy'"),
        ({"require": "diff(gap(fpr))<=0.1"}, "cannot take gap() inside diff()"),
        ({"require": "diff(each(fpr))<=0.1"}, "nested"),
        ({"by": "part:sex"}, "No column 'sex'"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        ss.evaluate(data=answers((5, 5), (10, 10)), **{"by": "part"} | options)


def test_compas_in_one_command(shared, tmp_path, capsys):
    path, saved = shared / "reference" / "compas.csv", tmp_path / "audit.json"
    flags = "--y-true two_year_recid --y-score decile_score --threshold 5 --by race"
    flags += " --metrics fairness --reference race=Caucasian --require each(fpr)<=0.35"
    assert main(["evaluate", str(path), *flags.split(), "-o", str(saved)]) == 1
    assert "each(fpr)<=0.35 in race=African-American" in " ".join(capsys.readouterr().out.split())
    rows = pd.read_csv(path).query("two_year_recid == 0")
    rates = (rows.decile_score >= 5).groupby(rows.race).mean()
    for race, rate in rates.drop("Caucasian").items():
        gap = ss.load(saved).get("gap(fpr)", slice={"race": race})
        assert gap == pytest.approx(rate - rates["Caucasian"])


@pytest.mark.parametrize("rule", ["each(accuracy)>=0.5", "gap(accuracy)<=0.5"])
@pytest.mark.parametrize("by", ["part", "part:odd"])
def test_a_slice_whose_rows_were_all_dropped_leaves_its_rule_undecided(rule, by):
    frame = pd.DataFrame(answers((190, 190, 0), (200, 200, 5))).assign(odd=np.arange(405) % 2)
    frame["y_pred"] = frame.y_pred.where(frame.part != "c")
    options = {"data": frame, "metrics": "accuracy", "missing": "drop", "require": rule}
    report = quietly(ss.evaluate, by=by, **options)
    assert report.status == "undecided"
    assert report.data["rule_slices"][0]["undecided"] == [{"part": "c"}]
    assert f"{rule} in part=c is neither" in report.verdict
    assert "part=c" in notes(report)["slice_dropped"]
    assert quietly(ss.evaluate, by={"size": np.arange(405.0) / 7}, **options).status == "pass"


def test_rules_and_gaps_can_name_a_function():
    def hits(y_true, y_pred):
        return np.mean(y_true == y_pred)

    options = {"metrics": [hits, "gap(hits)"], "require": "each(hits)>=0.7", "resamples": 100}
    report = accuracy_by_part((30, 90), (80, 100), **options)
    assert report.get("gap(hits)", slice={"part": "a"}) == pytest.approx(30 / 80 - 0.9)
    assert report.data["rule_slices"][0]["fail"] == [{"part": "a"}]


def test_the_verdict_names_the_fall_of_a_model_that_is_behind_on_the_whole_too():
    old, new = answers((180, 180), (200, 200)), answers((180, 120), (200, 200))
    models = {"old": old["y_pred"], "new": new["y_pred"]}
    report = quietly(
        ss.compare, old["y_true"], models, by={"part": old["part"]}, metrics="accuracy"
    )
    assert "In part=b, new is worse than old: -0.30" in report.verdict


def test_the_verdict_warns_of_tries_that_were_left_out():
    tries = {"item": [1, 1, 2, 2, 3, 3], "try": [1, 2] * 3, "ok": [1, None, 0, 1, 1, None]}
    report = ss.means("ok", data=tries, id="item", attempt="try", missing="drop")
    assert "Take care: tries with no grade were left out" in report.verdict


def test_each_column_has_its_own_table_of_gaps_and_a_rules_metric_is_shown_by_slice():
    frame = pd.DataFrame(answers((70, 90), (100, 100))).assign(odd=np.arange(200) % 2)
    text = str(quietly(ss.evaluate, data=frame, by=["part", "part:odd"], metrics="gap(accuracy)"))
    assert all(f"\n{start} " in text for start in ("part ", "part & odd", "b & 1"))
    frame = frame.assign(y_true=frame.odd, score=np.arange(200) * 0.618 % 1)
    text = str(quietly(ss.evaluate, y_score="score", data=frame, by="part", require="npv>=0.1"))
    assert "npv" in next(line for line in text.splitlines() if line.startswith("slice"))


def test_the_verdicts_words_on_slices_are_about_the_metric_that_it_leads_with():
    truth, part = np.arange(800) % 2, {"part": np.repeat([*"ab"], 400)}
    flawed = truth | (np.arange(800) >= 600)
    report = ss.evaluate(truth, flawed, by=part, require="fpr<=0.9")
    assert "In part=b it is worse than in the rest: 0.50" in report.verdict
    report = ss.compare(truth, {"old": truth, "new": flawed}, by=part, require="fpr<=0.9")
    assert "In part=b, new is worse than old: +0.50" in report.verdict


def test_a_gap_is_drawn_as_the_slices_of_its_metric():
    by = {"site": ["a"] * 30 + ["b"] * 30}
    report = ss.evaluate([0, 1] * 30, [0, 1, 1] * 20, by=by, reference="a", metrics=["f1", "fpr"])
    of_gap, own = (report.plot("slices", metric=name) for name in ("gap(fpr)", "fpr"))
    assert [ax.get_xlabel() for ax in of_gap.axes] == [ax.get_xlabel() for ax in own.axes]
