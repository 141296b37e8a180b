"""Logs as a table. Importing this imports DuckDB."""

import os
from collections.abc import Callable, Mapping

from surescore.engines.workspace import Workspace
from surescore.io.files.database import Database
from surescore.io.files.stack import FileStack
from surescore.io.logs.finding import Found
from surescore.io.logs.inspect_ai import read_eval, read_json
from surescore.io.logs.lm_eval import read_lm_eval
from surescore.io.logs.log import Log, explained
from surescore.io.logs.naming import model_names
from surescore.io.logs.promptfoo import read_promptfoo
from surescore.io.logs.rows import LogRows
from surescore.progress import meanwhile

_READERS: dict[str, Callable[[str], Log]] = {
    "lm_eval": read_lm_eval,
    "eval": read_eval,
    "inspect": read_json,
    "promptfoo": read_promptfoo,
}
_SYNONYMS = {"doc_id": "id", "epoch": "attempt"}
"""The tools' own words."""


class LogTable(FileStack):
    """It lasts as long as the workspace."""

    def __init__(self, found: Mapping[str, Found], workspace: Workspace) -> None:
        logs: list[Log] = []
        with meanwhile("Checking the logs", lambda: 100 * len(logs) / len(found) or -1):
            for path, each in found.items():
                with explained(path):
                    logs.append(_READERS[each.format](path))
        given = {path: each.given for path, each in found.items()}
        keys = {path: each.key for path, each in found.items() if each.key is not None}
        names = model_names(logs, given, keys)
        self.rows = LogRows(logs, names, Database(workspace, workspace.budget))
        super().__init__([self.rows], workspace)
        described = ("task", "target", "prompt", "description", "doc", "metadata", "vars")
        self.outcomes = [name for name in self.columns if name.split(".")[0] not in described]
        self.paths = tuple(map(os.path.abspath, found))

    def matching(self, typed: str) -> list[str]:
        return super().matching(_SYNONYMS.get(typed, typed))

    def find(self, typed: str, argument: str | None = None) -> str:
        return super().find(_SYNONYMS.get(typed, typed), argument)
