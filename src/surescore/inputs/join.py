"""Joining one file a model on an id. The rows are those of the truth, whatever a model skips."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Bools, Ints, Label
from surescore.columns import Dataset
from surescore.errors import InputError
from surescore.inputs.column import AnyColumn, LabelColumn, NumberColumn, first_place
from surescore.inputs.gather import Answers, Fetcher, Gathered, default_models
from surescore.inputs.request import ModelRequest, Request, check_model_count, names_in, title_of
from surescore.inputs.rows import check_aligned, ranked, require_single
from surescore.inputs.spelling import Key, exact_key
from surescore.inputs.tables import Table, chained
from surescore.messages import Note, listing, option

_FINDINGS = {
    "missing": "ids without an answer, counted as wrong",
    "invalid": "answers that are empty or match no class, counted as wrong",
    "unknown": "ids that the truth lacks, left out",
    "repeated": "identical repeated lines, counted once",
    "tidied": "answers matched ignoring case and outer space",
}


class Member:
    """One of the joined tables, with the requested columns that it holds."""

    def __init__(self, table: Table, id: str, request: Request) -> None:
        self.table = table
        self.labels = {key: name for key, name in request.labels.items() if table.has(name)}
        self.amounts = {
            key: spec
            for key, spec in request.amounts.items()
            if any(map(table.has, names_in(spec) or ()))
        }
        self.has_truth = "y_true" in self.labels or "y_true" in self.amounts
        self.models = [
            model for model in request.models if any(map(table.has, _answer_names(model)))
        ]
        self.fetcher = Fetcher(table)
        self.notes = self.fetcher.load(
            [("id", id), *self.labels.items(), *(("y_pred", m.y_pred) for m in self.models)],
            [*self.amounts.values(), *(s for m in self.models for s in (m.y_score, m.marks))],
            check_ids=self.has_truth and "groups" not in request.labels,
        )
        if not (self.labels or self.amounts or self.models):
            raise table.no_column(_answer_names(request.models[0])[0])
        ids = self.fetcher.labels(id, option("id"))
        if not len(ids):
            raise InputError(f"{table.name} has no rows. Check the step that wrote it.")
        check_aligned([*self.fetcher.loaded.labels.values(), *self.fetcher.loaded.numbers.values()])
        if (gaps := ids.missing()) is not None:
            raise InputError(
                f"{ids.origin.title} is empty {first_place(ids, gaps)}. Give each an id."
            )
        self.codes, self.ids = ranked(ids)
        self.first_rows = np.unique(self.codes, return_index=True)[1]

    def align(self, positions: Mapping[Label, int]) -> None:
        """Find this table's first row for each of the truth's ids: -1 if there is none."""
        self.all_ids = list(positions)
        at = np.array([positions.get(key, -1) for key in self.ids])
        self.rows = np.full(len(positions), -1)
        self.rows[at[at >= 0]] = self.first_rows[at >= 0]
        self.unknown = int(np.count_nonzero(at < 0))
        if self.unknown == len(at):
            raise InputError(
                f"No id in {self.table.name} has a true class: it has {listing(self.ids, 3)}, and "
                f"the truth has {listing(self.all_ids, 3)}. Write the ids alike in every file."
            )

    def aligned(self, column: AnyColumn) -> AnyColumn:
        """The column in the order of the truth's ids, missing where this table lacks the id."""
        first_rows = self.first_rows[self.codes]
        if (conflicts := _differs(column, np.arange(len(column)), first_rows)).any():
            row = int(conflicts.argmax())
            raise _conflict(self.ids[self.codes[row]], column, int(first_rows[row]), row)

        def place(row: int) -> str:
            if self.rows[row] < 0:
                return f"id {self.all_ids[row]!r}, which {self.table.name} lacks"
            return column.origin.place(int(self.rows[row]))

        title = f"{column.origin.title} of {self.table.name}"
        origin = replace(column.origin, title=title, place=place, index=None)
        if isinstance(column, LabelColumn):
            codes = np.append(column.codes.astype(np.intp), len(column.values))[self.rows]
            return LabelColumn(origin, codes, [*column.values, None])
        values = column.values[self.rows]
        values[self.rows < 0] = np.nan
        return NumberColumn(origin, values, column.headers)


def gather_joined(request: Request, tables: Mapping[str, Table], id: str) -> Gathered:
    request.models = request.models or default_models(list(tables.values()))
    _check_request(request, list(tables.values()))
    members = {name: Member(table, id, request) for name, table in tables.items()}
    known = {key for member in members.values() if member.has_truth for key in member.ids}
    in_order = sorted(known, key=lambda key: (isinstance(key, str), key))
    positions = {key: row for row, key in enumerate(in_order)}
    for member in members.values():
        member.align(positions)

    found = Gathered({}, {}, [], [note for m in members.values() for note in m.notes][:1])
    found.paths = tuple(path for table in tables.values() for path in table.paths)
    for key, name in request.labels.items():
        holders = [member for member in members.values() if key in member.labels]
        labels = [member.aligned(member.fetcher.labels(name, key)) for member in holders]
        found.labels[key] = _agreed(labels, in_order)
    for key, name in request.amounts.items():
        holders = [member for member in members.values() if key in member.amounts]
        amounts = [m.aligned(m.fetcher.numbers(name, title_of(key))) for m in holders]
        if key != "y_true":
            amounts = [require_single(amount) for amount in amounts]
        elif any(list(other.headers) != list(amounts[0].headers) for other in amounts):
            raise InputError(
                f"{listing([m.table.name for m in holders])} each hold true labels, but not the "
                "same columns in the same order. Keep them in one file."
            )
        found.amounts[key] = _agreed(amounts, in_order)

    found.audit = {}
    for model in request.models:
        answering = {stem: member for stem, member in members.items() if model in member.models}
        for stem, member in answering.items():
            own = model.name or _answer_names(model)[0]
            name = stem if len(request.models) == 1 else f"{stem}:{own}"
            name = own if len(request.models) > len(answering) == 1 else name
            found.models.append(_answers(name, model, member))
            found.audit[name] = {
                "missing": int(np.count_nonzero(member.rows < 0)),
                "repeated": len(member.codes) - len(member.ids),
                "tidied": 0,
                "invalid": 0,
                "unknown": member.unknown,
            }
    check_model_count(len(found.models))
    return found


