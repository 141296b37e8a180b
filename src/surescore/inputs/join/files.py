"""Joining one file a model on an id. The rows are those of the truth, whatever a model skips."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from surescore.data.dataset import Dataset
from surescore.engines.partitioned import as_partitioned, is_partitioned, map_partitions, persist
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned, require_single
from surescore.inputs.gather import Answers, Fetcher, Gathered, default_models
from surescore.inputs.join.alignment import Alignment, Ids, agreed
from surescore.inputs.partitioned.buckets import range_starts
from surescore.inputs.partitioned.layout import stand_in
from surescore.inputs.request import ModelRequest, Request, check_model_count, names_in, title_of
from surescore.io.columns.column import first_place
from surescore.io.partitioned.keys import coded_keys, keys_of
from surescore.io.tables import Table, names_matching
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
        self.id_column = ids

    @property
    def width(self) -> int:
        numbers = self.fetcher.loaded.numbers.values()
        return len(self.fetcher.loaded.labels) + sum(math.prod(c.values.shape[1:]) for c in numbers)


def _alignments(members: Sequence[Member], id: str) -> list[Alignment]:
    """If any table is in parts, the others follow it."""
    held = [stand_in(member.id_column) for member in members]
    if not (parted := list(filter(is_partitioned, held))):
        starts = None
        keys = [coded_keys(member.id_column.codes, member.id_column.values) for member in members]
    else:
        engine = as_partitioned(parted[0]).engine
        if any(as_partitioned(other).engine is not engine for other in parted):
            raise InputError(
                "A Spark frame cannot be joined to a table beyond memory on this machine. "
                "Read them all with Spark."
            )
        size = engine.rows_in_a_part(sum(member.width for member in members))
        for member in members:
            member.fetcher.cut(engine, size)
        pieces = [stand_in(member.fetcher.labels(id, "id")) for member in members]
        keys = [persist(map_partitions(keys_of, one)) for one in pieces]
        starts = range_starts(keys, size)
    return [
        Alignment(member.table.name, own, len(member.id_column), starts)
        for member, own in zip(members, keys, strict=True)
    ]


def gather_joined(request: Request, tables: Mapping[str, Table], id: str) -> Gathered:
    request.models = request.models or default_models(list(tables.values()))
    _check_request(request, list(tables.values()))
    wanted = [id, *request.typed_names()]
    widths = [sum(len(names_matching(name, t.columns)) for name in wanted) for t in tables.values()]
    for table, width in zip(tables.values(), widths, strict=True):
        table.numbers_beside = sum(widths) - width
    members = {name: Member(table, id, request) for name, table in tables.items()}
    for member, rows in zip(members.values(), _alignments([*members.values()], id), strict=True):
        member.rows = rows
    known = Ids.in_any([member.rows.ids for member in members.values() if member.has_truth])
    for member in members.values():
        member.rows.align(known)

    found = Gathered({}, {}, [], [note for m in members.values() for note in m.notes][:1])
    found.paths = tuple(path for table in tables.values() for path in table.paths)
    for key, name in request.labels.items():
        holders = [member for member in members.values() if key in member.labels]
        labels = [member.rows.aligned(member.fetcher.labels(name, key)) for member in holders]
        found.labels[key] = agreed(labels, known)
    for key, name in request.amounts.items():
        holders = [member for member in members.values() if key in member.amounts]
        amounts = [m.rows.aligned(m.fetcher.numbers(name, title_of(key))) for m in holders]
        if key != "y_true":
            amounts = [require_single(amount) for amount in amounts]
        elif any(list(other.headers) != list(amounts[0].headers) for other in amounts):
            raise InputError(
                f"{listing([m.table.name for m in holders])} each hold true labels, but not the "
                "same columns in the same order. Keep them in one file."
            )
        found.amounts[key] = agreed(amounts, known)

    found.audit = {}
    for model in request.models:
        answering = {stem: member for stem, member in members.items() if model in member.models}
        for stem, member in answering.items():
            own = model.name or _answer_names(model)[0]
            name = stem if len(request.models) == 1 else f"{stem}:{own}"
            name = own if len(request.models) > len(answering) == 1 else name
            found.models.append(_answers(name, model, member))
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
