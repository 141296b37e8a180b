"""Like text files are scanned together, and each is still read and blamed as it is alone."""

import json

import pytest
from support.reading import read_dataset, refused, scores

import surescore as ss
from surescore.io.files.database import Database

HEADER = "y_true,y_score\n"
PLAIN = HEADER + "1,0.75\n0,0.25\n"
LINES = '{"y_true": 1, "y_score": 0.75}\n{"y_true": 0, "y_score": 0.25}\n'


@pytest.fixture
def files(tmp_path):
    def files(texts, suffix="csv", encoding="utf-8"):
        paths = [tmp_path / f"part{at}.{suffix}" for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode(encoding))
        return paths

    return files


@pytest.fixture
def queries(monkeypatch):
    asked, run = [], Database.run
    monkeypatch.setattr(Database, "run", lambda *given: asked.append(given[1]) or run(*given))
    return asked


@pytest.mark.parametrize(("suffix", "text"), [("csv", PLAIN), ("jsonl", LINES)])
def test_more_files_take_no_more_queries(files, queries, suffix, text):
    read_dataset(data=files([text] * 40, suffix))
    for_half = len(queries)
    assert scores(read_dataset(data=files([text] * 80, suffix))) == [0.75, 0.25] * 80
    assert len(queries) == 2 * for_half


@pytest.mark.parametrize("cell", ["0.5", "50%"])
def test_more_columns_take_no_more_queries(files, queries, cell):
    def count(width):
        header, row = ",".join(f"p_{at}" for at in range(width)), f",{cell}" * width
        queries.clear()
        read_dataset(
            y_true="y",
            y_score="p_*",
            data=files([f"y,{header}\n" + "".join(f"{at}{row}\n" for at in range(width))]),
        )
        return len(queries)

    assert count(3) == count(30)


@pytest.mark.parametrize("limit", [None, "1KB"])
@pytest.mark.parametrize(
    ("suffix", "odd"),
    [
        ("csv", HEADER + "1,0.5"),
        ("csv", (HEADER + "1,0.5\n").replace("\n", "\r\n")),
        ("csv", (HEADER + "1,0.5\n").replace("\n", "\r")),
        ("csv", "\ufeffTitle\n\n" + HEADER + '\n"1", 0.5 \n,\n'),
        ("csv", HEADER + "1,0.5,\n"),
        ("csv", HEADER + "1,50%\n"),
        ("csv", "y_score;y_true\n0,5;1\n"),
        ("json", json.dumps([{"y_true": 1, "y_score": 0.5}], indent=1)),
        ("json", '{"y_true": [1], "y_score": [0.5]}'),
        ("json", '{"y_score": "50%", "more": 2, "y_true": 1}'),
    ],
)
def test_an_odd_file_among_like_ones(files, suffix, odd, limit):
    usual, empty = (PLAIN, [HEADER]) if suffix == "csv" else (LINES, [])
    data = files([usual, odd, *empty, usual], suffix)
    report = ss.evaluate(data=data, metrics="brier", by="_file", memory_limit=limit)
    found = {dict(e.slice)["_file"]: e.estimate for e in report.entries if e.slice}
    assert found == {"part0": 1 / 16, "part1": 1 / 4, f"part{len(data) - 1}": 1 / 16}


@pytest.mark.parametrize(
    ("suffix", "bad", "words"),
    [
        ("csv", PLAIN + "1,high\n", ["'high' at line 4 of"]),
        ("csv", PLAIN + "1,0.5,7\n", ["line 4 of", "3 cells"]),
        ("csv", PLAIN + '1,"0.5\n', ["line 4 of", "quote"]),
        ("csv", PLAIN + "\n1,\n", ["line 5 of"]),
        ("csv", PLAIN + "1,0.5\nTotal,1.5\n", ["line 5 of", "a total"]),
        ("csv", PLAIN + "1,0.5\n,1.5\n", ["line 5 of", "a total"]),
        ("jsonl", LINES + '{"y_true": 1, "y_score": }\n', ["line 3 of", "not valid JSON"]),
        ("jsonl", LINES + '\n{"y_true": 1}\n', ["line 4 of"]),
        ("jsonl", LINES + "7\n", ["line 3 of", "not an object"]),
        ("jsonl", "[]", ["", "no rows"]),
    ],
)
def test_a_fault_is_named_by_its_own_file_and_line(files, suffix, bad, words):
    usual = PLAIN if suffix == "csv" else LINES
    with refused(words[0], f"part2.{suffix}", *words[1:]):
        read_dataset(data=files([usual, usual, bad, usual], suffix))


