"""The speed benchmark's rows that read files. Ours includes the evaluation."""

import atexit
import shutil
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from speed_rows import MILLION, Pair, Row, binary

import surescore as ss

WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "jsonl": pl.DataFrame.write_ndjson,
    "parquet": pl.DataFrame.write_parquet,
}


def saved(table: pl.DataFrame, suffix: str, files: int = 1) -> str:
    """A pattern for the files that the table is cut into."""
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp())
    for at, part in enumerate(table.iter_slices(len(table) // files)):
        WRITERS[suffix](part, Path(folder, f"{at:04}.{suffix}"))
    return str(Path(folder, f"*.{suffix}"))


def narrow(suffix: str, files: int, rows: int) -> Pair:
    truth, scores = binary(files * rows)
    pattern = saved(pl.DataFrame({"y_true": truth, "y_score": scores}), suffix, files)

    def peer() -> None:
        with duckdb.connect() as connection:
            connection.sql(f"FROM '{pattern}'").fetchnumpy()

    return partial(ss.evaluate, data=pattern, metrics="roc_auc"), peer


def wide(*tables: tuple[str, int], rows: int = 2_000) -> Pair:
    """Each table is a suffix, and a number of classes that each have a column of probabilities."""

    def prepared(suffix: str, classes: int) -> partial[None]:
        truth, scores = np.arange(rows) % classes, np.random.default_rng(0).random((rows, classes))
        scores[np.arange(rows), truth] *= 5
        scores /= scores.sum(axis=1, keepdims=True)
        table = pl.DataFrame(scores, [f"p_{at}" for at in range(classes)], orient="row")
        return partial(work, saved(table.with_columns(y=truth), suffix))

    def work(pattern: str) -> None:
        ss.evaluate("y", y_score="p_*", data=pattern)

    return prepared(*tables[0]), prepared(*tables[1])


ROWS = [
    Row(
        "CSV, 1,000 columns",
        "ours, Parquet",
        1 / 2,
        partial(wide, ("csv", 1000), ("parquet", 1000)),
    ),
    Row("CSV, 1,000 columns", "ours, 100", 1 / 13, partial(wide, ("csv", 1000), ("csv", 100))),
    Row("CSV, 1,000 files", "DuckDB's read", 1 / 4, partial(narrow, "csv", 1000, 100)),
    Row("JSON Lines, 1,000 files", "DuckDB's read", 1 / 4, partial(narrow, "jsonl", 1000, 100)),
    Row("CSV, 1e6 rows", "DuckDB's read", 1 / 2.5, partial(narrow, "csv", 1, MILLION)),
    Row("JSON Lines, 1e6 rows", "DuckDB's read", 1 / 2.5, partial(narrow, "jsonl", 1, MILLION)),
]
