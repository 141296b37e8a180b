import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from support.batches import assert_same_report, fed, in_batches

import surescore as ss
from surescore.streaming import score_classes

SUMMED = ["accuracy", "f1_macro", "log_loss", "brier", "absolute_loss"]
ANIMALS = np.array(["ant", "bee", "cat"])


def sample(*names, classes=2, length=300, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=length)
    scores = softmax(random.normal(size=(length, classes)) + np.eye(classes)[truth], axis=1)
    columns = {
        "y_true": truth,
        "y_pred": scores.argmax(axis=1),
        "y_score": scores[:, 1].copy() if classes == 2 else scores,
        "sample_weight": random.lognormal(size=length),
        "groups": random.integers(20, size=length),
    }
    return {name: columns[name] for name in ("y_true", *names)}


def whole(columns, *args, size=32, **options):
    return fed(columns, in_batches(len(columns["y_true"]), size), *args, **options)


class Tensor:
    """As PyTorch's: it converts only once detached, and then shares its memory."""

    def __init__(self, array, attached=True):
        self.array, self.attached, self.shape = array, attached, array.shape

    def detach(self):
        return Tensor(self.array, attached=False)

    def __array__(self, dtype=None, copy=None):
        if self.attached:
            raise RuntimeError("Can't call numpy() on Tensor that requires grad.")
        return self.array


@pytest.mark.parametrize("made", [{}, {"metrics": SUMMED}])
@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, Tensor, pd.DataFrame])
def test_any_container_whose_buffer_is_then_filled_again(container, made):
    columns = sample("y_pred", "y_score", "sample_weight", "groups", classes=3)
    columns["y_true"] = columns["y_true"].astype(np.uint8)
    buffers = {name: column[:30].copy() for name, column in columns.items()}
    accumulator = ss.Accumulator(**made)
    for rows in in_batches(300, 30):
        for name, buffer in buffers.items():
            buffer[:] = columns[name][rows]
        accumulator.update(**{name: container(buffer) for name, buffer in buffers.items()})
    for buffer in buffers.values():
        buffer[:] = 0
    assert_same_report(accumulator, columns, made=made)


@pytest.mark.parametrize("made", [{}, {"metrics": SUMMED}])
def test_batches_of_one_row_of_none_and_of_no_weight(made):
    columns = sample("y_score", "sample_weight", length=40)
    accumulator = whole(columns, size=1, **made)
    accumulator.update([], y_score=[], sample_weight=[])
    accumulator.update([7, None], y_score=[np.nan, 9], sample_weight=[0, 0])
    assert repr(accumulator) == "<Accumulator of 40 rows in 42 batches>"
    assert_same_report(accumulator, columns, made=made)


@pytest.mark.parametrize("made", [{}, {"metrics": SUMMED}])
def test_dropped_rows_are_counted_even_if_a_whole_batch_is(made):
    columns = sample("y_score", "sample_weight")
    columns["y_true"] = np.where(np.arange(300) % 50 == 7, None, columns["y_true"])
    columns["y_score"][32:70] = columns["sample_weight"][[3, 57]] = np.nan
    columns["sample_weight"][40] = 0
    made |= {"missing": "drop"}
    accumulator = whole(columns, **made)
    assert accumulator.evaluate().data["dropped"] == 43
    assert_same_report(accumulator, columns, made=made)


def test_spellings_are_judged_on_all_rows_and_not_on_the_first():
    columns = {
        "y_true": np.array(["Cat", "Cat", " dog", *["cat"] * 5, *["dog"] * 6, "eel"]),
        "y_pred": np.array(["unsure"] * 3 + ["cat", "DOG", "DOG", "eel"] * 3),
    }
    accumulator = whole(columns, size=2)
    assert accumulator.evaluate().data["labels"] == ["cat", "dog", "eel"]
    assert_same_report(accumulator, columns)


def test_a_few_fractions_in_many_rows_are_classes():
    grades = np.tile([0.5, 1.5, 2.5], 10)
    columns = {"y_true": grades, "y_pred": grades}
    assert_same_report(whole(columns, size=1), columns)


def test_named_columns_name_the_model_and_the_classes():
    columns = sample("y_score", "groups", classes=3)
    columns = {
        "y_true": pd.Series(ANIMALS[columns["y_true"]], name="animal"),
        "y_score": pd.DataFrame(columns["y_score"], columns=[f"p_{a}" for a in ANIMALS]).iloc[
            :, ::-1
        ],
        "groups": pd.Series(columns["groups"], name="farm").map("farm {}".format),
    }
    for made in {}, {"metrics": SUMMED}:
        accumulator = ss.Accumulator(**made)
        for rows in in_batches(300, 100):
            accumulator.update(**{name: column.iloc[rows] for name, column in columns.items()})
        assert_same_report(accumulator, columns, made=made)


