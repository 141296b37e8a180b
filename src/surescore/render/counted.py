"""The sentences that say what was counted, and how."""

from collections.abc import Iterator, Sequence
from typing import Any

from surescore.messages import counted, listing
from surescore.render import luck
from surescore.render.contents import assumed_prevalence
from surescore.render.digits import level_percent
from surescore.results import Report
from surescore.results.schema import Data, Settings
from surescore.results.text import shortened

_SCALES = {
    "probability": "taken as probabilities",
    "logit": "taken as logits",
    "raw": "not taken as probabilities",
}


def what_was_counted(report: Report) -> list[str]:
    """`2,315 rows in 500 groups (patient). 2 classes. Positive: disease (524 rows).`"""
    parts = (
        *_rows(report.data),
        *_left_out(report),
        *_classes(report.data),
        *_scores(report.data),
        *_grades(report.data),
        *_settings(report),
        *luck.in_heading(report),
    )
    return [f"{part}." for part in parts]


def _rows(data: Data) -> Iterator[str]:
    columns = {
        argument: f" ({shortened(name, 40)})"
        for argument, name in (data.get("columns") or {}).items()
        if name is not None
    }
    if data.get("tasks"):
        yield counted(data["tasks"], "data set")
    elif data.get("shares"):
        yield "Shares, not counts of rows"
    elif data.get("tables"):
        sizes = sorted(set(data.get("rows_by_model", {}).values()))
        ends = " to ".join(f"{size:,}" for size in dict.fromkeys(sizes[:1] + sizes[-1:]))
        yield f"{counted(data['tables'], 'table')} of {ends} rows"
    elif (rows := data.get("rows")) is not None:
        text = counted(rows, "row")
        if groups := data.get("groups"):
            text += f" in {counted(groups, 'group')}{columns.get('groups', '')}"
        if data.get("weighted"):
            text += f", weighted{columns.get('sample_weight', '')}"
        yield text
    if proxy := data.get("proxy"):
        yield f"A proxy{columns.get('proxy', '')} on all, the truth on {proxy['labelled']:,}"
        yield (
            "Counts and curves are of the labelled rows"
            if "labels" in data
            else "Counts are of the labelled rows"
        )
    if data.get("dropped"):
        yield f"{counted(data['dropped'], 'row')} dropped for a missing value"
    if data.get("folds"):
        repeats = data.get("repeats") or 1
        yield counted(data["folds"], "fold") + (f", {repeats} repeats" if repeats > 1 else "")


def _left_out(report: Report) -> Iterator[str]:
    rows, settings = report.data.get("left_out") or {}, report.settings
    if "where" in rows:
        conditions = " and ".join(shortened(each, 40) for each in settings.get("where", ()))
        yield f"Where {conditions}: {counted(rows['where'], 'other row')} left out"
    if "ignore_label" in rows:
        labels = listing(settings.get("ignore_label", ()), 3)
        yield f"{counted(rows['ignore_label'], 'row')} labelled {labels} left out"


def _classes(data: Data) -> Iterator[str]:
    labels, positive = data.get("labels"), data.get("pos_label")
    if data.get("target") == "numbers":
        yield "Truth taken as numbers"
    elif labels and data.get("multi_label"):
        yield f"Sets over {counted(data.get('all_labels', len(labels)), 'label')}"
    elif labels and data.get("target") == "distributions":
        yield f"Distributions over {len(labels):,} classes"
    elif labels:
        yield counted(len(labels), "class", "classes")
    if positive is not None:
        rows = class_rows(data).get(positive)
        size = "" if rows is None else f" ({counted(rows, 'row')})"
        yield f"Positive: {shortened(positive, 40)}{size}"


def class_rows(data: Data) -> dict[Any, float]:
    """How many rows each class has, if the report says."""
    return dict(zip(data.get("labels") or (), data.get("class_rows") or (), strict=False))


def _scores(data: Data) -> Iterator[str]:
    scales = data.get("scale") or {}
    for scale, meaning in _SCALES.items():
        models = [model for model in scales if scales[model] == scale]
        if models:
            whose = "" if len(models) == len(scales) else f" of {listing(models, 3)}"
            yield f"Scores{whose} {meaning}"


def tries_text(tries: Sequence[int]) -> str:
    """`3 to 6 tries`, from the fewest and the most."""
    return f"{tries[0]:,} to " * (tries[0] < tries[-1]) + counted(tries[-1], "try", "tries")


def _grades(data: Data) -> Iterator[str]:
    if tries := data.get("tries"):
        yield f"Each row is an item with {tries_text(tries)}"
    if bounds := data.get("bounds"):
        yield f"Grades taken to run from {bounds[0]:g} to {bounds[-1]:g}"


def _settings(report: Report) -> Iterator[str]:
    settings = report.settings
    if settings.get("low_is_positive") and report.data.get("scale"):
        yield "Low scores mean positive"
    if share := assumed_prevalence(report):
        yield f"Reported as if {share} of rows were positive"
    yield from _threshold(report)
    if settings.get("population"):
        yield "Taken as the whole population: exact values, no intervals"
        return
    if settings.get("paired") is not None and any(entry.versus for entry in report.entries):
        yield "Paired differences" if settings["paired"] else "Unpaired differences"
    has_intervals = any(entry.estimate.low <= entry.estimate.high for entry in report.entries)
    if has_intervals and settings.get("level"):
        method = settings.get("method")
        named = "" if method in (None, "auto") else f" (method: {method})"
        yield f"{level_percent(settings['level'])} intervals{named}{_looks(settings)}"


def _looks(settings: Settings) -> str:
    planned = settings.get("anytime")
    if not planned:
        return ""
    plan = "" if planned is True else f" ({counted(planned, 'row')} planned)"
    return f", valid at any time, however often you look{plan}"


def _threshold(report: Report) -> Iterator[str]:
    """The sentences on the threshold, in all its digits so that it gives back the same counts."""
    settings, data = report.settings, report.data
    score = "probability" if "logit" in (data.get("scale") or {}).values() else "score"
    reaches = f"{score} {'<=' if settings.get('low_is_positive') else '>='}"
    costs = settings.get("cost") or {}
    if (threshold := settings.get("threshold")) is not None:
        yield f"Threshold: {reaches} {threshold}"
    elif rule := settings.get("threshold_rule"):
        where = "on all rows" if settings.get("threshold_from") == "all_rows" else "cross-fitted"
        if settings.get("threshold_from") == "tune_on":
            rows = counted(data.get("tuning_rows") or 0, "other row")
            named = f" ({shortened(settings['tune_on'], 30)})" if settings.get("tune_on") else ""
            where = f"on {rows}{named}"
        yield f"Threshold chosen by {shortened(rule, 30)}, {where}"
        if "threshold" not in report:  # Or the tables hold it.
            chosen = settings.get("thresholds") or {}
            for model, value in chosen.items():
                whose = f" for {shortened(model, 40)}" if len(chosen) > 1 else ""
                yield f"Positive{whose}: {reaches} {value!r}"
    if costs:
        yield "Costs: " + ", ".join(f"{kind} {shortened(cost, 30)}" for kind, cost in costs.items())
