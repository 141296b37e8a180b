"""LaTeX tables for a paper. They need booktabs and no other package."""

import re
from collections.abc import Iterator, Sequence

from surescore.render.contents import Contents
from surescore.render.counted import what_was_counted
from surescore.render.tables.model import AMPLE, Cell, Column, DisplayTable
from surescore.render.tables.outline import notes_of, tables_of
from surescore.results import Report
from surescore.results.text import printable, width

# What fits in the article class's text block, in \footnotesize.
_LINE_CHARACTERS, _PAGE_LINES = 84, 44
_WIDEST_NAME, _GAP = 22, 2
_EM_PER_CHARACTER = 0.56
_PAPER = AMPLE._replace(tables=3)

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "{}$&#%_"}
    # Braces keep these from being read as an argument of the \\ before them.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_JOINT = re.compile(r"(?<=[_@/=])")
_MINUS = re.compile(r"(?<![\w.])-(?=\d|inf)")


def latex(report: Report) -> str:
    """A `table` for each of the report's, under comments that hold the verdict and the notes."""
    remarks = [report.verdict, *(f"Note: {note.text}" for note in notes_of(report))]
    comments = [r"% Needs \usepackage{booktabs}.", *(f"% {escaped(text)}" for text in remarks)]
    tables = tables_of(Contents(report), _PAPER)
    parts = [part for table in tables for part in table.continued([*_blocks(table)])]
    floats = [
        _float(part, () if place else what_was_counted(report)) for place, part in enumerate(parts)
    ]
    return "\n\n".join(["\n".join(comments), *floats]) + "\n"


def escaped(text: str) -> str:
    """Text that is typeset as typed."""
    return _LIGATURE.sub(r"\1{}", printable(text).translate(_ESCAPES))


def _blocks(table: DisplayTable) -> Iterator[list[Column]]:
    """The columns cut to the width of a page, and the rows to its height."""
    for columns in table.split(lambda run: sum(_width(x) + _GAP for x in run) <= _LINE_CHARACTERS):
        lines = max(-(-_longest(column) // _width(column)) for column in columns)
        step = max(_PAGE_LINES // lines, 1)
        for start in range(0, len(columns[0].cells), step):
            yield [each._replace(cells=each.cells[start : start + step]) for each in columns]


def _longest(column: Column) -> int:
    return max([1, *(width(printable(str(cell))) for cell in column.cells)])


def _width(column: Column) -> int:
    """The column's width in characters. Long names and headings wrap; numbers never do."""
    heading = min(width(printable(column.heading)), _WIDEST_NAME)
    return max(heading, _longest(column) if column.numeric else min(_longest(column), _WIDEST_NAME))


def _float(table: DisplayTable, counted: Sequence[str]) -> str:
    columns, caption = table.columns, " ".join([f"{table.title}.", *counted, table.footnote])
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_breakable(caption.strip())}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line([_words(column.heading, column.numeric) for column in columns]),
        r"\midrule",
        *(_line(list(map(_cell, row, columns))) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _line(cells: Sequence[str]) -> str:
    text = " & ".join(cells)
    # After a rule, booktabs could take a parenthesis for its own.
    return ("{}" if text.startswith("(") else "") + text + r" \\"


def _cell(cell: Cell, column: Column) -> str:
    return _MINUS.sub("$-$", escaped(str(cell))) if column.numeric else _words(str(cell))


def _words(text: str, flush_right: bool = False) -> str:
    if width(printable(text)) <= _WIDEST_NAME:
        return escaped(text)
    ragged = r"\raggedleft" if flush_right else r"\raggedright"
    span = f"{_WIDEST_NAME * _EM_PER_CHARACTER:.0f}em"
    return rf"\parbox[t]{{{span}}}{{{ragged} {_breakable(text)}\strut}}"


def _breakable(text: str) -> str:
    """The text escaped, and free to wrap at the joints of a long name."""
    return " ".join(
        _JOINT.sub(r"\\allowbreak{}", escaped(word)) if len(word) > _WIDEST_NAME else escaped(word)
        for word in text.split(" ")
    )
