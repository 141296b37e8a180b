"""How much harm each kind of note warns of, and the words for those that the verdict must carry."""

import re
from collections.abc import Iterable, Iterator, Sequence

from surescore.messages import Note, counted, listing
from surescore.results.schema import Data

_MANY_DROPPED = 0.05
_ANY, _SQUARES = ".*", "rmse|r2|mse|pearson"
_NOT_WHAT_THEY_SEEM = "the scores may not be what they were taken for"

_OVERTURNING = {
    "answers_are_truth": (_ANY, "the answers seem to be the truth itself"),
    "scores_contradict": (_ANY, _NOT_WHAT_THEY_SEEM),
    "scores_sorted": (_ANY, _NOT_WHAT_THEY_SEEM),
    "scores_one_sided": (_ANY, _NOT_WHAT_THEY_SEEM),
    "scores_reversed": (_ANY, "the scores may be the wrong way round"),
    "looks_like_sets": (_ANY, "the labels look like sets, but were taken as classes"),
    "items_differ": (_ANY, "the models were not given the same items"),
    "unscored_tries": (_ANY, "tries with no grade were left out, which can flatter a model"),
    "labels_not_random": (_ANY, "the labelled rows are no random sample, which biases the results"),
    "one_run": (_ANY, "with only one run, another seed could give another result"),
    "groups_split": (_ANY, "groups lie on both sides of a split, which flatters the results"),
    "repeated_id": (_ANY, "if rows that share an id are alike, the intervals are too narrow"),
    "two_scores": ("roc_auc|gini|average_precision", "{} is unfair to scores with only two values"),
    "rare_positives": ("roc_auc|accuracy", "positives are rare, which flatters {}"),
    "skipping_helps": (_ANY, "some models gave no valid answer more often, which sways {}"),
    "floor_missed": (_ANY, "the threshold misses its floor on the rows that judge it"),
    "floor_not_shown": (_ANY, "the threshold is not shown to meet its floor"),
    "zero_probability": ("log_loss", "a probability of 0 for a true class dominates {}"),
    "sparse_table": ("mutual|.*entropy", "there are too few rows for {}"),
    "few_rows_carry_error": (_SQUARES, "a few rows carry most of {}"),
}
"""By code, the worst first: the metrics that a note is against, and what the verdict says of it."""

_ON_WHAT_WAS_COUNTED = (
    *("dropped", "slice_dropped", "join_gaps", "unscored", "outside_labels", "undefined"),
    *("assumed_baseline", "missing_as_class", "padding_as_class", "matched_by_order"),
    *("class_never_found", "no_better_than_majority", "slice_worse"),
)
_ONLY_TO_KNOW = (
    *("raw_scores", "idle_option", "not_searched", "slice_better", "cut_into_quartiles"),
    *("cut_by_month", "tidied", "join_tidied", "cross_fitted", "saved_rows"),
)
_HARM = {
    code: at for at, code in enumerate([*_OVERTURNING, *_ON_WHAT_WAS_COUNTED, "", *_ONLY_TO_KNOW])
}
"""All other notes, which mostly say what limits the precision, stand where "" does."""


def by_harm(notes: Iterable[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: _HARM.get(note.code, _HARM[""]))


def on_caveats(notes: Sequence[Note], data: Data, metrics: Sequence[str]) -> str:
    """`metrics` are those that the verdict gives."""
    clauses = list(_on_rows(data))
    if len(data["models"]) > 2:  # Of many, one that is poor by luck says nothing of the leader.
        notes = [note for note in notes if note.code != "scores_reversed"]
    for against, words in (_OVERTURNING[n.code] for n in notes if n.code in _OVERTURNING):
        clauses += [words.format(name) for name in metrics if re.match(against, name)][:1]
    return f"Take care: {'; '.join(dict.fromkeys(clauses))}." if clauses else ""


def _on_rows(data: Data) -> Iterator[str]:
    dropped = data.get("dropped") or 0
    if dropped and dropped >= _MANY_DROPPED * (total := dropped + (data.get("rows") or 0)):
        yield f"{dropped:,} of {counted(total, 'row')} were dropped for a missing value"
    lacking = max((each["missing"] for each in data.get("audit", {}).values()), default=0)
    if lacking and lacking >= _MANY_DROPPED * (ids := data.get("rows") or 0):
        yield f"a model has no answer for {lacking:,} of {counted(ids, 'id')}"
    sizes = zip(data.get("labels", ()), data.get("class_rows", ()), strict=False)
    if not data.get("multi_label") and (empty := [label for label, size in sizes if not size]):
        yield f"the class{'es' * (len(empty) > 1)} {listing(empty, 3)} had no rows"
