"""Joining one file a model on an id. The rows are those of the truth, whatever a model skips."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from surescore.aliases import Bools
from surescore.data.dataset import Dataset
from surescore.engines.partitioned import as_partitioned, is_partitioned, map_partitions, persist
from surescore.errors import InputError
from surescore.inputs.design.rows import require_single
from surescore.inputs.gather import Answers, Gathered, default_models
from surescore.inputs.join.alignment import Alignment
from surescore.inputs.join.cells import agreed
from surescore.inputs.join.ids import Ids, fingerprints
from surescore.inputs.join.long_tables import repeat_refusal, telling_apart, with_long_files_stacked
from surescore.inputs.join.members import ROLES, Member
from surescore.inputs.join.names import Qualified, answer_names
from surescore.inputs.join.tries import Tries
from surescore.inputs.lines import track_joined
from surescore.inputs.partitioned.buckets import range_starts
from surescore.inputs.partitioned.layout import in_parts
from surescore.inputs.request import (
    ModelRequest,
    Request,
    check_distinct,
    check_model_count,
    names_in,
    title_of,
)
from surescore.inputs.same_arrays import same_column
from surescore.io.columns.column import NumberColumn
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
        if column is member.ids and "attempt" in member.roles:
            member.all_rows = Tries(member.name, own, starts, fingerprints(member.role("attempt")))
        else:
            member.all_rows = Alignment(member.name, own, len(column), starts)
        if column is member.ids:
            member.rows = member.all_rows


def _refuse_repeats(member: Member, ids: Sequence[str], request: Request) -> None:
    """Lines of one id that differ in any column are not one answer, even if they agree on it."""
    id, lines = member.rows.first_repeat()
    places = " and at ".join(map(member.ids.origin.place, lines[:2]))
    if member.lines is not None:
        lines = [int(member.lines[line]) for line in lines]
    answers = [name for model in member.models.values() for name in answer_names(model)]
    truth = (member.labels | member.amounts).get("y_true")
    used = {name for spec in (*ids, *answers, truth) for name in member.fetcher.columns_named(spec)}
    if columns := telling_apart(member.table, lines, used):
        what = f"Id {id!r} has several rows in {member.name}, as at {places}."
        roles = ("model", "run") if request.has_truth else ROLES
        raise repeat_refusal(what, columns, [role for role in roles if role not in member.roles])


def _ids_kept(members: Collection[Member], known: Ids, paired: bool) -> Bools:
    """The truth's ids, but for those of which some table has lines and `where` keeps none."""
    kept = next(iter(members)).rows.lacking() | True
    for member in members:
        if member.lines_left_out and (paired or not member.models):
            member.all_rows.align(known)
            kept = kept & (member.all_rows.lacking() | ~member.rows.lacking())
    return kept


def gather_joined(request: Request, tables: Mapping[str, Table], ids: Sequence[str]) -> Gathered:
    request.models = request.models or default_models(list(tables.values()))
    _check_request(request, [Qualified(name, tables) for name in tables])
    if "model" in request.labels or request.labels.get("run") in ("_file", "_folder"):
        tables = with_long_files_stacked(tables, request)
    headers = [Qualified(name, tables) for name in tables]
    wanted = [*ids, *request.typed_names()]
    widths = [sum(len(header.matching(name)) for name in wanted) for header in headers]
    for table, width in zip(tables.values(), widths, strict=True):
        table.numbers_beside = sum(widths) - width
    named = [each for header in headers for each in Member(header, ids, request).split(header.key)]
    check_distinct([name for name, _ in named])
    members = dict(named)
    _check_both_sides(members.values(), request)
    _index(list(members.values()))
    for member in members.values():
        if member.rows.repeated and member.models and (member.roles or not request.has_truth):
            _refuse_repeats(member, ids, request)
    known = Ids.in_any([member.all_rows.ids for member in members.values() if member.sets_rows])
    for member in members.values():
        member.rows.align(known)

    notes = {note.code: note for member in reversed(members.values()) for note in member.notes}
    found = Gathered({}, {}, [], list(notes.values()))
    found.paths = tuple(path for table in tables.values() for path in table.paths)
    if request.where:
        found.kept = _ids_kept(members.values(), known, request.options.paired)
        found.lines_left_out = max(member.lines_left_out for member in members.values())
    _join_shared(found, request, members.values(), known)
    _join_answers(found, request, members.values(), is_one_table=len(tables) == 1)
    if request.options.sources is not None:
        track_joined(found, request, members)
    return found


