"""Feeding an accumulator, and holding its report to the one on all rows at once."""

import pickle

import numpy as np
import pytest

import surescore as ss
from support.reports import quietly


def fed(columns, batches, *args, **options):
    """An accumulator that was given these rows of the columns, a batch at a time."""
    accumulator = ss.Accumulator(*args, **options)
    for rows in batches:
        accumulator.update(**{name: column[rows] for name, column in columns.items()})
    return accumulator


def over_workers(columns, batches, workers, *args, **options):
    """The same from several, each of which comes back as a pickle."""
    shares = [fed(columns, batches[each::workers], *args, **options) for each in range(workers)]
    return sum(pickle.loads(pickle.dumps(share)) for share in shares)


def in_batches(length, size):
    return [np.arange(start, min(start + size, length)) for start in range(0, length, size)]


def assert_same_report(accumulator, columns, *, made=None, **options):
    """`made` are the options that the accumulator was made with."""
    found = quietly(accumulator.evaluate, **options).to_dict()
    expected = quietly(ss.evaluate, **columns, **(made or {}) | options).to_dict()
    if not found["curves"] and "metrics" in (made or {}):
        expected["curves"] = []
        # These notes need scores that were let go.
        of_scores = ("scores_contradict", "scores_one_sided", "scores_sorted")
        for report in (found, expected):
            report["notes"] = [note for note in report["notes"] if note["code"] not in of_scores]
            report["verdict"] = _without_caveat_on_scores(report["verdict"])
    assert_close(found, expected)


def _without_caveat_on_scores(verdict):
    answer, _, caveats = verdict.partition(" Take care: ")
    of_scores = "the scores may not be what they were taken for"
    kept = [each for each in caveats.removesuffix(".").split("; ") if each not in ("", of_scores)]
    return " Take care: ".join([answer, *kept])


def assert_close(found, expected, path="report"):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), path
        for key, value in expected.items():
            assert_close(found[key], value, f"{path}.{expected.get('metric', '')}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        if found != expected:
            for one, other in zip(found, expected, strict=True):
                assert_close(one, other, path)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-9), path
    else:
        assert (found, type(found)) == (expected, type(expected)), path
