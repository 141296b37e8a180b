import io
import re
from math import inf, nan

import numpy as np
import pytest
from rich.cells import cell_len
from support.every_report import NAMES
from support.every_report import report_of as made_by_a_verb

import surescore as ss
from surescore import results
from surescore.messages import Note
from surescore.render.contents import short_names
from surescore.render.latex import latex
from surescore.render.markdown import markdown
from surescore.render.terminal import show, written
from surescore.render.terminal.page import Page
from surescore.results import Confusion, Entry, Estimate, Report, Rule

HOSTILE = ["[red]x[/]", "\x1b[2J\x07", "two\nlines", "猫" * 30, "\u202eevil", ":smile:", "w" * 300]


def around(value, margin=0.04, **details):
    return Estimate(value, value - margin, value + margin, **details)


def report_of(entries, data=(), settings=(), verdict="Verdict.", **more):
    data, settings = {"rows": 2315, **dict(data)}, {"level": 0.95, **dict(settings)}
    return Report(verdict=verdict, data=data, settings=settings, entries=entries, **more)


def contest(names, metrics, **more):
    """Each model scores 0.03 more than the last; a gap over 0.05 counts as real."""
    entries = []
    for metric in metrics:
        for place, name in enumerate(names):
            entries.append(Entry(metric, name, around(0.6 + 0.03 * place, chance=0.5)))
            for earlier, versus in enumerate(names[:place]):
                gap = 0.03 * (place - earlier)
                p = 0.004 if gap > 0.05 else 0.2
                outcome = "better" if gap > 0.05 else "can't tell"
                estimate = around(gap, p_value=p, p_adjusted=2 * p if names[2:] else p)
                entries.append(Entry(metric, name, estimate, versus, outcome=outcome))
    return report_of(entries, **more)


def per_class(labels, metrics=("precision", "recall", "f1")):
    entries = [
        Entry(metric, "m", around(0.9 - 0.5 * place / len(labels)), label=label)
        for metric in metrics
        for place, label in enumerate(labels)
    ]
    codes = list(range(len(labels)))
    matrix = Confusion("m", labels, codes, [*codes[1:], len(labels)], [code + 1 for code in codes])
    data = {"labels": labels, "class_rows": [code + 1 for code in codes]}
    return report_of(entries, data, confusions=[matrix])


def lines(report):
    assert str(report) == repr(report)
    found = str(report).split("\n")
    assert max(map(cell_len, found)) <= 100
    return found


def test_one_model():
    report = report_of(
        [
            Entry("roc_auc", "m", Estimate(0.8361, 0.7941, 0.8733, chance=0.5)),
            Entry("log_loss", "m", Estimate(0.4512, 0.39, 0.53, chance=0.5349)),
            Entry("recall", "m", Estimate(1, 0.9312, 1)),
            Entry("lr_positive", "m", Estimate(inf, 12.345, inf, chance=1)),
            Entry("precision", "m", Estimate(nan, reason="None predicted.")),
        ],
        {
            "labels": ["healthy", "disease"],
            "pos_label": "disease",
            "class_rows": [1791, 524],
            "groups": 500,
            "weighted": True,
            "dropped": 1,
            "columns": {"groups": "patient", "sample_weight": "w"},
            "scale": {"m": "probability"},
        },
        {"threshold": 0.123456789, "shown": {"recall": "sensitivity"}},
        confusions=[
            Confusion("m", ["healthy", "disease"], [0, 0, 1], [0, 1, 1], [1700, 91, 524], [7, 1, 2])
        ],
        notes=[Note("code", "Few positives. " * 8)],
    )
    assert lines(report) == [
        "Verdict.",
        "2,315 rows in 500 groups (patient), weighted (w). 1 row dropped for a missing value. "
        "2 classes.",
        "Positive: disease (524 rows). Scores taken as probabilities. "
        "Threshold: score >= 0.123456789.",
        "95% intervals.",
        "",
        "metric           estimate   95% interval    no skill",
        "roc_auc          0.836      (0.794, 0.873)  0.5",
        "log_loss (nats)  0.45       (0.39, 0.53)    0.53",
        "sensitivity      1.000      (0.931, 1.000)",
        "lr_positive      inf        (12.35, inf)    1",
        "precision        undefined",
        "",
        "true \\ predicted        healthy      disease",
        "healthy           1,700 (70.0%)   91 (10.0%)",
        "disease               0          524 (20.0%)",
        "Rows, and their share of the total weight.",
        "",
        "! " + "Few positives. " * 6 + "Few",
        "  positives. Few positives.",
    ]


