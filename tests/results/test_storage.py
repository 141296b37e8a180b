import csv
import dataclasses
import json
import pickle
from math import inf, isnan, nan
from pathlib import Path

import msgspec
import numpy as np
import pytest
from support.every_report import NAMES, report_of

from surescore import results
from surescore.errors import InputError
from surescore.messages import Note
from surescore.results import Confusion, Entry, Estimate, Report, Rule, load, schema, tidy

REPORT = Report(
    verdict="b is better.",
    status="undecided",
    data={"rows": np.int64(9), "labels": ["inf", "1"], "pos_label": "1"},
    settings={"verb": "compare", "level": 0.95, "threshold": inf, "metrics": ("lr_positive",)},
    entries=[
        Entry("lr_positive", "a", Estimate(inf, 1 / 3, inf, method="m", n=9, chance=1)),
        Entry("f1", "=cmd()", Estimate(nan, reason="why"), label="inf", slice=(("sex", None),)),
        Entry("f1", "b", Estimate(-0.1, -inf, 0.2, p_value=0.5), "a", 1, outcome="can't tell"),
    ],
    notes=[Note("code", "text")],
    confusions=[Confusion("a", [False, True], [0, 1], [0, 2], [4, 5], [0.5, 2.5])],
    tests=[
        results.Test("f", "f1", inf, (3, 39), 0.0),
        results.Test("w", "f1", nan, None, 1, "b", "a"),
    ],
    rules=[Rule("f1>0", "a", "undecided")],
    predictions=[1, 2],
)


def edited(tmp_path, edit):
    document = REPORT.to_dict()
    edit(document)
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(document))
    return path


def test_the_format_is_strict_json():
    document = json.loads(json.dumps(REPORT.to_dict(), allow_nan=False))
    assert document == REPORT.to_dict()
    assert list(document) == [
        *("format", "verdict", "status", "data", "settings", "estimates"),
        *("tests", "rules", "notes", "confusions", "curves"),
    ]
    assert document["estimates"][0] == {
        **{"metric": "lr_positive", "model": "a", "versus": None, "label": None, "slice": {}},
        **{"value": "inf", "low": 1 / 3, "high": "inf", "level": 0.95, "method": "m", "n": 9},
        **{"chance": 1, "p_value": None, "p_adjusted": None, "reason": None, "outcome": None},
    }
    assert document["estimates"][1]["value"] is None
    assert document["estimates"][1]["slice"] == {"sex": None}
    assert document["confusions"][0]["counts"] == [[4, 0, 0], [0, 0, 5]]


def test_a_saved_report_reopens_whole(tmp_path):
    REPORT.save(tmp_path / "r.json")
    reopened = load(tmp_path / "r.json")
    # `replace` rebuilds it from the fields that were read, without the kept document.
    assert reopened == dataclasses.replace(reopened) == REPORT
    assert repr(reopened.entries) == repr(tuple(REPORT.entries))
    assert reopened.settings["threshold"] == inf
    assert reopened.confusion() == REPORT.confusion()
    assert repr(reopened.confusion().labels) == "[False, True]"
    assert reopened.tests[0].df == (3, 39)
    assert (str(reopened), reopened.predictions) == (str(REPORT), None)
    assert pickle.loads(pickle.dumps(reopened)) == REPORT


def test_an_infinite_threshold_is_a_number_again(tmp_path):
    path = edited(tmp_path, lambda d: d["settings"].update(thresholds={"a": "inf"}))
    assert load(path).settings["thresholds"] == {"a": inf}


def test_unknown_keys_are_saved_again(tmp_path):
    def add(document):
        document["later"] = document["estimates"][0]["later"] = [1]
        document["data"]["later"] = document["settings"]["later"] = document["notes"][0]["to"] = 2

    path = edited(tmp_path, add)
    before = json.loads(path.read_text())
    load(path).save(path)
    assert json.loads(path.read_text()) == before
    assert load(path).data["later"] == load(path).settings["later"] == 2


