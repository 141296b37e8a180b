"""The kinds of metric that are a formula on one class's counts, or on right and wrong answers."""

from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import nlargest
from typing import Literal

import numpy as np

from surescore.aliases import Floats
from surescore.metrics.metric import Metric
from surescore.statistics.counts.class_averages import class_average
from surescore.statistics.counts.formulas import EACH_KIND, Counts, Formula, Shape, evaluated
from surescore.statistics.counts.outcomes import outcome_statistic
from surescore.statistics.means import mean_top_credit
from surescore.statistics.statistic import Statistic
from surescore.summaries.counts.outcomes import KINDS, Outcomes, answer_outcomes, class_outcomes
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

    def compute(self, summaries: Summaries) -> Statistic:
        if self.average is None:
            return self.of_classes(summaries, summaries.of_positive, summaries.positive)
        if self.average == "micro":
            pooled = _pooled(self.formula, summaries.rows.n_classes - 1)
            return _of_answers(self, summaries, pooled, summaries.answers)
        each = self.of_classes(summaries, summaries.by_class, None)
        return class_average(each, self.formula, weighted=self.average == "weighted")

    def of_classes(self, summaries: Summaries, outcomes: Outcomes, code: int | None) -> Statistic:
        """Of this class's outcomes or, for None, of every class's."""
        classes = np.arange(outcomes.n_components) if code is None else np.array([code])

        def guessed() -> Floats:
            rate: Floats | float = 1.0
            if self.guess == "shuffled" or self.average:
                # Just above 0, so that precision has a no-skill value even if nothing is flagged.
                rate = np.maximum(outcomes.tally.weight @ _FLAGGED / summaries.design.total, 1e-100)
            own, other = summaries.design.shares[classes].ravel(), np.maximum(1 - rate, 1e-100)
            shares = np.zeros((len(own), KINDS))
            shares.T[:4] = own * rate, own * other, (1 - own) * rate, (1 - own) * other
            return shares

        return outcome_statistic(summaries, self.formula, outcomes, self.bounds, guessed, classes)

    def of_counts(self, c: Counts, positives: float, negatives: float) -> Floats:
        if self.average == "micro":
            return evaluated(self.formula, _as_answers(c))
        of_positive = evaluated(self.formula, c)
        if self.average is None:
            return of_positive
        of_negative = evaluated(self.formula, c._replace(tp=c.tn, fn=c.fp, fp=c.fn, tn=c.tp))
        share = 0.5 if self.average == "macro" else positives / (positives + negatives)
        return share * of_positive + (1 - share) * of_negative


@dataclass(frozen=True, kw_only=True)
class AnswerMetric(Metric):
    """Its formula sees a right answer as a true positive and any other as missed."""

    formula: Formula
    chance_text: str = "always guessing the commonest class"

    def compute(self, summaries: Summaries) -> Statistic:
        if self.top is None:
            return _of_answers(self, summaries, self.formula, summaries.answers)
        if summaries.shares_credit(self.top):
            chance = _commonest_answers(summaries.design, self.top)[:, 0]
            return replace(mean_top_credit(summaries, self.top), no_skill=lambda: chance)
        table = count_table(summaries.rows, summaries.answered(self.top))
        answers = answer_outcomes(table, summaries.design, self.top)
        return _of_answers(self, summaries, self.formula, answers)

    def of_counts(self, c: Counts, positives: float, negatives: float) -> Floats:
        return evaluated(self.formula, _as_answers(c))


@dataclass(frozen=True, kw_only=True)
class BalancedMetric(ClassMetric):
    """A formula that is the same for either of two classes; with more, a macro average."""

    each_class: ClassMetric
    per_class: bool = False

    def compute(self, summaries: Summaries) -> Statistic:
        if summaries.rows.n_classes <= 2:
            first = class_outcomes(summaries.table, summaries.design, 0)
            return replace(self.of_classes(summaries, first, 0), classes=None)
        each = self.each_class.of_classes(summaries, summaries.by_class, None)
        mean = class_average(each, self.each_class.formula, weighted=False)
        occurring = np.count_nonzero(summaries.design.classes.rows)
        return mean if occurring > 1 else replace(mean, value=np.array([np.nan]))


def _of_answers(
    metric: Metric, summaries: Summaries, formula: Formula, answers: Outcomes
) -> Statistic:
    def guessed() -> Floats:
        return _commonest_answers(summaries.design, metric.top or 1)

    return outcome_statistic(summaries, formula, answers, metric.bounds, guessed)


def _commonest_answers(design: Design, guesses: int) -> Floats:
    by_slice = design.classes.weight.reshape(-1, design.n_slices).T.tolist()
    shares = [min(sum(nlargest(guesses, own)) / sum(own), 1.0) for own in by_slice]
    return np.array([(right, 1 - right, 0.0, 0.0, 0.0, 0.0) for right in shares])


def _as_answers(c: Counts) -> Counts:
    right, wrong = c.tp + c.tn, c.fp + c.fn
    return c._replace(tp=right, fn=wrong, fp=wrong, tn=right)


@lru_cache(maxsize=256)
def _pooled(formula: Formula, others: int) -> Formula:
    """On counts summed over classes: a wrong answer is one's miss and another's false alarm."""

    def of_answers(answers: Counts) -> Shape | Floats:
        right, wrong, lost = answers.tp, answers.fn, answers.lost_positive
        cleared = others * right + max(others - 1, 0) * wrong
        if others == 1:
            return formula(Counts(right, wrong, wrong, cleared, lost, lost))
        return formula(Counts(right, wrong, wrong, cleared + others * lost, lost, 0 * lost))

    return of_answers
