"""Which column of a multi-label matrix belongs to which label: by name if it can be."""

import re
from collections.abc import Sequence
from typing import Any

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.inputs.request import check_distinct
from surescore.inputs.targets.classes import given_classes
from surescore.inputs.targets.scores import NAME_THE_COLUMNS, class_names, names_no_class, reordered
from surescore.io.columns.column import NumberColumn
from surescore.io.text.spelling import ClassIndex, common_start, typed_from_text
from surescore.messages import Note, counted, listing, option

_WORD_END = re.compile(r"[^\W_]*$")


class LabelColumns:
    """The labels, and for each matrix the column of each."""

    def __init__(
        self,
        truth: NumberColumn,
        answers: Sequence[NumberColumn],
        labels: Any,
        by_pattern: bool,
        notes: list[Note],
    ) -> None:
        self.notes = notes
        self._is_guessed = labels is None and not _has_order(truth)
        width = truth.values.shape[1]
        self.labels: list[Label] = list(range(width)) if labels is None else given_classes(labels)
        self.spellings: list[Sequence[Label]] = [self.labels]
        if len(self.labels) != width:
            raise InputError(
                f"{truth.origin.title} has {counted(width, 'column')}, but {option('labels')} "
                f"names {len(self.labels):,}. Name one label for each column."
            )
        self.truth_order = list(range(width))
        if labels is not None:
            self.truth_order = self.order_of(truth)
            self._learn([truth.headers[at] for at in self.truth_order if truth.headers])
        elif truth.headers:
            check_distinct(list(truth.headers))
            self.spellings = []
            self._learn(truth.headers)
            self.labels = _typed(_stems(truth.headers)) if by_pattern else list(truth.headers)
            if truth.origin.typing == "nested":
                self.labels = _typed(truth.headers)
        else:
            named = next(
                (c.headers for c in filter(_has_order, answers) if len(c.headers) == width), ()
            )
            if named and self._by_name(named, strict=False) is None:
                # The truth names nothing, so the first answers do, and the others must agree.
                self.labels, self.spellings = list(named), []
                self._learn(named)

    def _learn(self, headers: Sequence[str]) -> None:
        if headers:
            self.spellings += [headers, _stems(headers), _stems(headers, whole_words=False)]

    def order_of(self, column: NumberColumn) -> list[int]:
        """For each label, its column in this matrix."""
        title, headers, width = column.origin.title, column.headers, column.values.shape[1]
        if width != len(self.labels):
            raise InputError(
                f"{title} has {counted(width, 'column')}, but there are "
                f"{counted(len(self.labels), 'label')}: {listing(self.labels)}. Give a column "
                "for each label." + f" {NAME_THE_COLUMNS}" * (len(headers) > len(self.labels))
            )
        if headers and (order := self._by_name(headers, strict=True, title=title)) is not None:
            return order
        if not _has_order(column):
            raise names_no_class(column, self.labels)
        if headers or self._is_guessed:
            text = (
                f"The columns {listing(headers) or f'of {title}'} name no label, so they were "
                f"taken for {listing(self.labels)}, in that order."
            )
            self.notes.append(Note("matched_by_order", text))
        return list(range(width))

    def ordered(self, column: NumberColumn) -> Any:
        return reordered(column.values, self.order_of(column))

    def _by_name(self, headers: Sequence[str], strict: bool, title: str = "") -> list[int] | None:
        """None if no header names a label. If `strict`, it is an error that only some do."""
        best: list[int | None] = []
        for spelling in self.spellings:
            index = ClassIndex(spelling)
            found = [index.find(name) for name in class_names(headers, index)]
            best = max(best, found, key=lambda codes: len(set(codes) - {None}))
            if len(set(best) - {None}) == len(headers):
                return sorted(range(len(headers)), key=lambda column: best[column] or 0)
        if strict and set(best) - {None}:
            lacking = [label for code, label in enumerate(self.labels) if code not in best]
            raise InputError(
                f"No column of {title} is named for {listing(lacking)}: they are "
                f"{listing(headers)}. Name each column after its label."
            )
        return None


def _has_order(column: NumberColumn) -> bool:
    """The keys of dicts have none."""
    return column.origin.typing != "nested"


def _stems(headers: Sequence[str], whole_words: bool = True) -> list[str]:
    """The headers without their common start and end: `cat` and `cow` of `is_cat` and `is_cow`."""
    stems = list(headers)
    for _ in range(2):  # the start; then, reversed, the end
        shared = stems[0][: common_start(stems)]
        cut = len(_WORD_END.sub("", shared) if whole_words else shared)
        cut = cut if all(stem[cut:] for stem in stems) else 0
        stems = [stem[cut:][::-1] for stem in stems]
    return stems


def _typed(stems: Sequence[str]) -> list[Label]:
    return [
        stem if label is None else label
        for stem, label in zip(stems, typed_from_text(stems), strict=True)
    ]