def _join_shared(
    found: Gathered, request: Request, members: Collection[Member], known: Ids
) -> None:
    """The columns that describe the rows. Several tables may hold one, if they agree."""
    for key in (key for key in request.labels if key not in (*request.where, *ROLES)):
        holders = [member for member in members if key in member.labels]
        labels = [m.fetcher.labels(m.labels[key], key, key == "y_true") for m in holders]
        try:
            labels = [m.rows.aligned(column) for m, column in zip(holders, labels, strict=True)]
            found.labels[key] = agreed(labels, known)
        except InputError:
            if key not in request.search_names or request.options.search is not True:
                raise
            # It differs between models or tries, so it does not describe the rows.
            request.unsearched.append(str(request.search_names.pop(key)))
    for key in request.amounts:
        holders = [member for member in members if key in member.amounts]
        amounts = [
            m.rows.aligned(m.fetcher.numbers(m.amounts[key], title_of(key))) for m in holders
        ]
        if key != "y_true":
            amounts = [require_single(amount) for amount in amounts]
        elif any(list(other.headers) != list(amounts[0].headers) for other in amounts):
            raise InputError(
                f"{listing([m.name for m in holders])} each hold true labels, but not the "
                "same columns in the same order. Keep them in one file."
            )
        found.amounts[key] = agreed(amounts, known)


def _join_answers(
    found: Gathered, request: Request, members: Collection[Member], is_one_table: bool
) -> None:
    found.audit, is_alone = {}, is_one_table and not request.has_truth
    for number, model in enumerate(request.models):
        answering = [member for member in members if number in member.models]
        is_one = len({member.stem for member in answering}) == 1
        for member in answering:
            own = model.name or answer_names(model)[0]
            name = member.stem if len(request.models) == 1 else f"{member.stem}:{own}"
            if "model" not in member.roles and (is_alone or (is_one and len(request.models) > 1)):
                name = own
            if "run" in request.labels:
                found.recipes[name + member.run] = name
            name += member.run
            found.models.append(_answers(name, member.models[number], member, found))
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


def _check_request(request: Request, tables: Sequence[Qualified]) -> None:
    named: list[tuple[str, Any]] = list(request.labels.items())
    several = [(key, spec) for key, spec in request.amounts.items() if key == "y_true"]
    named += [(key, spec) for key, spec in request.amounts.items() if key != "y_true"]
    for model in request.models:
        named += [("y_pred", model.y_pred)]
        several += [
            ("y_pred", model.marks),
            ("proxy", model.proxy),
            ("y_score" if request.has_truth else "values", model.y_score),
        ]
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
    for key in ROLES:
        if key in request.labels and not any(key in member.roles for member in members):
            raise InputError(
                f"{option(key, request.labels[key])} is in no table that holds answers. Name a "
                "column that stands beside them."
            )
    has_truth = any(member.sets_rows for member in members)
    for number, model in enumerate(request.models):
        if not (has_truth and any(number in member.models for member in members)):
            argument = "y_score" if model.y_pred is model.marks is None else "y_pred"
            raise same_column(argument, answer_names(model)[0], None, is_joined=False)


def _answers(name: str, model: ModelRequest, member: Member, found: Gathered) -> Answers:
    if isinstance(member.rows, Tries):
        lines = require_single(member.fetcher.numbers(model.y_score, option("values")))
        found.each_try[name] = lines
        means, tries = member.rows.averaged(lines)
        return Answers(name, None, means, tries=tries)

    def numbers(spec: Any, argument: str) -> NumberColumn | None:
        if spec is None:
            return None
        return member.rows.aligned(member.fetcher.numbers(spec, option(argument)))

    predicted = None
    if model.y_pred is not None:
        predicted = member.rows.aligned(member.fetcher.labels(model.y_pred, option("y_pred"), True))
    scores, marks = numbers(model.y_score, "y_score"), numbers(model.marks, "y_pred")
    return Answers(name, predicted, scores, marks, proxy=numbers(model.proxy, "proxy"))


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
