"""Each section of the page opens with its answer, and the page explains its words."""

import re
from html import unescape

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support
from support.every_report import NAMES, ODD, ODDER, report_of, scored
from support.reports import quietly

import surescore as ss
from surescore.render import plots
from surescore.render.by_class import with_classes
from surescore.render.contents import Contents, Measure
from surescore.render.html import page

TRUTH = np.arange(900) % 2
TASK = np.array(["code", "math", "prose"])[np.arange(900) % 3]


@pytest.fixture(autouse=True)
def _undrawn(monkeypatch):
    monkeypatch.setattr(plots, "for_page", lambda *_, **__: ("", ""))


def answers(report):
    found = re.findall(r'<h2>(\w+)</h2><p class="answer">(.*?)</p>', page(report))
    return {title: unescape(answer) for title, answer in found}


def terms(report):
    found = re.findall("<dt>(.*)</dt><dd>(.*)<", page(report))
    return {unescape(term): meaning for term, meaning in found}


def said(wrong, seed):
    return TRUTH ^ (np.random.default_rng(seed).random(900) < wrong)


@pytest.mark.parametrize("name", NAMES)
def test_every_section_opens_with_a_statement(name):
    for answer in answers(report_of(name)).values():
        assert answer.endswith(".")
        assert not re.search(r"\?|\bnan\b|\bNone\b", answer)


@pytest.mark.parametrize(
    ("name", "section", "phrase"),
    [
        ("two_models", "Results", "Against old, new is better on roc_auc, average_precision"),
        ("two_models", "Results", "shown on f1, accuracy, precision and recall. Against"),
        ("two_models", "Calibration", "Calibration was not tested: add calibration_slope"),
        ("undefined", "Results", "not shown to be better than no skill on accuracy"),
        (
            "clinical",
            "Calibration",
            "(overconfident): calibration_slope is 0.68 (0.52, 0.81), where",
        ),
        ("many_scores", "Classes", "the weakest classes of new are “AdenocarcinomaL” at"),
        (
            "many_scores",
            "Classes",
            "of new is AdenocarcinomaL taken for AdenocarcinomaA (37 rows).",
        ),
        ("many_scores", "Curves", "of AdenocarcinomaL, its weakest class"),
        ("cross_validate", "Folds", "Over 10 folds, roc_auc for tree runs from"),
        ("numbers", "Errors", f"The predictions of {ODD} run high"),
        ("numbers", "Slices", f"mae for {ODDER} rises with"),
        ("sets", "Classes", f"the weakest label is “{ODD}” at"),
        ("grades", "Results", f"On mean, {ODD} leads."),
        ("gaps", "Slices", "a gap of -0.15"),
        ("gaps", "Slices", "A search of 2 slices confirmed that accuracy is worse"),
        ("runs", "Checks", "47 invalid"),
        ("proxy", "Proxy", "With the proxy, 150 true labels tell as much"),
        ("rank", "Checks", "A test shows that the models differ."),
    ],
)
def test_the_answer_is_what_was_planted(name, section, phrase):
    assert phrase in answers(report_of(name))[section]


def test_the_threshold_is_told_in_rows():
    columns = scored()
    flagged, truth = columns["new"] >= 0.5, columns["truth"] == 1
    assert answers(report_of("one_model"))["Threshold"] == (
        f"At a threshold of 0.5, the model finds {sum(flagged & truth)} of the {sum(truth)} "
        f"positives, and {sum(flagged & ~truth)} of its {sum(flagged)} alarms are false."
    )


def test_a_slice_that_fell_is_named_first():
    models = {"old": said(0.2, 0), "new": said(np.where(TASK == "math", 0.4, 0.05), 1)}
    answer = answers(ss.compare(TRUTH, models, by=TASK, metrics="accuracy"))["Slices"]
    assert re.match(r"In \w+=math, new is worse than old on accuracy: -0\.[12]", answer)


def test_slices_that_are_alike_are_said_to_show_nothing():
    columns = {"truth": TRUTH, "said": said(0.2, 0), "task": TASK}
    asked = {"data": columns, "metrics": "accuracy"}
    by_task = answers(ss.evaluate("truth", "said", by="task", **asked))["Slices"]
    assert by_task.startswith("No slice was shown to be worse than the other rows.")
    gaps = ss.evaluate("truth", "said", by="task", reference={"task": "code"}, **asked)
    assert answers(gaps)["Slices"].startswith("No gap from the reference was shown")
    assert "confirmed none" in answers(ss.evaluate("truth", "said", search=True, **asked))["Slices"]


