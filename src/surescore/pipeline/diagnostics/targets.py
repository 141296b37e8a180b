"""Notes on truths that are shares, or sets over many labels."""

from collections.abc import Iterator

import numpy as np

from surescore.data.packed_sets import MOST_LISTED
from surescore.engines.partitioned import map_partitions
from surescore.messages import Note, counted, joined, option
from surescore.metrics.losses import LossMetric
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.render.digits import percent
from surescore.summaries.top_scores import is_top_tied

FEW_ROWS = 5
MANY_RARE = 0.1
"""From this share of labels with fewer than `FEW_ROWS`, macro averages drift with the rows."""


def share_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    if names := [each.name for each in context.metrics if not isinstance(each, LossMetric)]:
        summaries = context.summaries[0]
        text = f"For {joined(names)}, each row's true class is its likeliest."
        if tied := summaries.rows_among(map_partitions(is_top_tied, summaries.rows.shares)):
            text += f" In {counted(tied, 'row')} that is a tie, and the first class was taken."
        yield Note("likeliest_class", text)


def set_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    summaries, metrics = context.summaries[0], context.metrics
    n_labels = summaries.rows.n_labels
    if n_labels > MOST_LISTED and (names := [each.name for each in metrics if each.per_class]):
        yield Note(
            "labels_unlisted",
            f"Of the {n_labels:,} labels, only {MOST_LISTED} have their own {joined(names)}: the "
            f"commonest, or the first in {option('labels')}. The averages cover them all.",
        )
    if names := [each.name for each in metrics if each.average == "macro"]:
        rows = np.array(summaries.class_rows(every=True))
        if (rare := float(np.mean(rows < FEW_ROWS))) >= MANY_RARE:
            yield Note(
                "rare_labels",
                f"{percent(100 * rare)} of the labels are true in fewer than {FEW_ROWS} rows, yet "
                f"count in full in {joined(names)}. More rows would bring more such labels, which "
                "no interval allows for: judge by a micro average.",
            )
