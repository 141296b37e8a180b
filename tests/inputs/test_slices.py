import datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.reading import notes, read_dataset, read_models, refused


def sliced(by, size=None, **options):
    y = np.arange(size or len(by)) % 2
    return read_dataset(y, y, by=by, **options)


def cells(dataset, at=0):
    slicing = dataset.slicings[at]
    assert set(slicing.codes.tolist()) == set(range(len(slicing.values)))
    return [slicing.values[code] for code in slicing.codes]


def from_file(write, name, texts):
    lines = "".join(f'1,1,"{text}"\n' for text in texts)
    return read_dataset(data=write(f"y_true,y_pred,{name}\n{lines}"), by=name)


def test_a_missing_value_is_the_last_slice():
    dataset = sliced(["b", None, "a ", "a", ""], missing="drop")
    assert (dataset.slicings[0].values, dataset.dropped) == (("a", "b", None), 0)
    assert cells(dataset) == ["b", None, "a", "a", None]
    assert repr(sliced(np.array([2, np.nan, 0.5])).slicings[0].values) == "(0.5, 2, None)"


def test_every_way_to_give_columns():
    data = {"y_true": [0, 1], "y_pred": [0, 1], "site": ["n", "s"], "sex": ["f", "f"]}

    def names(by):
        return [slicing.name for slicing in read_models(data=data, by=by).slicings]

    assert names("Site") == ["site"]
    assert names(["site", "sex"]) == ["site", "sex"]
    assert names({"place": "site", "age": [3, 4]}) == ["place", "age"]
    assert names(pd.Series([1, 2], name="n")) == ["n"]
    assert names(pl.DataFrame({"a": [1, 2], "b": [1, 1]})) == ["a", "b"]
    assert (names(np.array([1, 2])), names([])) == (["slice"], [])
    with refused("'site' is given more than once"):
        names(["site", "site"])
    with refused("2 rows, but by has 3"):
        names([1, 2, 3])


def test_quartiles_are_those_of_pandas():
    values = np.random.default_rng(0).integers(18, 90, 203)
    dataset = sliced({"age": values}, len(values))
    assert dataset.slicings[0].codes.tolist() == pd.qcut(values, 4, labels=False).tolist()
    assert dataset.slicings[0].values[0].startswith(f"{values.min()} to ")
    assert "'age'" in notes(dataset)["cut_into_quartiles"]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e7])
def test_a_range_holds_exactly_its_rows(dtype, scale):
    values = (np.random.default_rng(1).normal(size=5000) * scale).astype(dtype)
    slicing = sliced(values).slicings[0]
    for code, name in enumerate(slicing.values):
        low, high = map(values.dtype.type, name.split(" to "))
        assert (((low <= values) & (values <= high)) == (slicing.codes == code)).all()
        assert len(name) < 30


def test_ties_stay_together_and_counts_stand_for_rows():
    assert sliced([0] * 90 + list(range(1, 12))).slicings[0].values == ("0", "1 to 11")
    assert sliced([99] * 90 + list(range(11))).slicings[0].values == ("0 to 10", "99")
    counts = [30] + [2] * 19
    counted = sliced(list(range(20)), counts=counts).slicings[0]
    assert counted.values == sliced(np.repeat(range(20), counts)).slicings[0].values


def test_codes_stay_whole(write):
    stores = list(range(101, 131))
    whole = [
        sliced(pd.Categorical(stores)),
        sliced([str(store) for store in stores]),
        sliced(pa.array(stores).dictionary_encode()),
        sliced({"storeID": stores}, 30),
        from_file(write, "store_id", stores),
        from_file(write, "store", [f"{store:04}" for store in stores]),
    ]
    assert [len(dataset.slicings[0].values) for dataset in whole] == [30] * 6
    assert len(sliced(np.arange(400) % 200).slicings[0].values) == 200
    assert len(from_file(write, "paid", stores).slicings[0].values) == 4


def test_numbers_in_a_file_are_cut(write):
    dataset = from_file(write, "dose", [*(f"{n},5" for n in range(12)), "NA", ""])
    assert dataset.slicings[0].values[::4] == ("0.5 to 2.5", None)
    assert cells(dataset)[-2:] == [None, None]


def test_ordered_categories_keep_their_order():
    levels = ["low", "mid", "high"]
    for by in (
        pd.Categorical(["high", "low"], levels, ordered=True),
        pl.Series(["high", "low"], dtype=pl.Enum(levels)),
    ):
        assert sliced(by).slicings[0].values == ("low", "high")


STAMPS = [datetime.datetime(2026, 3, 31, 23, 30), datetime.datetime(2025, 12, 1), None]


@pytest.mark.parametrize(
    "by",
    [
        STAMPS,
        np.array(STAMPS, "M8[s]"),
        pd.Series(STAMPS).dt.tz_localize("America/New_York"),
        pl.Series(STAMPS).dt.replace_time_zone("America/New_York"),
        pl.Series(STAMPS).dt.date(),
        pa.array(STAMPS),
        duckdb.sql(
            "SELECT unnest(['2026-03-31', '2025-12-01', NULL]::TIMESTAMP_NS[]) t"
        ).fetchnumpy()["t"],
        ["2026-03-31T23:30:00Z", "2025/12/1", "NA"],
        ["31 Mar 2026", "December 1st, 2025 10:00", None],
        ["31.03.2026", "01.12.2025", None],
        ["3/31/2026 11:30 PM", "12/1/2025", None],
    ],
)
def test_dates_are_cut_by_month(by):
    dataset = sliced(by)
    assert cells(dataset) == ["2026-03", "2025-12", None]
    assert dataset.slicings[0].values == ("2025-12", "2026-03", None)
    assert "cut_by_month" in notes(dataset)


def test_unclear_dates_are_refused():
    with refused("'03/04/2026'", "day or the month first", "2026-03-31"):
        sliced(["03/04/2026", "05/04/2026"])
    with refused("'13/04/2026' and '04/13/2026'", "in some rows"):
        sliced(["13/04/2026", "04/13/2026"])
    with refused("the year cannot be told"):
        sliced(["3/4/26", "3/5/26"])
    assert cells(sliced(["1.2.10", "2026-03"])) == ["1.2.10", "2026-03"]


def test_too_many_slices():
    with refused("'row_id'", "10,000 slices", "groups"):
        sliced({"row_id": np.arange(10_001)}, 10_001)


def test_slices_follow_the_rows_that_count():
    dataset = read_dataset(
        [0, 1, None, 1], [0] * 4, by=list("abcd"), sample_weight=[0, 1, 1, 1], missing="drop"
    )
    assert dataset.slicings[0].values == ("b", "d")


def test_slices_through_a_join_and_no_note_on_their_repeats(write):
    gold = write("id,y_true,user_id\n1,0,u\n2,1,v\n3,1,u\n4,0,\n", "gold.csv")
    answers = write("id,y_pred\n3,1\n1,0\n2,0\n4,0\n", "m.csv")
    dataset = read_dataset(data=[gold, answers], id="id", by="user_id")
    assert (cells(dataset), notes(dataset)) == (["u", "v", "u", None], {})