def _answer_names(model: ModelRequest) -> list[str]:
    specs = model.y_pred, model.marks, model.y_score
    return [name for spec in specs for name in names_in(spec) or ()]


def _check_request(request: Request, tables: Sequence[Table]) -> None:
    if "repeat" in request.labels:
        raise InputError(
            f"With {option('repeat')} an id has several rows, so {option('id')} cannot join them. "
            "Put the models side by side in one table."
        )
    named: list[tuple[str, Any]] = list(request.labels.items())
    several = [(key, spec) for key, spec in request.amounts.items() if key == "y_true"]
    named += [(key, spec) for key, spec in request.amounts.items() if key != "y_true"]
    for model in request.models:
        named += [("y_pred", model.y_pred)]
        several += [("y_pred", model.marks), ("y_score", model.y_score)]
    named += [(key, name) for key, spec in several for name in names_in(spec) or [spec]]
    truth = [name for argument, name in named if argument == "y_true" and isinstance(name, str)]
    for argument, name in named:
        if name is not None and not isinstance(name, str):
            raise InputError(f"With {option('id')}, {title_of(argument)} must be a column's name.")
        if name is not None and not any(table.has(name) for table in tables):
            widest = max(tables, key=lambda table: len(table.columns))
            others = {column for table in tables for column in table.columns} - {*widest.columns}
            more = f" The others have {listing(sorted(others), 20)}." if others else ""
            raise InputError(f"{widest.no_column(name, argument)}{more}")
        if argument == "y_pred" and name in truth:
            raise InputError(
                f"{option('y_true')} and {option('y_pred')} are both {name!r}, so the truth cannot "
                "be told from the answers. Rename the column in the file of true classes."
            )


def _answers(name: str, model: ModelRequest, member: Member) -> Answers:
    predicted, scores, marks = None, None, None
    if model.y_pred is not None:
        predicted = member.aligned(member.fetcher.labels(model.y_pred, option("y_pred")))
    if model.y_score is not None:
        scores = member.aligned(member.fetcher.numbers(model.y_score, option("y_score")))
    if model.marks is not None:
        marks = member.aligned(member.fetcher.numbers(model.marks, option("y_pred")))
    return Answers(name, predicted, scores, marks)


def _differs(column: LabelColumn | NumberColumn, rows: Ints, others: Ints) -> Bools:
    if isinstance(column, NumberColumn):
        one, other = column.values[rows], column.values[others]
        return column.where((one != other) & ~(np.isnan(one) & np.isnan(other)))
    numbering: dict[Key | None, int] = {}
    keys = (None if value is None else exact_key(value) for value in column.values)
    same = np.array([numbering.setdefault(key, len(numbering)) for key in keys])[column.codes]
    return np.asarray(same[rows] != same[others])


def _conflict(id: Label, column: LabelColumn | NumberColumn, row: int, other: int) -> InputError:
    def shown(row: int) -> str:
        if isinstance(column, LabelColumn):
            return f"{listing([column.values[column.codes[row]]])} at {column.origin.place(row)}"
        return f"{listing([column.values[row].tolist()])} at {column.origin.place(row)}"

    return InputError(
        f"Id {id!r} has two different values of {column.origin.name or 'the scores'}: "
        f"{shown(row)} and {shown(other)}. Keep one."
    )


def _agreed(columns: Sequence[AnyColumn], ids: Sequence[Label]) -> AnyColumn:
    """One column from those of several files, which may have gaps but must not disagree."""
    if len(columns) == 1:
        return columns[0]
    chain = chained(columns)
    size, gaps = len(ids), chain.missing()
    filled = np.ones(len(chain), bool) if gaps is None else ~gaps
    chosen = filled.reshape(-1, size).argmax(axis=0) * size + np.arange(size)
    conflicts = filled & _differs(chain, np.arange(len(chain)), np.tile(chosen, len(columns)))
    if conflicts.any():
        row = int(conflicts.argmax())
        raise _conflict(ids[row % size], chain, int(chosen[row % size]), row)
    return chain.take(chosen)


def audit_notes(dataset: Dataset) -> Dataset:
    """The dataset with its audit in words: what cost a model, then what was only tidied."""
    notes = []
    # Without its scores or its 0/1 marks a row is dropped, which another note counts.
    dropping = {m.name for m in dataset.models if m.scores is not None or dataset.multi_label}
    for code, kinds in (("join_gaps", list(_FINDINGS)[:3]), ("join_tidied", list(_FINDINGS)[3:])):
        sentences = []
        for kind in kinds:
            audit = [
                (name, found)
                for name, found in (dataset.audit or {}).items()
                if kind != "missing" or name not in dropping
            ]
            if counts := [f"{name} {found[kind]:,}" for name, found in audit if found[kind]]:
                sentences.append(f"{_FINDINGS[kind].capitalize()}: {', '.join(counts)}.")
        if sentences:
            notes.append(Note(code, " ".join(sentences)))
    return replace(dataset, notes=(*dataset.notes, *notes))
