"""What a format without sections shows, and in what order."""

from collections.abc import Sequence

from surescore.messages import Note
from surescore.render.contents import Contents
from surescore.render.tables import checks
from surescore.render.tables.breakdown import class_tables
from surescore.render.tables.confusion import confusion_tables
from surescore.render.tables.leaders import leader_tables
from surescore.render.tables.model import DisplayTable, Room
from surescore.render.tables.overall import lists_classes, overall_tables
from surescore.render.tables.proxy import proxy_tables
from surescore.render.tables.residuals import residual_tables
from surescore.render.tables.slices import slice_tables
from surescore.results import Report

_AUDIT_NOTES = ("join_gaps", "join_tidied")
_MOST_AUDITS_IN_WORDS = 6


def tables_of(contents: Contents, room: Room) -> list[DisplayTable]:
    """The tables that follow the verdict and what was counted."""
    report = contents.report
    return [
        *checks.rule_tables(report, room),
        # A plan's one number is its verdict.
        *(checks.premise_tables(report) or overall_tables(contents, room)),
        *leader_tables(contents, room),
        *proxy_tables(contents, room),
        *(() if lists_classes(contents) else class_tables(contents, room)),
        *slice_tables(contents, room),
        # A comparison is about the differences; a matrix for each model would bury them.
        *(confusion_tables(contents, room) if len(contents.models) < 2 else ()),
        *residual_tables(contents),
        *checks.tests_tables(contents, room),
        *(() if _audit_is_in_notes(report) else checks.audit_tables(report)),
    ]


def notes_of(report: Report) -> Sequence[Note]:
    """The notes that follow the tables, without those that a table replaces."""
    if _audit_is_in_notes(report) or not checks.audit_tables(report):
        return report.notes
    return [note for note in report.notes if note.code not in _AUDIT_NOTES]


def _audit_is_in_notes(report: Report) -> bool:
    is_short = len(report.data.get("audit", ())) <= _MOST_AUDITS_IN_WORDS
    return is_short and any(note.code in _AUDIT_NOTES for note in report.notes)
