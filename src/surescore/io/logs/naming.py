"""The models' names, where several runs' logs name the same model."""

import os
import re
from collections.abc import Sequence

from surescore.io.logs.finding import TIME
from surescore.io.logs.log import Log
from surescore.io.sources import table_names

Names = dict[tuple[str, str], str]
"""By a log's path and its own name for a model."""


def model_names(logs: Sequence[Log], given: Sequence[str]) -> Names:
    """`given` has, for each log, the path given that led to it."""
    names = {(log.path, model): model for log in logs for model in log.models}
    folders = {root: {os.path.dirname(log.path) for log, own in zip(logs, given, strict=True) if own == root} for root in given}
    if len(folders) > 1 and all(log.named_by_folder for log in logs):
        if all(os.path.isdir(root) and len(within) == 1 for root, within in folders.items()):
            return dict(zip(names, _short(list(map(_folder_named, given))), strict=True))
    models = set(names.values())
    for model in models:
        own = [(log, root) for log, root in zip(logs, given, strict=True) if model in log.models]
        runs = _runs(own)
        if len(set(runs)) > 1:
            for (log, _), run in zip(own, _short(runs), strict=True):
                names[log.path, model] = run if len(models) == 1 else f"{run}/{model}"
    return names


def _runs(logs: Sequence[tuple[Log, str]]) -> list[str]:
    """For each log of one model a path that stands for its run: as few runs as leave each at
    most one log of a task."""
    first_of_run: dict[tuple[str, str], str] = {}
    ways = []
    for log, root in logs:
        folder = os.path.dirname(log.path)
        if os.path.isdir(root):
            typed = _folder_named(root)
        else:  # A name that the tool made up says less than the folder's.
            typed = _folder_named(folder) if re.search(TIME, os.path.basename(root)) else root
        own = os.path.join(folder, f"{log.run}.json") if re.fullmatch(TIME, log.run) else log.path
        run = first_of_run.setdefault((folder, log.run), own)
        ways.append(("", typed, _folder_named(folder), run, log.path))
    tasks = [log.task for log, _ in logs]
    apart = [way for way in zip(*ways, strict=True) if len(set(zip(way, tasks, strict=True))) == len(logs)]
    return list(min(apart, key=lambda way: len(set(way))))


def _folder_named(folder: str) -> str:
    """As a file, since what follows a dot in a folder's name is no suffix."""
    return os.path.abspath(folder) + ".json"


def _short(paths: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(paths))
    return list(map(dict(zip(distinct, table_names(distinct), strict=True)).__getitem__, paths))
