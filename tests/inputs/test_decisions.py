import numpy as np
import pytest
from support.reading import predicted, read_dataset, read_models, refused, scores, truth

DATA = {
    "y_true": [0, 1, 0, 1],
    "y_score": [0.1, 0.8, 0.4, 0.3],
    "split": ["valid", " Valid", "test", "test"],
    "part": [1.0, 1.0, 2.0, 2.0],
    "early": ["yes", "TRUE", "no", "0"],
    "amount": [None, 30, -1, 70],
}


@pytest.mark.parametrize(
    "tune_on",
    ["split==valid", " split == 'valid' ", 'split!="test"', "part=1", "early", np.arange(4) < 2],
)
def test_tuning_rows(tune_on):
    assert read_dataset(data=DATA, tune_on=tune_on).tuning.tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("tune_on", "fragments"),
    [
        ("split==val", ["chooses no row", "'test'", "'valid'"]),
        ("split!=val", ["chooses every row", "'test'"]),
        ("split==valid or 1", ["chooses no row"]),
        ("split", ["not true and false", "split==valid"]),
        ("part>=2", ["== or !=", "true/false column"]),
        ("spilt==valid", ["No column 'spilt'", "'split'"]),
        ([True, None, False, False], ["tune_on has a missing value at row 1"]),
    ],
)
def test_bad_tuning_rows(tune_on, fragments):
    with refused(*fragments):
        read_dataset(data=DATA, tune_on=tune_on)


def test_a_row_needs_only_its_own_cost():
    def costs(**cost):
        return read_dataset(data=DATA, cost=cost).rows.costs.tolist()

    assert costs(fp=5, fn=200) == [5, 200, 5, 200]
    assert costs(fp="0.5", fn="amount") == [0.5, 30, 0.5, 70]
    assert costs(fp=[1, np.inf, 2, None], fn=0) == [1, 0, 2, 0]
    matrix = read_dataset(counts=[[3, 1], [0, 2]], cost={"fp": 1, "fn": 9})
    assert matrix.rows.costs.tolist() == [1, 1, 9]


@pytest.mark.parametrize(
    ("cost", "fragments"),
    [
        (5, ["dict with the keys fp", "fn"]),
        ({"fp": 1}, ["gives 'fp', and needs exactly fp"]),
        ({"fp": 1, "fn": 1, "tp": 1}, ["'tp'"]),
        ({"fp": "-1", "fn": 1}, ["cost fp is -1", "not negative"]),
        ({"fp": "1,000", "fn": 1}, ["decimals or thousands"]),
        ({"fp": 0, "fn": 0}, ["Every cost is 0"]),
        ({"fp": "amount", "fn": 1}, ["'amount' has a missing value at row 0"]),
        ({"fp": 1, "fn": [1, -2, 1, 1]}, ["cost fn holds -2 at row 1"]),
    ],
)
def test_bad_costs(cost, fragments):
    with refused(*fragments):
        read_dataset(data=DATA, cost=cost)


def test_costs_need_a_positive_class():
    with refused("'a' and 'b'", "pos_label='a'"):
        read_dataset(["a", "b"], ["a", "a"], cost={"fp": 1, "fn": 1})
    with refused("Merge them into two"):
        read_dataset([0, 1, 2], [0, 1, 2], pos_label=1, cost={"fp": 1, "fn": 1})


def test_costs_and_tuning_follow_a_join_and_dropped_rows(write):
    gold = write("id,y_true,split,amount\n1,0,a,\n2,1,a,\n3,1,b,7\n4,1,a,8\n", "gold.csv")
    answers = write("id,y_score\n4,.4\n3,.3\n2,.2\n1,.1\n", "m.csv")
    cost = {"fp": 1, "fn": "amount"}
    read = read_models(data=[gold, answers], id="id", tune_on="split==a", cost=cost, missing="drop")
    assert (read.dropped, read.rows.costs.tolist()) == (1, [1, 7, 8])
    assert (read.tuning.tolist(), scores(read)) == ([True, False, True], [0.1, 0.3, 0.4])


def test_the_negative_class_comes_first_but_score_columns_stay_sorted():
    true, matrix = ["disease", "healthy"], [[0.9, 0.1], [0.3, 0.7]]
    dataset = read_dataset(true, ["healthy", "?"], y_score=matrix, pos_label="disease")
    assert (dataset.classes, dataset.positive) == (("healthy", "disease"), 1)
    assert (truth(dataset), predicted(dataset)) == (true, ["healthy", None])
    assert scores(dataset) == [0.9, 0.3]
