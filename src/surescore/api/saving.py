"""A call with `save_rows`, whose tables stay open until its rows have been written."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from surescore.data.dataset import Dataset
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs import InputOptions
from surescore.io.saving.picking import in_fixed_order
from surescore.io.sources import paths_in
from surescore.messages import listing, option
from surescore.pipeline.options import Options
from surescore.pipeline.reporting.draft import Draft
from surescore.pipeline.run import assess
from surescore.pipeline.saved_rows import save_rows
from surescore.results.files import ROW_SUFFIXES, checked_destination


def assess_and_save(
    read: Callable[[InputOptions, Workspace], Dataset],
    inputs: InputOptions,
    options: Options,
    workspace: Workspace,
) -> Draft:
    if not isinstance(wanted := inputs.save_rows, str | os.PathLike):
        example = option("save_rows", "rows.csv")
        raise InputError(f"{listing([wanted])} is no path. Give one, as in {example}.")
    checked_destination(wanted, _paths_named(inputs.data), ROW_SUFFIXES)
    arguments = {each.name: getattr(inputs, each.name) for each in fields(inputs)}
    used_up: Any = {name: list(one) for name, one in arguments.items() if isinstance(one, Iterator)}
    sources: dict[str, Any] = {}
    data = in_fixed_order(inputs.data, workspace)
    dataset = read(replace(inputs, **used_up | {"data": data, "sources": sources}), workspace)
    path = checked_destination(wanted, dataset.paths, ROW_SUFFIXES)  # now with those in folders
    draft = assess(dataset, options)
    save_rows(path, dataset, sources, draft, workspace)
    return draft


def _paths_named(data: Any) -> list[str]:
    if not isinstance(data, Mapping):
        return ["/dev/stdin" if path == "-" else path for path in paths_in(data) or ()]
    entries = (entry for entry in data.values() if isinstance(entry, str | os.PathLike))
    return [path for entry in entries for path in _paths_named(entry)]
