"""The terminal's writer: verdict, what was counted, tables, notes."""

import sys
from functools import cache

from surescore.render.contents import Contents
from surescore.render.counted import what_was_counted
from surescore.render.tables.cells import toned
from surescore.render.tables.model import Room
from surescore.render.tables.outline import notes_of, tables_of
from surescore.render.terminal.fitting import fitted
from surescore.render.terminal.page import COLOURS, Page
from surescore.results import Report

__all__ = ["plain_text", "show"]

_NAMES_WIDTH, _ESTIMATE_WIDTH = 36, 20
"""The usual columns of a slice's name, size and finding, and of an estimate with its interval."""


def plain_text(report: Report) -> str:
    """The report without colour."""
    return written(report, Page()).plain_text()


def show(report: Report) -> None:
    """Print the report: on a terminal, in colour and no wider than it."""
    written(report, Page.for_stream(sys.stdout)).print(sys.stdout)


def written(report: Report, page: Page) -> Page:
    """The page, with the report on it."""
    contents, across = Contents(report), max((page.width - _NAMES_WIDTH) // _ESTIMATE_WIDTH, 2)
    room = Room(200, 12, details=6, models=across, slice_metrics=across, tables=1, classes=8)
    tables = tables_of(contents, room)
    terse = cache(lambda: tables_of(contents, room._replace(terse=True)))
    if report.status:
        page.paragraph(f"Status: {report.status}.", f"bold {COLOURS[toned(report.status).tone]}")
    page.paragraph(report.verdict, "bold")
    page.paragraph(what_was_counted(report))
    for place, table in enumerate(tables):
        for block in fitted(table, lambda: terse()[place], page.width):  # noqa: B023
            page.table(block)
    page.gap()
    for note in notes_of(report):
        page.paragraph(note.text, "yellow", bullet="! ")
    return page
