"""Metrics of rows that come a batch at a time, on one worker or on several."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

from surescore.errors import InputError
from surescore.inputs.request import given
from surescore.messages import counted
from surescore.pipeline.combination_check import check_combination, idle_notes
from surescore.pipeline.combinations import OF_SLICES
from surescore.pipeline.options import Options
from surescore.pipeline.run import assess
from surescore.results import Report
from surescore.streaming import numbers
from surescore.streaming.batch_dataset import dataset_of
from surescore.streaming.batches import Batches, joined, read_batch
from surescore.streaming.retention import Retention
from surescore.streaming.score_classes import column_classes
from surescore.summaries.merged import merged

FORMAT = 1
"""Of a pickle's state."""

_LARGE_TABLE = 1 << 16  # Numbers: beyond this, joining rows would only copy them again.


class Accumulator:
    """Takes rows a batch at a time, and gives the report that `evaluate` would give on them all.

    Accumulators with the same options add up, by `+`, `+=` or `sum`, and can be pickled.

    >>> first, second = Accumulator(), Accumulator()
    >>> first.update([0, 1, 1], y_score=[0.1, 0.8, 0.3])
    >>> second.update([0, 0], y_score=[0.4, 0.2])
    >>> round((first + second).evaluate()["roc_auc"], 4)
    0.8333

    Given only `y_pred`, or `metrics` that are all metrics of labels, top-k accuracies or losses,
    it keeps sums for each cell of the confusion matrix, and nothing that grows with the rows. With
    `groups` that is for each group and cell, and with several labels a row for each pair of a true
    and a predicted set of labels that occurs. Such a report has no curves. With a one-hot truth
    the scores are kept: give the class of each row instead.

    Of numbers it keeps about 20 kB, and with `groups` some sums for each. Such a report has no
    plot of residuals. On many rows the no-skill value of `mae` is right to about four digits, and
    the limits of `r2` and `pearson`, whose worst case comes from the outermost rows, may differ a
    little from those of `evaluate`.

    Otherwise, for exact ranking, it keeps each row's scores in their own precision, its class (1
    byte for under 256 classes), and if given its prediction, weight and group.

    Args:
        metrics: What `evaluate` will be asked for, and gives by default.
        target: "classes", "numbers", or "sets" for a 0/1 matrix. By default it follows from the
            rows, as in `evaluate`.
        labels: The classes, in order. Without them, a matrix of scores is kept until its classes
            are known.
        pos_label: The positive class.
        ignore_label: Leave out, and count, the rows whose truth is this, such as -100.
        logits: Whether the scores are logits.
        threshold: As in `evaluate`. To choose one, such as by "f1", the rows are kept.
        missing: "error", or "drop" to leave out, and count, the rows with a missing value.
        keep_rows: Whether to keep the rows whatever the metrics, as a bootstrap may need.
    """

    def __init__(
        self,
        metrics: Any = None,
        *,
        target: str | None = None,
        labels: Any = None,
        pos_label: Any = None,
        ignore_label: Any = None,
        logits: bool = False,
        threshold: float | str | None = None,
        missing: str = "error",
        keep_rows: bool = False,
    ) -> None:
        self._setup = Retention(
            metrics, labels, pos_label, logits, threshold, missing, keep_rows, ignore_label, target
        ).checked()
        self._held, self._batches = Batches(), 0

    def update(
        self,
        y_true: Any,
        y_pred: Any = None,
        *,
        y_score: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
    ) -> None:
        """Add a batch, with the same columns as those before. They are as in `evaluate`.

        The arrays may be used again afterwards. A batch may be empty or show only some classes,
        and a group may span batches. If a batch is refused, nothing of it is kept.
        """
        columns = {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}
        columns |= {"sample_weight": sample_weight, "groups": groups}
        setup = self._setup
        try:
            if (are_numbers := setup.are_numbers()) is None:
                are_numbers = self._held.are_numbers or numbers.starts_with_numbers(columns)
            if are_numbers:
                setup.check_for_numbers(y_score=y_score)
            self._add(read_batch(columns, setup.inputs, setup.index, are_numbers))
        except InputError as error:
            raise InputError(f"Batch {self._batches:,} (counting from 0): {error}") from None
        self._batches += 1

    def evaluate(
        self,
        metrics: Any = None,
        *,
        target: str | None = None,
        labels: Any = None,
        pos_label: Any = None,
        logits: bool | None = None,
        threshold: float | str | None = None,
        cost: Mapping[str, float] | None = None,
        curves: bool | None = None,
        require: str | Sequence[str] | None = None,
        anytime: bool | int = False,
        level: float = 0.95,
        method: str = "auto",
        resamples: int = 2000,
        random_state: int = 0,
    ) -> Report:
        """The report on all rows so far. More can be added afterwards.

        The options are those of `surescore.evaluate`, and each that is left out is as the
        accumulator was made. What needs more than was kept is refused.
        """
        held, setup = self._held, self._setup
        now = setup.checked(
            metrics=metrics,
            target=target,
            labels=labels,
            pos_label=pos_label,
            logits=logits,
            threshold=threshold,
        )
        options = Options.checked(
            "evaluate",
            anytime=None if anytime is False else anytime,
            level=level,
            method=method,
            resamples=resamples,
            random_state=random_state,
            require=require,
            metrics=now.metrics,
            threshold=now.threshold,
            curves=curves,
            ignore_label=now.ignore_label,
            cost=cost,
        )
        names = given(threshold=now.threshold, cost=cost).keys() | held.shapes.keys()
        differs = {"anytime": anytime, "logits": now.logits, "curves": curves}
        differs |= {"method": options.method != "auto", "resamples": resamples != 2000}
        differs |= {"random_state": random_state != 0}
        names |= {name for name, is_so in differs.items() if is_so} | options.circumstances(names)
        check_combination(names - {OF_SLICES})  # `assess` refuses those, and advises no `by`.
        if not held.tables:
            raise InputError(
                f"There are no rows to evaluate, after {counted(self._batches, 'batch', 'batches')}"
                ". Add some with update: those of weight zero, ignored or dropped do not count."
            )
        required = [rule.metric for rule in options.rules]
        if now.are_numbers(required) or held.are_numbers:
            now.check_for_numbers(cost=cost, y_score=held.shapes.get("y_score"))
            held = numbers.as_numbers(held)
        if now.target is not None:
            held.check_target(now.target)
        if reduction := setup.reduction(held):
            setup.check_kept(held, now, options, cost, curves)
            options = replace(options, curves=False)
        inputs = replace(now.inputs_for(required), cost=cost)
        if reduction and held.are_numbers:
            dataset = numbers.summed_dataset(numbers.summed(held))
        elif reduction and held.merged:
            dataset = reduction.dataset(held, inputs)
        else:
            dataset = dataset_of(held, joined(held.tables), inputs)
        if dataset.target == "numbers":
            now.check_for_numbers(cost=cost)
        if now.ignore_label is not None:
            dataset = replace(dataset, left_out={"ignore_label": held.ignored})
        draft = assess(dataset, options)
        draft.findings.notes += idle_notes(names, draft)
        return draft.report()

    @property
    def rows(self) -> int:
        """How many rows have been added, less those dropped, ignored or of weight zero."""
        tables = self._held.tables
        return int(sum(t["count"].sum() if self._held.merged else len(t["y_true"]) for t in tables))

    def __iadd__(self, other: "Accumulator") -> Self:
        if not isinstance(other, Accumulator):
            return NotImplemented
        try:
            self._setup.check_same(other._setup)
            self._add(other._held)
        except InputError as error:
            raise InputError(f"These accumulators cannot be added. {error}") from None
        self._batches += other._batches
        return self

    def __add__(self, other: "Accumulator") -> Self:
        return copy(self).__iadd__(other)

    def __radd__(self, other: int) -> Self:
        """`sum` starts from 0."""
        return copy(self) if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        batches = counted(self._batches, "batch", "batches")
        return f"<Accumulator of {counted(self.rows, 'row')} in {batches}>"

    def __getstate__(self) -> dict[str, Any]:
        """Only built-in types and NumPy arrays, and any function among the metrics."""
        held = self._held
        tables = list(held.tables)
        if held.merged and len(tables) > 1:
            tables = [merged(joined(tables))]
        stored = {name: value for name, value in vars(held).items() if name != "place"}
        options = self._setup.options()
        if options["ignore_label"] is None:  # Versions without this option can then load it.
            del options["ignore_label"], stored["ignored"]
        if options["target"] is None and not held.are_numbers:
            del options["target"], stored["are_numbers"], stored["sums"]
        spellings = {key: list(codes) for key, codes in held.spellings.items()}
        return {
            "format": FORMAT,
            "options": options,
            "batches": self._batches,
            "held": stored | {"tables": tables, "spellings": spellings},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("format") != FORMAT:
            raise InputError(
                f"This accumulator was stored in format {state.get('format')}, and this version of "
                f"surescore reads format {FORMAT}. Load it with the version that stored it."
            )
        spellings = {
            key: {label: code for code, label in enumerate(labels)}
            for key, labels in state["held"]["spellings"].items()
        }
        self._setup, self._batches = Retention(**state["options"]), state["batches"]
        self._held = Batches(**state["held"] | {"spellings": spellings})

    def _add(self, other: Batches) -> None:
        """All that can be refused comes before anything is changed."""
        held = self._held
        held.check_like(other)
        reduction = self._setup.reduction(other) if other.tables else None
        if self._setup.are_numbers() is not False and numbers.become_numbers(held, other):
            held, other = numbers.as_numbers(held), numbers.as_numbers(other)
            if reduction:
                held, other = numbers.added_up(numbers.summed(held), numbers.summed(other))
        elif reduction and not self._are_one_hot(other):
            is_matrix = other.shapes.get("y_score", (0,))[0] > 0 and not other.multi_label
            classes = (self._setup.labels or column_classes(held, other)) if is_matrix else None
            if is_matrix and classes is None:
                reduction.check_scores(other)
            else:
                other, held = reduction.reduced(other, classes), reduction.reduced(held, classes)
        held.absorb(other)
        self._held = held
        _join_last_tables(held)

    def _are_one_hot(self, other: Batches) -> bool:
        """Whether all scored rows so far are. They are kept, as a later one may make them sets."""
        is_scored_matrix = other.multi_label and "y_score" in other.shapes
        if not is_scored_matrix or self._held.merged or other.merged:
            return False
        return dataset_of(other, joined(other.tables), self._setup.inputs).one_hot


Accumulator.__module__ = "surescore"  # Pickles name the public path.
__test__ = {"Accumulator": Accumulator}  # Or doctest would take it for another module's.


def _join_last_tables(held: Batches) -> None:
    """Each table stays over twice as long as the next, so that little is done twice."""
    tables = held.tables
    while len(tables) > 1 and len(tables[-2]["y_true"]) <= 2 * len(tables[-1]["y_true"]):
        if held.merged:
            tables[-2:] = [merged(joined(tables[-2:]))]
        elif sum(column.size for column in tables[-2].values()) < _LARGE_TABLE:
            tables[-2:] = [joined(tables[-2:])]
        else:
            return
