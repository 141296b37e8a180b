"""The models' names, where the logs of several runs name the same model."""

import os
import re
from collections.abc import Mapping, Sequence

from surescore.io.logs.finding import TIME
from surescore.io.logs.log import Log
from surescore.io.sources import table_names

Names = dict[tuple[str, str], str]
"""By a log's path and its own name for a model."""


def model_names(logs: Sequence[Log], given: Mapping[str, str], keys: Mapping[str, str]) -> Names:
    """By each log's path, `given` has the path that led to it, and `keys` any name in a dict."""
    keys = keys or _folders_given(logs, given)
    names = {(log.path, model): model for log in logs for model in log.models}
    for key in set(keys.values()):
        own = {pair: model for pair, model in names.items() if keys[pair[0]] == key}
        is_one = len(set(own.values())) == 1
        names |= {pair: key if is_one else f"{key}/{model}" for pair, model in own.items()}
    by_path, shared = {log.path: log for log in logs}, dict(names)
    for name in (distinct := set(shared.values())):
        pairs = [pair for pair in shared if shared[pair] == name]
        runs = _runs([by_path[path] for path, _ in pairs], given)
        if len(set(runs)) > 1:
            for pair, run in zip(pairs, _short(runs), strict=True):
                names[pair] = run if len(distinct) == 1 else f"{run}/{name}"
    return names


def _folders_given(logs: Sequence[Log], given: Mapping[str, str]) -> dict[str, str]:
    """If only folders name the models, those that were typed do, where each holds one model."""
    within = {(given[log.path], os.path.dirname(log.path)) for log in logs}
    roots = set(given.values())
    are_folders = all(log.named_by_folder for log in logs) and all(map(os.path.isdir, roots))
    if are_folders and len(within) == len(roots) > 1:
        return dict(zip(given, _short([*map(_as_file, given.values())]), strict=True))
    return {}


def _runs(logs: Sequence[Log], given: Mapping[str, str]) -> list[str]:
    """For each log of one model, a path that stands for its run: as few runs as leave each with
    at most one log of a task."""
    first_of_run: dict[tuple[str, str], str] = {}
    ways = []
    for log in logs:
        folder, typed = os.path.dirname(log.path), given[log.path]
        if os.path.isdir(typed):
            typed = _as_file(typed)
        elif re.search(TIME, os.path.basename(typed)):  # A name that the tool made up says little.
            typed = _as_file(folder)
        run = _as_file(os.path.join(folder, log.run)) if re.fullmatch(TIME, log.run) else log.path
        run = first_of_run.setdefault((folder, log.run), run)
        ways.append(("", typed, _as_file(folder), run, log.path))
    tasks = [log.task for log in logs]
    enough = [
        way for way in zip(*ways, strict=True) if len({*zip(way, tasks, strict=True)}) == len(logs)
    ]
    return list(min(enough, key=lambda way: len(set(way))))


def _as_file(folder: str) -> str:
    """With a suffix to lose, since what follows a dot in a folder's name is part of it."""
    return os.path.abspath(folder) + ".json"


def _short(paths: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(paths))
    names = dict(zip(distinct, table_names(distinct), strict=True))
    return [names[path] for path in paths]
