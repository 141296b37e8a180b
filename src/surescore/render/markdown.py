"""Markdown for a pull request or a CI summary, in GitHub's dialect."""

import re

from surescore.render.contents import Contents
from surescore.render.counted import what_was_counted
from surescore.render.tables.model import BRIEF, Cell, DisplayTable
from surescore.render.tables.outline import notes_of, tables_of
from surescore.results import Report
from surescore.results.text import padded, printable, width

# An underscore inside a word is never emphasis, so roc_auc stays legible in the source.
_MARKUP = re.compile(r"[\\`*\[\]<&|~]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+-]))")
_WORD = re.compile(r"([^\s|`\\]+)")
# Hosts find formulas, mentions, links, issues and emoji after the escapes are gone. Only a code
# span keeps them off.
_LIVE = re.compile(r"\$|(?<!\w)@\w|@[\w-]+\.\w|://|www\.|#\d|:[\w+-]+:", re.IGNORECASE)
_WIDEST_PADDING = 40


def markdown(report: Report) -> str:
    """The status, the verdict, what was counted, the tables and the notes."""
    blocks = [f"### Status: {escaped(report.status)}"] if report.status else []
    blocks.append(f"**{escaped(report.verdict.strip())}**")
    blocks.append(_paragraph(" ".join(what_was_counted(report))))
    for table in tables_of(Contents(report), BRIEF):
        blocks += [f"#### {escaped(table.title)}", _table(table), _paragraph(table.footnote)]
    if notes := notes_of(report):
        blocks += ["#### Notes", "\n".join(f"- {_paragraph(note.text)}" for note in notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def escaped(text: str) -> str:
    """Text that is shown as typed, in a line or a table's cell."""
    return "".join(
        f"`{piece}`" if _LIVE.search(piece) else _MARKUP.sub(r"\\\g<0>", piece)
        for piece in _WORD.split(printable(text))
    )


def _paragraph(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\", escaped(text.strip()))


def _table(table: DisplayTable) -> str:
    """The table, padded so that it also reads as plain text in a log."""
    columns = []
    for column in table.columns:
        texts = [escaped(column.heading), *(_cell(cell) for cell in column.cells)]
        widest = min(max(3, *map(width, texts)), _WIDEST_PADDING)
        heading, *cells = (padded(text, widest, right=column.numeric) for text in texts)
        line = "-" * (widest - 1)
        columns.append([heading, f"{line}:" if column.numeric else f":{line}", *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def _cell(cell: Cell) -> str:
    text = escaped(str(cell))
    return f"**{text}**" if cell.tone and not cell.aside else text