@pytest.mark.parametrize("made", [{}, {"metrics": SUMMED}])
def test_one_score_tells_one_of_many_classes_from_the_rest(made):
    columns = sample("y_score", classes=3)
    columns = {"y_true": ANIMALS[columns["y_true"]], "y_score": columns["y_score"][:, 1]}
    made |= {"pos_label": "bee"}
    assert_same_report(whole(columns, size=2, **made), columns, made=made)


def test_scores_outside_0_and_1_in_a_late_batch_change_the_scale_of_all():
    columns = sample("y_score")
    columns["y_score"][-1] = -3
    made = {"metrics": ["f1"], "threshold": 0.4}
    assert_same_report(whole(columns, **made), columns, made=made)
    assert_same_report(whole(columns), columns)


def test_saturated_logits_are_noted_though_they_were_not_kept():
    columns = {"y_true": np.array([1, 0, 1, 0]), "y_score": np.array([50.0, -2, 3, 1])}
    report = whole(columns, ["f1"], size=1, logits=True).evaluate()
    assert "saturated_logits" in [note.code for note in report.notes]


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("y_score", {"threshold": "f1"}),
        ("y_score", {"cost": {"fp": 1, "fn": 4}, "curves": False}),
        ("y_score", {"metrics": "clinical", "pos_label": 0, "threshold": 0.2}),
        ("y_score", {"logits": True, "require": "roc_auc>=0.6"}),
        ("y_score", {"metrics": "roc_auc", "method": "bootstrap", "resamples": 100}),
        ("y_pred", {"metrics": "all", "labels": [1, 0, 2]}),
        ("y_pred", {"cost": {"fp": 1, "fn": 4}, "pos_label": 0}),
        ("y_pred", {"metrics": "f1", "method": "bootstrap", "resamples": 100, "random_state": 3}),
    ],
)
@pytest.mark.parametrize("design", [(), ("groups",)])
def test_options_can_be_left_until_the_end(given, asked, design):
    columns = sample(given, *design)
    assert_same_report(whole(columns), columns, **asked)


def test_a_function_or_a_threshold_to_choose_keeps_the_rows():
    def mean_answer(y_true, y_pred):
        return np.mean(y_pred)

    columns, made = sample("y_pred"), {"metrics": [mean_answer]}
    assert_same_report(whole(columns, **made), columns, made=made, resamples=100)
    columns, made = sample("y_score"), {"metrics": ["f1"], "threshold": "precision>=0.7"}
    assert_same_report(whole(columns, **made), columns, made=made)


@pytest.mark.parametrize("made", [{}, {"metrics": SUMMED}])
def test_a_report_is_not_changed_by_later_batches_nor_they_by_it(made):
    columns = sample("y_score", "groups")
    first = {name: column[:100] for name, column in columns.items()}
    accumulator = whole(first, **made)
    early = accumulator.evaluate()
    accumulator.update(**{name: column[100:] for name, column in columns.items()})
    assert early == whole(first, **made).evaluate()
    assert_same_report(accumulator, columns, made=made)


@pytest.mark.parametrize(
    ("names", "classes", "made"),
    [
        (["y_pred", "sample_weight"], 5, {}),
        (["y_score", "sample_weight"], 2, {"metrics": SUMMED}),
        (["y_score", "sample_weight", "groups"], 3, {"metrics": [*SUMMED, "top2_accuracy"]}),
    ],
)
def test_counts_and_losses_take_constant_memory(names, classes, made):
    accumulator, memory = ss.Accumulator(**made), []
    tracemalloc.start()
    for seed in range(30):
        accumulator.update(**sample(*names, classes=classes, length=20_000, seed=seed))
        memory.append((tracemalloc.get_traced_memory()[0], len(pickle.dumps(accumulator))))
    tracemalloc.stop()
    assert accumulator.rows == 600_000
    assert memory[-1][0] - memory[9][0] < 100_000  # A byte a row would be 400,000.
    assert memory[-1][1] == memory[9][1] < 100_000


def test_ranking_keeps_a_score_and_one_byte_a_row():
    columns = sample("y_score", length=50_000)
    columns["y_score"] = columns["y_score"].astype(np.float32)
    assert len(pickle.dumps(whole(columns, size=100))) < 5.05 * 50_000