@pytest.mark.parametrize("lines", [1, 3])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_shard_of_one_line_is_one_row_though_it_holds_lists(files, encoding, lines):
    line = '{"y_true": ["é", "b"], "y_pred": ["é", "c"]}\n'
    report = ss.evaluate(data=files([line * lines, line], "jsonl", encoding), metrics="f1_micro")
    assert (report.data["rows"], report["f1_micro"].value) == (lines + 1, 0.5)


@pytest.mark.parametrize("limit", [None, "1KB"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("cell", "target"), [('"a"', "classes"), (1, "classes"), ("null", "sets")])
def test_lists_in_some_files_are_read_as_in_some_lines(files, cell, target, order, limit):
    lists = '{"y_true": ["a", "b"], "y_pred": ["a", "c"]}\n' * 20
    texts = [lists, f'{{"y_true": {cell}, "y_pred": {cell}}}\n' * 20][::order]
    options = {"metrics": "f1_micro", "missing": "drop", "memory_limit": limit}
    apart, whole = (
        ss.evaluate(data=files(own, "jsonl"), **options) for own in (texts, ["".join(texts)])
    )
    assert (apart.data["target"], apart["f1_micro"]) == (target, whole["f1_micro"])


@pytest.mark.parametrize(
    "odd",
    [
        '{"y_true": 1,\n "y_score": 0.5}',
        '[{"y_true": 1, "y_score": 0.5}]',
        json.dumps({"y_true": 1, "y_score": 0.5, "note": "x" * 3 * 2**20}),
    ],
    ids=["two lines", "array", "long"],
)
def test_json_that_is_not_short_lines(files, odd):
    assert scores(read_dataset(data=files([LINES, odd], "json"))) == [0.75, 0.25, 0.5]


def test_a_long_row_without_quotes(files):
    text = "y_true,y_score,note\n0,0.25,\n1,0.5," + "x" * 7 * 2**20 + "\n1,0.75,\n"
    assert scores(read_dataset(data=files([text]))) == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_columns_that_are_cast_as_one_keep_their_checks(files, monkeypatch, suffix):
    monkeypatch.setattr("surescore.io.files.file_table._MANY_CASTS", 1)

    def read(cell):
        rows = [{"y_true": 0, "p_0": 0.75, "p_1": 0.25}, {"y_true": 1, "p_0": 0.5, "p_1": cell}]
        lines = ["y_true,p_0,p_1", *(",".join(map(str, row.values())) for row in rows)]
        text = "\n".join(lines if suffix == "csv" else map(json.dumps, rows))
        return scores(read_dataset(y_score="p_*", data=files([text], suffix)))

    assert read(0.5) == read("50%") == [0.25, 0.5]
    for cell, words in ("0_5", "'p_1' holds '0_5'"), ("NA", "missing value"):
        with refused(words, f"line {2 + (suffix == 'csv')} of"):
            read(cell)


@pytest.mark.parametrize("note", ['"x"', r'"a\": \"é"', "[1, 2]", "null"])
def test_a_key_that_only_the_last_record_has_is_found(files, note):
    usual = f'{{"y_true": 1, "p1": 0.5, "note": {note}}}\n'
    data = files([usual * 5 + usual.replace("p1", "p2")], "jsonl")
    with refused("'p1', 'note' and 'p2'"):
        read_dataset(y_true="truth", y_score="p1", data=data)


@pytest.mark.parametrize("limit", [None, "1KB"])
@pytest.mark.parametrize("cell", ["", "inf"])
def test_a_bad_cell_among_many_columns_is_named_by_its_header(files, cell, limit):
    text = "y,p_a,p_b,p_c\n" + "a,.5,.3,.2\nb,.2,.6,.2\nc,.1,.1,.8\n" * 20 + f"a,.5,{cell},.2\n"
    with refused("line 62", "under 'p_b'"):
        ss.evaluate("y", y_score="p_*", data=files([text], "csv"), memory_limit=limit)