def test_exact_gaps_need_no_test_and_slices_without_a_direction_get_none():
    columns = {"truth": TRUTH, "said": said(np.where(TASK == "math", 0.4, 0.1), 0), "task": TASK}
    asked = {"data": columns, "by": "task"}
    exact = ss.evaluate("truth", "said", metrics="gap(accuracy)", population=True, **asked)
    assert answers(exact)["Slices"].startswith("accuracy is lower in task=math than in task=code")
    assert answers(ss.means("said", **asked))["Slices"].startswith("No slice is called worse")


def test_results_by_class_are_read_off_a_weighted_matrix():
    rng = np.random.default_rng(0)
    truth, predicted, weight = rng.integers(4, size=200), rng.integers(3, size=200), rng.random(200)
    report = quietly(ss.evaluate, truth, predicted, sample_weight=weight, metrics="accuracy")
    found = with_classes(Contents(report)).estimates
    options = {"sample_weight": weight, "zero_division": np.nan}
    expected = precision_recall_fscore_support(truth, predicted, **options)
    for metric, values in zip(("precision", "recall", "f1"), expected, strict=False):
        own = [found[Measure(metric, label)]["model"].value for label in range(4)]
        assert own == pytest.approx(values, nan_ok=True)
    assert "<caption>By class</caption>" in page(report)
    assert "<caption>f1 by class</caption>" in page(report_of("many_scores"))


def test_a_table_by_class_without_intervals_says_how_to_get_them():
    truth, predicted = np.arange(90) % 3, np.arange(90) // 2 % 3
    for metric, is_told in ("accuracy", True), ("f1", False):
        answer = answers(quietly(ss.evaluate, truth, predicted, metrics=metric))["Classes"]
        assert ("name f1, recall or precision" in answer) == is_told


def test_models_are_listed_from_the_nearest_to_an_ideal():
    truth, noise = np.random.default_rng(0).normal(size=(2, 200))
    models = {
        name: truth + noise + bias for name, bias in {"high": 3, "low": -2, "near": 1}.items()
    }
    report = ss.compare(truth, models, metrics=["mae", "mean_error"])
    board = str(report).partition("mean_error")[2]
    assert re.findall("^(high|low|near) ", board, re.M) == ["near", "low", "high"]
    assert "No skill" not in board
    for text in board, page(report).partition("<nav")[0]:
        assert "nearest to its ideal: mean_error 0" in text


def test_the_highest_is_not_called_the_leader_without_a_direction():
    times = np.random.default_rng(0).normal([10, 20, 30], size=(50, 3))
    report = ss.means(dict(zip("abc", times.T, strict=True)))
    assert answers(report)["Results"].startswith("On mean, c is highest.")


def test_a_win_rate_that_differs_is_not_denied():
    archers = {"steady": [8, 8, 9] * 20, "wild": [10, 10, 10, 10, 0] * 12}
    report = ss.means(archers, bounds=(0, 10), metrics=["mean", "win_rate"])
    assert "was shown on mean. The win rate" in answers(report)["Results"]


def test_a_trend_does_not_hide_the_other_slices(monkeypatch):
    drawn = []
    monkeypatch.setattr(plots, "for_page", lambda _, kind, **__: drawn.append(kind) or ("", ""))
    by = {"task": TASK, "age": np.arange(900.0) / 10}
    page(ss.evaluate(TRUTH, said(0.2, 0), by=by, metrics="accuracy"))
    assert {"slices", "trend"} <= set(drawn)


def test_what_a_proxy_had_no_part_in_says_so():
    columns = scored()
    columns["human"] = np.where(np.arange(400) < 100, columns["truth"], np.nan)
    report = ss.evaluate("human", y_score="new", data=columns, proxy="truth", metrics="f1")
    assert "only the labelled rows" in answers(report)["Threshold"]
    for kind in "roc", "threshold", "confusion":
        assert "Drawn from the 100 labelled rows alone" in plots.describe(report, kind)


def test_the_words_that_a_page_uses_are_explained_and_no_others():
    table = {"id": [*range(20)] * 2, "who": ["a"] * 20 + ["b"] * 20, "y": ["x", "z"] * 20}
    table["said"] = ["X", "what", "z", "z"] * 10
    report = ss.compare("y", "said", data=table, model="who", id="id", pos_label="x")
    explained = terms(report)
    assert {"TP", "FP", "(outside)", "tidied", "can't tell"} <= set(explained)
    assert "from -1 to 1" in explained["mcc"]
    assert {"gap", "ratio"} <= set(terms(report_of("gaps"))) - set(explained)
    assert {"win_rate", "best"} <= set(terms(report_of("grades")))
