"""`anytime` is the ordinary report at a stricter level, with p-values to match."""

import re

import numpy as np
import pytest
from scipy import stats
from support.reading import refused

import surescore as ss
from surescore.cli.app import run
from surescore.render.html import methods

ROWS = 600
_random = np.random.default_rng(18)
_truth = _random.integers(0, 2, ROWS)
DATA = {
    "y": _truth,
    **{
        name: 1 / (1 + np.exp(lead / 2 - lead * _truth - _random.normal(size=ROWS)))
        for name, lead in (("a", 1.0), ("b", 1.4), ("c", 2.2))
    },
    "w": _random.random(ROWS) + 0.5,
    "g": np.arange(ROWS) // 4,
    "site": np.arange(ROWS) % 3,
    "shop": np.char.add("s", _random.integers(0, 24, ROWS).astype(str)),
}


def level_after(units, planned=500):
    u = -2 * np.log(0.05)
    r = planned / (u + np.log(u + 1))
    z = np.sqrt((1 + r / units) * (np.log1p(units / r) + u))
    return 1 - 2 * stats.norm.sf(min(z, 7))


def limits(entries):
    own = (each for each in entries if not each.metric.startswith("best("))
    return [(each.estimate, each.estimate.low, each.estimate.high) for each in own]


def test_the_check_value():
    report = ss.evaluate([1] * 100, [1] * 90 + [0] * 10, metrics="accuracy", anytime=True)
    found = report["accuracy"]
    assert (found.low, found.high) == pytest.approx((0.7661, 0.9718), abs=5e-5)
    assert (found.level, report.settings["level"], report.settings["anytime"]) == (0.95, 0.95, True)


@pytest.mark.parametrize(
    ("options", "anytime", "level"),
    [
        ({}, True, level_after(ROWS)),
        ({"sample_weight": "w"}, 5000, level_after(ROWS, 5000)),
        ({"groups": "g"}, True, level_after(ROWS / 4)),
        ({"groups": "g"}, 2000, level_after(ROWS / 4, 2000 / 4)),
        ({"method": "classic"}, True, level_after(ROWS)),
    ],
)
def test_limits_are_those_of_the_stricter_level(options, anytime, level):
    given = {"y_score": ["a", "b", "c"], "data": DATA, **options}
    report = ss.compare("y", **given, anytime=anytime)
    strict = ss.compare("y", **given, level=level)
    np.testing.assert_allclose(limits(report.entries), limits(strict.entries), atol=1e-9)
    assert {each.estimate.level for each in report.entries} == {0.95}
    np.testing.assert_allclose(report.curves[0]["tpr_low"], strict.curves[0]["tpr_low"])
    for found, plain in zip(report.entries, strict.entries, strict=True):
        if found.versus:
            assert (found.estimate.p_value < 0.05) == (plain.estimate.p_value < 1 - level)
            assert found.estimate.p_adjusted >= found.estimate.p_value > plain.estimate.p_value
    assert all(a.p_value > b.p_value for a, b in zip(report.tests, strict.tests, strict=True))


@pytest.mark.parametrize("column", ["site", "shop"])
def test_a_slice_counts_its_own_rows(column):
    given = {"y_score": "b", "data": DATA, "metrics": "recall,roc_auc", "anytime": True}
    value = DATA[column][0].item()
    alone = ss.evaluate("y", **given, where=f"{column}=={value}")
    sliced = ss.evaluate("y", **given, by=column)
    own = [each for each in sliced.entries if each.slice == ((column, value),)]
    np.testing.assert_allclose(limits(own), limits(alone.entries))


def test_a_gap_that_one_look_would_settle_is_left_open():
    answers = {"old": [1] * 70 + [0] * 30, "new": [1] * 66 + [0] * 4 + [1] * 16 + [0] * 14}
    given = {"metrics": "accuracy", "baseline": "old", "require": "diff(accuracy)>0"}
    assert ss.compare([1] * 100, answers, **given).status == "pass"
    report = ss.compare([1] * 100, answers, **given, anytime=True)
    assert (report.status, report.entries[-1].outcome) == ("undecided", "can't tell")
    more = int(re.search(r"about (\d+) more rows", report.verdict)[1])
    # The gap of 0.12 has a standard deviation of 0.43 a row.
    margin = stats.norm.isf((1 - level_after(100 + more)) / 2)
    power = stats.norm.cdf(0.12 / 0.43 * np.sqrt(100 + more) - margin)
    assert power == pytest.approx(0.8, abs=0.08)