def test_two_models_side_by_side():
    assert lines(contest(["old", "new"], ["roc_auc"], settings={"paired": True})) == [
        "Verdict.",
        "2,315 rows. Paired differences. 95% intervals.",
        "",
        "metric   old                   new                   difference                  p"
        "  outcome",
        "roc_auc  0.600 (0.560, 0.640)  0.630 (0.590, 0.670)  +0.030 (-0.010, +0.070)  0.20"
        "  can't tell",
        "No skill: roc_auc 0.5.",
        "Differences are new minus old.",
    ]


def test_two_models_that_do_not_fit_side_by_side_lose_nothing():
    text = "\n".join(lines(contest(["o" * 30, "n" * 30], ["average_precision"])))
    assert "average_precision  0.600 (0.560, 0.640)" in text
    assert "average_precision  +0.030 (-0.010, +0.070)  0.20  can't tell" in text


def test_a_leaderboard_sets_each_model_against_the_leader():
    assert lines(contest(["a", "b", "c"], ["f1"]))[3:] == [
        "model  f1                    minus c                  p (Holm)  outcome",
        "c      0.660 (0.620, 0.700)",
        "b      0.630 (0.590, 0.670)  -0.030 (-0.070, +0.010)      0.40  can't tell",
        "a      0.600 (0.560, 0.640)  -0.060 (-0.100, -0.020)     0.008  worse",
        "No skill: 0.5.",
    ]


def test_a_leaderboard_sets_each_model_against_the_baseline():
    found = lines(contest(["a", "b", "c"], ["f1"], settings={"baseline": "a"}))
    assert found[4] == "c      0.660 (0.620, 0.700)  +0.060 (+0.020, +0.100)     0.008  better"


def test_a_leaderboard_puts_the_least_loss_first_and_the_undefined_last():
    entries = [Entry("brier", m, around(x)) for m, x in zip("abc", (nan, 0.3, 0.2), strict=True)]
    found = lines(report_of(entries, settings={"directions": {"brier": "lower"}}))
    assert [line[0] for line in found[4:]] == ["c", "b", "a"]


def test_a_leaderboard_of_unlike_scales_and_an_overruled_interval():
    difference = Estimate(2e5, 1e5, 3e5, p_value=0.02, p_adjusted=0.06)
    entries = [
        Entry("mean", "a", around(0.5)),
        Entry("mean", "b", around(0.7)),
        Entry("mean", "c", around(200_000.5, 1e5)),
        Entry("mean", "c", difference, "a", outcome="can't tell"),
    ]
    found = lines(report_of(entries))
    assert found[4:6] == ["c      200,000 (100,000, 300,000)", "b      0.700 (0.660, 0.740)"]
    assert found[-1].startswith("An interval is for its pair alone")


def test_twelve_long_names_stay_whole():
    names = [f"gradient_boosting_d{depth:02}_rate_0.01_seed_01" for depth in range(12)]
    found = lines(contest(names, ["accuracy", "f1_macro", "mcc", "mutual_info"]))
    assert [line.split()[0] for line in found[4:16]] == names[::-1]
    assert sum(line.endswith("worse") for line in found) == 10
    assert "mutual_info (bits)" in "".join(found)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a_long_name_that_ends_1", "short"], ["a_long_..._ends_1", "short"]),
        (
            ["boosting_depth_3_seed_01", "boosting_depth_4_seed_01"],
            ["...pth_3_seed_01", "...pth_4_seed_01"],
        ),
        (["a\n", "a\\n"], ["a\\n [1]", "a\\n [2]"]),
    ],
)
def test_shortened_names_stay_apart(names, expected):
    assert list(short_names(names, 17).values()) == expected


def test_many_classes_show_the_weakest_and_the_commonest_mistakes():
    found = lines(per_class(list(range(100))))
    assert found[3].split() == ["class", "rows", "precision", "recall", "f1"]
    assert [line.split()[0] for line in found[4:16]] == [str(99 - place) for place in range(12)]
    assert found[16].startswith("Shown: 12 of 100 classes, the weakest on precision.")
    assert found[19].split() == ["99", "(outside)", "100", "2.0%"]


@pytest.mark.parametrize(
    ("names", "metrics", "shown"),
    [
        ("ab", ["accuracy", "recall", "f1"], "f1"),
        ("abc", ["accuracy", "recall", "f1"], "f1"),
        ("abc", ["recall", "f1"], "recall"),
    ],
)
def test_a_comparison_of_many_classes_shows_one_metric_by_class(names, metrics, shown):
    entries = [
        Entry(metric, name, around(0.5), label=label)
        for metric in metrics
        for label in ([None] if metric == "accuracy" else range(10))
        for name in names
    ]
    text = "\n".join(lines(report_of(entries)))
    assert re.findall(r"^(\w+) by class", text, re.MULTILINE) == [shown]
    assert "Shown: 1 of 2 metrics by class." in text


