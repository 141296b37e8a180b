"""Joining one file a model on an id. The rows are those of the truth, whatever a model skips."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from surescore.aliases import Bools, Ints
from surescore.data.dataset import Dataset
from surescore.engines.partitioned import as_partitioned, is_partitioned, map_partitions, persist
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned, require_single
from surescore.inputs.fetcher import Fetcher
from surescore.inputs.gather import (
    Answers,
    Gathered,
    default_models,
    refuse_own_answers,
)
from surescore.inputs.join.alignment import Alignment, Ids, agreed
from surescore.inputs.join.ids import combined_ids
from surescore.inputs.join.names import Qualified
from surescore.inputs.partitioned.buckets import range_starts
from surescore.inputs.partitioned.layout import in_parts
from surescore.inputs.request import ModelRequest, Request, check_model_count, names_in, title_of
from surescore.inputs.same_arrays import same_column
from surescore.io.columns.column import first_place
from surescore.io.columns.rowwise import numbers_of
from surescore.io.partitioned.keys import coded_keys, keys_of
from surescore.io.partitioned.labels import stand_in
from surescore.io.tables import Table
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

    rows: Alignment
    """Of the lines that meet `where`."""
    all_rows: Alignment

    def __init__(self, header: Qualified, ids: Sequence[str], whole: Request) -> None:
        self.table, self.fetcher = header.table, Fetcher(header.table)
        request, numbers = header.own_request(whole)
        self.labels, self.amounts = request.labels, request.amounts
        self.models = dict(zip(numbers, request.models, strict=True))
        self.has_truth = "y_true" in self.labels or "y_true" in self.amounts
        self.fetcher.load(
            [
                *(("id", name) for name in ids),
                *self.labels.items(),
                *(("y_pred", model.y_pred) for model in request.models),
            ],
            [*self.amounts.values(), *(s for m in request.models for s in (m.y_score, m.marks))],
            check_ids=self.has_truth and "groups" not in whole.labels,
        )
        refuse_own_answers(self.fetcher, request, request.models)
        if not (self.labels or self.amounts or self.models):
            raise self.table.no_column(_answer_names(whole.models[0])[0])
        if not len(self.fetcher.loaded.columns[0]):
            raise InputError(f"{self.table.name} has no rows. Check the step that wrote it.")
        check_aligned(self.fetcher.loaded.columns)
        where = {key: self.labels[key] for key in whole.where if key in self.labels}
        self.notes = self.fetcher.select(where, whole)
        self.ids = self.all_ids = combined_ids([self.fetcher.labels(n, option("id")) for n in ids])
        self.lines_left_out = 0
        if (kept := self.fetcher.kept) is not None and not kept.all():
            self._keep(numbers_of(kept))
        if (gaps := self.ids.missing()) is not None:
            place = first_place(self.ids, gaps)
            raise InputError(f"{self.ids.origin.title} is empty {place}. Give each an id.")

    def _keep(self, rows: Ints) -> None:
        """Before the join, since an id's other lines may hold other answers."""
        loaded = self.fetcher.loaded
        loaded.labels = {name: column.take(rows) for name, column in loaded.labels.items()}
        loaded.numbers = {name: column.take(rows) for name, column in loaded.numbers.items()}
        self.ids, self.lines_left_out = self.ids.take(rows), len(self.ids) - len(rows)
        if (gaps := self.all_ids.missing()) is not None and not gaps.all():
            self.all_ids = self.all_ids.take(numbers_of(~gaps))

    @property
    def width(self) -> int:
        numbers = self.fetcher.loaded.numbers.values()
        return len(self.fetcher.loaded.labels) + sum(math.prod(c.values.shape[1:]) for c in numbers)


def _index(members: Sequence[Member]) -> None:
    """Give each member its rows by id. If any table is in parts, the others follow it."""
    ids = [(m, c) for m in members for c in (m.ids, m.all_ids)[: 1 + bool(m.lines_left_out)]]
    if not (parted := [held for _, column in ids if is_partitioned(held := stand_in(column))]):
        starts = None
        keys = [coded_keys(column.codes, column.values) for _, column in ids]
    else:
        engine = as_partitioned(parted[0]).engine
        if any(as_partitioned(other).engine is not engine for other in parted):
            raise InputError(
                "A Spark frame cannot be joined to a table beyond memory on this machine. "
                "Read them all with Spark."
            )
        size = engine.rows_in_a_part(sum(member.width for member in members))
        for loaded in (member.fetcher.loaded for member in members):
            loaded.labels = {n: in_parts(c, engine, size) for n, c in loaded.labels.items()}
            loaded.numbers = {n: in_parts(c, engine, size) for n, c in loaded.numbers.items()}
        chunks = [stand_in(in_parts(column, engine, size)) for _, column in ids]
        keys = [persist(map_partitions(keys_of, one)) for one in chunks]
        starts = range_starts(keys, size)
    for (member, column), own in zip(ids, keys, strict=True):
        member.all_rows = Alignment(member.table.name, own, len(column), starts)
        if column is member.ids:
            member.rows = member.all_rows


def _ids_kept(members: Collection[Member], known: Ids) -> Bools:
    """The truth's ids, but for those of which some table has lines and `where` keeps none."""
    kept = next(iter(members)).rows.lacking() | True
    for member in members:
        if member.lines_left_out:
            member.all_rows.align(known)
            kept = kept & (member.all_rows.lacking() | ~member.rows.lacking())
    return kept


