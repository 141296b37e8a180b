"""`save_rows`: the rows that one model got wrong, or on which models differ, the worst first."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats
from surescore.data.columns import columns_of, map_columns
from surescore.data.dataset import Dataset, Model
from surescore.data.packed_sets import members
from surescore.engines.partitioned import map_reduce
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs.lines import HIGHEST
from surescore.io.files.database import Database
from surescore.io.saving.writing import Chosen, Coded
from surescore.io.tables import Source
from surescore.messages import Note, counted, option
from surescore.pipeline.options import Options
from surescore.pipeline.premises import with_premises
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.thresholds.decide import decide

_ROUNDING = 1e-12
"""Means of the same tries in another order differ by less than this share of their size."""


class Judged(NamedTuple):
    """One model on the rows of one part."""

    loss: Floats
    doubt: Any = 0.0
    """Orders rows of equal loss: the higher, the worse."""
    shown: Mapping[str, Any] = {}
    """What the table's own columns would not tell, by name."""


class Rule(NamedTuple):
    """How rows are judged, and the words for it."""

    judge: Callable[[Dataset, Model], Judged]
    floor: float = 0.0
    """The loss of a row that is right."""
    wrong: str = "that {model} got wrong"
    worse: str = "broken"
    better: str = "fixed"
    meaning: str = ""
    """Of `worse`, where it rests on an assumption."""


def _judge_classes(dataset: Dataset, model: Model) -> Judged:
    rows, scores, predicted = dataset.rows, model.scores, model.predicted
    assert predicted is not None
    doubt: Any = 0.0
    if rows.costs is not None:
        doubt = rows.costs
    elif scores is not None and scores.ndim == 2:
        doubt = scores.max(axis=1) - scores[np.arange(len(scores)), rows.truth]
    elif scores is not None:
        cut = 0.0 if model.scale == "logit" else model.threshold or 0.0
        doubt = np.where(rows.truth == dataset.positive, cut - scores, scores - cut)
    is_derived = model.threshold is not None or model.by_highest_score
    shown = {"predicted": predicted} if is_derived else {}
    return Judged((predicted != rows.truth).astype(np.float64), doubt, shown)


def _judge_sets(dataset: Dataset, model: Model) -> Judged:
    """The loss is the number of labels that are missed or added."""
    pairs = map(members, (dataset.rows.truth, model.predicted))
    true, said = (row.astype(np.int64) << 32 | code for row, code in pairs)
    wrong = np.setxor1d(true, said)
    mistakes = np.bincount(wrong >> 32, minlength=len(dataset.rows.truth))
    return Judged(mistakes.astype(np.float64), shown={"mistakes": mistakes})


def _judge_numbers(dataset: Dataset, model: Model) -> Judged:
    assert model.scores is not None
    error = model.scores - dataset.rows.truth
    return Judged(abs(error), shown={"error": error})


def _judge_grades(sign: float, _: Dataset, model: Model) -> Judged:
    assert model.scores is not None
    return Judged(sign * model.scores, shown={} if model.tries is None else {"mean": model.scores})


def _of_grades(dataset: Dataset, options: Options) -> Rule:
    scores: list[Any] = [model.scores for model in dataset.models]
    is_lower = options.better == "lower"
    sign, first = 1.0 if is_lower else -1.0, dataset.models[0]
    best = (first.bounds or (scores[0].min(), scores[0].max()))[not is_lower]
    wrong = f"in which {{model}} is {'above' if is_lower else 'below'} {best:g}"
    rule = Rule(partial(_judge_grades, sign), sign * best, wrong)
    if all(((each == 0) | (each == 1)).all() for each in scores):
        return rule._replace(meaning=" (0 to 1)" if is_lower else " (1 to 0)")
    worse, better = ("up", "down") if is_lower else ("down", "up")
    return rule._replace(worse=worse, better=better)


def _of_labels(judge: Callable[[Dataset, Model], Judged], dataset: Dataset, _: Options) -> Rule:
    if any(model.predicted is None for model in dataset.models):
        raise InputError(
            f"{option('save_rows')} needs predictions that are right or wrong, and these scores "
            f"are no probabilities. Give a {option('threshold')}."
        )
    return Rule(judge)


