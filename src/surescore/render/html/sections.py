"""The sections below the first screen. One that the report has nothing for is left out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from surescore.render.contents import CALIBRATED, Contents
from surescore.render.html import slider
from surescore.render.html.first_screen import MOST_RULES, key_measures
from surescore.render.html.fitting import narrowed
from surescore.render.html.pictures import Gallery, Picture
from surescore.render.tables import checks
from surescore.render.tables.breakdown import class_tables
from surescore.render.tables.confusion import confusion_tables
from surescore.render.tables.leaders import leader_tables
from surescore.render.tables.model import AMPLE, DisplayTable, figures
from surescore.render.tables.overall import of_one_model, overall_tables, pair_tables, side_by_side
from surescore.render.tables.proxy import proxy_tables
from surescore.render.tables.residuals import residual_tables
from surescore.render.tables.slices import slice_tables

_IDEAL = CALIBRATED | {"ece": 0}
_OF_THE_LIST = re.compile(r"@top|^(lift|gini|ks)(_|$)")
_OPEN_SLICE_TABLES = 4


class Collapsed(NamedTuple):
    """Tables that open on a click."""

    title: str
    tables: Sequence[DisplayTable]


class Section(NamedTuple):
    anchor: str
    title: str
    question: str
    blocks: Sequence[Picture | DisplayTable]
    collapsed: Sequence[Collapsed] = ()
    slider: "slider.Slider | None" = None


def of(contents: Contents, gallery: Gallery) -> list[Section]:
    report, two = contents.report, contents.foremost(2)
    with_residuals = report.data.get("residuals") or {}
    with_curves = {curve.model for curve in report.curves}
    scored = [model for model in contents.candidates_first if model in with_curves]
    is_all_said = len(contents.models) < 2 and set(contents.measures) <= set(key_measures(contents))
    overall = [] if is_all_said else overall_tables(contents, AMPLE)
    rules = checks.rule_tables(report, AMPLE) if len(report.rules) > MOST_RULES else []
    matrices = confusion_tables(contents, AMPLE)
    more_matrices = [Collapsed("The other models' mistakes", matrices[2:])] if matrices[2:] else []
    by_class, by_slice = class_tables(contents, AMPLE), slice_tables(contents, AMPLE)
    is_of_list = any(_OF_THE_LIST.search(each.metric) for each in contents.estimates)
    curves = ["gain"] * is_of_list + ["roc", "pr"]
    slice_plots = gallery.of("trend") or gallery.for_each(two, "slices")
    sections = [
        Section(
            "results",
            "Results",
            "Every metric, on all the data.",
            narrowed([*overall, *leader_tables(contents, AMPLE, every=True), *rules]),
            _each_collapsed(pair_tables(contents, AMPLE)),
        ),
        Section("proxy", "Proxy", "What does the proxy add?", proxy_tables(contents, AMPLE)),
        Section("folds", "Folds", "How much does it vary between splits?", gallery.of("folds")),
        Section(
            "errors",
            "Errors",
            "Where are the predictions off?",
            gallery.for_each([model for model in two if model in with_residuals], "residuals"),
            _each_collapsed(residual_tables(contents)),
        ),
        Section("curves", "Curves", "How well do scores sort the rows?", gallery.of(*curves)),
        Section(
            "threshold",
            "Threshold",
            "What happens if the line is drawn elsewhere?",
            [
                *checks.threshold_tables(contents, AMPLE),
                *gallery.of("threshold", model=scored[:1]),
                *gallery.of("decision"),
            ],
            slider=slider.of(contents),
        ),
        Section(
            "calibration",
            "Calibration",
            "Can the probabilities be taken at face value?",
            [*gallery.of("calibration"), *_calibration_tables(contents)],
        ),
        Section(
            "classes",
            "Classes",
            "Which mistakes are made?",
            [*matrices[:2], *narrowed(by_class[:1]), *gallery.of("information")],
            [*_each_collapsed(by_class[1:]), *more_matrices],
        ),
        Section(
            "slices",
            "Slices",
            "Does it hold in each part of the data?",
            [*slice_plots, *narrowed(by_slice[:_OPEN_SLICE_TABLES])],
            _each_collapsed(by_slice[_OPEN_SLICE_TABLES:]),
        ),
        Section(
            "checks",
            "Checks",
            "The tests and counts behind the results.",
            [*checks.tests_tables(contents, AMPLE), *checks.audit_tables(report)],
        ),
    ]
    return [each for each in sections if each.blocks or each.slider]


def _each_collapsed(tables: Sequence[DisplayTable]) -> list[Collapsed]:
    return [Collapsed(table.title, narrowed([table])) for table in tables]


def _calibration_tables(contents: Contents) -> list[DisplayTable]:
    """The numbers that go with the plot, beside those of a model that is perfectly calibrated."""
    measures = [each for each in contents.measures if each.metric in _IDEAL]
    if not measures or len(contents.models) > 2:
        return []
    if len(contents.models) == 2:
        table = side_by_side(contents, measures, contents.order[0], contents.order[1])
    else:
        table = of_one_model(contents, measures)
    ideal = figures("ideal", (str(_IDEAL[each.metric]) for each in measures))
    return [DisplayTable("Calibration in numbers", [*table.columns[:3], ideal])]
