"""Metrics that are a formula on one class's counts, or on right and wrong answers."""

from dataclasses import dataclass
from heapq import nlargest
from typing import Literal

import numpy as np

from surescore.aliases import Floats
from surescore.metrics.average_reading import AverageReading
from surescore.metrics.forms import EACH_KIND, Counts, Form, Formula
from surescore.metrics.metric import Metric, Reading
from surescore.metrics.outcome_reading import OutcomeReading, read_outcomes
from surescore.summaries.counts.outcomes import answer_outcomes
from surescore.summaries.counts.table import count_table
from surescore.summaries.design import Design
from surescore.summaries.model import Summaries

_FLAGGED = EACH_KIND.tp + EACH_KIND.fp


@dataclass(frozen=True, kw_only=True)
class ClassMetric(Metric):
    formula: Formula
    per_class: bool = True
    chance_text: str = "the same predictions, shuffled"
    guess: Literal["shuffled", "always"] = "shuffled"
    """How a model with no skill predicts the class. Averages take "shuffled"."""

    def read(self, summaries: Summaries) -> Reading:
        if self.average == "micro":
            return self._read_pooled(summaries)
        each = self.read_classes(summaries)
        if self.average is None:
            return each
        return AverageReading(self, each, weighted=self.average == "weighted")

    def read_classes(self, summaries: Summaries) -> OutcomeReading:
        design = summaries.design
        rate: Floats | float = 1.0
        if self.guess == "shuffled" or self.average:
            flagged = summaries.by_class.tally.weight @ _FLAGGED
            # Just above 0, so that precision has a no-skill value even if nothing is flagged.
            rate = np.maximum(flagged / design.total, 1e-100)
        positive, negative = design.shares, 1 - design.shares
        guessed = np.zeros((len(positive), len(Counts._fields)))
        other = np.maximum(1 - rate, 1e-100)
        guessed.T[:4] = positive * rate, positive * other, negative * rate, negative * other
        return read_outcomes(self, summaries, self.formula, summaries.by_class, guessed)

    def _read_pooled(self, summaries: Summaries) -> Reading:
        others = summaries.rows.n_classes - 1

        def pooled(answers: Counts) -> Form:
            """Summed over classes: a wrong answer is one's miss and another's false alarm."""
            right, wrong, lost = answers.tp, answers.fn, answers.lost_positive
            cleared = others * right + max(others - 1, 0) * wrong
            if others == 1:
                return self.formula(Counts(right, wrong, wrong, cleared, lost, lost))
            return self.formula(
                Counts(right, wrong, wrong, cleared + others * lost, lost, 0 * lost)
            )

        guessed = _commonest_answers(summaries.design, 1)
        return read_outcomes(self, summaries, pooled, summaries.answers, guessed)


@dataclass(frozen=True, kw_only=True)
class AnswerMetric(Metric):
    """Its formula sees a right answer as a true positive and any other as missed."""

    formula: Formula
    chance_text: str = "always guessing the commonest class"

    def read(self, summaries: Summaries) -> Reading:
        if self.top is None:
            answers = summaries.answers
        else:
            table = count_table(summaries.rows, summaries.answered(self.top))
            answers = answer_outcomes(table, summaries.design)
        guessed = _commonest_answers(summaries.design, self.top or 1)
        return read_outcomes(self, summaries, self.formula, answers, guessed)


@dataclass(frozen=True, kw_only=True)
class BalancedMetric(ClassMetric):
    """A formula that is the same for either of two classes; with more, a macro average."""

    each_class: ClassMetric
    per_class: bool = False

    def read(self, summaries: Summaries) -> Reading:
        if summaries.rows.n_classes <= 2:
            return self.read_classes(summaries)
        reading = AverageReading(self, self.each_class.read_classes(summaries), weighted=False)
        occurring = np.count_nonzero(summaries.design.classes.rows)
        if occurring < 2:
            reading.value = np.array([np.nan])
        return reading


def _commonest_answers(design: Design, guesses: int) -> Floats:
    right = min(sum(nlargest(guesses, design.classes.weight.tolist())) / design.total, 1.0)
    return np.array([[right, 1 - right, 0, 0, 0, 0]])