def gather_joined(request: Request, tables: Mapping[str, Table], ids: Sequence[str]) -> Gathered:
    request.models = request.models or default_models(list(tables.values()))
    headers = [Qualified(name, tables) for name in tables]
    _check_request(request, headers)
    wanted = [*ids, *request.typed_names()]
    widths = [sum(len(header.matching(name)) for name in wanted) for header in headers]
    for table, width in zip(tables.values(), widths, strict=True):
        table.numbers_beside = sum(widths) - width
    members = {header.key: Member(header, ids, request) for header in headers}
    _check_both_sides(members.values(), request)
    _index(list(members.values()))
    known = Ids.in_any([member.all_rows.ids for member in members.values() if member.has_truth])
    for member in members.values():
        member.rows.align(known)

    notes = {note.code: note for member in reversed(members.values()) for note in member.notes}
    found = Gathered({}, {}, [], list(notes.values()))
    found.paths = tuple(path for table in tables.values() for path in table.paths)
    if request.where:
        found.kept = _ids_kept(members.values(), known)
        found.lines_left_out = max(member.lines_left_out for member in members.values())
    for key in (key for key in request.labels if key not in request.where):
        holders = [member for member in members.values() if key in member.labels]
        labels = [m.rows.aligned(m.fetcher.labels(m.labels[key], key)) for m in holders]
        found.labels[key] = agreed(labels, known)
    for key in request.amounts:
        holders = [member for member in members.values() if key in member.amounts]
        amounts = [
            m.rows.aligned(m.fetcher.numbers(m.amounts[key], title_of(key))) for m in holders
        ]
        if key != "y_true":
            amounts = [require_single(amount) for amount in amounts]
        elif any(list(other.headers) != list(amounts[0].headers) for other in amounts):
            raise InputError(
                f"{listing([m.table.name for m in holders])} each hold true labels, but not the "
                "same columns in the same order. Keep them in one file."
            )
        found.amounts[key] = agreed(amounts, known)

    found.audit = {}
    for number, model in enumerate(request.models):
        answering = {stem: member for stem, member in members.items() if number in member.models}
        for stem, member in answering.items():
            own = model.name or _answer_names(model)[0]
            name = stem if len(request.models) == 1 else f"{stem}:{own}"
            name = own if len(request.models) > len(answering) == 1 else name
            found.models.append(_answers(name, member.models[number], member))
            if member.rows.missing:
                found.unanswered[name] = member.rows.lacking()
            found.audit[name] = {
                "missing": member.rows.missing,
                "repeated": member.rows.repeated,
                "tidied": 0,
                "invalid": 0,
                "unknown": member.rows.unknown,
            }
    check_model_count(len(found.models))
    return found


def _answer_names(model: ModelRequest) -> list[str]:
    specs = model.y_pred, model.marks, model.y_score
    return [name for spec in specs for name in names_in(spec) or ()]


def _check_request(request: Request, tables: Sequence[Qualified]) -> None:
    named: list[tuple[str, Any]] = list(request.labels.items())
    several = [(key, spec) for key, spec in request.amounts.items() if key == "y_true"]
    named += [(key, spec) for key, spec in request.amounts.items() if key != "y_true"]
    for model in request.models:
        named += [("y_pred", model.y_pred)]
        several += [("y_pred", model.marks), ("y_score", model.y_score)]
    named += [(key, name) for key, spec in several for name in names_in(spec) or [spec]]
    for argument, name in named:
        if name is not None and not isinstance(name, str):
            raise InputError(f"With {option('id')}, {title_of(argument)} must be a column's name.")
        if name is not None and not any(table.has(name) for table in tables):
            key, own = tables[0].split(name)
            if picked := [table for table in tables if table.key == key]:
                raise picked[0].table.no_column(own)
            widest = max(tables, key=lambda table: len(table.columns))
            others = {column for table in tables for column in table.columns} - {*widest.columns}
            more = f" The others have {listing(sorted(others), 20)}." if others else ""
            more += f" The tables are {listing([t.key for t in tables])}." * ("." in name)
            raise InputError(f"{widest.no_column(name, argument)}{more}")


def _check_both_sides(members: Collection[Member], request: Request) -> None:
    """Refuse a name whose only column was claimed by the other side."""
    has_truth = any(member.has_truth for member in members)
    for number, model in enumerate(request.models):
        if not (has_truth and any(number in member.models for member in members)):
            argument = "y_score" if model.y_pred is model.marks is None else "y_pred"
            raise same_column(argument, _answer_names(model)[0], None, is_joined=False)


def _answers(name: str, model: ModelRequest, member: Member) -> Answers:
    predicted, scores, marks = None, None, None
    if model.y_pred is not None:
        predicted = member.rows.aligned(member.fetcher.labels(model.y_pred, option("y_pred")))
    if model.y_score is not None:
        scores = member.rows.aligned(member.fetcher.numbers(model.y_score, option("y_score")))
    if model.marks is not None:
        marks = member.rows.aligned(member.fetcher.numbers(model.marks, option("y_pred")))
    return Answers(name, predicted, scores, marks)


def audit_notes(dataset: Dataset) -> Dataset:
    """The dataset with its audit in words: what cost a model, then what was only tidied."""
    notes = []
    # Without its scores or its 0/1 marks a row is dropped, which another note counts.
    dropping = {m.name for m in dataset.models if m.scores is not None or dataset.target == "sets"}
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
