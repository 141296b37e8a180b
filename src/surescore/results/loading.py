"""Reopening a saved report. Every field is checked, since the file may have been edited."""

import json
import os
from collections.abc import Callable, Iterable
from copy import deepcopy
from math import nan
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

from surescore.errors import InputError
from surescore.messages import Note
from surescore.results import shapes
from surescore.results.confusion import Confusion
from surescore.results.curve import Curve
from surescore.results.document import FORMAT
from surescore.results.estimate import Estimate
from surescore.results.records import Entry, Rule, Slice, Test
from surescore.results.report import Report
from surescore.results.shapes import LABEL, Damaged, field

_Record = dict[str, Any]
_Read = TypeVar("_Read")
_STATUSES = ("pass", "fail", "undecided")


def load(path: str | os.PathLike[str]) -> Report:
    """Reopen a report that was saved as JSON. It prints, answers and saves as it did before."""
    name = repr(os.fspath(path))
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    return from_json(content, name)


def from_json(content: bytes, name: str) -> Report:
    """The report that a saved file holds. `name` is what errors call the file."""
    try:
        document = json.loads(content, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a saved report: its JSON is invalid ({error}).") from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is JSON, but not a report that surescore saved.")
    if version > FORMAT:
        raise InputError(
            f"{name} is in format {version}, and this surescore reads format {FORMAT}. "
            "Upgrade surescore to open it."
        )
    try:
        report = _report(document)
    except (Damaged, OverflowError) as error:
        raise InputError(f"{name} is damaged: {error}. Make the report again.") from None
    object.__setattr__(report, "_source", document)
    return report


def _refuse(constant: str) -> None:
    raise ValueError(f"it holds {constant}")


def _report(document: _Record) -> Report:
    data = deepcopy(field(document, "data", dict))
    settings = deepcopy(field(document, "settings", dict, NoneType) or {})
    _restore_infinities(settings, ["threshold"])
    if isinstance(thresholds := settings.get("thresholds"), dict):
        _restore_infinities(thresholds, thresholds)
    shapes.check(data, shapes.DATA)
    shapes.check(settings, shapes.SETTINGS)
    if data.get("picture"):
        shapes.check_picture(data["picture"])
    return Report(
        verdict=field(document, "verdict", str),
        status=None if document.get("status") is None else _status(document),
        data=data,
        settings=settings,
        entries=_each(field(document, "estimates", list), "estimates", _entry),
        notes=_each(document.get("notes", []), "notes", _note),
        confusions=_each(document.get("confusions", []), "confusions", _confusion),
        curves=_each(document.get("curves", []), "curves", _curve),
        tests=_each(document.get("tests", []), "tests", _test),
        rules=_each(document.get("rules", []), "rules", _rule),
    )


def _restore_infinities(record: _Record, keys: Iterable[str]) -> None:
    for key in keys:
        if record.get(key) in ("inf", "-inf"):
            record[key] = float(record[key])


def _entry(record: _Record) -> Entry:
    estimate = Estimate(
        _number(record, "value"),
        _number(record, "low"),
        _number(record, "high"),
        level=field(record, "level", float),
        method=_text(record, "method"),
        n=field(record, "n", int),
        chance=_optional_number(record, "chance"),
        p_value=_optional_number(record, "p_value"),
        p_adjusted=_optional_number(record, "p_adjusted"),
        reason=_text(record, "reason"),
    )
    if estimate.low > estimate.high:
        raise Damaged("'low' is above 'high'")
    return Entry(
        field(record, "metric", str),
        _text(record, "model"),
        estimate,
        _text(record, "versus"),
        field(record, "label", *LABEL, NoneType),
        _slice(record),
        _text(record, "outcome"),
    )


def _test(record: _Record) -> Test:
    df = record.get("df")
    if isinstance(df, list) and len(df) == 2:
        first, second = (_number({"df": part}, "df") for part in df)
        df = (first, second)
    else:
        df = _optional_number(record, "df")
    return Test(
        field(record, "name", str),
        _text(record, "metric"),
        _number(record, "statistic"),
        df,
        _number(record, "p_value"),
        _text(record, "model"),
        _text(record, "versus"),
        _slice(record),
        _optional_number(record, "p_adjusted"),
    )


def _rule(record: _Record) -> Rule:
    return Rule(field(record, "rule", str), _text(record, "model"), _status(record))


def _note(record: _Record) -> Note:
    return Note(field(record, "code", str), field(record, "text", str))


def _confusion(record: _Record) -> Confusion:
    labels, cells = _list(record, "labels", *LABEL), field(record, "cells", dict)
    true, predicted, rows = (_list(cells, key, int) for key in ("true", "predicted", "rows"))
    weight = None if cells.get("weight") is None else _list(cells, "weight", int, float)
    if not (
        len(true) == len(predicted) == len(rows) == len(rows if weight is None else weight)
        and len(set(zip(true, predicted, strict=True))) == len(true)
        and min([0, *true, *predicted, *rows]) == 0
        and max(true, default=0) < len(labels)
        and max(predicted, default=0) <= len(labels)
    ):
        raise Damaged("'cells' do not fit 'labels'")
    return Confusion(_text(record, "model"), labels, true, predicted, rows, weight)


def _curve(record: _Record) -> Curve:
    points = {
        name: [each if type(each) is int else _number({name: each}, name) for each in column]
        for name in field(record, "points", dict)
        for column in [field(record["points"], name, list)]
    }
    if len({len(column) for column in points.values()}) != 1:
        raise Damaged("'points' differ in length")
    label = field(record, "label", *LABEL, NoneType)
    return Curve(field(record, "kind", str), _text(record, "model"), label, points)


def _each(records: Any, key: str, read: Callable[[_Record], _Read]) -> tuple[_Read, ...]:
    found = []
    for position, record in enumerate(_list({key: records}, key, dict)):
        try:
            found.append(read(record))
        except Damaged as error:
            raise Damaged(f"in {key}[{position}], {error}") from None
    return tuple(found)


def _list(record: _Record, key: str, *types: type) -> list[Any]:
    return [field({key: item}, key, *types) for item in field(record, key, list)]


def _text(record: _Record, key: str) -> str | None:
    text: str | None = field(record, key, str, NoneType)
    return text


def _optional_number(record: _Record, key: str) -> float | None:
    return None if record.get(key) is None else _number(record, key)


def _number(record: _Record, key: str) -> float:
    if key in record and record[key] in (None, "inf", "-inf"):
        return float(record[key] or nan)
    return float(field(record, key, int, float))


def _slice(record: _Record) -> Slice:
    pairs = field(record, "slice", dict, NoneType) or {}
    return tuple((column, field(pairs, column, *LABEL, NoneType)) for column in pairs)


def _status(record: _Record) -> str:
    if record.get("status") not in _STATUSES:
        raise Damaged(f"'status' cannot be {record.get('status')!r:.40}")
    return str(record["status"])
