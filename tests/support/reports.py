"""Reading and comparing whole reports."""

import warnings
from math import isclose, isnan, nan

from scipy import stats

import surescore as ss

Z = stats.norm.isf(0.025)


def quietly(verb, *args, **options):
    """For input on which some estimate may be undefined. Any other warning still fails."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ss.SurescoreWarning)
        return verb(*args, **options)


def limits(estimate):
    return estimate.low, estimate.high


def notes(report):
    """The text of the notes, by code."""
    found = {}
    for code, text in report.notes:
        found[code] = f"{found.get(code, '')} {text}".strip()
    return found


def named_test(report, name, *models):
    (found,) = [
        test
        for test in report.tests
        if test.name == name and (not models or {test.model, test.versus} == set(models))
    ]
    return found


def standard_error(estimate, quantile=Z):
    """Of a symmetric interval, one of whose ends may have been clipped."""
    return max(estimate.high - estimate, estimate - estimate.low) / quantile


def figures(report):
    """Every number, by metric, model, the model subtracted and class."""
    return {
        (entry.metric, entry.model, entry.versus, entry.label): tuple(
            nan if (number := getattr(entry.estimate, field)) is None else float(number)
            for field in ("value", "low", "high", "p_value", "chance", "n")
        )
        for entry in report.entries
    }


def assert_same(found, expected, tolerance=1e-7):
    assert found.keys() == expected.keys()
    assert_none(
        (key, found[key], expected[key])
        for key in expected
        if not all(
            (isnan(a) and isnan(b)) or isclose(a, b, rel_tol=tolerance, abs_tol=tolerance / 10)
            for a, b in zip(found[key], expected[key], strict=True)
        )
    )


def assert_none(faults):
    """Fail with one example for each metric. A fault is an entry, or starts with its key."""
    by_metric = {}
    for fault in faults:
        by_metric.setdefault(fault[0] if isinstance(fault[0], str) else fault[0][0], fault)
    assert not by_metric, "\n".join([", ".join(by_metric), *map(repr, by_metric.values())][:5])


def cut_to(written, stored):
    """Without the keys that were added since."""
    if isinstance(stored, dict):
        return {key: cut_to(written[key], value) for key, value in stored.items()}
    if isinstance(stored, list):
        return [cut_to(*pair) for pair in zip(written, stored, strict=True)]
    return written
