"""The tables to join. A long table is cut into one for each model, and joined like files."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import product

import numpy as np

from surescore.aliases import Bools, Ints
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned, require_filled
from surescore.inputs.design.units import repeated_ids
from surescore.inputs.fetcher import Fetcher
from surescore.inputs.gather import refuse_own_answers
from surescore.inputs.join.alignment import Alignment
from surescore.inputs.join.ids import combined_ids, fingerprints
from surescore.inputs.join.long_tables import rows_of_each
from surescore.inputs.join.names import Qualified, answer_names
from surescore.inputs.lines import LINE, numbered
from surescore.inputs.request import Request, title_of
from surescore.io.columns.column import LabelColumn
from surescore.io.columns.rowwise import numbers_of, rows_at
from surescore.io.tables import SAMPLE_ROWS, Loaded
from surescore.messages import Note, option

ROLES = ("model", "run", "attempt")
"""The arguments whose columns tell apart the lines of one id. They are not joined."""


class Member:
    """The lines of one table, or of one model in it, with the requested columns that they hold."""

    rows: Alignment
    """Of the lines that meet `where`."""
    all_rows: Alignment
    stem: str
    """Its table's key, or its model's name."""
    run: str
    """What follows that in the name of a training run, as in `wide (seed 3)`."""

    def __init__(self, header: Qualified, ids: Sequence[str], whole: Request) -> None:
        """With every line of the table. `split` then applies `where` and `model`."""
        self.table, self.fetcher, self.name = header.table, Fetcher(header.table), header.name
        request, numbers = header.own_request(whole)
        self.labels = {key: name for key, name in request.labels.items() if key not in ROLES}
        self.roles = {key: name for key, name in request.labels.items() if key in ROLES and numbers}
        self.amounts = request.amounts
        self.models = dict(zip(numbers, request.models, strict=True))
        # Where there is no truth, the rows are those that any model has.
        self.sets_rows = request.has_truth if whole.has_truth else bool(self.models)
        self.sets_rows |= "proxy" in self.labels  # The truth's file may hold the labelled ids only.
        self._check_roles(whole)
        self.fetcher.load(
            [
                *(("id", name) for name in ids),
                *(self.labels | self.roles).items(),
                *(("y_pred", model.y_pred) for model in request.models),
            ],
            [*self.amounts.values(), *(s for m in request.models for s in m[2:])],
            check_ids=self.sets_rows and "groups" not in whole.labels,
        )
        refuse_own_answers(self.fetcher, request, request.models)
        if not (self.labels or self.amounts or self.models):
            raise self.table.no_column(answer_names(whole.models[0])[0])
        if not len(self.fetcher.loaded.columns[0]):
            raise InputError(f"{self.table.name} has no rows. Check the step that wrote it.")
        check_aligned(self.fetcher.loaded.columns)
        if whole.options.sources is not None:
            self.fetcher.loaded.numbers[LINE] = numbered(self.fetcher.loaded.columns[0])
        where = {key: self.labels[key] for key in whole.where if key in self.labels}
        self.notes = self.fetcher.select(where, whole)
        self.ids = self.all_ids = combined_ids([self.fetcher.labels(n, option("id")) for n in ids])
        kept = self.fetcher.kept
        self.lines_left_out = 0 if kept is None else int(np.count_nonzero(~kept))
        self.lines: Ints | None = None
        """The numbers that its lines have in the table, unless it has them all."""
        if self.roles and self.fetcher.loaded.samples:
            self.notes = [n for n in self.notes if n.code != "repeated_id"] + self._repeated_ids()

    def _check_roles(self, whole: Request) -> None:
        """A column that tells an id's lines apart cannot also describe the one row they become."""
        for role, typed in self.roles.items():
            for key, name in self.labels.items():
                is_other_use = key not in whole.where and key not in whole.search_names
                if is_other_use and self.table.matching(name) == self.table.matching(typed):
                    raise InputError(
                        f"{typed!r} is given as {option(role)}, so it differs within an id and "
                        f"cannot be {title_of(key)} too. Leave it out there."
                    )

    def role(self, key: str) -> LabelColumn:
        return self.fetcher.labels(self.roles[key], option(key))

    def split(self, key: str) -> list[tuple[str, "Member"]]:
        """The lines that meet `where`: of each model and run by name, or else all under `key`."""
        kept = self.fetcher.kept
        by_model: Mapping[str, Bools | None] = {key: None}
        if "model" in self.roles:
            by_model = rows_of_each(self.role("model"), kept, "model")
        by_run: Mapping[str, Bools | None] = {"": None}
        if "run" in self.roles:
            runs = rows_of_each(self.role("run"), kept, "run")
            by_run = {f" ({self.roles['run']} {run})": own for run, own in runs.items()}
        members = []
        for (model, of_model), (run, of_run) in product(by_model.items(), by_run.items()):
            own = of_run if of_model is None else of_model if of_run is None else of_model & of_run
            if own is None or not run or (own if kept is None else own & kept).any():
                member = self._only(
                    own, (self.name if of_model is None else f"model {model!r}") + run
                )
                member.stem, member.run = model, run
                members.append((model + run, member))
        return members

    def _only(self, own: Bools | None, name: str) -> "Member":
        """Before the join, since an id's other lines may hold other answers."""
        member, lines = copy(self), own
        member.name = name
        if self.lines_left_out:
            kept, gaps = self.fetcher.kept, self.ids.missing()
            assert kept is not None
            lines = kept if own is None else own & kept
            if gaps is not None:
                known = kept | ~gaps
                own = known if own is None else own & known
            member.all_ids = self.ids if own is None else self.ids.take(numbers_of(own))
        if lines is not None:
            member.lines = rows = numbers_of(lines)
            loaded, member.fetcher = self.fetcher.loaded, copy(self.fetcher)
            member.fetcher.loaded = Loaded(
                {name: column.take(rows) for name, column in loaded.labels.items()},
                {name: column.take(rows) for name, column in loaded.numbers.items()},
            )
            member.ids = self.ids.take(rows)
        if not self.lines_left_out:
            member.all_ids = member.ids
        require_filled(member.ids, "Give each an id.")
        for key in self.roles:
            if key != "model":
                require_filled(member.role(key))
        return member

    def _repeated_ids(self) -> list[Note]:
        """The hint at groups, from one line of each id: its other lines repeat it by design."""
        head, loaded = np.arange(min(len(self.ids), SAMPLE_ROWS)), self.fetcher.loaded
        ids = rows_at(fingerprints(self.ids), head)
        if self.fetcher.kept is not None:
            ids = ids[rows_at(self.fetcher.kept, head)]
        firsts = np.unique(ids, return_index=True)[1]
        samples = {name: s[firsts] for name, s in loaded.samples.items() if len(s) == len(ids)}
        return repeated_ids(replace(loaded, samples=samples))

    @property
    def width(self) -> int:
        numbers = self.fetcher.loaded.numbers.values()
        return len(self.fetcher.loaded.labels) + sum(math.prod(c.values.shape[1:]) for c in numbers)
