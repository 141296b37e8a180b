import numpy as np
import pandas as pd
import pytest
from support.reading import notes, predicted, read_dataset, refused, truth

from surescore.messages import command_line_wording


@pytest.mark.parametrize(
    ("true", "guess", "options", "classes", "positive"),
    [
        ([1, 1], [1, 1], {}, (0, 1), 1),
        ([0, 0], [0, 0], {}, (0, 1), 1),
        ([1, 1], [1, -1], {}, (-1, 1), 1),
        ([1, 1], [1, 2], {}, (1, 2), None),
        ([1, 1], [1, "?"], {}, (0, 1), 1),
        ([True], [True], {}, (False, True), 1),
        (["Yes"], ["Yes"], {}, ("No", "Yes"), 1),
        (["FALSE"], ["FALSE"], {}, ("FALSE", "TRUE"), 1),
        (["1"], [0], {}, ("0", "1"), 1),
        (["no", "Yes"], ["no", "no"], {}, ("no", "Yes"), 1),
        (["positive", "negative"], ["negative"] * 2, {}, ("negative", "positive"), 1),
        ([2, 1], [2, 2], {}, (1, 2), None),
        ([2, 1], [2, 2], {"pos_label": "1"}, (2, 1), 1),
        ([0, 1], [1, 1], {"labels": [1, 0]}, (1, 0), 0),
        (["cat"], ["dog"], {}, ("cat", "dog"), None),
        (["cat"], ["cat"], {}, ("cat",), None),
        (["cat"], ["cat"], {"pos_label": "bat"}, ("cat", "bat"), 1),
        (["cat"], ["cat"], {"pos_label": "cat"}, ("not cat", "cat"), 1),
        (["a", "b", "c"], ["a"] * 3, {"pos_label": " B"}, ("a", "b", "c"), 1),
        ([10, 9, 2], [2] * 3, {}, (2, 9, 10), None),
        (["10", "9", "2"], [2] * 3, {}, ("2", "9", "10"), None),
        (["1.10", "1.1", "007", "7"], ["7"] * 4, {}, ("1.1", "1.10", "007", "7"), None),
        (["NA", "None", "nan"], ["NA"] * 3, {}, ("NA", "None", "nan"), None),
        ([1.5, 2, 1.5, 2], [1.5] * 4, {}, (1.5, 2), None),
        (["b"], ["b"], {"labels": np.array(["c", "b", "a"])}, ("c", "b", "a"), None),
    ],
)
def test_classes_and_the_positive_one(true, guess, options, classes, positive):
    dataset = read_dataset(true, guess, **options)
    assert (repr(dataset.classes), dataset.positive) == (repr(classes), positive)
    assert truth(dataset) == true


def test_text_and_numbers_that_spell_one_label_match():
    assert predicted(read_dataset(["1", "0", "1"], [1.0, 0.0, True])) == ["1", "0", "1"]
    assert predicted(read_dataset([1, 0, 1], ["1.0", "False", "1.000e+00"])) == [1, 0, 1]


def test_case_and_outer_space_are_tidied_with_a_note():
    dataset = read_dataset(["bug", "Bug ", "bug", "idea"], ["BUG", "bug", "idea\n", "idea"])
    assert truth(dataset) == ["bug", "bug", "bug", "idea"]
    assert predicted(dataset) == ["bug", "bug", "idea", "idea"]
    assert [note.code for note in dataset.notes] == ["tidied", "tidied"]
    assert "2 values of y_pred: 'BUG' and 'idea\\n'" in dataset.notes[1].text


def test_case_is_kept_where_it_tells_classes_apart():
    dataset = read_dataset(["us", "US", "uk", "uk"], ["US", "us", "Us", "UK"])
    assert dataset.classes == ("US", "uk", "us")
    assert predicted(dataset) == ["US", "us", None, "uk"]
    assert "differ only in letter case" in notes(dataset)["similar_labels"]
    assert truth(read_dataset(["a", "A"], ["a", "a"], labels=["a", "A", "b"])) == ["a", "A"]
    assert read_dataset(["no", "yes", "Yes", "yes"], ["yes", "Yes"] * 2).classes == ("no", "yes")


def test_accents_match_however_they_are_stored():
    assert truth(read_dataset(["café", "cafe\u0301", "tea"], ["tea"] * 3))[1] in (
        "café",
        "cafe\u0301",
    )
    assert predicted(read_dataset(["café", "tea"], ["cafe\u0301", "tea"])) == ["café", "tea"]


def test_a_prediction_outside_the_classes_forms_no_class():
    dataset = read_dataset([1, 2, 3, 3], ["1", "3.5", "sorry", "3"], counts=[1, 2, 3, 1])
    assert (dataset.classes, predicted(dataset)) == ((1, 2, 3), [1, None, None, 3])
    assert "5 predictions" in notes(dataset)["outside_labels"]
    assert "'sorry' (3) and '3.5' (2)" in notes(dataset)["outside_labels"]


def test_more_classes_than_a_byte_holds():
    for size in (255, 256, 257):
        names = [f"c{number:03}" for number in range(size)]
        dataset = read_dataset(pd.Series(names), [*names[1:], "other"])
        assert (truth(dataset), predicted(dataset)) == (names, [*names[1:], None])


def test_classes_come_only_from_rows_that_remain():
    true, guess = ["a", "b", "c", "d"], ["a", "b", None, "d"]
    dataset = read_dataset(true, guess, sample_weight=[1, 1, 1, 0], missing="drop")
    assert dataset.classes == ("a", "b")


@pytest.mark.parametrize(
    ("true", "guess", "options", "fragments"),
    [
        ([0, 1, 1], [0.0, 0.7, 1.0], {}, ["y_pred holds scores such as 0.7", "as y_score"]),
        ([0, 1, 1], ["0", "0.5", "1"], {}, ["holds scores", "as y_score"]),
        (["a", "b"], [0, 1], {}, ["No value of y_pred is a class", "0 and 1", "'a' and 'b'"]),
        (["cat", "cat"], [0, 0], {}, ["No value of y_pred is a class"]),
        ([0.9, 0.2, 0.4], [1, 0, 0], {}, ["y_true holds measurements", "y_score", "labels"]),
        ([17.5, 3.25, 8.0], [1, 0, 0], {}, ["y_true holds measurements"]),
        (["a", "c"], ["a", "a"], {"labels": ["a", "b"]}, ["'c' at row 1", "labels"]),
        (["sick", "well"], ["sick"] * 2, {"pos_label": "sik"}, ["'sik' is not", "mean 'sick'?"]),
        ([0, 1], [0, 1], {"pos_label": float("nan")}, ["pos_label"]),
        ([0, 1], [0, 1], {"labels": [0, 1, "1"]}, ["names '1' twice"]),
        ([0, 1], [0, 1], {"labels": [1]}, ["every class", "pos_label"]),
        (np.arange(100_001), np.arange(100_001), {}, ["limit is 100,000 classes", "an id"]),
    ],
)
def test_refusals(true, guess, options, fragments):
    with refused(*fragments):
        read_dataset(true, guess, **options)


def test_options_are_spelled_as_flags_on_the_command_line():
    with command_line_wording(), refused("which is positive? Add --pos-label disease"):
        read_dataset(["disease", "healthy"], y_score=[0.9, 0.1])