@pytest.mark.parametrize("names", ["ab", "abc"])
def test_a_comparison_lists_a_few_classes_like_metrics(names):
    entries = [Entry("f1", name, around(0.5), label=x) for x in ("cat", "dog") for name in names]
    text = str(report_of(entries))
    assert re.findall(r"f1 of (\w+)", text) == ["cat", "dog"]
    assert "by class" not in text


@pytest.mark.parametrize("write", [str, markdown, latex, Report._repr_html_])
def test_every_format_leaves_out_unadjusted_tests_of_many_pairs(write):
    tests = [
        results.Test("cochran", "f1", 3, 2, 0.01),
        results.Test("mcnemar", "f1", 3, None, 0.01, "b", "a"),
    ]
    assert "mcnemar" in write(contest("ab", ["f1"], tests=tests))
    of_three = write(contest("abc", ["f1"], tests=tests))
    assert "mcnemar" not in of_three
    assert "Shown: 0 of 1 tests of pairs." in of_three


@pytest.mark.parametrize("name", NAMES)
def test_every_report_fits_a_narrow_terminal(name):
    for columns in 72, 80:
        text = written(made_by_a_verb(name), Page(columns)).plain_text()
        assert max(map(cell_len, text.split("\n"))) <= columns


def test_tests_audit_and_rules():
    report = report_of(
        [],
        {"audit": {"few_shot": {"missing": 2, "tidied": 9}}},
        tests=[
            results.Test("iman_davenport", "mean_rank", 3.686, (3, 39), 0.0199),
            results.Test("wilcoxon", "mean_rank", 12, None, 1e-300, "b", "a", p_adjusted=0.06),
        ],
        rules=[Rule("recall>=0.9", "b", "undecided")],
        status="undecided",
    )
    assert lines(report)[0] == "Status: undecided."
    assert lines(report)[4:] == [
        "rule         model  status",
        "recall>=0.9  b      undecided",
        "A rule passes if the whole interval meets it, and fails if none of it does.",
        "",
        "test            statistic     df      p",
        "iman_davenport       3.69  3, 39  0.020",
        "",
        "test      model  versus  statistic       p  p (Holm)",
        "wilcoxon  b      a           12.00  <0.001     0.060",
        "",
        "answers of  missing  repeated  tidied  invalid  unknown",
        "few_shot          2         0       9        0        0",
        "Missing and invalid answers count as wrong.",
    ]


@pytest.mark.parametrize("count", [1, 2, 3, len(HOSTILE)])
def test_users_text_stays_text(count):
    words = HOSTILE[:count]
    rules = [Rule(word, word, "pass") for word in HOSTILE]
    notes = [Note("code", word) for word in HOSTILE]
    data = {"pos_label": HOSTILE[1], "groups": 2, "columns": {"groups": HOSTILE[2]}}
    for report in (
        per_class(words),
        contest(words, HOSTILE, data=data, verdict=" ".join(HOSTILE), rules=rules, notes=notes),
    ):
        found = lines(report)
        assert all(line.isprintable() for line in found)
        assert "[red]x[/]" in "".join(found)


def test_wide_characters_keep_columns_aligned():
    found = lines(per_class(["猫", "e\u0301", "dog"], ["f1"]))
    assert len({cell_len(line) for line in found[4:7]}) == 1