@pytest.mark.parametrize("name", NAMES)
def test_every_key_that_a_verb_stores_is_declared(name):
    document = report_of(name).to_dict()
    declared = msgspec.convert(document, schema.Document)  # It drops the keys that are not.
    assert json.loads(json.dumps(declared)) == document


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(format=2), "is in format 2, and this surescore reads format 1"),
        (lambda d: d.pop("format"), "not a report that surescore saved"),
        (lambda d: d.pop("estimates"), "damaged: .*missing required field `estimates`"),
        (lambda d: d.update(status="ok"), r"'ok' - at `\$.status`"),
        (lambda d: d.update(settings=[1]), r"got `array` - at `\$.settings`"),
        (lambda d: d["data"].update(rows="9"), r"got `str` - at `\$.data.rows`"),
        (lambda d: d["data"].update(labels=[[1]]), r"data.labels\[0\]"),
        (lambda d: d["data"].update(audit={"a": {"missing": "x"}}), "got `str` .*data.audit"),
        (lambda d: d["data"].update(slices=[{"rows": 3}]), r"field `\w+` .*data.slices\[0\]"),
        (lambda d: d["data"].update(picture={"counts": [[1]]}), "do not fit the edges"),
        (lambda d: d["settings"].update(thresholds={"a": "high"}), "settings.thresholds"),
        (lambda d: d["settings"].update(thresholds=[1]), "settings.thresholds"),
        (lambda d: d["estimates"][2].update(value="0.5"), r"'0.5' .*estimates\[2\].value"),
        (lambda d: d["estimates"][2].update(value=True), r"`bool` .*estimates\[2\].value"),
        (lambda d: d["estimates"][2].update(value=10**400), "is damaged"),
        (lambda d: d["estimates"][2].update(value=nan), "it holds NaN"),
        (lambda d: d["estimates"][2].update(low=0.3), r"`low` is above `high` .*estimates\[2\]"),
        (lambda d: d["estimates"][2].pop("high"), r"field `high` .*estimates\[2\]"),
        (lambda d: d["confusions"][0]["cells"].update(true=[0, -1]), "do not fit"),
        (lambda d: d["confusions"][0]["cells"].update(rows=[1]), "do not fit"),
    ],
)
def test_a_damaged_report_is_refused(tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        load(edited(tmp_path, edit))


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "ver', b"\xff\xfe\x00", b"[1]", None])
def test_a_foreign_or_absent_file_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(InputError, match=r"r\.json"):
        load(tmp_path / "r.json")


def test_csv_is_tidy_exact_and_safe_in_a_spreadsheet(tmp_path):
    REPORT.save(tmp_path / "r.CSV")
    first, second, third = csv.DictReader((tmp_path / "r.CSV").read_text().splitlines())
    assert (first["value"], float(first["low"])) == ("inf", 1 / 3)
    assert (second["model"], second["value"], second["slice"]) == ("'=cmd()", "", "sex=(missing)")
    assert (third["value"], third["label"], third["outcome"]) == ("-0.1", "1", "can't tell")


def test_saving_never_replaces_an_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("rows")
    Path("link.csv").symlink_to("in.csv")
    report = dataclasses.replace(REPORT, paths=["in.csv"])
    monkeypatch.chdir(tmp_path.parent)
    for name in ("in.csv", "link.csv"):
        with pytest.raises(InputError, match="one of the input files"):
            report.save(tmp_path / name)
    assert (tmp_path / "in.csv").read_text() == "rows"


@pytest.mark.parametrize(
    ("name", "message"), [("r.txt", r"must end in \.html, \.json"), ("no/r.json", "no folder")]
)
def test_a_bad_destination_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        REPORT.save(tmp_path / name)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.json").write_text("old")
    monkeypatch.setattr(Path, "replace", full_disk)
    with pytest.raises(InputError, match="No space left"):
        REPORT.save(tmp_path / "r.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_pandas_is_the_default_frame():
    frame = REPORT.to_frame()
    assert list(frame.columns) == list(tidy.COLUMNS)
    assert frame["label"].tolist() == [None, "inf", 1]
    assert frame["value"][2] == -0.1
    assert isnan(frame["p_adjusted"][0])


def test_the_other_frames(monkeypatch):
    assert REPORT.to_frame("pyarrow")["n"].to_pylist() == [9, 0, 0]
    monkeypatch.setattr(tidy, "find_spec", lambda name: name == "polars")
    assert REPORT.to_frame()["p_value"].to_list() == [None, None, 0.5]
    with pytest.raises(ImportError, match="pip install pandas"):
        REPORT.to_frame("pandas")
    with pytest.raises(InputError, match="No backend 'excel'"):
        REPORT.to_frame("excel")
