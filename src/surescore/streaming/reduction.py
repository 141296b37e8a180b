"""Batches to lines of merged rows, and those lines to a dataset.

A row's scores are used once, for its answer and its losses, and then let go.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from surescore.aliases import Ints, Label
from surescore.data.dataset import Dataset, Scale, ScoreSums
from surescore.errors import InputError
from surescore.inputs.options import InputOptions
from surescore.io.text.spelling import in_order
from surescore.messages import listing, option
from surescore.metrics.losses import LossMetric
from surescore.metrics.metric import Metric
from surescore.metrics.registry import find
from surescore.pipeline.estimation.closed_form import summarise
from surescore.pipeline.metric_choice import choose_metrics
from surescore.pipeline.thresholds.decide import decide
from surescore.streaming.batch_dataset import dataset_of
from surescore.streaming.batches import Batches, joined
from surescore.streaming.score_classes import in_same_order, is_positive
from surescore.summaries.means import Forecast
from surescore.summaries.merged import LOSS, Arrays, MergedRows, merged, single_rows
from surescore.summaries.model import Loss, Summaries
from surescore.summaries.top_scores import is_top_tied

_CODES = ("y_true", "y_pred", "groups")


def can_be_reduced(metric: Metric) -> bool:
    """Whether it needs no more of a row's scores than can be summed."""
    return metric.needs == "labels" or metric.top is not None or isinstance(metric, LossMetric)


