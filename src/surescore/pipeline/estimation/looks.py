"""Findings that hold however often one looks."""

from collections.abc import Sequence

import numpy as np

from surescore.inference.anytime import Look
from surescore.inference.differences import TestResult
from surescore.pipeline.estimation.estimates import Findings
from surescore.results import Test


def with_p_values_at(look: Look, findings: Findings) -> Findings:
    """For differences whose limits were worked out at the look's level."""
    stored = findings.estimates.stored
    for key, each in stored.items() if look.progress is not None else ():
        if isinstance(tested := each.limits, TestResult):
            tested = tested._replace(p_value=look.p_value(tested.p_value))
            stored[key] = each._replace(limits=tested)
    return findings


def tests_at(look: Look, tests: Sequence[Test]) -> Sequence[Test]:
    """Textbook tests, with their own statistics and the p-values that allow for looking."""

    def p_value(test: Test) -> float:
        df = test.df if test.name == "cochran_q" and isinstance(test.df, int) else 1
        return float(look.p_value(np.array(test.p_value), df))

    return [each._replace(p_value=p_value(each)) for each in tests] if look.progress else tests
