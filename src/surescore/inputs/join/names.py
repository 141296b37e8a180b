"""Which of the joined tables a name such as `target` or `solution.target` means."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from surescore.inputs.request import ModelRequest, Request, names_in
from surescore.io.tables import Header, Table, split_qualified


class Qualified(Header):
    """One joined table's header, which also knows its columns as `table.column`."""

    def __init__(self, key: str, tables: Mapping[str, Table]) -> None:
        self.key, self.table, self._tables = key, tables[key], tables
        self.name, self.columns, self.paths = self.table.name, self.table.columns, self.table.paths

    def split(self, typed: str) -> tuple[str | None, str]:
        """The table that a name picks, if any, and the rest. A column with a dot comes first."""
        if any(table.has(typed) for table in self._tables.values()):
            return None, typed
        return split_qualified(typed, self._tables)

    def matching(self, typed: str) -> list[str]:
        key, name = self.split(typed)
        return self.table.matching(name) if key in (None, self.key) else []

    def fields_of(self, typed: str) -> list[str]:
        key, name = self.split(typed)
        return self.table.fields_of(name) if key in (None, self.key) else []

    def own_request(self, request: Request) -> tuple[Request, list[int]]:
        """What this table holds of the request, by its own names; and which models those are.

        A column that the truth names with its table is no model's answers, nor the reverse.
        """
        as_truth = self._picked([request.truth])
        as_answers = self._picked([spec for model in request.models for spec in model[1:]])

        def held(specs: Mapping[str, Any]) -> dict[str, Any]:
            return {
                key: self._own(spec)
                for key, spec in specs.items()
                if self._holds(spec, as_answers if key == "y_true" else set())
            }

        models = {
            at: ModelRequest(model.name, *map(self._own, model[1:]))
            for at, model in enumerate(request.models)
            if any(self._holds(spec, as_truth) for spec in model[1:])
        }
        labels, amounts = held(request.labels), held(request.amounts)
        own = replace(request, labels=labels, amounts=amounts, models=list(models.values()))
        return own, list(models)

    def _picked(self, specs: list[Any]) -> set[str]:
        """The columns that these arguments name together with this table."""
        typed = [name for spec in specs for name in names_in(spec) or ()]
        return {one for name in typed if self.split(name)[0] for one in self.matching(name)}

    def _holds(self, spec: Any, of_others: set[str]) -> bool:
        found = [(self.split(name)[0], self.matching(name)) for name in names_in(spec) or ()]
        return any(columns and (key or of_others.isdisjoint(columns)) for key, columns in found)

    def _own(self, spec: Any) -> Any:
        if isinstance(spec, str):
            key, name = self.split(spec)
            return name if key == self.key else spec
        return None if spec is None else [self._own(name) for name in names_in(spec) or ()]


def answer_names(model: ModelRequest) -> list[str]:
    specs = model.y_pred, model.marks, model.y_score
    return [name for spec in specs for name in names_in(spec) or ()]
