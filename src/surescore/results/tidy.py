"""The estimates as one table, a row each: a data frame or CSV."""

import csv
import io
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from math import isnan
from typing import TYPE_CHECKING, Any

from surescore.errors import InputError
from surescore.messages import listing
from surescore.results.document import entry_record
from surescore.results.estimate import DETAILS
from surescore.results.records import Entry, slice_text

if TYPE_CHECKING:
    from surescore.results.report import Report

COLUMNS = ("metric", "model", "versus", "label", "slice", "value", *DETAILS, "outcome")
BACKENDS = ("pandas", "polars", "pyarrow")
_FLOAT_COLUMNS = ("value", "low", "high", "level", "chance", "p_value", "p_adjusted")


def _installed(backend: str | None) -> str:
    """The library named, or else the first that is installed."""
    if backend not in (None, *BACKENDS):
        raise InputError(f"No backend {backend!r}. The backends are {listing(BACKENDS)}.")
    wanted = BACKENDS if backend is None else (backend,)
    installed = next((name for name in wanted if find_spec(name)), None)
    if installed is None:
        raise ImportError(
            f"to_frame() needs {' or '.join(wanted)}: pip install {wanted[0]}. "
            "Without it, to_dict() holds the same rows."
        )
    return installed


def frame_of(columns: dict[str, Any], backend: str | None) -> Any:
    library = import_module(_installed(backend))
    return library.table(columns) if library.__name__ == "pyarrow" else library.DataFrame(columns)


def frame(entries: Sequence[Entry], backend: str | None) -> Any:
    installed = _installed(backend)
    rows = [_row(entry) for entry in entries]
    columns = {name: [row[name] for row in rows] for name in COLUMNS}
    if installed == "pandas":
        library = import_module(installed)
        # Left to pandas, the labels 1 and None would become 1.0 and NaN.
        table = library.DataFrame(columns | {"label": library.Series(columns["label"], dtype="O")})
        return table.astype(dict.fromkeys(_FLOAT_COLUMNS, float))
    if len({type(label) for label in columns["label"] if label is not None}) > 1:
        columns["label"] = [None if label is None else str(label) for label in columns["label"]]
    return frame_of(columns, installed)


def csv_text(report: "Report") -> str:
    """The estimates as CSV: numbers in full, and an empty cell for what is undefined."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows(map(_csv_cell, _row(entry).values()) for entry in report.entries)
    return text.getvalue()


def _row(entry: Entry) -> dict[str, Any]:
    return entry_record(entry) | {"slice": slice_text(entry.slice) or None}


def _csv_cell(value: object) -> object:
    if isinstance(value, float) and isnan(value):
        return None
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value  # A spreadsheet would run it as a formula.
    return value
