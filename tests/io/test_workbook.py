import zipfile

import pytest
from support.reading import read_dataset, refused, scores

ROWS = [["y_true", "y_score", "other"], [0, 0.25, 5], [1, 0.75, 6]]
END = "</sheetData>"


@pytest.fixture
def edited(workbook, tmp_path):
    """A workbook with one replacement in the XML of its first sheet."""

    def edited(old, new, **others):
        path = tmp_path / "edited.xlsx"
        with (
            zipfile.ZipFile(workbook(data=ROWS, **others)) as source,
            zipfile.ZipFile(path, "w") as target,
        ):
            for part in source.namelist():
                xml = source.read(part).decode()
                target.writestr(part, xml.replace(old, new) if "sheet0" in part else xml)
        return path

    return edited


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?", "#SPILL!"])
def test_an_error_cell_is_named_if_its_column_is_used(edited, error):
    path = edited('<c r="C3"><v>6</v>', f'<c r="C3" t="e"><f>1/0</f><v>{error}</v>')
    assert scores(read_dataset(data=path)) == [0.25, 0.75]
    for role in ("by", "sample_weight"):
        with refused(f"'other' holds the error {error} at row 3 of sheet 'data'", "IFERROR"):
            read_dataset(data=path, missing="drop", **{role: "other"})


@pytest.mark.parametrize(("column", "row"), [("XFD", 1_048_576), ("XFD", 4), ("Z", 1_000_000)])
def test_a_far_out_cell_is_refused_in_its_own_sheet_only(edited, column, row):
    cell = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>'
    path = edited(END, cell + END, sound=ROWS)
    with refused(f"reaches row {row:,} and column {column}", "stray cell", "sheet"):
        read_dataset(data=path)
    assert scores(read_dataset(data=path, sheet="sound")) == [0.25, 0.75]


def test_a_far_out_cell_that_is_only_formatted_is_harmless(edited):
    path = edited(END, '<row r="1048576"><c r="XFD1048576" s="0"/></row>' + END)
    assert scores(read_dataset(data=path)) == [0.25, 0.75]


def test_a_zip_archive_that_is_no_workbook(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "y_true,y_pred\n1,1\n")
    with refused("is a zip archive, not a table", "Unpack"):
        read_dataset(data=path)
