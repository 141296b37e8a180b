"""The metrics of grades: any number for each row, with no truth beside it."""

import re
from dataclasses import dataclass
from functools import partial
from math import inf

from surescore.errors import InputError
from surescore.messages import listing, suggestion
from surescore.metrics.metric import Better, Needs, SummaryMetric
from surescore.statistics.grades import macro_mean, mean_grade, pass_rate


@dataclass(frozen=True, kw_only=True)
class GradeMetric(SummaryMetric):
    chance_text: str = "none"
    needs: Needs = "scores"
    better: Better = None
    undefined: str = "the model has no rows here"
    tries: int = 0
    """How many tries of each item it needs, each graded 0 or 1."""

    @property
    def range_text(self) -> str:
        return "that of the grades" if self.bounds[0] == -inf else super().range_text


MEAN = GradeMetric(
    name="mean", doc="The mean of a number for each row.", formula=mean_grade, bounds=(-inf, inf)
)
MEAN_MACRO = GradeMetric(
    name="mean_macro",
    doc="The mean of the means in the slices of the first `by` column, each counting the same.",
    formula=macro_mean,
    bounds=(-inf, inf),
)
WIN_RATE = GradeMetric(
    name="win_rate",
    doc="The chance that one model beats another on a single row, ties counting half.",
    formula=mean_grade,
    chance_text="0.5",
    of_pairs=True,
)
NAMED = {metric.name: metric for metric in (MEAN, MEAN_MACRO, WIN_RATE)}


def find_for_grades(name: str) -> GradeMetric:
    """The metric with this main name."""
    if name in NAMED:
        return NAMED[name]
    if not (found := re.fullmatch(r"pass([@^])([1-9]\d{0,5})", name)):
        raise InputError(
            f"Grades have no metric {listing([name])}.{suggestion(name, NAMED)} A metric or a "
            f"rule must be about {', '.join(NAMED)}, or pass@k or pass^k with a number for k."
        )
    k, every = int(found[2]), found[1] == "^"
    how_many = "every one" if every else "at least one"
    return GradeMetric(
        name=name,
        doc=f"The chance that {how_many} of {k} tries of an item passes.",
        formula=partial(pass_rate, k=k, every=every),
        better="higher",
        tries=k,
    )
