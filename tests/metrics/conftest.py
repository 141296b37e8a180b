from functools import cached_property

import pytest
from support.reports import figures
from support.samples import draw
from support.sweep import swept

# Classes, design, whether some answers lie outside the classes, and method. Past 8 and past 48
# classes, sparse paths take over.
CASES = [
    (2, "plain", False, "auto"),
    (2, "plain", True, "classic"),
    (2, "both", True, "auto"),
    (4, "weighted", False, "auto"),
    (10, "both", False, "classic"),
    (50, "plain", True, "auto"),
    *swept(
        (2, "weighted", False, "classic"),
        (4, "grouped", True, "classic"),
        (10, "grouped", False, "auto"),
    ),
]


class Case:
    """A sample, a method, and the comparison that the laws vary."""

    def __init__(self, classes, design, outside, method):
        self.sample, self.method = draw(classes, design, outside=outside), method

    @cached_property
    def report(self):
        return self.sample.compare(method=self.method)

    @cached_property
    def figures(self):
        return figures(self.report)

    def figures_of(self, sample, **options):
        return figures(sample.compare(method=self.method, **options))


@pytest.fixture(scope="session", params=CASES, ids=lambda case: "-".join(map(str, case)))
def case(request):
    return Case(*request.param)
