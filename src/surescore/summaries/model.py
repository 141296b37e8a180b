"""One model's summaries, each worked out when a metric first asks for it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import log_softmax

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.data.dataset import Model, Rows
from surescore.data.packed_sets import MOST_LISTED, as_matrix
from surescore.engines.partitioned import (
    PartitionedArray,
    column_of,
    map_partitions,
    persist,
    shaped_like,
)
from surescore.engines.regroup import by_column
from surescore.summaries.counts.outcomes import Outcomes, answer_outcomes, class_outcomes
from surescore.summaries.counts.table import CountTable, count_table
from surescore.summaries.design import Design, describe
from surescore.summaries.errors import Errors
from surescore.summaries.means import Forecast, MeanSummary, mean_summary
from surescore.summaries.merged import merged_loss
from surescore.summaries.prevalence import reweighted
from surescore.summaries.ranking.classes import ClassRanker, Ranking, RankSummary
from surescore.summaries.ranking.score_table import ScoreTable
from surescore.summaries.ranking.sorted_scores import SortedScores, sorted_scores
from surescore.summaries.sets import SetOutcomes, label_rows
from surescore.summaries.shares import ShareForecast
from surescore.summaries.sums import filled
from surescore.summaries.top_scores import top_credit, top_credit_of_two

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
        keep_influence: bool = False,
    ) -> None:
        self.rows, self.design, self.model, self.positive = rows, design, model, positive
        self._rankings, self.keeps_influence = rankings, keep_influence
        self._losses: dict[str, MeanSummary] = {}
        self._two_classes: dict[int, Summaries] = {}
        self._top_credit: dict[int, Floats] = {}
        self._at_prevalence: dict[float, Summaries] = {}
        self.against_others: dict[tuple[Any, ...], Any] = {}
        """What `pairs` has worked out for this model and another."""

    @cached_property
    def table(self) -> CountTable:
        return count_table(self.rows, self.answered(None))

    @cached_property
    def by_class(self) -> Outcomes:
        return class_outcomes(self.table, self.design, None)

    @cached_property
    def of_positive(self) -> Outcomes:
        """The positive class against the rest or, if there is none, each class."""
        if self.positive is None:
            return self.by_class
        return class_outcomes(self.table, self.design, self.positive)

    @cached_property
    def answers(self) -> Outcomes:
        return answer_outcomes(self.table, self.design)

    @cached_property
    def of_sets(self) -> SetOutcomes:
        return SetOutcomes(self.rows, self.design, self.answered(None))

    @cached_property
    def listed_labels(self) -> "Summaries":
        """Of sets, with a column for each label that a report names."""
        if not (width := min(self.rows.n_labels, MOST_LISTED)):
            return self
        truth, predicted = (
            shaped_like(persist(map_partitions(as_matrix, sets, width)), (len(sets), width))
            for sets in (self.rows.truth, self.answered(None))
        )
        rows = replace(self.rows, truth=truth, n_labels=0)
        return Summaries(rows, self.design, replace(self.model, predicted=predicted), None)

    @cached_property
    def errors(self) -> Errors:
        """Of predicted numbers."""
        return Errors.of(self.rows, self.scores, self.keeps_influence)

    @cached_property
    def ranked(self) -> dict[Ranking, RankSummary]:
        ranker = ClassRanker(
            self.rows,
            self.design,
            self._columns,
            self.sorted_scores,
            # A second class's column is the first's negated, which is no probability.
            probabilities=self.model.scale == "probability"
            and (self.scores.ndim == 2 or not any(one.average for one in self._rankings)),
            keep_influence=self.keeps_influence,
        )
        pooled = [one for one in self._rankings if one.average == "micro"]
        others = [one for one in self._rankings if one.average != "micro"]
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
            truth = column_of(rows.truth, code)
            predicted = None if model.predicted is None else column_of(model.predicted, code)
            scores = None if model.scores is None else column_of(model.scores, code)
            model = replace(model, predicted=predicted, scores=scores)
        else:
            truth = (rows.truth == code).view(np.uint8)
            scores = self._pooled_column(code)
            if model.scale == "logit" and self.scores.ndim == 2:
                scores = scores - np.log(-np.expm1(np.minimum(scores, -1e-300)))
            model = Model(model.name, None, scores, model.scale, negated=model.negated)
        rows = replace(rows, truth=truth, n_classes=2)
        return self.beside(rows, model)

    def beside(self, rows: Rows, model: Model) -> "Summaries":
        """Of a two-class task derived from this one, whose influence will be combined by row."""
        rankings = [Ranking(one.area, None) for one in self._rankings]
        return Summaries(rows, describe(rows), model, 1, set(rankings), keep_influence=True)

    def at_prevalence(self, share: float) -> "Summaries":
        """Of the same two classes, weighted so that this share is positive."""
        if share not in self._at_prevalence:
            rows = reweighted(self.design, self.sides[0], share)
            self._at_prevalence[share] = Summaries(
                rows, describe(rows), self.model, self.positive, self._rankings, keep_influence=True
            )
        return self._at_prevalence[share]

    @property
    def total_weights(self) -> Floats:
        """The weight that each row stands for, even if always 1."""
        return filled(self.rows, 1.0) if self.rows.total_weight is None else self.rows.total_weight

    def class_rows(self, every: bool = False) -> list[int]:
        """The rows of each class, or that have each label that a report names, or `every` one."""
        counted = label_rows(self.rows) if self.rows.set_width else self.design.classes.rows
        if self.rows.n_labels and not every:
            counted = counted[:MOST_LISTED]
        return [round(count) for count in counted.tolist()]

    def mean_of(self, values: Floats) -> MeanSummary:
        return mean_summary(np.asarray, [values], self.rows, keep_influence=self.keeps_influence)

    @cached_property
    def score_table(self) -> ScoreTable:
        return ScoreTable.of(self.scores, self.rows.truth == self.positive)

    def sorted_scores(self, code: int, scores: Floats) -> SortedScores:
        """Of this class and the rest. Curves share the sort of areas that keep no influence."""
        if scores is self.scores and code == self.positive and not self.keeps_influence:
            return self._sorted_scores
        return sorted_scores(scores, self.rows.truth == code, probabilities=False)

    @cached_property
    def _sorted_scores(self) -> SortedScores:
        positive = self.rows.truth == self.positive
        return sorted_scores(self.scores, positive, self.model.scale == "probability")

    def loss(self, loss: Loss) -> MeanSummary:
        if sums := self.model.sums:
            return merged_loss(sums.losses[loss.__name__], self.rows, self.keeps_influence)
        if loss.__name__ not in self._losses:
            positive, logits = self.positive, self.model.scale == "logit"
            shares = self.rows.shares
            kind, true = (Forecast, self.rows.truth) if shares is None else (ShareForecast, shares)
            self._losses[loss.__name__] = mean_summary(
                lambda truth, scores: loss(kind.of(truth, scores, positive, logits)),
                [true, self.scores],
                self.rows,
                keep_influence=self.keeps_influence,
            )
        return self._losses[loss.__name__]

    def answered(self, top: int | None) -> Ints:
        """The predicted classes, or those of a model that is right within its `top` scores."""
        if top is None:
            assert self.model.predicted is not None
            return self.model.predicted
        truth, no_class = self.rows.truth, np.int32(self.rows.n_classes)
        answers: Ints = map_partitions(
            lambda credit, true: np.where(credit > 0, true, no_class), self.top_credit(top), truth
        )
        return shaped_like(answers, truth)

    def top_credit(self, k: int) -> Floats:
        """1 where the true class has one of the k highest scores, 0 where not; tied, a share."""
        if sums := self.model.sums:
            return sums.top_credit[k]
        if k not in self._top_credit:
            truth, scores = self.rows.truth, self.scores
            if scores.ndim == 2:
                credit = map_partitions(top_credit, truth, scores, k)
            else:
                even = 0.5 if self.model.scale == "probability" else 0.0
                credit = map_partitions(top_credit_of_two, truth == self.positive, scores, k, even)
            self._top_credit[k] = shaped_like(persist(credit), truth)
        return self._top_credit[k]

    def shares_credit(self, k: int) -> bool:
        """Whether a tie leaves some row neither in nor out of the top k."""
        credit = self.top_credit(k)
        return bool(((credit > 0) & (credit < 1)).any())

    @cached_property
    def _comparable(self) -> Floats:
        """A matrix whose columns rank the rows, which logits do only once normalised."""
        if self.model.scale != "logit":
            return self.scores
        normalised: Floats = map_partitions(
            lambda logits: log_softmax(logits.astype(np.float64), axis=1), self.scores
        )
        if isinstance(normalised, PartitionedArray):
            normalised = shaped_like(persist(map_partitions(by_column, normalised)), self.scores)
        return normalised

    def _column(self, code: int) -> Floats:
        if self.scores.ndim == 2:
            column: Floats = column_of(self._comparable, code)
            return column
        return self.scores if code == self.positive else -self.scores

    def _columns(self, codes: range) -> Sequence[Floats]:
        """The scores of these classes."""
        if self.scores.ndim == 2 and not isinstance(self.scores, PartitionedArray):
            return list(np.ascontiguousarray(self._comparable[:, codes.start : codes.stop].T))
        return [self._column(code) for code in codes]

    def _pooled_column(self, code: int) -> Floats:
        """On one scale with the other classes'."""
        if self.scores.ndim == 1 and self.model.scale == "probability" and code != self.positive:
            return 1 - self.scores
        return self._column(code)

    def _pooled_columns(self) -> Sequence[Floats]:
        codes = range(self.rows.n_classes)
        return self._columns(codes) if self.scores.ndim == 2 else [*map(self._pooled_column, codes)]
