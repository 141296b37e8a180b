"""Notes on what particular metrics need of the rows and the answers."""

from collections.abc import Iterator

import numpy as np

from surescore.messages import Note, listing, option
from surescore.metrics.entropies import EntropyMetric
from surescore.metrics.function_metric import FunctionMetric
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.statistics.counts.entropy import ROWS_A_CELL
from surescore.summaries.means import EPSILON, Forecast


def metric_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    dataset, metrics, first = context.dataset, context.metrics, context.summaries[0]
    classes = dataset.classes
    if any(isinstance(metric, EntropyMetric) for metric in metrics):
        occurring = np.count_nonzero(first.design.classes.rows)
        if first.design.effective_n < (needed := ROWS_A_CELL * occurring**2):
            yield Note(
                "sparse_table",
                f"Information needs about {needed:,} rows for {occurring:,} classes. "
                "With fewer, mutual information runs high and no interval for it can be trusted.",
            )
    if (
        any(metric.ordered for metric in metrics)
        and len(classes) > 2
        and not dataset.is_ordered
        and isinstance(classes[0], str)
    ):
        yield Note(
            "class_order",
            f"Weighted kappa takes the classes in the order {listing(classes)}. If that is not "
            f"their real order, or a grade is left out, list them in {option('labels')}.",
        )
    if any(metric.name == "log_loss" for metric in metrics):
        certain = [
            model
            for model, each in enumerate(context.summaries)
            if each.model.scale == "probability"
            and each.rows.shares is None
            and each.loss(Forecast.log_loss).largest >= -np.log(EPSILON)
        ]
        if certain:
            yield Note(
                "zero_probability",
                f"{context.about(certain)} gave a true class the probability 0. Each such row "
                f"costs 36.04 in log_loss, and may outweigh the rest: {context.look_at('brier')}.",
            )
    functions = [m.name for m in metrics if isinstance(m, FunctionMetric) and m.needs == "scores"]
    if functions and len(classes) == 2 and dataset.positive is not None:
        positive, negative = classes[dataset.positive], classes[1 - dataset.positive]
        if np.array([negative, positive]).argsort()[0]:
            yield Note(
                "function_labels",
                f"{', '.join(functions)} is given the labels as they are, and the scores of "
                f"{listing([positive])}. scikit-learn's functions would take "
                f"{listing([negative])} as positive.",
            )
    if any(each.model.predicted is None for each in context.summaries) and len(metrics) == 2:
        or_logits = f", or {option('logits', True)} if they are logits" * (not first.model.negated)
        yield Note(
            "raw_scores",
            f"The scores are not probabilities, so they were only ranked. Add "
            f"{option('threshold')} for accuracy and the like{or_logits}.",
        )
