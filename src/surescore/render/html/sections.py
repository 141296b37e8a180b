"""The sections below the first screen. One that the report has nothing for is left out."""

from collections.abc import Sequence
from typing import NamedTuple

from surescore.render.html import slider
from surescore.render.html.pictures import Gallery, Picture
from surescore.render.tables import checks
from surescore.render.tables.breakdown import class_tables, slice_tables
from surescore.render.tables.confusion import confusion_tables
from surescore.render.tables.lineup import Lineup
from surescore.render.tables.model import AMPLE, Table
from surescore.render.tables.overall import overall_tables, pair_tables

_MOST_COLUMNS = 7
"""Beside the names. More would not fit on paper."""


class Section(NamedTuple):
    anchor: str
    title: str
    question: str
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()
    folded: Sequence[Table] = ()
    """Tables that open on a click."""
    slider: "slider.Slider | None" = None


def of(lineup: Lineup) -> list[Section]:
    report, gallery = lineup.report, Gallery(lineup.report)
    if report.settings.get("verb") == "plan":
        return []
    rules = checks.rule_tables(report, AMPLE) if len(report.rules) > 3 else []
    matrices = confusion_tables(lineup, AMPLE)
    by_class, by_slice = class_tables(lineup, AMPLE), slice_tables(lineup, AMPLE)
    sections = [
        Section(
            "results",
            "Results",
            "Every metric, on all the data.",
            tables=_narrow([*overall_tables(lineup, AMPLE), *rules]),
            folded=pair_tables(lineup, AMPLE),
        ),
        Section(
            "folds", "Folds", "How much does it vary from split to split?", gallery.of("folds")
        ),
        Section(
            "curves", "Curves", "How well do the scores sort the rows?", gallery.of("roc", "pr")
        ),
        Section(
            "threshold",
            "Threshold",
            "What happens if the line is drawn elsewhere?",
            gallery.of("threshold", "decision"),
            checks.threshold_tables(lineup, AMPLE),
            slider=slider.of(lineup),
        ),
        Section(
            "calibration",
            "Calibration",
            "Can the probabilities be taken at face value?",
            gallery.of("calibration"),
        ),
        Section(
            "classes",
            "Classes",
            "Which mistakes are made?",
            gallery.of("information"),
            _narrow([*matrices[:2], *by_class[:1]]),
            _narrow([*by_class[1:], *matrices[2:]]),
        ),
        Section(
            "slices",
            "Slices",
            "Does it hold in each part of the data?",
            gallery.of("slices"),
            _narrow(by_slice[:1]),
            _narrow(by_slice[1:]),
        ),
        Section(
            "checks",
            "Checks",
            "The tests and counts behind the results.",
            tables=[*checks.tests_tables(lineup, AMPLE), *checks.audit_tables(report)],
        ),
    ]
    return [each for each in sections if each.pictures or each.tables or each.slider]


def _narrow(tables: Sequence[Table]) -> list[Table]:
    """Tables of many metrics or models, continued below in blocks of equal width."""
    narrow: list[Table] = []
    for table in tables:
        names, *rest = table.columns
        intervals = sum(any(len(cell.aside) > 9 for cell in column.cells) for column in rest)
        size = -(-len(rest) // max(-(-intervals // _MOST_COLUMNS), 1)) or 1
        blocks = [[names, *rest[start : start + size]] for start in range(0, len(rest) or 1, size)]
        narrow += table.in_blocks(blocks)
    return narrow
