"""Which tables a format without sections holds, and in what order."""

from surescore.render.tables import checks
from surescore.render.tables.breakdown import class_tables, slice_tables
from surescore.render.tables.confusion import confusion_tables
from surescore.render.tables.lineup import Lineup
from surescore.render.tables.model import Room, Table
from surescore.render.tables.overall import overall_tables
from surescore.results import Report


def tables_of(report: Report, room: Room) -> list[Table]:
    lineup = Lineup(report)
    return [
        *overall_tables(lineup, room),
        *checks.rule_tables(report, room),
        *checks.premise_tables(report),
        *(() if "threshold" in report else checks.threshold_tables(lineup, room)),
        *class_tables(lineup, room),
        *slice_tables(lineup, room),
        # A comparison is about the differences; a matrix for each model would bury them.
        *(confusion_tables(lineup, room) if len(lineup.models) == 1 else ()),
        *checks.tests_tables(lineup, room),
        *checks.audit_tables(report),
    ]
