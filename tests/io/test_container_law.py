"""The same table gives the same report from every container and format, whole and in parts."""

import csv
import json
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from itertools import cycle, islice
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.reports import limits, quietly
from support.sweep import swept

import surescore as ss

ROWS = 48
LEVELS = ["low", "mid", "high", "très haut"]
ORDERED = pa.dictionary(pa.int8(), pa.string(), ordered=True)


def _instants(zone):
    """Hours around two month ends, where the zone decides the month."""
    ends = [datetime(2025, month, 1, tzinfo=UTC) for month in (2, 11)]
    return [(end + timedelta(hours=h)).astimezone(zone) for end in ends for h in (-7, -2, 2, 7)]


# Each entry is an Arrow type and the values to draw from.
LABELS = [
    (pa.binary(), ["é".encode(), b"a\\b"]),
    (pa.decimal128(5, 2), [Decimal("0.00"), Decimal("1.00")]),
    (ORDERED, LEVELS),
    (pa.bool_(), [False, True]),
    (pa.int64(), [2**60, 2**60 + 1]),
    (pa.string(), ["007", "sick, 'very'"]),
]
SCORES = [
    (pa.float32(), [0.1, 0.3, 0.7, 0.9]),
    (pa.decimal128(20, 18), [Decimal(text) for text in ("0.1", "0.3", "0.7", "0.9")]),
    (pa.float64(), [0.1, 0.7 - 1e-16, 0.7, 0.9]),
]
GROUPS = [
    (pa.decimal128(38, 0), [Decimal(10**18 + i) for i in range(12)]),
    (pa.decimal128(38, 2), [Decimal(10**20 + i) / 100 for i in range(12)]),
    (pa.uint64(), [2**63 + i for i in range(12)]),
    (pa.binary(), [bytes([200 + i, 65]) for i in range(12)]),
]
SLICES = [
    (pa.timestamp("us", "America/New_York"), _instants(ZoneInfo("America/New_York"))),
    (ORDERED, LEVELS),
    (pa.timestamp("ns", "Asia/Tokyo"), _instants(ZoneInfo("Asia/Tokyo"))),
    (pa.decimal128(6, 3), [Decimal("0.500"), Decimal("1.250"), Decimal("2.000")]),
    (pa.timestamp("ns", "+05:30"), _instants(timezone(timedelta(minutes=330)))),
    (pa.date32(), [instant.date() for instant in _instants(UTC)]),
    (pa.binary(), ["Zürich".encode(), b"Bern"]),
]
NAMES = [
    ["label", "Score", "score", "Site", "Label"],
    ["y true", 'p "1"', "rowid", "a.b", "y_true"],
    ["étiquette", "c0", "C0", "x_1", "X"],
]


