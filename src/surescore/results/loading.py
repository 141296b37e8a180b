"""Reopening a saved report. Every field is checked, since the file may have been edited."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from math import nan
from pathlib import Path
from typing import Any, TypeVar

from surescore.errors import InputError
from surescore.messages import Note
from surescore.results import schema
from surescore.results.confusion import Confusion
from surescore.results.curve import Curve
from surescore.results.document import FORMAT
from surescore.results.estimate import Estimate
from surescore.results.records import Entry, Rule, Test
from surescore.results.report import Report

_Stored = TypeVar("_Stored")
_Result = TypeVar("_Result")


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
    except (ValueError, OverflowError) as error:  # msgspec's errors are ValueErrors.
        raise InputError(f"{name} is damaged: {error}. Make the report again.") from None
    object.__setattr__(report, "_source", document)
    return report


def _refuse(constant: str) -> None:
    raise ValueError(f"it holds {constant}")


def _report(document: dict[str, Any]) -> Report:
    import msgspec

    # These two are used as they were read, since the checked copy drops the keys of later releases.
    data, settings = (deepcopy(document.get(key, {})) for key in ("data", "settings"))
    with suppress(AttributeError, TypeError):  # Of another type, which the check then names.
        _restore_infinities(settings)
    checked = msgspec.convert(document | {"settings": settings}, schema.Document)
    if picture := checked["data"].get("picture"):
        _check_histogram(picture)
    return Report(
        verdict=checked["verdict"],
        status=checked.get("status"),
        data=data,
        settings=settings,
        entries=_each(_entry, checked["estimates"], "estimates"),
        notes=tuple(Note(**note) for note in checked.get("notes", ())),
        confusions=_each(_confusion, checked.get("confusions", ()), "confusions"),
        curves=_each(_curve, checked.get("curves", ()), "curves"),
        tests=_each(_test, checked.get("tests", ()), "tests"),
        rules=tuple(Rule(**rule) for rule in checked.get("rules", ())),
    )


def _restore_infinities(settings: dict[str, Any]) -> None:
    by_model = settings.get("thresholds", {})
    for record, key in [(settings, "threshold"), *((by_model, model) for model in by_model)]:
        if record.get(key) in ("inf", "-inf"):
            record[key] = float(record[key])


def _each(
    read: Callable[[_Stored], _Result], records: Iterable[_Stored], key: str
) -> tuple[_Result, ...]:
    """The records read one by one. An error names its place as msgspec's do."""
    results = []
    for position, record in enumerate(records):
        try:
            results.append(read(record))
        except ValueError as error:
            raise ValueError(f"{error} - at `$.{key}[{position}]`") from None
    return tuple(results)


def _entry(stored: schema.StoredEstimate) -> Entry:
    estimate = Estimate(
        _float(stored["value"]),
        _float(stored["low"]),
        _float(stored["high"]),
        level=stored["level"],
        method=stored.get("method"),
        n=stored["n"],
        chance=_float(stored.get("chance")),
        p_value=_float(stored.get("p_value")),
        p_adjusted=_float(stored.get("p_adjusted")),
        reason=stored.get("reason"),
    )
    if estimate.low > estimate.high:
        raise ValueError("`low` is above `high`")
    return Entry(
        stored["metric"],
        stored.get("model"),
        estimate,
        stored.get("versus"),
        stored.get("label"),
        tuple((stored.get("slice") or {}).items()),
        stored.get("outcome"),
    )


def _test(stored: schema.StoredTest) -> Test:
    df = stored.get("df")
    return Test(
        stored["name"],
        stored.get("metric"),
        _float(stored["statistic"]),
        (_float(df[0]), _float(df[1])) if isinstance(df, tuple) else _optional(df),
        _float(stored["p_value"]),
        stored.get("model"),
        stored.get("versus"),
        tuple((stored.get("slice") or {}).items()),
        _optional(stored.get("p_adjusted")),
    )


def _confusion(stored: schema.StoredConfusion) -> Confusion:
    labels, cells = stored["labels"], stored["cells"]
    true, predicted, rows = cells["true"], cells["predicted"], cells["rows"]
    weight = rows if cells["weight"] is None else cells["weight"]
    if not (
        len(true) == len(predicted) == len(rows) == len(weight)
        and len(set(zip(true, predicted, strict=True))) == len(true)
        and min([0, *true, *predicted, *rows]) == 0
        and max(true, default=0) < len(labels)
        and max(predicted, default=0) <= len(labels)
    ):
        raise ValueError("`cells` do not fit `labels`")
    return Confusion(stored["model"], labels, **cells)


def _curve(stored: schema.StoredCurve) -> Curve:
    points = {
        name: [each if isinstance(each, int) else _float(each) for each in column]
        for name, column in stored["points"].items()
    }
    if len({len(column) for column in points.values()}) != 1:
        raise ValueError("`points` differ in length")
    return Curve(stored["kind"], stored["model"], stored["label"], points)


def _check_histogram(grid: schema.Histogram) -> None:
    across = len(grid.get("x_labels") or grid.get("x_edges", [])[1:])
    up = len(grid.get("y_labels") or grid.get("y_edges", [])[1:])
    if not (across and up) or [len(row) for row in grid["counts"]] != [up] * across:
        raise ValueError("`counts` do not fit the edges - at `$.data.picture`")


def _float(number: schema.StoredNumber) -> float:
    return nan if number is None else float(number)


def _optional(number: schema.StoredNumber) -> float | None:
    return None if number is None else float(number)
