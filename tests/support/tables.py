"""Columns whose cells are lists or dicts, in every kind of table."""

import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
from pyarrow import parquet

FORMS = ["dict", "pandas", "polars", "lazy", "arrow", "duckdb", "jsonl", "parquet"]


def table_as(form, columns, folder):
    """`columns` are lists of built-in values."""
    if form in ("dict", "pandas"):
        return columns if form == "dict" else pd.DataFrame(columns)
    path = folder / f"{'-'.join(columns)}.{form}"
    if form == "jsonl":
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return str(path)
    table = pa.table(columns)
    if form == "parquet":
        parquet.write_table(table, path)
        return str(path)
    if form == "duckdb":
        return duckdb.connect().from_arrow(table)
    if form == "arrow":
        return table
    return pl.from_arrow(table).lazy() if form == "lazy" else pl.from_arrow(table)
