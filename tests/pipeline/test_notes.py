"""Each note speaks up when it should, and is silent on input that only just differs."""

import numpy as np
import pytest
from support.reports import notes, quietly

import surescore as ss

TRUTH = np.arange(200) % 2
SCORES = np.where(np.arange(200) % 10 < 8, 0.2 + 0.6 * TRUTH, 0.8 - 0.6 * TRUTH)
GRADES = ["low", "mid", "high"] * 40


def counts(table, **options):
    return {"counts": table, **options}


def scores(column=SCORES, **options):
    return {"y_true": TRUTH, "y_score": column, **options}


def answers(wrong):
    return {"y_true": TRUTH, "y_pred": TRUTH ^ wrong, "groups": np.arange(200) // 5}


def own(truth, scores):
    return scores.mean()


# The code, words in its text, input that calls for it, and input that does not.
CASES = [
    (
        "no_better_than_majority",
        "0 is right on 80",
        counts([[78, 2], [15, 5]]),
        counts([[79, 1], [2, 18]]),
    ),
    (
        "no_better_than_majority",
        "right on 80",
        counts([[78, 2], [15, 5]], metrics="error_rate"),
        counts([[79, 1], [2, 18]], metrics="error_rate"),
    ),
    ("scores_reversed", "pos_label", scores(1 - SCORES), scores(SCORES * 0)),
    (
        "class_never_found",
        "never found class 1 (40 rows)",
        counts([[50, 1], [40, 0]]),
        counts([[50, 1], [39, 1]]),
    ),
    ("few_positives", "29 positive rows", counts([[50, 1], [9, 20]]), counts([[50, 1], [9, 21]])),
    (
        "few_positives",
        "20 positive groups",
        scores(groups=np.arange(200) % 40),
        scores(groups=np.arange(200) % 60),
    ),
    ("small_classes", "only 5 rows", counts([[4, 1], [9, 50]]), counts([[29, 1], [9, 50]])),
    ("small_classes", "only 9 rows", counts(np.diag([50, 50, 9])), counts(np.diag([50, 50, 30]))),
    (
        "groups_limit",
        "more rows in each would do little",
        scores(groups=np.arange(200) % 50, metrics="accuracy"),
        scores(groups=np.arange(200) % 49, metrics="accuracy"),
    ),
    (
        "errors_in_few_groups",
        "about 2 of the 40 groups",
        answers(wrong=np.arange(200) < 10),
        answers(wrong=np.arange(200) % 20 == 0),
    ),
    (
        "unseen_group",
        "One group unlike these 10 could move accuracy",
        scores(groups=np.random.default_rng(0).integers(10, size=200), metrics="accuracy"),
        scores(groups=np.random.default_rng(0).integers(99, size=200), metrics="accuracy"),
    ),
    (
        "few_groups",
        "only 9 groups",
        scores(groups=np.arange(200) % 9),
        scores(groups=np.arange(200) % 10),
    ),
    (
        "scores_reversed",
        "low_is_positive",
        scores(1 - SCORES, metrics="gini"),
        scores(SCORES * 0, metrics="gini"),
    ),
    (
        "uneven_weights",
        "200 rows",
        scores(sample_weight=[100] + [1] * 199),
        scores(sample_weight=TRUTH + 1),
    ),
    (
        "rare_positives",
        "look at f1 or recall",
        counts([[900, 10], [40, 50]]),
        counts([[890, 10], [40, 60]]),
    ),
    (
        "rare_positives",
        "look at average_precision",
        scores(sample_weight=50 - 49 * TRUTH),
        scores(),
    ),
    (
        "classes_left_out",
        "2 was left out of precision_macro",
        counts([[9, 1, 0], [1, 9, 0], [1, 1, 0]], metrics=["f1_macro", "precision_macro"]),
        counts([[9, 1, 0], [1, 9, 0], [1, 1, 0]], metrics="f1_macro"),
    ),
    (
        "sparse_table",
        "27 rows for 3 classes",
        counts(np.diag([9, 9, 8]), metrics="mutual_info"),
        counts(np.diag([9, 9, 9]), metrics="mutual_info"),
    ),
    (
        "class_order",
        "'high', 'low' and 'mid'",
        {"y_true": GRADES, "y_pred": GRADES, "metrics": "kappa_linear"},
        {"y_true": GRADES, "y_pred": GRADES, "metrics": "kappa"},
    ),
    ("zero_probability", "36.04", scores(np.r_[1, SCORES[1:]]), scores(np.r_[0, SCORES[1:]])),
    (
        "function_labels",
        "scores of 0",
        scores(1 - SCORES, pos_label=0, metrics=own, resamples=100),
        scores(metrics=own, resamples=100),
    ),
    ("raw_scores", "only ranked", scores(SCORES * 9), scores(SCORES * 9, threshold=4)),
    ("undefined", "no row was predicted 1", counts([[50, 0], [40, 0]]), counts([[50, 1], [40, 0]])),
    ("no_width", "mcc", counts([[50, 0], [0, 40]], method="classic"), counts([[50, 0], [0, 40]])),
    (
        "groups_split",
        "100 groups of 100",
        scores(fold=np.arange(200) // 100, groups=np.arange(200) % 100),
        scores(fold=np.arange(200) // 100, groups=np.arange(200) // 2),
    ),
]


@pytest.mark.parametrize(("code", "words", "loud", "quiet"), CASES, ids=[case[0] for case in CASES])
def test_a_note_speaks_only_when_it_should(code, words, loud, quiet):
    assert words in notes(quietly(ss.evaluate, **loud))[code]
    assert code not in notes(quietly(ss.evaluate, **quiet))


def test_an_ordinary_sample_gets_no_note():
    assert notes(ss.evaluate(**scores())) == {}


@pytest.mark.parametrize(
    ("metrics", "advice"), [(None, "average_precision"), ("accuracy,f1", "f1")]
)
def test_with_rare_positives_only_one_note_says_where_to_look(metrics, advice):
    found = notes(ss.evaluate(**scores(sample_weight=50 - 49 * TRUTH, metrics=metrics)))
    assert found["rare_positives"].endswith(f"look at {advice}.")
    assert ("roc_auc" in found["rare_positives"]) == (metrics is None)
    assert "look at" not in found["no_better_than_majority"]


def test_a_population_has_no_unseen_rows_to_warn_of():
    shares = np.tile([0.5, 0.5], (200, 1))
    given = {
        "y_true": shares,
        "y_score": np.r_[[[1e-9, 1 - 1e-9]], shares[1:]],
        "metrics": "log_loss",
    }
    assert "heavy_tailed_loss" in notes(ss.evaluate(**given))
    assert "heavy_tailed_loss" not in notes(ss.evaluate(**given, population=True))


def test_a_note_names_the_models_that_it_is_about():
    report = ss.compare(TRUTH, y_score={"good": SCORES, "bad": 1 - SCORES})
    assert notes(report)["scores_reversed"].startswith("'bad' gave")


@pytest.mark.parametrize(("wins", "said"), [(5, True), (6, False), (2, False)])
def test_tangos_interval_may_leave_out_zero_when_the_exact_test_does_not(wins, said):
    answers = {"a": TRUTH, "b": np.r_[1 - TRUTH[:wins], TRUTH[wins:]]}
    report = ss.compare(TRUTH, answers, metrics="accuracy", method="classic")
    assert ("exact_test_stricter" in notes(report)) == said


def test_an_undefined_estimate_warns_once_at_the_callers_line():
    with pytest.warns(ss.SurescoreWarning, match="precision is undefined") as caught:
        ss.evaluate(counts=[[50, 0], [40, 0]])
    assert [each.filename for each in caught] == [__file__]


def test_a_model_does_not_win_on_precision_by_skipping_its_errors():
    truth = np.arange(200) % 2
    answers, ids = np.where(np.arange(200) < 60, 1 - truth, truth), np.arange(200)
    files = {
        "gold": {"id": ids, "label": truth},
        "full": {"id": ids, "out": answers},
        "skip": {"id": ids[60:], "out": answers[60:]},
    }
    report = ss.compare("label", "out", data=files, id="id", metrics=["precision", "f1", "mcc"])
    assert report.get("precision", "skip") == 1
    assert {entry.outcome for entry in report.entries if entry.versus} == {"can't tell"}
    assert "'skip' gave no valid answer" in notes(report)["skipping_helps"]


@pytest.mark.parametrize("rows", [40, 5000])
def test_notes_and_confusions_are_of_the_arrays_as_they_were_at_the_call(rows):
    truth, scores = (np.arange(rows) % 2).astype(np.uint8), np.linspace(0.6, 0.9, rows)
    expected = ss.evaluate(truth.tolist(), y_score=scores.tolist(), metrics="brier").to_dict()
    report = ss.evaluate(truth, y_score=scores, metrics="brier")
    truth[:], scores[:] = 0, 0.1
    assert "scores_one_sided" in dict(report.notes)
    assert report.to_dict() == expected


@pytest.mark.parametrize(("prevalence", "is_rare"), [(0.1, False), (0.0999, True)])
def test_the_note_on_rare_positives_does_not_depend_on_rounding(prevalence, is_rare):
    for seed in range(12):
        random, truth = np.random.default_rng(seed), np.arange(200) % 2
        given = {"y_score": random.random(200), "sample_weight": random.uniform(0.2, 3, 200)}
        report = ss.evaluate(truth, **given, prevalence=prevalence, metrics="roc_auc")
        assert any(note.code == "rare_positives" for note in report.notes) == is_rare
