"""Notes on truths that are shares, or sets over many labels."""

from collections.abc import Iterator

import numpy as np

from surescore.data.packed_sets import MOST_LISTED
from surescore.engines.partitioned import map_partitions
from surescore.messages import Note, counted, joined, option
from surescore.metrics.losses import LossMetric, kl_divergence
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.summaries.top_scores import is_top_tied

FEW_ROWS = 5
MANY_RARE = 0.02
"""From this share of labels with fewer than `FEW_ROWS`, macro averages drift with the rows."""
HEAVY_TAIL = 10
"""Times the mean divergence: a row this far out hints at worse ones that the sample missed."""
HEAVY_SHARE = 0.05
"""Of the total. In a large sample a row must carry this much, or it hardly moves the mean."""


def share_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    if names := [each.name for each in context.metrics if not isinstance(each, LossMetric)]:
        summaries = context.summaries[0]
        text = f"For {joined(names)}, each row's true class is its likeliest."
        if tied := summaries.rows.among(map_partitions(is_top_tied, summaries.rows.shares)):
            text += f" In {counted(tied, 'row')} that is a tie, and the first class was taken."
        yield Note("likeliest_class", text)
    names = [each.name for each in context.metrics if each.name in ("log_loss", "kl_divergence")]
    losses = [each.loss(kl_divergence.formula) for each in context.summaries] if names else []
    times = max(HEAVY_TAIL, HEAVY_SHARE * context.summaries[0].design.effective_n)
    tails = [at for at, own in enumerate(losses) if own.largest > times * own.value + 1e-9]
    if tails:
        yield Note(
            "heavy_tailed_loss",
            f"{context.about(tails)} lost over {times:,.0f} times the mean kl_divergence on one "
            f"row. Worse rows may be unseen, and the intervals of {joined(names)} too narrow: look "
            "at brier too.",
        )


def set_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    summaries, metrics = context.summaries[0], context.metrics
    n_labels = summaries.rows.n_labels
    if n_labels > MOST_LISTED and (names := [each.name for each in metrics if each.per_class]):
        yield Note(
            "labels_unlisted",
            f"Of the {n_labels:,} labels, only {MOST_LISTED} have their own {joined(names)}: the "
            f"commonest, or the first in {option('labels')}. The averages cover them all.",
        )
    if averages := [each for each in metrics if each.average == "macro"]:
        left_out = list(context.findings.of(averages[0], 0).left_out)
        rows = np.delete(summaries.class_rows(every=True), left_out)
        if (rare := np.count_nonzero(rows < FEW_ROWS)) > MANY_RARE * len(rows):
            yield Note(
                "rare_labels",
                f"{rare:,} of {counted(len(rows), 'label')} {'is' if rare == 1 else 'are'} true in "
                f"under {FEW_ROWS} rows, yet each counts in full in "
                f"{joined([each.name for each in averages])}. More rows may bring more such "
                "labels, which no interval allows for: judge by a micro average.",
            )
