"""Each option gives on a Spark frame what it gives in memory, or is refused by name."""

import datetime

import numpy as np
import pytest
from support.spark import agree, frame_of, on
from support.sweep import in_sweep

import surescore as ss

ROW = np.arange(120)


def answers():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=120)
    return {
        "y": truth,
        **{name: truth ^ (random.random(120) < 0.2) for name in "abc"},
        "site": random.choice(["north", "south"], 120),
        "month": [datetime.date(2024, 1 + row % 3, 1) for row in range(120)],
    }


@in_sweep
@pytest.mark.parametrize(
    "options",
    [
        {"by": "site", "reference": {"site": "south"}, "require": "each(accuracy)>=0.5"},
        {"by": "month", "require": "trend(accuracy)>=-0.1"},
        {"anytime": True, "where": "site==north"},
    ],
    ids=["gap", "trend", "anytime"],
)
def test_one_model(classic, options):
    agree(classic, ss.evaluate, "y", "a", data=answers(), metrics="accuracy", **options)


@in_sweep
def test_the_best_of_three(classic):
    report = agree(classic, ss.compare, "y", [*"abc"], data=answers(), metrics="accuracy")
    assert report["best(accuracy)"]


@in_sweep
@on("connect")
def test_a_search_passes_over_lists_free_text_and_a_numbering(spark):
    data = {name: answers()[name] for name in ("y", "site")}
    data["a"] = data["y"] ^ ((data["site"] == "north") & (ROW % 3 > 0))
    data |= {"tags": [["x"]] * 120, "text": [f"row {row} of many" for row in ROW], "place": ROW}
    report = agree(spark, ss.evaluate, "y", "a", data=data, metrics="accuracy", search=True)
    assert [found["slice"] for found in report.data["found"]] == [{"site": "north"}]


@pytest.mark.parametrize(
    ("name", "options"), [("run", {"run": "seed", "id": "item"}), ("proxy", {"proxy": "b"})]
)
def test_what_needs_all_the_rows_is_refused(classic, name, options):
    frame = frame_of(classic, answers() | {"item": ROW // 2, "seed": ROW % 2})
    with pytest.raises(ss.InputError, match=rf"^{name} needs all the rows at once.*toArrow"):
        ss.means("a", data=frame, **options)
