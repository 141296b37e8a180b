"""The terminal view: verdict, what was counted, tables, notes."""

import sys

from surescore.render.contents import Contents
from surescore.render.counted import what_was_counted
from surescore.render.terminal import checks, comparison, confusion, evaluation, slices
from surescore.render.terminal.page import Page
from surescore.results import Report

__all__ = ["plain_text", "show"]


def plain_text(report: Report) -> str:
    """The view without colour."""
    page = Page()
    _write(page, report)
    return page.plain_text()


def show(report: Report) -> None:
    """Print the view: on a terminal, in colour and no wider than it."""
    page = Page.for_stream(sys.stdout)
    _write(page, report)
    page.print(sys.stdout)


def _write(page: Page, report: Report) -> None:
    page.paragraph(report.verdict, "bold")
    page.paragraph(what_was_counted(report))
    contents = Contents(report)
    if len(contents.models) > 1:
        comparison.write(page, contents)
    elif report.settings.get("verb") != "plan":  # Its verdict is its one number.
        evaluation.write(page, contents)
        for matrix in report.confusions:
            confusion.write(page, matrix)
    slices.write(page, contents)
    checks.write_tests(page, contents)
    notes = checks.write_audit(page, report)
    checks.write_rules(page, report)
    page.gap()
    for note in notes:
        page.paragraph(note.text, "yellow", bullet="! ")
