import numpy as np
import pytest

from surescore.results import Confusion, Report


def pets(weight=None):
    return Confusion("m", ["cat", "dog"], [0, 0, 1, 1], [0, 1, 1, 2], [1200, 1, 3, 2], weight)


def test_it_acts_as_the_matrix_of_counts():
    matrix, dense = pets(), [[1200, 1, 0], [0, 3, 2]]
    assert matrix == dense
    assert matrix != [[1200, 1], [0, 3]]
    assert matrix.tolist() == np.asarray(matrix).tolist() == [list(row) for row in matrix] == dense
    assert (matrix == np.array(dense)).all()
    assert (matrix.shape, len(matrix), matrix[1, 2], matrix[0][1]) == ((2, 3), 2, 2, 1)
    assert matrix.ravel().tolist() == [1200, 1, 0, 0, 3, 2]
    assert matrix.counts.dtype == np.int64


def test_the_last_column_is_there_only_if_used():
    assert Confusion("m", [0, 1], [0], [1], [4]) == [[0, 4], [0, 0]]


def test_percentages_are_of_the_weighted_total():
    matrix = pets(weight=[10, 50, 30, 10])
    assert matrix.weighted.tolist() == [[10, 50, 0], [0, 30, 10]]
    assert matrix.percent == pytest.approx(np.array([[10, 50, 0], [0, 30, 10]]))
    assert matrix.counts[0, 0] == 1200
    assert matrix != pets()
    assert pets().weighted.tolist() == pets().tolist()


def test_the_counts_cannot_be_changed_but_a_copy_can():
    matrix = pets()
    with pytest.raises(ValueError, match="read-only"):
        matrix.counts[0, 0] = 0
    np.array(matrix)[0, 0] = 0
    assert matrix[0, 0] == 1200


def test_it_prints_as_a_labelled_table():
    assert str(pets()).splitlines() == [
        "true \\ predicted    cat  dog  (outside)",
        "cat               1,200    1          0",
        "dog                   0    3          2",
    ]


def test_many_classes_stay_sparse(monkeypatch):
    monkeypatch.delattr(Confusion, "_dense")
    codes = np.arange(20_000)
    matrix = Confusion("m", codes.tolist(), codes, np.roll(codes, 1), np.ones(20_000))
    report = Report(verdict="", data={}, settings={}, entries=[], confusions=[matrix])
    (stored,) = report.to_dict()["confusions"]
    assert (stored["counts"], len(stored["cells"]["rows"])) == (None, 20_000)
    assert repr(matrix) == "<Confusion of 20,000 classes: 20,000 rows in 20,000 cells>"
    assert "Shown: 6 of 20,000 kinds of mistake" in str(report)
