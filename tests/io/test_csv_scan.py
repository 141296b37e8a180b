import io

from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import read_dataset, refused

from surescore.io.files.delimited import scan
from surescore.io.files.delimited.layout import Layout, records

LINES = ["1,a", '"x ""y""",2', "", ",", "---,---", '"two\n1,a\nlines",1', '5",2', " 1, 2", "1,2,3"]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\r\n", "\r"]))))
def test_the_scan_finds_the_rows_and_lines_that_parsing_does(lines):
    text = "title\ny,p\n" + "".join(map("".join, lines))
    scanned = []
    stream = scan.Lines(io.StringIO(text, newline=""), str)
    for line, found in scan.rows_of(stream, Layout(",", ["y", "p"], 2, False, True)):
        is_run = isinstance(found, scan.Run)
        rows = records(found.text.splitlines(), ",") if is_run else [(1, found)]
        scanned += [(line + at - 1, cells) for at, cells in rows]
    assert scanned == list(records(io.StringIO(text, newline=""), ","))[2:]


def test_a_ragged_row_far_down_is_named(write):
    with refused("line 50,003 of", "has 3 cells"):
        read_dataset("y", "p", data=write("y,p\n\n" + "1,0\r\n" * 50_000 + "1,0,1\n1,1\n"))