@pytest.mark.parametrize("terminal", [True, False])
def test_colour_only_on_a_terminal(monkeypatch, terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stdout", stream := Stream())
    report = contest(HOSTILE, ["f1"])
    show(report)
    assert ("\x1b[31mworse" in stream.getvalue()) == terminal
    assert re.sub(r"\x1b\[[\d;]*m", "", stream.getvalue()) == f"{report}\n"


@pytest.mark.parametrize("models", [2, 12])
def test_an_audit_is_told_once(models):
    audit = {f"m{place}": {"missing": 2} for place in range(models)}
    text = str(report_of([], {"audit": audit}, notes=[Note("join_gaps", "Ids without an answer.")]))
    assert ("Ids without" in text, "answers of" in text) == (models == 2, models == 12)


def test_of_many_pairs_the_leaders_closest_contests_are_shown():
    names = "abcdefgh"
    tests = [
        results.Test("wilcoxon", "f1", 3, None, 0.1 * place, model, versus, p_adjusted=1)
        for place, versus in enumerate(names)
        for model in names[place + 1 :]
    ]
    found = lines(contest(names, ["f1"], tests=tests))
    pairs = [line.split()[1:3] for line in found if line.startswith("wilcoxon")]
    assert pairs == [["h", versus] for versus in "bcdefg"]


def test_a_plan_is_its_verdict_and_its_premises():
    report = report_of([Entry("rows", None, Estimate(889))], {"rows": None}, {"verb": "plan"})
    assert [line.split(" ")[0] for line in lines(report)] == ["Verdict.", "", "premise", "level"]


@pytest.mark.parametrize("models", ["a", "ab"])
def test_no_skill_is_left_out_where_it_is_the_estimate(models):
    entries = [Entry("prevalence", model, around(0.3, chance=0.3)) for model in models]
    assert "skill" not in str(report_of(entries))


def test_wide_rows_fold_so_that_two_models_keep_one_table():
    metrics = [*(f"f{beta}" for beta in range(1, 7)), "average_precision@specificity>=0.9"]
    found = lines(contest(["old", "new"], metrics))
    assert sum(line.startswith("metric") for line in found) == 1
    assert found[10].split()[:5] == ["average_precision", "0.60", "0.63", "+0.030", "0.20"]
    assert found[11].split()[:3] == ["@specificity>=0.9", "(0.56,", "0.64)"]


@pytest.mark.parametrize("models", ["a", "ab", "abc"])
@pytest.mark.parametrize("metric", ["threshold", "threshold@recall>=0.9"])
def test_a_chosen_threshold_is_printed_in_full(models, metric):
    settings = {
        "thresholds": dict.fromkeys(models, 0.1 + 0.2),
        "threshold_rule": "cost",
        "threshold_from": "tune_on",
        "tune_on": "split==valid",
        "cost": {"fp": "5", "fn": "amount"},
    }
    entries = [Entry(metric, model, Estimate(0.1 + 0.2)) for model in models]
    text = " ".join(lines(report_of(entries, {"tuning_rows": 4348}, settings)))
    assert "Threshold chosen by cost, on 4,348 other rows (split==valid)." in text
    assert "Costs: fp 5, fn amount." in text
    assert text.count("0.30000000000000004") == len(models) * (1 if metric == "threshold" else 2)


def sliced(models, values):
    """The last slice is flagged, and the first too small."""
    records = [
        {"slice": {"site": value}, "rows": 1000 - place, "too_small": not place, "flags": []}
        for place, value in enumerate(values)
    ]
    records[-1]["flags"] = [{"metric": "f1", "model": "a", "label": None, "outcome": "worse"}]
    entries = [
        Entry("f1", model, around(0.6), slice=pairs)
        for model in models
        for pairs in [(), *((("site", value),) for value in values)]
    ]
    return report_of(entries, {"slices": records})


def test_slices():
    assert lines(sliced("a", [None, "north"]))[-4:] == [
        "slice            rows  f1                     finding",
        "site=(missing)  1,000  0.600 (0.560, 0.640)   too small to judge",
        "site=north        999  0.600 (0.560, 0.640)*  worse than the rest: f1",
        "* Differs from the rest of the rows.",
    ]


@pytest.mark.parametrize("models", ["a", "ab", "abcdefgh"])
def test_of_many_slices_the_flagged_are_shown(models):
    found = lines(sliced(models, [*HOSTILE, *range(100)]))
    assert all(line.isprintable() for line in found)
    assert any(line.startswith("site=99 ") and "*" in line for line in found)
    assert "Shown: 12 of 107 slices" in "".join(found)


def test_a_chosen_threshold_does_not_split_the_table_of_two_models():
    report = made_by_a_verb("sliced")
    found = lines(report)
    (metrics,) = (line.split() for line in found if line.startswith("metric"))
    assert metrics == ["metric", "old", "new", "difference", "p", "outcome"]
    assert "threshold: old {old!r}, new {new!r}.".format(**report.settings["thresholds"]) in found


def test_multi_label_has_labels_and_positives():
    data = {"multi_label": True, "labels": ["a", "b"], "class_rows": [5, 7]}
    found = lines(report_of([Entry("f1", "m", around(0.5), label=x) for x in "ab"], data))
    assert "Sets over 2 labels." in found[1]
    assert found[3].split() == ["label", "positives", "f1"]


@pytest.mark.parametrize("models", [1, 2])
@pytest.mark.parametrize("truth", ["two classes", "scores", "ten classes", "numbers"])
def test_the_default_report_fits_a_screen(truth, models):
    random = np.random.default_rng(0)
    true = random.integers(10 if truth == "ten classes" else 2, size=600)
    if truth == "numbers":
        true = random.normal(size=600)
    if truth in ("numbers", "scores"):
        answers = true + random.normal(size=(2, 600))
    else:
        answers = np.where(random.random((2, 600)) < 0.8, true, random.permutation(true))
    given = dict(zip(["old", "new"], answers, strict=True)) if models == 2 else answers[0]
    verb = ss.compare if models == 2 else ss.evaluate
    report = verb(true, **{"y_score" if truth == "scores" else "y_pred": given})
    assert written(report, Page(80)).plain_text().count("\n") < 42
