"""Files as people save them give the report of the plain file, from Python and the command."""

import gzip
import io
import json
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.reading import read_dataset, refused, scores

import surescore as ss
from surescore.cli import main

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
        (f"{BODY},,3.8\n", 6),
        (f"{BODY}Total score,x,15\n", 6),
        (f"{BODY}Mean value,x,3.8\n", 6),
        (f"{BODY}All,All,15\n", 6),
        (f"{BODY}e,Total,15\n", 6),
        (f"{BODY},x Total,15\n{BODY},y Total,15\n,Grand Total,30\n", 12),
        (f"{BODY},x Total,15\n{BODY},y Total,15\n", 11),
        (f"{BODY * 3}Totaal,x,45\n", 14),
    ],
    ids=lambda given: given.splitlines()[-1] if isinstance(given, str) else "",
)
def test_totals_are_named(write, rows, line):
    with refused(f"line {line} of", "looks like a total"):
        ss.means("value", data=write("name,kind,value\n" + rows))


@pytest.mark.parametrize(
    "rows",
    [
        f"{BODY},,9\n",
        f"a,x,3\ntotal,x,3\ntotal,y,2\n{BODY}",
        f"{BODY}e,y,15\n",
        f"{BODY}e,y,3.75\n",
        f"{BODY}e,y,900\n",
        f"{BODY}Average product,y,4\n",
        f"{BODY}e,total,2\n",
        f"{BODY.replace('x', 'all')}e,all,3.75\n",
    ],
)
def test_ordinary_rows_are_not_taken_for_totals(write, rows):
    report = ss.means("value", data=write("name,kind,value\n" + rows))
    assert report["mean"].n == rows.count("\n")


@pytest.mark.parametrize("rows", [8, 5000])
@pytest.mark.parametrize("labels", ["não sim", "adulto niño", "où à", "12€ £5", "37°C µg"])
def test_western_windows_text_keeps_its_letters(write, labels, rows):
    pair = labels.split()
    lines = "".join(f"{pair[at % 2]},{pair[at % 3 % 2]}\r\n" for at in range(rows))
    path = write(f"diagnóstico,predicción\r\n{lines}".encode("cp1252"))
    assert list(read_dataset("diagnóstico", "predicción", data=path).classes) == pair


def test_another_script_keeps_its_classes_apart_and_errors_name_the_encoding(write):
    rows = ["y_true,y_pred,сайт", "да,да,1", "нет,да,1", "нет,нет,2"]
    path = write("\n".join(rows).encode("cp1251"))
    assert ss.evaluate(data=path, metrics="accuracy")["accuracy"].value == 2 / 3
    with refused("No column 'сайт'", "not UTF-8"):
        read_dataset(data=path, by="сайт")


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("between", [0, 3])
def test_rows_between_stray_quotes_are_not_swallowed(write, separator, between):
    rows = ["y_true|text|y_pred", "0|fine|0", '1|"Great|0', *["1|so so|1"] * between, '0|15"|1']
    with refused("opens on line 3 of", f"closes on line {4 + between}"):
        read_dataset(data=write("\n".join(rows).replace("|", separator)))


@pytest.mark.parametrize(
    "texts", [["Well, yes\nand, no"], ["a,b\nc,d", "two\nlines"], ["one", "two", "x\nsum\n"]]
)
def test_a_quoted_text_may_hold_separators_and_lines(write, texts):
    rows = "".join(f'1,"{text}",0\n' for text in texts)
    dataset = read_dataset(data=write(f"y_true,text,y_pred\n0,,0\n{rows}"))
    assert len(dataset.rows.truth) == 1 + len(texts)


def test_semicolons_cast_doubt_on_a_mark_of_thousands(write):
    for count, above in [("2.000", 70), ("2.000 €", 2), ("2,000", 2)]:
        with refused(f"'{count}' at line {above + 2}", "or thousands"):
            ss.means("n", data=write("id;n\n" + "1;150\n" * above + f"2;{count}\n"))


def test_semicolons_leave_clear_numbers_alone(write):
    for one, other, mean in [("2.000", "0.5", 1.25), ("2.000", "1.000.000", 501_000)]:
        report = ss.means("n", data=write(f"id;n\n1;{one}\n2;{other}\n"))
        assert report["mean"].value == mean


@pytest.mark.parametrize("header", ["\ufeffy_true,y_pred", "Y_TRUE,Y_Pred"])
def test_a_header_repeated_in_another_spelling(write, header):
    with refused("line 4 of", "repeats the header"):
        read_dataset(data=write(f"y_true,y_pred\n0,1\n1,1\n{header}\n0,0\n"))


def test_an_underscore_is_no_digit(write):
    with refused("'0_5' at line 3"):
        read_dataset(data=write("y_true,y_score\n0,0.1\n1,0_5\n"))


@pytest.mark.parametrize(
    ("labels", "noted"),
    [("0 1 NA", True), ("no yes n/a", True), ("EU NA SA", False), ("1 NA", False)],
)
def test_a_word_for_missing_among_plain_labels_gets_a_note(write, labels, noted):
    rows = "".join(f"{label},{label}\n" for label in labels.split())
    dataset = read_dataset(data=write(f"y_true,y_pred\n{rows}"))
    assert ("missing_as_class" in [note.code for note in dataset.notes]) == noted


@pytest.mark.parametrize(("classes", "noted"), [(10, False), (11, True)])
def test_unnamed_scores_get_a_note_if_the_classes_sort_two_ways(classes, noted):
    truth = [f"LABEL_{at}" for at in range(classes)]
    dataset = read_dataset(truth, y_score=np.eye(classes))
    assert ("matched_by_order" in [note.code for note in dataset.notes]) == noted


@pytest.mark.parametrize("threshold", ["55%", "0,55"])
def test_a_threshold_as_people_type_it(write, capsys, threshold):
    words = [write(PLAIN), "--pos-label", "007", "--threshold", threshold, "--json"]
    assert main(["evaluate", *words]) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["threshold"] == 0.55


def test_text_that_is_not_utf8_only_far_down(write):
    rows = "y_true,y_score,note\n" + f"1,0.5,{'plain words ' * 80}\n" * 1100 + "0,0.25,café\n"
    assert scores(read_dataset(data=write(rows.encode("cp1252"))))[-2:] == [0.5, 0.25]


def test_a_bad_file_exits_with_2(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO(PLAIN + "NA,high\n"))
    assert main(["evaluate", "-", "--pos-label", "007"]) == 2
    assert "'high' at line 7 of standard input" in capsys.readouterr().err


def test_a_long_json_line_is_named(write, monkeypatch):
    monkeypatch.setattr("surescore.io.files.json_records.MAX_LINE", 100)
    path = write(f'{{"y_true": 1}}\n{{"y_true": "{"x" * 100}"}}\n', "a.jsonl")
    with refused("line 2 of", "limit of 16 MB"):
        read_dataset(data=path)


def test_a_line_of_endless_cells_is_no_header(write, monkeypatch):
    monkeypatch.setattr("surescore.io.files.delimited.layout.MAX_COLUMNS", 3)
    with refused("No predictions", "are 'a,a,a,a'"):
        read_dataset(data=write("a,a,a,a\n1\n"))