class Case:
    """A seeded table with nulls. Neighbouring seeds take neighbouring types."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        pools = [pool[seed % len(pool)] for pool in (LABELS, SCORES, GROUPS, SLICES)]
        truth, scores, groups, slices, unused = NAMES[seed % len(NAMES)]
        self.types, self.cells = {}, {}
        for name, (type_, values) in zip(
            (unused, truth, scores, groups, slices), [pools[0], *pools], strict=True
        ):
            cells = [values[at] for at in rng.permutation(ROWS) % len(values)]
            for row in rng.integers(0, ROWS, 0 if seed % 4 == 3 else 2):
                cells[row] = None
            self.types[name], self.cells[name] = type_, cells
        self.options = {
            "y_true": truth,
            "y_score": scores,
            "groups": groups,
            "by": slices,
            "pos_label": pools[0][1][1],
            "threshold": 0.7,
            "missing": "drop",
            "metrics": ["recall", "brier"],
        }

        if self.types[truth] == ORDERED:  # grades, and no scores
            del self.options["threshold"], self.options["y_score"], self.options["pos_label"]
            self.options |= {"y_pred": unused, "metrics": ["kappa_quadratic"]}

    def arrow(self):
        def column(cells, type_):
            if type_ != ORDERED:
                return pa.array(cells, type_)
            return pa.array(pd.Categorical(cells, LEVELS, ordered=True)).cast(ORDERED)

        return pa.table({name: column(self.cells[name], self.types[name]) for name in self.cells})

    def polars(self):
        enums = {name: pl.Enum(LEVELS) for name, type_ in self.types.items() if type_ == ORDERED}
        return pl.from_arrow(self.arrow()).cast(enums)

    def lists(self):
        def cell(value, type_):
            return np.float32(value) if value and type_ == pa.float32() else value

        return {n: [cell(v, self.types[n]) for v in cells] for n, cells in self.cells.items()}

    def records(self):
        """As a text file spells them."""

        def spelled(cell):
            if isinstance(cell, bytes):
                return cell.decode(errors="backslashreplace")
            return f"{cell.normalize():f}" if isinstance(cell, Decimal) else cell

        rows = zip(*self.cells.values(), strict=True)
        return [dict(zip(self.cells, map(spelled, row), strict=True)) for row in rows]

    def containers(self, folder):
        yield "lists", self.lists()
        yield "numpy", {name: np.ma.array(np.array(cells)) for name, cells in self.lists().items()}
        yield "pandas", self.arrow().to_pandas(integer_object_nulls=True)
        yield "pandas on Arrow", self.arrow().to_pandas(types_mapper=pd.ArrowDtype)
        yield "Arrow", pa.concat_tables([self.arrow()[:20], self.arrow()[20:]])
        pq.write_table(self.arrow(), path := folder / "arrow.parquet", row_group_size=20)
        yield "Arrow's Parquet", path
        if not any(getattr(type_, "tz", "") == "+05:30" for type_ in self.types.values()):
            yield "Polars", self.polars()
            yield "lazy Polars", self.polars().lazy()
            self.polars().write_parquet(path := folder / "polars.parquet")
            yield "Polars' Parquet", path
        with open(path := folder / "a.csv", "w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, self.cells)
            writer.writeheader()
            writer.writerows(self.records())
        yield "CSV", path
        lines = (json.dumps(record, default=str) + "\n" for record in self.records())
        (path := folder / "a.jsonl").write_text("".join(lines))
        yield "JSON Lines", path


UNORDERED = ("lists", "numpy", "CSV", "JSON Lines")
IN_PARTS = ["Arrow's Parquet", "lazy Polars", "CSV", "Polars' Parquet", "JSON Lines"]


def told(data, **options):
    """What the report says of the rows, and its numbers by metric and slice."""
    report = quietly(ss.evaluate, data=data, **options)
    counts = [report.data[key] for key in ("rows", "dropped", "groups", "class_rows")]
    facts = counts, [str(label).lower() for label in report.data["labels"]]
    numbers = {
        (entry.metric, *(str(value) for _, value in entry.slice or ())): [
            entry.estimate,
            *limits(entry.estimate),
        ]
        for entry in report.entries
    }
    return (*facts, sorted(code for code, _ in report.notes)), numbers


@pytest.mark.parametrize("seed", [*range(4), *swept(*range(4, 60))])
def test_the_same_table_gives_the_same_report(seed, tmp_path):
    case = Case(seed)
    facts, numbers = told(case.arrow(), **case.options)
    used = [
        case.options.get(role) or case.options["y_pred"] for role in ("y_true", "y_score", "groups")
    ]
    complete = [row for row in zip(*map(case.cells.get, used), strict=True) if None not in row]
    assert facts[0][:3] == [len(complete), ROWS - len(complete), len({row[2] for row in complete})]
    in_parts = [IN_PARTS[0], *islice(cycle(IN_PARTS[1:]), seed, seed + 1)]
    for name, data in case.containers(tmp_path):
        for limit in [None, *["1KB"] * (name in in_parts)]:
            labels = LEVELS if "y_pred" in case.options and name in UNORDERED else None
            own_facts, own = told(data, **case.options, labels=labels, memory_limit=limit)
            assert own_facts == facts, (name, limit)
            expected = numbers
            if case.types[case.options["by"]] == ORDERED and name in UNORDERED:
                expected = {key: each for key, each in numbers.items() if "trend" not in key[0]}
            assert own.keys() == expected.keys(), (name, limit)
            if ORDERED not in case.types.values() or name not in UNORDERED:
                assert list(own) == list(numbers), (name, limit)
            for key, wanted in expected.items():
                found, wanted = np.array([own[key], wanted], float)
                assert found == pytest.approx(wanted, abs=1e-6, nan_ok=True), (name, limit, key)
