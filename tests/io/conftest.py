import zipfile
from xml.sax.saxutils import escape

import pytest

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATION = f"{SCHEMAS}/officeDocument/2006/relationships"


@pytest.fixture
def workbook(tmp_path):
    """Write sheets, each a list of rows, as the least that makes an xlsx file."""

    def workbook(**sheets):
        path = tmp_path / "a.xlsx"
        listed = "".join(
            f'<sheet name="{name}" sheetId="{at + 1}" r:id="r{at}"/>'
            for at, name in enumerate(sheets)
        )
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("_rels/.rels", _relations([("officeDocument", "xl/workbook.xml")]))
            archive.writestr(
                "xl/workbook.xml",
                f'<workbook xmlns="{MAIN}" xmlns:r="{RELATION}"><sheets>{listed}</sheets>'
                "</workbook>",
            )
            targets = [("worksheet", f"worksheets/sheet{at}.xml") for at in range(len(sheets))]
            archive.writestr("xl/_rels/workbook.xml.rels", _relations(targets))
            for (_, target), rows in zip(targets, sheets.values(), strict=True):
                archive.writestr(f"xl/{target}", _sheet(rows))
        return str(path)

    return workbook


def _relations(targets):
    entries = "".join(
        f'<Relationship Id="r{at}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for at, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def _sheet(rows):
    def cell(value, place):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value!r}</v></c>'

    body = "".join(
        f'<row r="{number}">'
        + "".join(cell(value, f"{chr(65 + at)}{number}") for at, value in enumerate(row))
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    return f'<worksheet xmlns="{MAIN}"><sheetData>{body}</sheetData></worksheet>'