def test_a_slice_that_one_look_would_flag_is_not():
    right = [1] * 180 + [0] * 20 + [1] * 153 + [0] * 47
    given = {"by": {"site": ["a"] * 200 + ["b"] * 200}, "metrics": "accuracy"}
    truth = np.arange(400) % 2
    answers = np.where(right, truth, 1 - truth)
    assert "slice_worse" in dict(ss.evaluate(truth, answers, **given).notes)
    assert "slice_worse" not in dict(ss.evaluate(truth, answers, **given, anytime=5000).notes)


def test_separate_samples_go_by_the_smaller():
    samples = {"old": DATA["a"], "new": DATA["b"][:80]}
    found = ss.means(samples, paired=False, anytime=True).entries
    for entry, rows in zip(found, (ROWS, 80, 80), strict=True):
        strict = ss.means(samples, paired=False, level=level_after(rows))
        expected = strict.get("mean", entry.model, versus=entry.versus)
        assert entry.estimate.low == pytest.approx(expected.low)
    assert found[2].estimate.p_value > expected.p_value


def test_count_tables_go_by_the_smaller():
    tables = {"a": [[80, 20], [20, 80]], "b": [[93, 7], [7, 93]]}
    found = ss.compare(counts=tables, metrics="accuracy", anytime=True).entries[-1].estimate
    strict = ss.compare(counts=tables, metrics="accuracy", level=level_after(200)).entries[-1]
    assert found.low == pytest.approx(strict.estimate.low)
    assert strict.estimate.p_value < found.p_value < 0.05


def test_an_accumulator_and_rows_in_parts_give_the_same(tmp_path):
    given = {"metrics": "f1,brier", "anytime": 2000}
    expected = ss.evaluate("y", y_score="a", data=DATA, groups="g", **given)
    running = ss.Accumulator()
    for rows in np.split(np.arange(ROWS), 3):
        running.update(DATA["y"][rows], y_score=DATA["a"][rows], groups=DATA["g"][rows])
    table = np.column_stack([DATA[name] for name in "yag"])
    path = tmp_path / "rows.csv"
    np.savetxt(path, table, fmt="%d,%.17g,%d", header="y,a,g", comments="")
    in_parts = ss.evaluate("y", y_score="a", data=path, groups="g", memory_limit=10_000, **given)
    for report in running.evaluate(**given), in_parts:
        np.testing.assert_allclose(limits(report.entries), limits(expected.entries))
        assert report.settings["anytime"] == 2000
    with refused("anytime cannot be used with the bootstrap"):
        running.evaluate(anytime=True, method="bootstrap")
    with refused("anytime cannot be used with a threshold to choose"):
        running.evaluate(anytime=True, threshold="f1")


def test_the_report_says_so(tmp_path, capsys):
    path = tmp_path / "report.json"
    assert run(["evaluate", "--counts", "45,5;5,45", "--anytime", "2000", "-o", str(path)]) == 0
    assert "valid at any time" in " ".join(capsys.readouterr().out.split())
    report = ss.load(path)
    assert report.settings["anytime"] == 2000
    assert "Waudby-Smith" in methods.of(report).paragraph
    assert run(["evaluate", "--counts", "45,5;5,45", "--anytime", "--json"]) == 0
    assert '"anytime": true' in capsys.readouterr().out
    assert not ss.evaluate(counts=[[45, 5], [5, 45]], anytime=False).settings.get("anytime")


@pytest.mark.parametrize("value", [0, 1, -5, 0.95, "yes", 10**30])
def test_a_plan_is_a_number_of_rows(value):
    with refused("anytime is True, or the number of rows planned"):
        ss.means([1, 2, 3], anytime=value)
