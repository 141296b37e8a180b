"""The methods paragraph says what was done, and cites only that."""

import re
from dataclasses import replace

import pytest
from support.every_report import NAMES, report_of, scored

import surescore as ss
from surescore.pipeline.checks import METHODS
from surescore.render.html import methods
from surescore.render.html.sources import SOURCES
from surescore.results import Entry, Estimate


def cited(report):
    return {source.in_text for source in methods.of(report).sources}


def undescribed(report):
    return re.findall("the (?:method|test) “(.*?)”", methods.of(report).paragraph)


@pytest.mark.parametrize("name", NAMES)
def test_every_method_and_test_of_every_verb_is_described(name):
    assert not undescribed(report_of(name))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_that_can_be_asked_for_is_described(method):
    columns = scored(100, "abc")
    options = {"metrics": "f1" if method == "bootstrap" else "all", "method": method}
    assert not undescribed(ss.compare("truth", y_score=list("abc"), data=columns, **options))


def test_the_default_is_called_our_own_and_borrows_no_authority():
    report = ss.evaluate(counts=[[17, 3], [2, 8]])
    assert "surescore's own “one more row” method" in methods.of(report).paragraph
    assert not cited(report)


def test_classic_methods_are_cited_for_the_metrics_that_they_served():
    options = {"metrics": ["roc_auc", "accuracy"], "method": "classic"}
    report = ss.compare("truth", y_score=["old", "new"], data=scored(), **options)
    paragraph = methods.of(report).paragraph
    assert cited(report) == {"DeLong et al. 1988", "Wilson 1927", "McNemar 1947", "Tango 1998"}
    assert "(Wilson 1927) for accuracy" in paragraph
    assert "one more row" not in paragraph


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("twelve_models", "Holm 1979"),
        ("cross_validate", "Nadeau and Bengio 2003"),
        ("rank", "Friedman 1937"),
        ("dependence", "Kraskov et al. 2004"),
        ("reports", "Newcombe 1998"),
    ],
)
def test_a_work_is_cited_only_where_it_was_used(name, source):
    assert source in cited(report_of(name))
    assert source not in cited(report_of("two_models"))


def test_a_method_of_a_later_version_is_named_as_it_is():
    entry = Entry("f1", "new", Estimate(0.5, 0.4, 0.6, method="newer"))
    report = replace(report_of("one_model"), entries=[entry])
    assert "by the method “newer”" in methods.of(report).paragraph


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("two_models", ["2 models, “old” and “new”", "positive class was “1”", "ROC AUC, average"]),
        ("clinical", ["positive predictive value", "sensitivity at specificity ≥ 0.9", "row was"]),
        ("numbers", ["was numeric", "mean absolute error", "least-squares slope"]),
        ("sets", ["a set out of 3 labels", "unit, not the label", "micro-averaged F1"]),
        ("distributions", ["a distribution over 3 classes"]),
        ("grades", ["run from 1 to 5", "A win rate is", "data fission"]),
        ("gaps", ["the reference slice", "We screened", "We required gap(accuracy)<=0.05"]),
        ("runs", ["matched no class (47 in all) counted as wrong", "randomness of training"]),
        ("proxy", ["truth was known for 150", "errors in the proxy"]),
    ],
)
def test_the_paragraph_says_what_was_evaluated_and_how_it_counted(name, phrases):
    paragraph = methods.of(report_of(name)).paragraph
    assert [phrase for phrase in phrases if phrase not in paragraph] == []


def test_the_paragraph_says_how_missing_answers_counted():
    items = [*range(20), *range(17)]
    table = {"id": items, "who": ["a"] * 20 + ["b"] * 17, "y": [at % 2 for at in items]}
    report = ss.compare("y", "said", data=table | {"said": table["y"]}, model="who", id="id")
    assert "Missing answers (3 in all) counted as wrong." in methods.of(report).paragraph


def test_a_reference_has_its_title_volume_and_pages():
    assert str(SOURCES["hand"]).endswith("problems. Machine Learning, 45, 171\u2013186.")
    for source in SOURCES.values():
        assert re.fullmatch(r"\d+, \S+", source.place) or source.journal.startswith("arXiv:")