@pytest.mark.parametrize("first_label", [0, 1])
def test_rows_sorted_by_class_wait_only_while_the_classes_are_unclear(monkeypatch, first_label):
    monkeypatch.setattr(score_classes, "MOST_WAITING", 100)
    columns = sample("y_score", classes=3, length=3000)
    order = columns["y_true"].argsort()
    columns = {
        "y_true": columns["y_true"][order] + first_label,
        "y_score": columns["y_score"][order],
    }
    accumulator = fed(columns, in_batches(900, 20), SUMMED)
    assert (len(pickle.dumps(accumulator)) < 5000) == (first_label == 0)
    accumulator += fed(columns, [np.arange(900, 3000)], SUMMED)
    assert len(pickle.dumps(accumulator)) < 5000
    assert_same_report(accumulator, columns, made={"metrics": SUMMED})


def test_workers_that_each_saw_one_class_add_up():
    columns = sample("y_score", classes=3)
    of_class = [np.flatnonzero(columns["y_true"] == code) for code in range(3)]
    total = sum(fed(columns, [rows[:-1], rows[-1:]], SUMMED) for rows in of_class)
    assert_same_report(total, columns, made={"metrics": SUMMED})


GOOD = {"y_true": [0, 1, 1], "y_score": [0.2, 0.9, 0.4], "sample_weight": [1, 2, 3]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_score": [0.2, np.nan, 0.4]}, "y_score has a missing value at row 1"),
        ({"y_score": [0.2, 0.1, np.inf]}, "y_score holds inf at row 2"),
        ({"y_score": [0.2, 0.1]}, "has 3 rows, but y_score has 2"),
        ({"y_score": [5, 0.1, 7], "sample_weight": [0, 1, 1]}, "needs probabilities.* at row 2"),
        ({"y_true": [0, 1, 2], "sample_weight": [0, 1, 1]}, "y_true holds 2 at row 2"),
        ({"y_true": None}, "The true classes are missing"),
        ({"sample_weight": [1, -1, 1]}, "sample_weight holds -1 at row 1"),
        ({"sample_weight": None}, "sample_weight is left out, but in the rows before it is one"),
        ({"groups": ["a", "b", "c"]}, "groups is one column, but in the rows before it is left"),
        ({"y_score": np.full((3, 2), 0.5)}, "y_score is a matrix of 2 columns, but"),
    ],
)
def test_a_refused_batch_is_named_and_leaves_no_trace(change, message):
    accumulator = ss.Accumulator(["log_loss", "f1"], labels=[0, 1])
    accumulator.update(**GOOD)
    before = pickle.dumps(accumulator)
    with pytest.raises(ss.InputError, match=rf"Batch 1 \(counting from 0\): .*{message}"):
        accumulator.update(**GOOD | change)
    assert pickle.dumps(accumulator) == before


@pytest.mark.parametrize(
    ("made", "batch", "message"),
    [
        ({}, {"y_true": [0, 1] * 20, "y_pred": np.linspace(0, 1, 40)}, "y_pred holds scores"),
        ({}, {"y_true": [[0, 1], [2, 0]], "y_pred": [[0, 1], [1, 0]]}, "holds 2 at row 1"),
        ({}, {"y_true": [0, 1]}, "No predictions"),
        ({"metrics": "f1"}, {"y_true": ["ill"], "y_score": [0.2]}, "with pos_label when"),
        ({"metrics": "brier"}, {"y_true": [1], "y_score": [[0.2, 0.2, 0.2]]}, "sum to 1 at row 0"),
        ({"metrics": "f1"}, {"y_true": [0, 1], "y_score": [-1.0, 2.0]}, "with threshold"),
        ({"labels": [0, 1]}, {"y_true": [1], "y_score": [[0.2, 0.2, 0.6]]}, "has 3 columns"),
    ],
)
def test_a_mistake_is_found_at_the_first_batch(made, batch, message):
    with pytest.raises(ss.InputError, match=f"Batch 0 .*{message}"):
        ss.Accumulator(**made).update(**batch)


@pytest.mark.parametrize(
    ("made", "message"),
    [
        ({"metrics": "acuracy"}, "Did you mean 'accuracy'"),
        ({"labels": ["a", "b"], "pos_label": "c"}, "not a class"),
        ({"missing": "skip"}, "'error' or 'drop'"),
        ({"logits": [0.3]}, "True or False"),
        ({"threshold": [0.5]}, "must be a number"),
    ],
)
def test_a_mistake_in_the_options_is_found_before_any_batch(made, message):
    with pytest.raises(ss.InputError, match=message):
        ss.Accumulator(**made)


