"""Files as people save them give the report of the plain file, from Python and the command."""

import gzip
import io
import json
import sys

import duckdb
import pandas as pd
import polars as pl
import pytest
from inputs.reading import refused, scores

import surescore as ss
from surescore.cli import main
from surescore.inputs import read_dataset

TRUTH, RISK = ["007", "NA", "007", "NA", "007"], [0.85, 0.07, 0.5, 0.6, 0.25]
SITES = ["s10", "s2", "s1", "s2", "s10"]
PAIRS = list(zip(TRUTH, RISK, strict=True))
PLAIN = "y_true,y_score\n" + "".join(f"{label},{risk}\n" for label, risk in PAIRS)
NESTED = [
    {"y_true": label, "meta": {"out": {"p": risk}, "site": site}}
    for (label, risk), site in zip(PAIRS, SITES, strict=True)
]
BRIER = (0.15**2 + 0.07**2 + 0.5**2 + 0.6**2 + 0.75**2) / 5
SAVED = {
    "excel.csv": ("Résultats;\n\n" + PLAIN.replace(",", ";").replace(".", ",")).encode("cp1252"),
    "unicode.txt": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "percent.csv": "Y True,Y Score\r" + "".join(f"{y},{p:.0%}\r" for y, p in PAIRS),
    "r.csv": '"","y_true","y_score"\n' + "".join(f'"{p}","{y}",{p}\n' for y, p in PAIRS),
    "lists.csv": "y_true,y_score\n" + "".join(f'{y},"[{p}, {1 - p}]"\n' for y, p in PAIRS),
    "packed.gz": gzip.compress(PLAIN.encode("utf-8-sig")),
}


@pytest.fixture
def brier(capsys):
    def brier(*words):
        assert main(["evaluate", *words, "--pos-label", "007", "--metrics", "brier", "--json"]) == 0
        return json.loads(capsys.readouterr().out)["estimates"][0]["value"]

    return brier


@pytest.mark.parametrize("name", SAVED)
def test_the_command_reads_a_file(write, brier, name):
    assert brier(write(SAVED[name], name)) == pytest.approx(BRIER)


def test_the_command_reads_a_pipe(write, brier, monkeypatch):
    with open(write(SAVED["unicode.txt"]), encoding="utf-8") as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert brier("-") == pytest.approx(BRIER)


def test_the_command_reads_a_sheet_and_nested_fields(write, workbook, brier):
    book = workbook(old=[["y_true", "y_score"]], new=[["y_true", "y_score"], *PAIRS])
    assert brier(book, "--sheet", "new") == pytest.approx(BRIER)
    lines = write(json.dumps(NESTED), "a.json")
    assert brier(lines, "--y-score", "meta.out.p") == pytest.approx(BRIER)


@pytest.mark.parametrize(
    "hold",
    [
        lambda frame: frame,
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        lambda frame: frame.to_arrow().to_pandas(types_mapper=pd.ArrowDtype),
        lambda frame: duckdb.connect().from_arrow(frame.to_arrow()),
    ],
    ids=["polars", "lazy", "arrow", "pandas", "duckdb"],
)
def test_nested_fields_in_frames(hold):
    data = hold(pl.DataFrame([*NESTED, {"y_true": "NA", "meta": None}]))
    options = {"y_score": "meta.out.p", "pos_label": "007", "missing": "drop"}
    dataset = read_dataset(data=data, by="meta.site", **options)
    assert (scores(dataset), dataset.dropped) == (RISK, 1)
    assert dataset.slicings[0].values == ("s1", "s2", "s10")


@pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")
def test_slices_are_in_natural_order_and_classes_in_that_of_text():
    names = ["dose0.25", "dose0.5", "s1", "s2", "s10"]
    stored = ss.evaluate(names[::-1], names, by={"s": names[::-1]}, metrics="accuracy").to_dict()
    assert [each["slice"]["s"] for each in stored["estimates"] if each["slice"]] == names
    assert stored["data"]["labels"] == sorted(names)


def test_currency_signs(write):
    path = write('y_true,y_score\n0,"$1,234.50"\n1,-$2\n1,7\n')
    assert scores(read_dataset(data=path)) == [1234.5, -2, 7]
    with refused("'3 €' at line 3", "among amounts in $"):
        read_dataset(data=write("y_true,y_score\n0,$1\n1,3 €\n"))


def test_decimal_commas_in_another_column_cast_doubt_on_a_point(write, workbook):
    sheet = workbook(data=[["y_true", "y_score", "x"], [1, "1.256", "2.282,26"]])
    for path in sheet, write('y_true,y_score,x\n1,1.256,"0,5"\n'):
        with refused("'1.256' at", "or thousands"):
            read_dataset(data=path)
    path = write('y_true,y_score,tags,x\n1,1.256,"1,2",0.5\n')
    assert scores(read_dataset(data=path)) == [1.256]


BODY = "a,x,1\nb,x,2\nc,y,4\nd,y,8\n"


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (f"{BODY}Subtotal,,15\n{BODY}Subtotal,,15\nTotal,,30\n", 6),
        (f"{BODY * 30}Total,x,450\n{BODY * 30}", 122),
        (f"{BODY}Total (n=4),x,15\n", 6),
        (f"{BODY},,15\n", 6),
        (f"{BODY}\n,,3.75\n", 7),
    ],
    ids=["subtotals", "midway", "with a remark", "a bare sum", "a bare mean"],
)
def test_totals_are_named(write, rows, line):
    with refused(f"line {line} of", "looks like a total"):
        ss.means("value", data=write("name,kind,value\n" + rows))


@pytest.mark.parametrize("rows", [f"{BODY},,9\n", f"a,x,3\ntotal,x,3\ntotal,y,2\n{BODY}"])
def test_ordinary_rows_are_not_taken_for_totals(write, rows):
    report = ss.means("value", data=write("name,kind,value\n" + rows))
    assert report["mean"].n == rows.count("\n")


def test_text_that_is_not_utf8_only_far_down(write):
    rows = "y_true,y_score,note\n" + f"1,0.5,{'plain words ' * 80}\n" * 1100 + "0,0.25,café\n"
    assert scores(read_dataset(data=write(rows.encode("cp1252"))))[-2:] == [0.5, 0.25]


def test_a_bad_file_exits_with_2(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO(PLAIN + "NA,high\n"))
    assert main(["evaluate", "-", "--pos-label", "007"]) == 2
    assert "'high' at line 7 of standard input" in capsys.readouterr().err


def test_a_long_json_line_is_named(write, monkeypatch):
    monkeypatch.setattr("surescore.inputs.files.json_records.MAX_LINE", 100)
    path = write(f'{{"y_true": 1}}\n{{"y_true": "{"x" * 100}"}}\n', "a.jsonl")
    with refused("line 2 of", "limit of 16 MB"):
        read_dataset(data=path)


def test_a_line_of_endless_cells_is_no_header(write, monkeypatch):
    monkeypatch.setattr("surescore.inputs.files.layout.MAX_COLUMNS", 3)
    with refused("No predictions", "are 'a,a,a,a'"):
        read_dataset(data=write("a,a,a,a\n1\n"))
