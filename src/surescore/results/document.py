"""Writing the stored format. `loading` reads it."""

import json
from collections.abc import Mapping
from math import isfinite, isnan
from typing import TYPE_CHECKING, Any

import numpy as np

from surescore.results.confusion import DENSE_CLASSES, Confusion
from surescore.results.estimate import details
from surescore.results.records import Entry

if TYPE_CHECKING:
    from surescore.results.report import Report

FORMAT = 1
"""The format's number. It goes up if a key is removed or changes its meaning, not if one is new."""

_PLAIN = {str, int, bool, type(None)}


def write(report: "Report") -> dict[str, Any]:
    """The report in lists, dicts, text and finite numbers."""
    document = {
        "format": FORMAT,
        "verdict": report.verdict,
        "status": report.status,
        "data": report.data,
        "settings": report.settings,
        "estimates": map(entry_record, report.entries),
        "tests": [test._asdict() | {"slice": dict(test.slice)} for test in report.tests],
        "rules": [rule._asdict() for rule in report.rules],
        "notes": [note._asdict() for note in report.notes],
        "confusions": [_confusion_record(matrix) for matrix in report.confusions],
        "curves": [
            {"kind": each.kind, "model": each.model, "label": each.label, "points": dict(each)}
            for each in report.curves
        ],
    }
    return {key: _strict(value) for key, value in document.items()}


def json_text(report: "Report") -> str:
    """JSON with a line for each record, so that two saved reports compare well line by line."""
    encode = json.JSONEncoder(allow_nan=False).encode
    members = []
    for key, value in report.to_dict().items():
        if isinstance(value, list) and value:
            records = ",\n".join(f"    {encode(record)}" for record in value)
            members.append(f"  {encode(key)}: [\n{records}\n  ]")
        else:
            members.append(f"  {encode(key)}: {encode(value)}")
    return "{\n" + ",\n".join(members) + "\n}\n"


def entry_record(entry: Entry) -> dict[str, Any]:
    """An entry as one flat row."""
    return {
        "metric": entry.metric,
        "model": entry.model,
        "versus": entry.versus,
        "label": entry.label,
        "slice": dict(entry.slice),
        "value": entry.estimate.value,
        **details(entry.estimate),
        "outcome": entry.outcome,
    }


def _confusion_record(matrix: Confusion) -> dict[str, Any]:
    return {
        "model": matrix.model,
        "labels": matrix.labels,
        "counts": matrix.tolist() if len(matrix) <= DENSE_CLASSES else None,
        "cells": {
            "true": matrix.true,
            "predicted": matrix.predicted,
            "rows": matrix.rows.astype(np.int64),
            "weight": matrix.weight,
        },
    }


def _strict(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, float):
        return float(value) if isfinite(value) else None if isnan(value) else str(float(value))
    if isinstance(value, (dict, Mapping)):
        return {  # Most values of most records need no call.
            str(key): item if type(item) in _PLAIN else _strict(item) for key, item in value.items()
        }
    if isinstance(value, (list, tuple, map)):
        return [_strict(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return _strict(value.tolist())
    raise TypeError(f"A report cannot store {value!r}.")
