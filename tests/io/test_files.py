import gzip
import io
import json
import os
import subprocess
import sys
import tempfile

import pandas as pd
import polars as pl
import pytest
from support.reading import notes, predicted, read_dataset, refused, scores, truth

CLEAN = "y_true,y_score,note\nyes,0.85,café\nno,0.07,x\nyes,0.5,y\n"
COLUMNS = {"y_true": ["yes", "no", "yes"], "y_score": [0.85, 0.07, 0.5]}
RECORDS = pd.DataFrame(COLUMNS).to_dict("records")
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAVED = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "decimal commas.csv": CLEAN.replace(",", ";").replace(".", ","),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "utf16 bare.csv": CLEAN.encode("utf-16-le"),
    "windows.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "mixed.csv": CLEAN.replace("\n", "\r\n", 2),
    "title.csv": 'Results,,\n\n# "v2", today\nsep=,\n' + CLEAN,
    "two headers.csv": "truth,model,\n" + CLEAN,
    "blank rows.csv": CLEAN.replace("x\n", "x\n\n,,\n") + " , ,\n\n",
    "spaces.csv": CLEAN.replace("x\n", "x\n   \n"),
    "padded.csv": CLEAN.replace(",", ",  ").replace("0.5", '"0.5"'),
    "header.csv": CLEAN.replace("y_true,y_score", "Y True ,Y_SCORE"),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "quoted.csv": CLEAN.replace("x\n", '"a,\n""b"""\n'),
    "percent.csv": "y_true,y_score\nyes,85%\nno,7 %\nyes,0.5",
    "pandas.csv": pd.DataFrame(COLUMNS).to_csv(),
    "r.txt": '"y_true" "y_score"\n"1" "yes" 0.85\n"2" "no" 0.07\n"3" "yes" 0.5\n',
    "numpy.csv": "# " + CLEAN,
    "markdown.txt": "```\n|y_true|y_score|\n|---|--:|\n|yes|.85|\n|no|.07|\n|yes|.5|\n```\n",
    "it's [1] *?.csv": CLEAN,
    "y_true=no/a.csv": CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": LINES,
    "lines.jsonl.gz": gzip.compress(LINES.encode("utf-16")),
    "no suffix": LINES,
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"model": "a", "rows": RECORDS}),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": pd.DataFrame(COLUMNS).to_json(),
    "y_true=no/typed.parquet": pd.DataFrame(COLUMNS).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(write, name):
    path = write(SAVED[name], name)
    dataset = read_dataset(data=path)
    assert (truth(dataset), scores(dataset)) == (COLUMNS["y_true"], COLUMNS["y_score"])
    assert (dataset.paths, dataset.notes) == ((path,), ())


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    dataset = read_dataset(data="-")
    assert (scores(dataset), dataset.paths) == (COLUMNS["y_score"], ())


def test_labels_stay_as_typed(write):
    labels = ["007", "7", "1.10", "1.1", "NA", "yes", "null"]
    dataset = read_dataset(data=write("y_true,y_pred\n" + "".join(f"{x},{x}\n" for x in labels)))
    assert truth(dataset) == predicted(dataset) == ["007", 7, *labels[2:]]
    assert repr(read_dataset(data=write("y_true,y_pred\n10.0,2\n2,2.0\n")).classes) == "(2, 10)"