@dataclass(frozen=True)
class Reduction:
    names: Sequence[str]
    """The metrics for which scores are used."""
    labels: Sequence[Label] | None
    pos_label: Label | None
    logits: bool
    threshold: float | None

    @property
    def losses(self) -> dict[str, Loss]:
        formulas = [each.formula for each in map(find, self.names) if isinstance(each, LossMetric)]
        losses = {formula.__name__: formula for formula in formulas}
        if losses.keys() & {"log_loss", "kl_divergence"}:  # For what a wrong label would cost.
            losses["wrong_label_loss"] = Forecast.wrong_label_loss
        return losses

    @property
    def tops(self) -> list[int]:
        return sorted({top for name in self.names if (top := find(name).top)})

    def serves(self, metric: Metric) -> bool:
        if isinstance(metric, LossMetric):
            return metric.formula.__name__ in self.losses
        return metric.needs == "labels" or metric.top in self.tops

    def reduced(self, held: Batches, classes: list[Label] | None) -> Batches:
        """With its rows merged. `classes` are those of a matrix of scores."""
        if held.merged:
            return held
        tables = [merged(self._lines(held, joined(held.tables), classes))] if held.tables else []
        return replace(held, tables=tables, merged=True, classes=classes)

    def check_scores(self, batch: Batches) -> None:
        """For scores whose classes are not yet known: a later batch must not get the blame."""
        table, (width, _) = joined(batch.tables), batch.shapes["y_score"]
        shapes = batch.shapes | {"y_score": (width, ())}
        numbered = replace(batch, shapes=shapes, spellings={"y_true": {0: 0}})
        all_of_class_0 = table | {"y_true": np.zeros_like(table["y_true"])}
        replace(self, pos_label=1)._scored(numbered, all_of_class_0, list(range(width)))

    @np.errstate(all="ignore")
    def _lines(self, held: Batches, table: Arrays, classes: list[Label] | None) -> Arrays:
        lines = {key: table[key] for key in _CODES if key in table}
        length, losses = len(table["y_true"]), {}
        if "y_score" in table:
            summaries = self._scored(held, table, classes)
            lines |= self._codes_from_scores(summaries, with_answer="y_pred" not in table)
            if self.logits:
                lines["highest_score"] = np.full(length, float(summaries.scores.max()))
            truth, scores = summaries.rows.truth, summaries.scores.astype(np.float64, copy=False)
            forecast = Forecast(truth, scores, summaries.positive, self.logits)
            if held.multi_label:
                forecast = Forecast(truth.ravel(), scores.ravel(), 1, self.logits)
            losses = {key: loss(forecast).reshape(length, -1) for key, loss in self.losses.items()}
        return lines | single_rows(length, table.get("sample_weight"), losses)

    def _scored(self, held: Batches, table: Arrays, classes: list[Label] | None) -> Summaries:
        """The rows with their answers, or the refusal that the metrics would meet on all rows."""
        only_scores = {key: table[key] for key in ("y_true", "y_score")}
        options = InputOptions(labels=self.labels, logits=self.logits)
        if held.multi_label:  # Where the truth has no headers, those of y_pred name the labels.
            both = {key: column for key, column in table.items() if key.startswith("y_")}
            dataset = dataset_of(held, both, replace(options, target="sets"))
        elif classes is not None:
            dataset = dataset_of(
                held, only_scores, replace(options, pos_label=self.pos_label, labels=classes)
            )
        else:
            sides = is_positive(list(held.spellings["y_true"]), self.labels, self.pos_label)
            only_scores["y_true"] = sides.take(table["y_true"])
            two_classes = replace(held, spellings={"y_true": {0: 0, 1: 1}})
            dataset = dataset_of(
                two_classes, only_scores, replace(options, pos_label=1, labels=[0, 1])
            )
        if "y_pred" in table:  # Only that there is one matters here.
            dataset = _with_model(dataset, predicted=dataset.rows.truth)
        dataset = decide(dataset, self.threshold, 0).dataset
        self._check_scale(dataset, held)
        return summarise(dataset.rows, dataset.models, dataset.positive, ())[0]

    def _check_scale(self, dataset: Dataset, held: Batches) -> None:
        model = dataset.models[0]
        assert model.scores is not None
        try:
            choose_metrics(self.names, (), dataset, dataset.models)
            if self.tops and model.scale == "raw" and model.scores.ndim == 1:
                raise InputError(
                    "With two classes, the top score depends on whether all scores are "
                    f"probabilities. Use accuracy, or add {option('logits', True)} if these are "
                    "logits."
                )
        except InputError as error:
            outside = ((model.scores < 0) | (model.scores > 1)).nonzero()[0]
            if model.scale != "raw" or not len(outside):
                raise
            place = held.place(int(outside[0]))
            raise InputError(f"{error} The first score outside 0 to 1 is at {place}.") from None

    def _codes_from_scores(self, summaries: Summaries, with_answer: bool) -> Arrays:
        rows = summaries.rows
        codes: Arrays = {"raw": np.full(len(rows.truth), summaries.model.scale == "raw")}
        if rows.truth.ndim == 1:
            codes["scored_as"] = _positive_last(rows.truth, rows.n_classes, summaries.positive)
        if with_answer and rows.truth.ndim == 2:
            codes["answer"] = np.packbits(summaries.answered(None), axis=1)
        elif with_answer:
            answers = summaries.answered(None)
            codes["answer"] = _positive_last(answers, rows.n_classes, summaries.positive)
        if rows.truth.ndim == 1 and summaries.scores.ndim == 2:
            codes["top_tied"] = is_top_tied(summaries.scores)
        for k in self.tops:
            credit = summaries.top_credit(k)
            codes[f"top{k}"] = credit if summaries.shares_credit(k) else credit > 0
        return codes

    def dataset(self, held: Batches, options: InputOptions) -> Dataset:
        """A row for each line of merged rows, and a model that holds sums in place of scores."""
        lines = merged(joined(held.tables))
        scale: Scale | None = None
        if "y_score" in held.shapes:
            scale = "logit" if self.logits else "raw" if lines["raw"].any() else "probability"
            options = replace(options, target="sets") if held.multi_label else options
        dataset = dataset_of(held, lines, options, summed=scale)
        dataset = replace(dataset, rows=MergedRows.of(dataset.rows, lines))
        if scale is None:
            return dataset
        self._check_same_classes(dataset, held, lines, options.labels)
        truth, n_classes = dataset.rows.truth, dataset.rows.n_classes
        sums = ScoreSums(
            {name: lines[LOSS + name] for name in self.losses},
            {k: lines[f"top{k}"].astype(np.float64) for k in self.tops},
            lines.get("top_tied"),
            lines["highest_score"].max() if self.logits else np.nan,
        )
        if "answer" not in lines:
            return _with_model(dataset, sums=sums)
        answers: Ints
        if held.multi_label:
            answers = np.unpackbits(lines["answer"], axis=1, count=truth.shape[1])
        else:
            answers = _positive_last(lines["answer"], n_classes, dataset.positive)
        usual = 0.5 if n_classes == 2 and scale != "raw" else None
        threshold = usual if self.threshold is None else self.threshold
        dataset = _with_model(dataset, sums=sums, predicted=answers, threshold=threshold)
        return _with_model(dataset, by_highest_score=n_classes > 2)

    def _check_same_classes(
        self, dataset: Dataset, held: Batches, lines: Arrays, labels: Any
    ) -> None:
        if held.multi_label:
            same = labels == self.labels
        else:
            sides = _positive_last(dataset.rows.truth, dataset.rows.n_classes, dataset.positive)
            same = bool((sides == lines["scored_as"]).all())
            same = same and in_same_order(held.classes, labels or in_order(dataset.classes))
        if not same:
            raise InputError(
                "The scores were used up batch by batch, for other classes, or another positive "
                f"one, than these: {listing(dataset.classes)}. Give {option('labels')} and "
                f"{option('pos_label')} when the Accumulator is made."
            )


def _positive_last(codes: Ints, n_classes: int, positive: int | None) -> Ints:
    """Two classes are in an order that depends on the options. This swaps to one, and back."""
    codes = codes.astype(np.min_scalar_type(n_classes))
    return 1 - codes if n_classes == 2 and positive == 0 else codes


def _with_model(dataset: Dataset, **changes: Any) -> Dataset:
    return replace(dataset, models=(replace(dataset.models[0], **changes),))
