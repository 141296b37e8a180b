import numpy as np
import pytest

from surescore.errors import InputError
from surescore.results import Confusion, Entry, Estimate, Report


def report_of(*entries, pos_label=None, **more):
    data = {"rows": 9, "pos_label": pos_label}
    return Report(verdict="", data=data, settings={}, entries=entries, **more)


def by_class(*labels):
    return report_of(*(Entry("f1", "m", Estimate(i), label=x) for i, x in enumerate(labels)))


ONE = report_of(Entry("recall", "m", Estimate(0.6)), Entry("AUC", "m", Estimate(0.7)), pos_label=1)
THREE = report_of(
    *(Entry("f1", name, Estimate(value)) for name, value in zip("abc", (1, 2, 4), strict=True)),
    Entry("f1", "b", Estimate(1, 0.5, 2, p_value=0.01, p_adjusted=0.02), "a"),
    Entry("f1", "c", Estimate(3, 2, 5), "a"),
)


def test_synonyms_and_a_users_own_name():
    assert ONE["recall"] == ONE["Sensitivity"] == ONE.get("tpr", "m") == 0.6
    assert ONE["AUC"] == 0.7
    assert "tpr" in ONE
    assert "f1" not in ONE


@pytest.mark.parametrize("label", [1, 1.0, "1", " 1.0", np.int64(1), True])
def test_the_positive_label_finds_the_plain_entry(label):
    assert ONE.get("recall", label=label) == 0.6


def test_the_negative_label_does_not():
    with pytest.raises(KeyError, match="No recall for the class 0"):
        ONE.get("recall", label=0)


@pytest.mark.parametrize(
    ("labels", "asked", "position"),
    [
        ((0, 1, 2), "2", 2),
        ((0, 1, 2), 0, 0),
        (("0", "1"), 1.0, 1),
        (("Cat", "dog"), " cat ", 0),
        (("Cat", "cat"), "cat", 1),
        (("1.10", "1.1"), "1.1", 1),
        (("007", "7"), 7, 1),
        ((False, True), "true", 1),
    ],
)
def test_labels_match_as_they_do_in_the_input(labels, asked, position):
    assert by_class(*labels).get("f1", label=asked) == position


def test_a_reversed_pair_is_negated():
    assert THREE.get("f1", "b", "a") == 1
    turned = THREE.get("f1", model="a", versus="b")
    assert (turned, turned.low, turned.high) == (-1, -2, -0.5)
    assert (turned.p_value, turned.p_adjusted) == (0.01, 0.02)
    assert THREE.get("f1", versus="c") == -3


def test_slices():
    report = report_of(
        Entry("f1", "m", Estimate(0.5)),
        Entry("f1", "m", Estimate(0.6), slice=(("site", 1),)),
        Entry("f1", "m", Estimate(0.7), slice=(("site", None),)),
    )
    assert report["f1"] == 0.5
    assert report.get("f1", slice={"site": "1"}) == 0.6
    assert report.get("f1", slice={"site": None}) == 0.7
    with pytest.raises(KeyError, match="No f1 for site=None"):
        report.get("f1", slice={"site": "None"})


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: ONE["recal"], "No metric 'recal' in this report. Did you mean 'recall'? It holds"),
        (lambda: THREE["f1"], "This report holds f1 for 'a', 'b' and 'c'. Choose one with model="),
        (lambda: THREE.get("f1", "d"), "No f1 for the model 'd'. It is there for 'a', 'b' and 'c'"),
        (lambda: THREE.get("f1", versus="a"), "This report holds difference in f1 from 'a' for"),
        (lambda: THREE.get("f1", "c", "b"), "No difference in f1 from 'b' for the model 'c'."),
        (lambda: ONE.get("recall", versus="m"), "No difference in recall from 'm'."),
        (lambda: by_class("x", "y")["f1"], "f1 has a value for each class: 'x' and 'y'."),
        (lambda: by_class("Ab", "aB").get("f1", label="ab"), "No f1 for the class 'ab'"),
        (ONE.confusion, "This report holds no confusion matrix."),
    ],
)
def test_errors_list_what_exists(ask, message):
    with pytest.raises(KeyError) as caught:
        ask()
    assert isinstance(caught.value, InputError)
    assert str(caught.value).startswith(message)


def test_each_models_confusion_matrix():
    report = report_of(
        confusions=[Confusion(m, [0], [0], [0], [n]) for m, n in [("a", 1), ("b", 2)]]
    )
    assert report.confusion("b") == [[2]]
    with pytest.raises(InputError, match="'a' and 'b'"):
        report.confusion()