def test_late_decimals_are_not_rounded_and_rows_keep_their_order(write):
    rows = "".join(f"{row % 3 % 2},{row}\n" for row in range(300_000))
    dataset = read_dataset(data=write(f"y_true,y_score\n{rows}1,0.4\n"))
    assert scores(dataset) == [*range(300_000), 0.4]
    assert dataset.rows.truth[:-1].tolist() == [row % 3 % 2 for row in range(300_000)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2"], [1234.5, 2]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\N{NO-BREAK SPACE}234,5", "\N{MINUS SIGN}1,5e-2"], [1234.5, -0.015]),
        (["0,125", "1,125"], [0.125, 1.125]),
        (["57%", "0.1%"], [0.57, 0.001]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_as_people_type_them(write, cells, expected):
    path = write("y_true;y_score\n0;{}\n1;{}\n".format(*cells))
    assert scores(read_dataset(data=path)) == expected


@pytest.mark.parametrize("cell", ['"[0.2, 0.3, 0.5]"', "[0.2 0.3 0.5]", "[0.2;0.3;0.5]"])
def test_a_list_of_probabilities_in_one_cell(write, cell):
    path = write("y_true,y_score\n" + "".join(f"{label},{cell}\n" for label in "abc"))
    assert scores(read_dataset(data=path)) == [[0.2, 0.3, 0.5]] * 3


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_nested_fields_lists_and_booleans(tmp_path, suffix):
    frame = pl.DataFrame(
        {
            "meta": [{"a/'b": True, "site": "n"}, {"a/'b": False, "site": "n"}, None],
            "p": [[0.25, 0.75], [1.0, 0.0], None],
        }
    )
    path = tmp_path / f"a.{suffix}"
    (frame.write_ndjson if suffix == "jsonl" else frame.write_parquet)(path)
    dataset = read_dataset("meta.a/'b", y_score="p", data=path, groups="meta.site", missing="drop")
    assert (repr(truth(dataset)), scores(dataset)) == ("[True, False]", [0.75, 0])
    assert (dataset.groups_given, dataset.dropped) == (1, 1)
    with refused("holds lists", "y_score"):
        read_dataset("meta.site", "p", data=path)


def test_a_key_that_appears_late_in_json_lines(write):
    path = write('{"y_true": 0}\n' * 30_000 + '{"y_true": 1, "y_score": 0.5}\n', "a.jsonl")
    assert scores(read_dataset(data=path, missing="drop")) == [0.5]


def test_parts_are_read_by_their_own_headers(write, tmp_path):
    write("y_true,y_score\nno,0.1\n", "a.csv")
    write("y_true,y_score\n", "b.csv")
    last = write("Y_score;y_true\n0,9;yes\n0,8;no\n", "c.csv")
    dataset = read_dataset(data=[str(tmp_path / "*.csv"), last])
    assert (truth(dataset), scores(dataset)) == (["no", "yes", "no"], [0.1, 0.9, 0.8])
    assert len(dataset.paths) == 3
    with refused("missing value at line 3 of", "d.csv"):
        read_dataset(data=[last, write("y_true,y_score\nno,0\nno,\n", "d.csv")])
    with refused("No column 'Y_score' in", "e.csv", "unless id joins them"):
        read_dataset(data=[last, write("y_true,other\nno,0\n", "e.csv")])


GOOD = "y_true,y_score\n1,0.5\n\n0,0.25\n"


@pytest.mark.parametrize(
    ("name", "content", "fragments"),
    [
        ("a.csv", GOOD + "1,high\n", ["'y_score' holds 'high' at line 5 of", "not a number"]),
        ("a.csv", "Title\n" + GOOD + "1,NA\n", ["missing value at line 6 of"]),
        ("a.csv", 'y_true,y_score,c\n1,1,"a\nb"\n0,,c\n', ["missing value at line 4 of"]),
        ("a.csv", GOOD + "1,1e999\n", ["inf at line 5"]),
        ("a.csv", GOOD + "1\n", ["line 5 of", "1 cell, but the header has 2"]),
        ("a.csv", GOOD + "1,0,5\n", ["line 5 of", "3 cells", "'1,0,5'"]),
        ("a.csv", "y_true,y_score\n1,0,5\n0,0,25\n", ["line 2 of", "3 cells"]),
        ("a.csv", GOOD + '1,"0.5\n0,0.1\n', ["line 5 of", "quote that is not closed"]),
        ("a.csv", GOOD + "Total,0.75\n", ["line 5 of", "total"]),
        ("a.csv", "y_true,y_pred\na,b\ny_true,y_pred\n", ["line 3 of", "repeats the header"]),
        ("a.csv", GOOD + '1,"0,5"\n', ["'0,5' at line 5", "not a number like the others"]),
        ("a.csv", 'y_true,y_score\n1,"1,234"\n0,5\n', ["'1,234' at line 2", "or thousands"]),
        ("a.csv", "y_true;y_score;x\n1;1.234;0,5\n", ["'1.234' at line 2", "or thousands"]),
        ("a.csv", "y_true,y_score\n1,85%\n0,12\n", ["'12' at line 3", "percentages"]),
        ("a.csv", "y_true,y_score\n1,[1 0]\n0,[1]\n", ["'[1]' at line 3", "2 numbers"]),
        ("a.csv", "y_true,y_score,y_score\n1,1,0\n", ["'y_score' could mean 2 columns"]),
        ("a.csv", "y_true,y_score\n", ["has no rows"]),
        ("a.csv", "\n \n", ["a.csv is empty"]),
        ("a.csv", "```\n```\n", ["no header and no rows"]),
        ("a.csv", bytes(range(256)) * 9, ["Save it as CSV"]),
        ("a.csv.gz", gzip.compress(GOOD.encode() * 99)[:-12], ["a.csv.gz cannot be read"]),
        ("a.parquet", SAVED["y_true=no/typed.parquet"][:-9], ["a.parquet cannot be read"]),
        ("a.xlsx", b"PK\3\4 broken", ["cannot be read as an xlsx workbook"]),
        ("a.jsonl", LINES + '\n{"y_true": \n' + LINES, ["line 5 of", "not valid JSON"]),
        ("a.jsonl", LINES + '\n{"y_true": "no"}\n', ["missing value at line 5 of"]),
        ("a.jsonl", LINES + "3\n", ["line 4 of", "not an object"]),
        ("a.json", json.dumps([*RECORDS, {}]), ["missing value at record 4 of"]),
        ("a.json", json.dumps(RECORDS, indent=1)[:-2], ["line 13 of", "not valid JSON"]),
        ("a.json", "[]", ["has no rows"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_faults_are_named(write, name, content, fragments):
    with refused(*fragments):
        read_dataset(data=write(content, name))


@pytest.mark.parametrize("last", ["1,oops", "1", "Total,9"])
def test_a_fault_far_down_is_named_by_its_line(write, last):
    with refused("line 60,002 of"):
        read_dataset(data=write("y_true,y_score\n" + "1,0.5\n0,0.1\n" * 30_000 + last))


def test_a_file_without_a_header(write):
    with refused("No column 'a'", "first row must hold the columns' names"):
        read_dataset("a", "b", data=write("1,0\n0,0\n"))


@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", "y_true,y_pred\n1,{}\n"), ("a.jsonl", '{{"y_true": "{}"}}\n')]
)
def test_the_limit_on_a_line(write, name, form):
    with refused("limit of 16 MB"):
        read_dataset(data=write(form.format("x" * 40 * 2**20), name))


def test_paths_that_name_no_file(write, tmp_path):
    write(CLEAN, "scores.csv")
    with refused("There is no file", "Did you mean", "scores.csv"):
        read_dataset(data=tmp_path / "score.csv")
    with refused("No file matches"):
        read_dataset(data=str(tmp_path / "*.json"))
    with refused("is a folder", "*.csv"):
        read_dataset(data=tmp_path)
    with refused("sheet is for xlsx"):
        read_dataset(data=tmp_path / "scores.csv", sheet="a")


def test_no_scratch_files_are_left(write, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with refused("line 6"):
        read_dataset(data=write(("Title\n" + GOOD + "1\n").encode("utf-16")))
    assert not os.listdir(scratch)


SHEET = [["Title"], [], [None, "y_true", "y_score"], [None, "007", 1.25e-12], [None, 7, "85%"]]


def test_a_workbook_keeps_text_and_every_digit(workbook):
    dataset = read_dataset(data=workbook(notes=[["Read me"]], empty=[], data=SHEET), pos_label=7)
    assert (truth(dataset), scores(dataset)) == (["007", 7], [1.25e-12, 0.85])


def test_a_workbook_names_its_rows_and_sheets(workbook):
    path = workbook(old=SHEET, new=[*SHEET, ["a\nb", 7, 1], [None, 7, "oops"]])
    with refused("'old' and 'new'", "sheet='old'"):
        read_dataset(data=path)
    with refused("No sheet 'neu'", "Did you mean 'new'?"):
        read_dataset(data=path, sheet="neu")
    with refused("'oops' at row 7 of sheet 'new'"):
        read_dataset(data=path, sheet="new")


def test_the_limit_on_a_workbook(workbook, monkeypatch):
    monkeypatch.setattr("surescore.io.files.delimited.workbook_archive.MAX_WORKBOOK", 100)
    with refused("limit for a workbook", "CSV or Parquet"):
        read_dataset(data=workbook(data=SHEET))


def test_the_clinic_case(shared):
    options = {"y_score": "risk_new", "data": shared / "cases/clinic.csv", "pos_label": "disease"}
    assert "'patient' repeats" in notes(read_dataset("outcome", **options))["repeated_id"]
    dataset = read_dataset("outcome", groups="patient", **options)
    assert (truth(dataset).count("disease"), dataset.rows.n_groups, dataset.notes) == (524, 500, ())


def run(script, *arguments):
    subprocess.run([sys.executable, "-W", "error", "-c", script, *arguments], check=True)


def test_only_what_is_needed_is_imported(write):
    script = """if True:
        import sys
        from surescore import evaluate
        unused = {"pandas", "polars", "pyarrow", "narwhals", "fastexcel"}
        evaluate(["no", "yes"], y_score=[0.1, 0.9])
        assert not {*unused, "duckdb"} & sys.modules.keys()
        evaluate(data=sys.argv[1])
        assert not unused & sys.modules.keys()
    """
    run(script, write(CLEAN))


def test_every_format_reads_without_frame_libraries(write, workbook):
    script = """if True:
        import sys
        sys.modules.update(pandas=None, polars=None, pyarrow=None)
        import duckdb
        from surescore.inputs import InputOptions, read_dataset
        relation = duckdb.sql("SELECT 'yes'::ENUM('yes') AS y_true, 0.85 AS y_score")
        for data in [relation, *sys.argv[1:]]:
            assert read_dataset(InputOptions(data=data)).models[0].scores[0] == 0.85
    """
    names = ["utf16.csv", "lines.jsonl", "y_true=no/typed.parquet"]
    sheet = workbook(data=[["y_true", "y_score"], ["yes", 0.85]])
    run(script, sheet, *(write(SAVED[name], name) for name in names))


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_null_inside_a_list_is_missing(tmp_path, suffix):
    frame = pl.DataFrame({"y_true": [0, 1], "y_score": [[0.5, 0.5], [1.0, None]], "t": [["a"]] * 2})
    path = tmp_path / f"a.{suffix}"
    (frame.write_ndjson if suffix == "jsonl" else frame.write_parquet)(path)
    with refused("'y_score' has a missing value at", " 2 of"):
        read_dataset(data=path)
    with refused("'t'", "holds lists"):
        read_dataset(data=path, groups="t")


def test_a_pattern_in_another_case_keeps_its_separator(write):
    path = write("y_true,price,P No,P Yes\nno,9,0.75,0.25\nyes,9,0,1\n")
    assert scores(read_dataset(y_score="p_*", data=path)) == [0.25, 1]


def test_only_utf8_may_be_of_any_size(write, monkeypatch):
    monkeypatch.setattr("surescore.io.files.encoding._LARGEST_TO_CONVERT", 10)
    assert truth(read_dataset(data=write(CLEAN.encode())))
    with refused("not UTF-8", "Save it as UTF-8"):
        read_dataset(data=write(CLEAN.encode("utf-16")))
