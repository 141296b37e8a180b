"""Which of the paths given are logs, and of which tool."""

import os
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from surescore.errors import InputError
from surescore.io.folders import walk
from surescore.io.logs.log import blocks
from surescore.io.sources import paths_in

TIME = r"\d{4}-\d\d-\d\dT[-+.:\d]+"
"""As the tools put it in a file's name."""

# By name first, so that an empty or damaged log is refused and not passed over.
_NAMES = {
    "eval": re.compile(r".*\.eval"),
    "lm_eval": re.compile(rf"samples_.+_{TIME}\.jsonl(\.gz)?"),
    "inspect": re.compile(rf"{TIME}_.+_\w{{22}}\.json"),
}
_STARTS = {
    "lm_eval": re.compile(rb'\{\s*"doc_id":[^,]*,\s*"doc":.*"filtered_resps":', re.DOTALL),
    "inspect": re.compile(rb'(?=.*"eval":\s*\{)(?=.*"task_version":)(?=.*"run_id":)\{', re.DOTALL),
    "promptfoo": re.compile(
        rb'(?=.*"results":\s*\{)(?=.*"(evalId|promptIdx|testPassCount)":)\{', re.DOTALL
    ),
}
_RESULTS = re.compile(rf"results_{TIME}\.json")


class Found(NamedTuple):
    format: str
    given: str
    """The path given that led to it: itself, or a folder."""
    key: str | None
    """The name that a dict gave that path."""


def find_logs(data: Any, even_tables: bool) -> dict[str, Found]:
    """Each log that the `data` argument names, once, in the order given.

    JSON Lines that are named file by file are also plain tables, and count only with `even_tables`.
    """
    found: dict[str, tuple[str, Found]] = {}
    others = []
    is_named = isinstance(data, Mapping)
    if is_named and not all(isinstance(entry, str | os.PathLike) for entry in data.values()):
        return {}
    for key, entry in data.items() if is_named else [(None, data)]:
        for given in paths_in(entry) or ():
            files = (
                [path for path, _ in walk(given, {}, set())] if os.path.isdir(given) else [given]
            )
            logs = {path: kind for path in files if (kind := _format_of(path))}
            for path, kind in logs.items():
                each = Found(kind, given, None if key is None else str(key))
                found.setdefault(os.path.realpath(path), (path, each))
            others += [] if logs else [(given, files)]
    if not even_tables and all(
        each.format == "lm_eval" and each.given == path for path, each in found.values()
    ):
        return {}
    for given, files in others:
        if not any(_RESULTS.fullmatch(os.path.basename(path)) for path in files):
            if found:
                raise InputError(f"{given} holds no log, unlike the other paths. Leave it out.")
        elif os.path.isdir(given) or not found:
            raise InputError(
                f"{given} holds the totals of lm-evaluation-harness, but not its samples. Run it "
                "with --log_samples, and name the folder."
            )
    return dict(found.values())


def _format_of(path: str) -> str | None:
    name = os.path.basename(path)
    if kind := next((kind for kind, shape in _NAMES.items() if shape.fullmatch(name)), None):
        return kind
    # Not a pipe, which a look would drain.
    if name.lower().removesuffix(".gz").endswith((".json", ".jsonl")) and os.path.isfile(path):
        with suppress(OSError, EOFError, zlib.error):  # Reading it as a table will say why.
            start = next(blocks(path), b"").lstrip(b"\xef\xbb\xbf \t\r\n")
            kinds = ["lm_eval"] if ".jsonl" in name.lower() else ["inspect", "promptfoo"]
            return next((kind for kind in kinds if _STARTS[kind].match(start)), None)
    return None
