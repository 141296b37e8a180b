import numpy as np
import pandas as pd
import pytest
from support.reading import read_grades, refused

from surescore.inputs import read_results_table


def values(numbers):
    return {each.name: each.scores[~np.isnan(each.scores)].tolist() for each in numbers.models}


def test_ways_to_give_numbers():
    data = {"s_a": [1, 2], "s_b": [True, False], "s_w": [1, 4]}
    both = {"s_a": [1, 2], "s_b": [1, 0]}
    assert values(read_grades(np.array([1, 2], np.float32))) == {"values": [1, 2]}
    assert values(read_grades(both)) == values(read_grades(pd.DataFrame(both))) == both
    assert values(read_grades(["s_a", "s_b"], data=data)) == both
    assert values(read_grades({"x": "s_a"}, data=data)) == {"x": [1, 2]}
    assert values(read_grades("s_*", data=data, sample_weight="s_w")) == both


def test_paired_columns_share_their_rows():
    columns = {"a": [1, None, 3, 4], "b": [5, 6, 7, 8]}
    numbers = read_grades(columns, groups=[1, 1, 2, 2], sample_weight=[1, 1, 2, 2], missing="drop")
    rows = numbers.rows
    assert values(numbers) == {"a": [1, 3, 4], "b": [5, 7, 8]}
    assert (rows.truth.tolist(), rows.n_classes, rows.group.tolist()) == ([0, 0, 0], 1, [0, 1, 1])
    assert (numbers.dropped, numbers.weight_unit, numbers.groups_given) == (1, 2, 2)


def test_unpaired_columns_may_differ_in_length(write):
    expected = {"a": [1, 2, 3], "b": [4]}
    assert values(read_grades(expected, paired=False)) == expected
    numbers = read_grades(["a", "b"], data=write("a,b\n1,4\n2,\n3,\n"), paired=False)
    assert (values(numbers), numbers.dropped) == (expected, 0)
    with refused("missing value at line 2"):
        read_grades(["a", "b"], data=write("a,b\n1,\n2,4\n"), paired=False)
    with refused("1 and 3 rows", "paired=False"):
        read_grades(expected)


def test_a_single_column_with_decimal_commas(write):
    assert values(read_grades("grade", data=write("grade\n0,5\n1\n"))) == {"grade": [0.5, 1]}


def test_infinite_numbers_are_refused():
    with refused("inf at row 1"):
        read_grades([1, np.inf])


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("set,svm,knn\nwine,0.9,0.8\niris,70%,0.6\n", {}),
        (",set,svm,knn\n0,wine,0.9,0.8\n1,iris,0.7,0.6\n", {}),
        ("set,n,svm,knn\nwine,9,0.9,0.8\niris,9,0.7,0.6\n", {"value": ["svm", "knn"]}),
        (
            "m,set,v\nsvm,wine,.9\nknn,iris,.6\nknn,wine,.8\nsvm,iris,.7\n",
            {"model": "m", "value": "v"},
        ),
    ],
)
def test_wide_and_long_results(write, content, options):
    table = read_results_table(write(content), task="set", **options)
    assert (table.tasks, table.models) == (("wine", "iris"), ("svm", "knn"))
    assert table.values.tolist() == [[0.9, 0.8], [0.7, 0.6]]


LONG = {"model": "m", "value": "v"}


@pytest.mark.parametrize(
    ("content", "options", "fragments"),
    [
        ("t,a,b\nx,1,\ny,1,2\n", {}, ["no result for 'b' on 'x'"]),
        ("t,a,b\nx,1,2\nx,1,2\n", {}, ["two results for 'x'", "line 2", "line 3"]),
        ("t,a,b\nx,1,2\ny,3,4\nAverage,2,3\n", {}, ["line 4", "average of the rows above"]),
        ("t,m,v\nx,a,1\nx,b,2\n", {}, ["'a' at line 2", "needs model and value"]),
        ("t,m,v\nx,a,1\ny,b,2\n", LONG, ["no result for 'b' on 'x' (2 results are missing)"]),
        ("t,m,v\nx,a,1\nx,a,2\n", LONG, ["two results for 'a' on 'x'", "line 3"]),
        ("t,m,v\nx,a,1\n", {"model": "m"}, ["as value"]),
    ],
)
def test_bad_results(write, content, options, fragments):
    with refused(*fragments):
        read_results_table(write(content), task="t", **options)
