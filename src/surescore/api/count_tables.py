"""Confusion matrices compared. They do not say which rows the models share, so it is unpaired."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.api.finished_reports import compare_reports
from surescore.errors import InputError
from surescore.inference.differences import square_and_add
from surescore.inputs import InputOptions, read_dataset
from surescore.inputs.request import check_distinct
from surescore.messages import Note, listing, option
from surescore.pipeline.checks import baseline_index
from surescore.pipeline.estimation.estimates import Findings, pairs_to_test
from surescore.pipeline.estimation.looks import with_p_values_at
from surescore.pipeline.metric_choice import choose_metrics
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.reporting.gate import check_rules_apply
from surescore.pipeline.run import assess
from surescore.results.schema import Data


@np.errstate(all="ignore")
def compare_tables(tables: Mapping[Any, Any], inputs: InputOptions, options: Options) -> Draft:
    names = [str(name) for name in tables]
    check_distinct(names)
    if len(names) < 2:
        raise InputError(
            f"{option('counts')} needs two or more named tables to compare. For one, use evaluate."
        )
    baseline = baseline_index(options.baseline, names)
    check_rules_apply(options.rules, len(names), baseline)
    drafts = [_alone(*each, inputs, options) for each in zip(names, tables.values(), strict=True)]
    first = drafts[0]
    if any(each.names.classes != first.names.classes for each in drafts):
        reports = (replace(each, options=replace(options, rules=())).report() for each in drafts)
        return compare_reports(dict(zip(names, reports, strict=True)), options)

    findings, pairs = Findings(), pairs_to_test(len(names), baseline)
    look = min(each.look for each in drafts)
    for metric in first.metrics:
        found = [each.findings.of(metric, 0) for each in drafts]
        findings.estimates |= {(metric.name, at, None): own for at, own in enumerate(found)}
        for a, b in pairs if metric.has_interval else ():
            (one, limits, *_), (other, other_limits, *_) = found[a], found[b]
            tested = square_and_add(one, limits, other, other_limits, look.level(options.level))
            findings.add_difference(metric, a, b, one - other, tested, paired=False)
    unpaired = Note(
        "unpaired",
        "Tables do not say which rows the models share, so the differences are unpaired. On the "
        "same rows, compare the predictions: that is far sharper. If the tables are percentages, "
        f"or all the rows there are, add {option('population', True)}.",
    )
    return replace(
        first,
        options=options,
        findings=with_p_values_at(look, findings),
        look=look,
        names=first.names._replace(models=names, class_rows=()),
        data=_counted(drafts, names),
        baseline=baseline,
        settings={**first.settings, "paired": False},
        notes=[unpaired],
        diagnostics=lambda: _notes(drafts, names),
        confusions=lambda: [matrix for each in drafts for matrix in each.confusions()],
    )


def _alone(name: str, table: Any, inputs: InputOptions, options: Options) -> Draft:
    try:
        dataset = read_dataset(replace(inputs, counts=table))
        dataset = replace(dataset, models=(replace(dataset.models[0], name=name),))
        # The rules are judged later, on all the tables, but their metrics are needed.
        rules = [rule._replace(of_difference=False) for rule in options.rules]
        usual = choose_metrics(None, ["mutual_info"], dataset, dataset.models * 2)[0]
        metrics = options.metrics or [metric.name for metric in usual]
        return assess(dataset, replace(options, rules=rules, baseline=None, metrics=metrics))
    except InputError as error:
        raise InputError(f"For the table {listing([name])}: {error}") from None


def _counted(drafts: list[Draft], names: list[str]) -> Data:
    data: Data = {**drafts[0].data, "tables": len(names)}
    data.pop("class_rows", None)
    sizes = [each.data["rows"] or 0 for each in drafts]
    if not all(sizes):
        return {**data, "rows": None, "shares": True}
    return {**data, "rows": sum(sizes), "rows_by_model": dict(zip(names, sizes, strict=True))}


def _notes(drafts: list[Draft], names: list[str]) -> list[Note]:
    """Each once, with the tables that it is about, unless that is all."""
    whose: dict[Note, list[str]] = {}
    for name, draft in zip(names, drafts, strict=True):
        for note in (*draft.diagnostics(), *draft.findings.notes):
            whose.setdefault(note, []).append(name)
    return [
        note if len(own) == len(names) else Note(note.code, f"In {listing(own)}: {note.text}")
        for note, own in whose.items()
    ]
