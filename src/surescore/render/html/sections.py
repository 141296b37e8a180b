"""The sections below the first screen. One that the report has nothing for is left out."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from surescore.render.by_class import with_classes
from surescore.render.contents import Contents
from surescore.render.html import slider
from surescore.render.html.answers.overall import (
    on_checks,
    on_errors,
    on_folds,
    on_proxy,
    on_results,
)
from surescore.render.html.answers.scores import IDEAL, on_calibration, on_curves, on_threshold
from surescore.render.html.answers.subsets import on_classes, on_slices
from surescore.render.html.first_screen import MOST_RULES, key_measures
from surescore.render.html.fitting import narrowed
from surescore.render.html.pictures import Gallery, Picture
from surescore.render.subsets import slices_of
from surescore.render.tables import checks
from surescore.render.tables.breakdown import class_tables
from surescore.render.tables.confusion import confusion_tables
from surescore.render.tables.leaders import leader_tables
from surescore.render.tables.model import AMPLE, DisplayTable, figures
from surescore.render.tables.overall import of_one_model, overall_tables, pair_tables, side_by_side
from surescore.render.tables.proxy import proxy_tables
from surescore.render.tables.residuals import residual_tables
from surescore.render.tables.slices import slice_tables

_OF_THE_LIST = re.compile(r"@top|^(lift|gini|ks)(_|$)")
_OPEN_SLICE_TABLES = 4
_FROM_MATRIX = (
    "The values by class are read off the confusion matrix, so a small class may be weak by luck. "
    "For their intervals, name f1, recall or precision among the metrics."
)


class Collapsed(NamedTuple):
    """Tables that open on a click."""

    title: str
    tables: Sequence[DisplayTable]


class Section(NamedTuple):
    anchor: str
    title: str
    answer: Iterable[str]
    """Its opening sentences, which are not worked out for a section that is left out."""
    blocks: Sequence[Picture | DisplayTable]
    collapsed: Sequence[Collapsed] = ()
    slider: "slider.Slider | None" = None

    @property
    def tables(self) -> list[DisplayTable]:
        blocks = [*self.blocks, *(table for each in self.collapsed for table in each.tables)]
        return [each for each in blocks if isinstance(each, DisplayTable)]


def of(contents: Contents, gallery: Gallery) -> list[Section]:
    report, two = contents.report, contents.foremost(2)
    is_all_said = len(contents.models) < 2 and set(contents.measures) <= set(key_measures(contents))
    overall = [] if is_all_said else overall_tables(contents, AMPLE)
    rules = checks.rule_tables(report, AMPLE) if len(report.rules) > MOST_RULES else []
    results = [*rules, *overall, *leader_tables(contents, AMPLE, every=True)]
    with_residuals = [model for model in two if model in (report.data.get("residuals") or {})]
    is_of_list = any(_OF_THE_LIST.search(each.metric) for each in contents.estimates)
    by_slice = slice_tables(contents, AMPLE)
    slice_plots = gallery.of("trend")
    if not slice_plots or any(each.position is None for each in slices_of(report)):
        slice_plots = [*gallery.for_each(two, "slices"), *slice_plots]
    curves = partial(_curves, contents, gallery)
    sections = [
        Section(
            "results",
            "Results",
            on_results(contents),
            narrowed(results),
            _each_collapsed(pair_tables(contents, AMPLE)),
        ),
        Section("proxy", "Proxy", on_proxy(contents), proxy_tables(contents, AMPLE)),
        Section("folds", "Folds", on_folds(contents), gallery.of("folds")),
        Section(
            "errors",
            "Errors",
            on_errors(contents),
            gallery.for_each(with_residuals, "residuals"),
            _each_collapsed(residual_tables(contents)),
        ),
        Section(
            "curves",
            "Curves",
            on_curves(contents, is_of_list),
            curves(*["gain"] * is_of_list, "roc", "pr"),
        ),
        Section(
            "threshold",
            "Threshold",
            on_threshold(contents),
            [*checks.threshold_tables(contents, AMPLE), *curves("decision")],
            slider=slider.of(contents),
        ),
        Section(
            "calibration",
            "Calibration",
            on_calibration(contents),
            [*curves("calibration"), *_calibration_tables(contents)],
        ),
        _classes(contents, gallery),
        Section(
            "slices",
            "Slices",
            on_slices(contents),
            [*slice_plots, *narrowed(by_slice[:_OPEN_SLICE_TABLES])],
            _each_collapsed(by_slice[_OPEN_SLICE_TABLES:]),
        ),
        Section(
            "checks",
            "Checks",
            on_checks(contents),
            [*checks.tests_tables(contents, AMPLE), *checks.audit_tables(report)],
        ),
    ]
    # A search that found nothing has only its answer.
    searched = "slices" * ("search" in report.data)
    return [each for each in sections if each.blocks or each.slider or each.anchor == searched]


def _curves(contents: Contents, gallery: Gallery, *kinds: str) -> list[Picture]:
    """Curves by class fill a plot for each model, and those stand side by side."""
    pictures = []
    for kind in kinds:
        held = [each for each in contents.report.curves if each.kind == kind]
        by_class = {each.model for each in held if each.label is not None}
        models = [model for model in contents.foremost(2) if model in by_class]
        pictures += gallery.for_each(models, kind) or gallery.of(kind)
    return pictures


def _classes(contents: Contents, gallery: Gallery) -> Section:
    classes, matrices = with_classes(contents), confusion_tables(contents, AMPLE)
    by_class = class_tables(classes, AMPLE)
    caveat = [_FROM_MATRIX] * (classes is not contents and not contents.is_exact)
    more_matrices = [Collapsed("The other models' mistakes", matrices[2:])] if matrices[2:] else []
    return Section(
        "classes",
        "Classes",
        chain(on_classes(classes), caveat),
        [*narrowed(by_class[:1]), *matrices[:2], *gallery.of("information")],
        [*_each_collapsed(by_class[1:]), *more_matrices],
    )


def _each_collapsed(tables: Sequence[DisplayTable]) -> list[Collapsed]:
    return [Collapsed(table.title, narrowed([table])) for table in tables]


def _calibration_tables(contents: Contents) -> list[DisplayTable]:
    """The numbers that go with the plot, beside those of a model that is perfectly calibrated."""
    measures = [each for each in contents.measures if each.metric in IDEAL]
    if not measures or len(contents.models) > 2:
        return []
    if len(contents.models) == 2:
        table = side_by_side(contents, measures, contents.order[0], contents.order[1])
    else:
        table = of_one_model(contents, measures)
    ideal = figures("ideal", (str(IDEAL[each.metric]) for each in measures))
    return [DisplayTable("Calibration in numbers", [*table.columns[:3], ideal])]