_RULES: dict[str, Callable[[Dataset, Options], Rule]] = {
    "classes": partial(_of_labels, _judge_classes),
    "numbers": lambda *_: Rule(_judge_numbers, worse="up", better="down", meaning=" in error"),
    "distributions": partial(_of_labels, _judge_classes),
    "sets": partial(_of_labels, _judge_sets),
    "grades": _of_grades,
}


def save_rows(
    path: Path,
    dataset: Dataset,
    sources: Mapping[str, Source],
    draft: Draft,
    workspace: Workspace,
) -> None:
    """Write the file, and count its rows in the draft."""
    options = draft.options
    decided = decide(with_premises(dataset, options), options.threshold, options.random_state)
    dataset = decided.cross_fitted or decided.dataset  # as the metrics judge it
    rule, reference = _RULES[dataset.target](dataset, options), draft.baseline or 0
    columns = columns_of(dataset)
    places = map_columns(dataset, lambda path, _: list(columns).index(path))
    chosen = Chosen(Database(workspace, workspace.budget))

    def pass_on(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        chosen.add(earlier)  # So no more than two parts are held.
        return later

    choose = partial(_choose, rule, reference, places)
    chosen.add(last := map_reduce(choose, *columns.values(), merge=pass_on))

    names = [model.name for model in dataset.models]
    added = {"change": Coded("is_worse", [rule.better, rule.worse])} if len(names) > 1 else {}
    for key in last:
        what, _, at = key.partition("_of_")
        if at:
            name = f"{names[int(at)]}.{what}" if len(names) > 1 else what
            added[name] = Coded(key, dataset.classes if what == "predicted" else None)
    chosen.write(path, sources, added, "loss DESC, doubt DESC, line0")

    rows, worse = chosen.count(), chosen.count("is_worse")
    saved: dict[str, Any] = {"path": str(path), "rows": rows}
    which = rule.wrong.format(model=names[0])
    if len(names) > 1:
        saved |= {rule.worse: worse, rule.better: rows - worse}
        which = (
            f"that changed from {names[reference]}: {worse:,} {rule.worse}{rule.meaning} and "
            f"{rows - worse:,} {rule.better}"
        )
    draft.data["saved_rows"] = saved
    draft.notes = [
        *draft.notes,
        Note("saved_rows", f"{path} has the {counted(rows, 'row')} {which}."),
    ]
    draft.paths = (*draft.paths, str(path))


def _choose(rule: Rule, reference: int, places: Dataset, *arrays: Any) -> dict[str, Any]:
    """The rows of one part that are to be saved. `places` holds each array's position."""
    dataset = map_columns(places, lambda _, at: arrays[at])
    judged = [rule.judge(dataset, model) for model in dataset.models]
    losses = np.array([each.loss for each in judged], np.float64)
    doubts = np.array([np.broadcast_to(each.doubt, losses.shape[1:]) for each in judged], float)
    if len(judged) == 1:
        loss, doubt, rounding = losses[0] - rule.floor, doubts[0], abs(rule.floor)
    else:
        # Of several models the one that moved furthest speaks for the row; of two such, the worse.
        moves = losses - losses[reference]
        rounding = abs(losses).max(axis=0)
        most, least = moves.max(axis=0), moves.min(axis=0)
        loss = np.where(most >= -least, most, least)
        doubt = np.where(moves == loss, doubts, -np.inf).max(axis=0)
    rows = np.flatnonzero(abs(loss) > _ROUNDING * rounding)
    found = {"loss": loss, "doubt": doubt, "is_worse": loss > 0}
    found |= {f"line{at}": lines for at, lines in enumerate(_lines(dataset))}
    for at, each in enumerate(judged):
        found |= {f"{what}_of_{at}": column for what, column in each.shown.items()}
    return {
        key: column[rows].astype(np.float64 if column.dtype.kind == "f" else np.int64)
        for key, column in found.items()
    }


def _lines(dataset: Dataset) -> Iterator[Floats]:
    """In each source. Of its tries a model shows the worst, but where it is ahead the best."""
    lines = dataset.lines or {}
    means: dict[str, Any] = {model.name: model.scores for model in dataset.models}
    for key, own in lines.items():
        if key in means and key + HIGHEST in lines:
            is_ahead = means[key] > np.min(list(means.values()), axis=0)
            yield np.where(is_ahead, lines[key + HIGHEST], own)
        elif not key.endswith(HIGHEST):
            yield own