@pytest.mark.parametrize(
    ("asked", "mend"),
    [
        ({"metrics": "roc_auc"}, "roc_auc needs more of the scores.*Give it in metrics"),
        ({"metrics": "brier"}, "Give it in metrics"),
        ({"metrics": "top1_accuracy"}, "Give it in metrics"),
        ({"metrics": "all"}, "Give it in metrics"),
        ({"metrics": max}, "Give it in metrics"),
        ({"require": "ece<=0.1"}, "Give it in metrics"),
        ({"threshold": 0.3}, "Give it in threshold"),
        ({"threshold": "f1"}, "Give it in threshold"),
        ({"logits": True}, "Give it in logits"),
        ({"cost": {"fp": 1, "fn": 2}}, "Give keep_rows=True"),
        ({"curves": True}, "Give keep_rows=True"),
        ({"method": "bootstrap"}, "Give keep_rows=True"),
        ({"pos_label": 0}, "Give labels and pos_label"),
    ],
)
def test_what_was_not_kept_is_refused_with_the_mend(asked, mend):
    with pytest.raises(ss.InputError, match=f"{mend}.* when the Accumulator is made"):
        whole(sample("y_score"), ["f1", "log_loss"]).evaluate(**asked)


def test_other_metrics_of_labels_can_be_asked_of_the_sums():
    columns, made = sample("y_score", "sample_weight"), {"metrics": ["log_loss"], "threshold": 0.4}
    asked = {"metrics": ["mcc", "net_benefit"], "cost": {"fp": 1, "fn": 3}, "labels": [1, 0]}
    assert_same_report(whole(columns, **made), columns, made=made, **asked)


@pytest.mark.parametrize(("classes", "labels"), [(2, [1, 0]), (3, [0, 2, 1])])
def test_columns_that_were_used_up_cannot_be_given_to_other_classes(classes, labels):
    columns = sample(classes=classes) | {"y_score": np.full((300, classes), 1 / classes)}
    with pytest.raises(ss.InputError, match="for other classes"):
        whole(columns, SUMMED).evaluate(labels=labels)


def test_a_weighted_bootstrap_needs_the_rows():
    columns, asked = sample("y_pred", "sample_weight"), {"method": "bootstrap", "resamples": 100}
    with pytest.raises(ss.InputError, match="keep_rows=True"):
        whole(columns).evaluate("f1", **asked)
    assert_same_report(whole(columns, keep_rows=True), columns, metrics="f1", **asked)


def test_a_refusal_at_the_end_gives_no_row_number_that_is_not_one():
    with pytest.raises(ss.InputError, match="y_true holds 2 in some batch, but the classes"):
        whole(sample("y_pred", classes=3)).evaluate(labels=[0, 1])


def test_no_rows():
    accumulator = ss.Accumulator()
    accumulator.update([1], [1], sample_weight=[0])
    with pytest.raises(ss.InputError, match="no rows to evaluate, after 1 batch"):
        accumulator.evaluate()


@pytest.mark.parametrize("made", [{}, {"metrics": SUMMED}])
def test_adding_changes_no_operand(made):
    columns = sample("y_score", "groups")
    columns["groups"] = np.arange(300) // 7
    a, b, c = (fed(columns, [rows], **made) for rows in in_batches(300, 100))
    before = pickle.dumps([a, b, c])
    total, alone = sum([a, ss.Accumulator(**made), b]), sum([c])
    total += c
    alone += alone
    alone.update([1], y_score=[0.5], groups=["new"])
    assert pickle.dumps([a, b, c]) == before
    assert (total.rows, alone.rows) == (300, 201)
    assert_same_report(total, columns, made=made)


def test_unlike_accumulators_are_not_added():
    scored = whole(sample("y_score"))
    with pytest.raises(ss.InputError, match="made with logits=False and the other with True"):
        scored + ss.Accumulator(logits=True)
    with pytest.raises(ss.InputError, match=r"cannot be added\. y_score is left out"):
        scored + whole(sample("y_pred"))
    with pytest.raises(TypeError):
        scored + 1
    with pytest.raises(TypeError):
        1 + scored


def test_workers_that_sorted_the_classes_differently_are_not_added():
    first, second = ss.Accumulator("accuracy"), ss.Accumulator("accuracy")
    first.update(["no", "yes"], y_score=[[0.9, 0.1], [0.2, 0.8]])
    second.update(["no", "YES"], y_score=[[0.9, 0.1], [0.2, 0.8]])
    with pytest.raises(ss.InputError, match="for 'no' and 'yes', and the other for 'YES' and 'no'"):
        first + second


def test_a_pickle_of_a_later_format_is_refused():
    with pytest.raises(ss.InputError, match="stored in format 2"):
        ss.Accumulator().__setstate__({"format": 2})
