"""Numbers a batch at a time give the report on them all, from sums of bounded size."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import median_absolute_error
from support.batches import assert_close, fed, in_batches, over_workers
from support.numbers import DESIGNS, table
from support.reading import refused
from support.reports import quietly

import surescore as ss


def columns_of(data, design="plain"):
    return {"y_true": data["y"], "y_pred": data["a"]} | {
        option: data[name] for option, name in DESIGNS[design].items()
    }


def assert_as_at_once(accumulator, columns, **options):
    found = quietly(accumulator.evaluate, **options).to_dict()
    assert_close(found, quietly(ss.evaluate, **columns, **options, curves=False).to_dict())


@pytest.mark.parametrize("rows", [40, 500])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_report_is_that_of_all_the_rows(design, rows):
    columns = columns_of(table(rows), design)
    order = columns["y_true"].argsort()  # No batch is like the whole.
    batches = [order[:1], order[:0], *np.array_split(order[1:], 7)]
    assert_as_at_once(over_workers(columns, batches, 2), columns)
    assert_as_at_once(over_workers(columns, batches, 3, "mae"), columns, metrics="all")


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-12)])
def test_any_offset_and_size(offset, scale):
    columns = {key: scale * each + offset for key, each in columns_of(table(400)).items()}
    found = fed(columns, in_batches(400, 64)).evaluate("all")
    for entry in ss.evaluate(**columns, metrics="all").entries:
        own, expected = found[entry.metric], entry.estimate
        assert (own.low, own, own.high) == pytest.approx(
            (expected.low, expected, expected.high), rel=1e-8, abs=0
        )


def test_memory_does_not_grow():
    columns = columns_of(table(40_000), "weighted") | {"groups": np.arange(40_000) % 30}
    columns |= {key: np.exp(columns[key] / 10) for key in ("y_true", "y_pred")}
    accumulator = fed(columns, [np.arange(5000), *in_batches(40_000, 500)[10:]])
    assert len(pickle.dumps(accumulator)) < 25_000
    assert accumulator.rows == 40_000
    found = accumulator.evaluate("all")
    for entry in ss.evaluate(**columns, metrics="all").entries:
        own, expected = found[entry.metric], entry.estimate
        assert (own.low, own, own.high) == pytest.approx((expected.low, expected, expected.high))
        assert own.chance == pytest.approx(expected.chance, rel=1e-4)


def test_whole_numbers_are_classes_until_the_call_or_the_rows_say_otherwise():
    data = table(400)
    columns = {"y_true": data["y"].round(), "y_pred": data["a"].round()}
    accumulator = fed(columns, in_batches(400, 100))
    assert quietly(accumulator.evaluate).data["target"] == "classes"
    assert_as_at_once(accumulator, columns, target="numbers")
    assert_as_at_once(accumulator, columns, require="rmse<=9")
    accumulator.update(columns["y_true"], data["a"])
    both = {"y_true": np.tile(columns["y_true"], 2), "y_pred": np.r_[columns["y_pred"], data["a"]]}
    assert accumulator.evaluate()["rmse"].high == pytest.approx(ss.evaluate(**both)["rmse"].high)


def test_fractions_stay_classes_for_a_metric_of_classes():
    grades = np.tile(np.arange(30) / 2, 3)
    assert fed({"y_true": grades, "y_pred": grades}, [slice(None)]).evaluate("accuracy")["accuracy"]


def test_what_needs_the_rows():
    columns, batches = columns_of(table(300)), in_batches(300, 100)
    for options in {"method": "bootstrap"}, {"curves": True}, {"metrics": median_absolute_error}:
        with refused("only sums were kept", "keep_rows"):
            fed(columns, batches).evaluate(**options)
    kept = over_workers(columns, batches, 2, keep_rows=True).evaluate().to_dict()
    assert_close(kept, ss.evaluate(**columns).to_dict())
    assert "residuals" in kept["data"]


def test_refusals_keep_nothing():
    with refused("pos_label cannot be used with a target of numbers"):
        ss.Accumulator("mae", pos_label=1)
    accumulator = ss.Accumulator(target="numbers", missing="drop", ignore_label=-1)
    accumulator.update([1, 2, None, -1], [1, 3, 3, 9])
    for batch, cause in (([1], [np.inf]), "inf"), ((["a"], [1]), "not a number"):
        with refused("Batch 1", cause):
            accumulator.update(*batch)
    with refused("y_score cannot be used"):
        accumulator.update([1], y_score=[0.5])
    with refused("target='classes'"):
        accumulator.evaluate(target="classes")
    report = accumulator.evaluate()
    assert (report["mae"], report.data["dropped"]) == (0.5, 1)
    assert report.data["left_out"] == {"ignore_label": 1}


def test_sums_still_show_padding_and_numbers_too_small_to_square():
    truth = np.append(np.arange(300) / 7, -100)
    report = fed({"y_true": truth, "y_pred": truth + 1}, in_batches(301, 50), "mae").evaluate()
    assert "ignore_label=-100" in dict(report.notes)["padding_as_class"]
    tiny = fed({"y_true": truth * 1e-200, "y_pred": truth * 2e-200}, in_batches(301, 50), "mae")
    with refused("another unit"):
        tiny.evaluate()
