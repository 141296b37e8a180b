"""One model's summaries, each worked out when a metric first asks for it."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
from scipy.special import log_softmax

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.columns import Model, Rows
from surescore.engines.memory import BLOCK, blocks
from surescore.summaries.class_ranking import ClassRanker, Ranking, RankSummary
from surescore.summaries.counts import CountTable, count_table
from surescore.summaries.design import Design, describe
from surescore.summaries.losses import Forecast, MeanSummary, mean_summary
from surescore.summaries.merged import MergedRows
from surescore.summaries.outcomes import Outcomes, answer_outcomes, class_outcomes
from surescore.summaries.score_table import ScoreTable

Loss = Callable[[Forecast], Floats]


class Summaries:
    """`rankings` are named beforehand, so that one sort serves them all."""

    def __init__(
        self,
        rows: Rows,
        design: Design,
        model: Model,
        positive: int | None,
        rankings: Collection[Ranking] = (),
        *,
        keep_slopes: bool = False,
    ) -> None:
        self.rows, self.design, self.model, self.positive = rows, design, model, positive
        self._rankings, self.keeps_slopes = rankings, keep_slopes
        self._losses: dict[Loss, MeanSummary] = {}
        self._two_classes: dict[int, Summaries] = {}
        self._top_answers: dict[int, Ints] = {}

    @cached_property
    def table(self) -> CountTable:
        return count_table(self.rows, self.answered(None))

    @cached_property
    def by_class(self) -> Outcomes:
        return class_outcomes(self.table, self.design)

    @cached_property
    def answers(self) -> Outcomes:
        return answer_outcomes(self.table, self.design)

    @cached_property
    def ranked(self) -> dict[Ranking, RankSummary]:
        ranker = ClassRanker(
            self.rows,
            self.design,
            self._columns,
            # A second class's column is the first's negated, which is no probability.
            probabilities=self.model.scale == "probability"
            and (self.scores.ndim == 2 or not any(each.average for each in self._rankings)),
            keep_slopes=self.keeps_slopes,
        )
        pooled = [each for each in self._rankings if each.average == "micro"]
        others = [each for each in self._rankings if each.average != "micro"]
        return ranker.rank(others, self.positive) | ranker.pool(pooled, self._pooled_columns)

    @property
    def scores(self) -> Floats:
        assert self.model.scores is not None
        return self.model.scores

    @property
    def sides(self) -> list[int]:
        """Of two classes, the positive one's code and the negative one's."""
        assert self.positive is not None
        return [self.positive, 1 - self.positive]

    def two_classes(self, code: int) -> "Summaries":
        """One class against the rest, or one label of several, as a task of its own."""
        if self.rows.truth.ndim == 1 and self.rows.n_classes == 2 and code == self.positive:
            return self
        if code not in self._two_classes:
            self._two_classes[code] = self._against_rest(code)
        return self._two_classes[code]

    def _against_rest(self, code: int) -> "Summaries":
        rows, model = self.rows, self.model
        if rows.truth.ndim == 2:
            truth = rows.truth[:, code]
            predicted = None if model.predicted is None else model.predicted[:, code]
            scores = None if model.scores is None else model.scores[:, code]
            model = replace(model, predicted=predicted, scores=scores)
        else:
            truth = (rows.truth == code).view(np.uint8)
            scores = (
                self._pooled_columns()[code] if self.scores.ndim == 1 else self._comparable[:, code]
            )
            if model.scale == "logit" and self.scores.ndim == 2:
                scores = scores - np.log(-np.expm1(np.minimum(scores, -1e-300)))
            model = Model(model.name, None, scores, model.scale)
        rows = replace(rows, truth=truth, n_classes=2)
        return self.beside(rows, model)

    def beside(self, rows: Rows, model: Model) -> "Summaries":
        """Of a two-class task derived from this one, whose slopes will be combined by row."""
        rankings = [Ranking(each.area, None) for each in self._rankings]
        return Summaries(rows, describe(rows), model, 1, set(rankings), keep_slopes=True)

    @property
    def masses(self) -> Floats:
        """The weight that each row stands for, even if always 1."""
        return np.ones(len(self.rows.truth)) if self.rows.mass is None else self.rows.mass

    def class_rows(self) -> list[int]:
        """The rows of each class, or that have each label."""
        rows, counted = self.rows, self.design.classes.rows
        if rows.truth.ndim == 2:
            counted = rows.truth.sum(axis=0) if rows.count is None else rows.count @ rows.truth
        return [round(each) for each in counted.tolist()]

    def mean_of(self, values: Floats) -> MeanSummary:
        return mean_summary(values.__getitem__, self.rows, keep_slopes=self.keeps_slopes)

    @cached_property
    def score_table(self) -> ScoreTable:
        return ScoreTable.of(self.scores, self.rows.truth == self.positive)

    def loss(self, loss: Loss) -> MeanSummary:
        if isinstance(self.rows, MergedRows):
            return self.rows.loss(loss.__name__, self.keeps_slopes)
        if loss not in self._losses:
            self._losses[loss] = mean_summary(
                lambda block: loss(self.forecast(block)),
                self.rows,
                keep_slopes=self.keeps_slopes,
                width=self.scores[0].size,
            )
        return self._losses[loss]

    def forecast(self, block: slice) -> Forecast:
        scores = self.scores[block].astype(np.float64, copy=False)
        return Forecast(self.rows.truth[block], scores, self.positive, self.model.scale == "logit")

    def answered(self, top: int | None) -> Ints:
        """The predicted classes, or those of a model that is right within its `top` scores."""
        if top is None:
            assert self.model.predicted is not None
            return self.model.predicted
        if isinstance(self.rows, MergedRows):
            return self.rows.top_answers[top]
        if top not in self._top_answers:
            self._top_answers[top] = self._find_top_answers(top)
        return self._top_answers[top]

    def _find_top_answers(self, k: int) -> Ints:
        """The true class where it is among a row's k highest scores, else no class."""
        truth, scores, width = self.rows.truth, self.scores, self.rows.n_classes
        if scores.ndim == 1:
            assert self.positive is not None
            flagged = scores > (0.5 if self.model.scale == "probability" else 0.0)
            found = (flagged == (truth == self.positive)) | (k > 1)
            return np.where(found, truth, width)
        answers = truth.astype(np.int32)
        for block in blocks(len(truth), max(BLOCK // width, 1)):
            matrix, true = scores[block], truth[block, None]
            own = np.take_along_axis(matrix, true, axis=1)
            # As in scikit-learn, the later class wins a tie.
            ahead = (matrix > own) | ((matrix == own) & (np.arange(width) > true))
            answers[block][np.count_nonzero(ahead, axis=1) >= k] = width
        return answers

    @cached_property
    def _comparable(self) -> Floats:
        """A matrix whose columns rank the rows, which logits do only once normalised."""
        if self.model.scale == "logit":
            return log_softmax(self.scores.astype(np.float64), axis=1)
        return self.scores

    def _columns(self, classes: slice) -> Floats:
        """The scores of these classes, a line for each."""
        if self.scores.ndim == 2:
            return np.ascontiguousarray(self._comparable[:, classes].T)
        codes = range(classes.start, classes.stop)
        if list(codes) == [self.positive]:
            return self.scores[None]
        return np.array([self.scores if code == self.positive else -self.scores for code in codes])

    def _pooled_columns(self) -> Floats:
        """All classes' scores on one scale."""
        columns = self._columns(slice(0, self.rows.n_classes))
        if self.scores.ndim == 1 and self.model.scale == "probability":
            columns[self.sides[1]] += 1
        return columns
