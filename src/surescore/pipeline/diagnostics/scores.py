"""Notes on scores that are tied, or that are not what they were taken for.

Each check looks at evenly spaced rows, so that its cost does not grow with the data.
"""

from collections.abc import Iterator

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.partitioned import map_partitions
from surescore.io.columns.rowwise import spaced_rows
from surescore.messages import Note, counted, option
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.render.digits import percent
from surescore.summaries.model import Summaries
from surescore.summaries.sums import weighted_sum
from surescore.summaries.top_scores import is_top_tied

_CELLS_CHECKED = 2**17
_ROWS_CHECKED, _FIRST_LOOK = 2000, 100
_FEW_ROWS = 3
"""Fewer may all lean one way by chance."""
_UNRELATED = 0.4
"""The share of pairs out of order from which scores cannot be what made the predictions."""
_IF_ALL_HIGH, _IF_ALL_LOW = 0.02, 0.15
"""The same where the scores keep to one side of 0.5, as those of the chosen class and of the other
do. So do a rare outcome's risks, which a threshold for each site may put a little out of order."""

_OF_CHOSEN_CLASS = (
    "If they are the probability of whichever class was predicted, or were sorted best first, "
    "the results from them are wrong: pass each row's score for {positive} itself."
)


def score_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    if context.dataset.target not in ("classes", "distributions"):
        return
    for summaries in context.summaries:
        model = summaries.model
        if model.is_scored and model.predicted is not None:
            check = _one_column if summaries.rows.n_classes == 2 else _matrix
            for code, text in check(context, summaries):
                name = f" of {model.name!r}" * (len(context.summaries) > 1)
                yield Note(code, text.replace("{of}", name, 1))


def two_score_diagnostics(context: DiagnosticContext) -> Iterator[Note]:
    """A rater's yes or no is one point of a ROC curve. The area under it undersells the rater."""
    positive = context.dataset.positive
    if positive is None or not any(metric.ranking for metric in context.metrics):
        return
    for at, summaries in enumerate(context.summaries):
        scores, rows = summaries.model.scores, summaries.rows
        if (
            scores is None
            or scores.ndim > 1
            or len(np.unique(spaced_rows(scores, _FIRST_LOOK))) > 2
        ):
            continue
        low, high = scores.min(), scores.max()
        negative, design = rows.truth != positive, summaries.design
        if low == high or ((scores > low) & (scores < high)).any() or not design.shares.all():
            continue
        cleared = (
            weighted_sum(negative & (scores == low), rows) / design.classes.weight[1 - positive]
        )
        floor = f"recall@specificity>={np.floor(1000 * cleared) / 1000:g}"
        yield Note(
            "two_scores",
            f"{context.about([at])} gave only two distinct scores, which make one point and no "
            "curve, so an area under it comes out low. To compare at that point, ask for "
            f"{option('metrics', floor)}.",
        )


def _one_column(context: DiagnosticContext, summaries: Summaries) -> Iterator[tuple[str, str]]:
    model, positive = summaries.model, summaries.positive
    if model.scores is None or positive is None:
        return
    if model.threshold is None:
        if all(metric.needs == "labels" for metric in context.metrics):
            return
        scores, predicted = (spaced_rows(c, _ROWS_CHECKED) for c in (model.scores, model.predicted))
        share = _out_of_order(scores[predicted == positive], scores[predicted == 1 - positive])
        if not share:
            return
        code = "scores_contradict"
        found = (
            f"The scores{{of}} and the predictions disagree in order: in {percent(100 * share)} of "
            "pairs, the row predicted positive does not have the "
            f"{'lower' if model.negated else 'higher'} score."
        )
    else:
        answers = summaries.table.predicted
        if model.threshold != 0.5 or model.negated or len(set(answers.tolist())) > 1:
            return
        flagged = answers[0] == positive
        # A rare outcome's risks may well all be low.
        is_rare = not flagged and summaries.design.shares[positive] < 1 / 3
        few = summaries.design.classes.rows.min() < _FEW_ROWS - 1
        if is_rare or few or not np.ptp(spaced_rows(model.scores, _ROWS_CHECKED)):
            return
        code = "scores_one_sided"
        found = f"The scores{{of}} are all {'at least' if flagged else 'under'} 0.5."
    yield code, f"{found} {_OF_CHOSEN_CLASS.format(positive=context.classes([positive]))}"


def _out_of_order(flagged: Floats, cleared: Floats) -> float:
    """The share of pairs in which the flagged row scores lower, ties being half; 0 if excusable."""
    if not (len(flagged) and len(cleared)) or cleared.max() < flagged.min():
        return 0.0
    cleared = np.sort(cleared)
    below = cleared.searchsorted(flagged, "left") + cleared.searchsorted(flagged, "right")
    share = 1 - float(below.mean()) / (2 * len(cleared))
    highest, excusable = max(cleared[-1], flagged.max()), _UNRELATED
    if cleared[len(cleared) // 4] >= (0.5 if highest < 2 else 50):  # or as percentages
        excusable = _IF_ALL_HIGH
    elif cleared[0] >= 0 and highest <= 0.5:
        excusable = _IF_ALL_LOW
    return share if share > excusable else 0.0


def _matrix(context: DiagnosticContext, summaries: Summaries) -> Iterator[tuple[str, str]]:
    model, rows = summaries.model, summaries.rows
    tied = model.sums and model.sums.top_tied
    if model.scores is not None:
        most = max(_CELLS_CHECKED // rows.n_classes, 100)
        sample = spaced_rows(model.scores, most)
        if _is_sorted(sample):
            yield (
                "scores_sorted",
                "The scores{of} are in order of size in every row. If each row was sorted, with "
                "its labels kept apart, the results from them are wrong: give each class its own "
                "column.",
            )
        elif not model.by_highest_score:
            yield from _other_favourites(sample, spaced_rows(model.predicted, most))
        if is_top_tied(sample).any():
            tied = map_partitions(is_top_tied, model.scores)
    effects = []
    if tied is not None and model.by_highest_score:
        effects.append("Such a row is predicted as the first of its tied classes.")
    if tied is not None and any(metric.top for metric in context.metrics):
        effects.append("In top-k accuracy, tied classes share the credit.")
    if effects and (count := summaries.rows.among(tied)):
        found = f"The highest score{{of}} is tied in {counted(count, 'row')}."
        yield "tied_scores", " ".join([found, *effects])


def _is_sorted(sample: Floats) -> bool:
    """A model that gives every row the same scores, such as the classes' shares, is let be."""
    first = sample[0].tolist()
    if len(sample) < _FEW_ROWS or sorted(first) not in (first, first[::-1]):
        return False
    steps = np.diff(sample, axis=1)
    return bool((steps.min() >= 0 or steps.max() <= 0) and steps.any() and (sample != first).any())


def _other_favourites(sample: Floats, predicted: Ints) -> Iterator[tuple[str, str]]:
    valid = (predicted < sample.shape[1]).nonzero()[0]
    beaten = np.count_nonzero(sample[valid, predicted[valid]] < sample.max(axis=1)[valid])
    if 2 * beaten > len(valid):
        yield (
            "scores_contradict",
            "The scores{of} and the predictions disagree: in "
            f"{percent(100 * beaten / len(valid))} of rows, another class has a higher score than "
            "the one predicted. If the columns are in another order than the classes, give that "
            f"order in {option('labels')}.",
        )
