"""What every report must obey, whatever its input."""

from math import inf, isnan

from support.reports import assert_none
from surescore.metrics.registry import find


def _is_sound(entry):
    estimate = entry.estimate
    if isnan(estimate):
        return bool(estimate.reason) and isnan(estimate.low) and isnan(estimate.high)
    floor, ceiling = find(entry.metric).bounds
    if entry.versus:
        floor, ceiling = floor - ceiling, ceiling - floor
        if estimate.p_value is None or not 0 <= estimate.p_value <= estimate.p_adjusted <= 1:
            return False
    return floor <= estimate.low <= estimate <= estimate.high <= ceiling


def assert_sound(report):
    """Each interval holds its estimate and stays in range, or all is NaN for a reason."""
    assert_none(entry for entry in report.entries if not _is_sound(entry))


def assert_tests_match_intervals(report):
    assert_none(
        entry
        for entry in report.entries
        if entry.versus and -inf < (gap := entry.estimate) < inf and gap.method != "mcnemar_tango"
        if (gap.p_value < 1 - gap.level) != (gap.low > 0 or gap.high < 0)
    )
