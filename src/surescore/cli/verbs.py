"""Each verb as a command. Its flags are read off its signature, so the two cannot drift apart."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import surescore
from surescore.cli.flags import FILES, FLAGS, OUTPUT_FLAGS, STANDARD_INPUT
from surescore.cli.output import check_outputs, deliver
from surescore.errors import InputError
from surescore.messages import listing
from surescore.results import Report, load

VERBS = {
    "evaluate": "surescore evaluate test.csv --y-true label --y-score risk --pos-label sick",
    "compare": "surescore compare test.csv --y-true label --y-score old new --groups patient",
    "rank": "surescore rank results.csv --task dataset",
    "means": "surescore means grades.csv --values prompt_a prompt_b",
    "plan": "surescore plan accuracy --expected 0.9 --margin 0.02",
}
"""The verbs, each with the example that its help shows."""

_Parameter = inspect.Parameter
_COLUMN_LISTS = ("y_pred", "y_score", "values")
_START_OF_A_REPORT = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"verdict"')


def command(name: str) -> Callable[..., int]:
    """The function that Cyclopts parses for and then runs."""
    verb: Callable[..., Report] = getattr(surescore, name)
    parameters = _parameters(verb)
    reads_files = "files" in parameters

    def run(*words: str, json: bool = False, output: Sequence[str] = (), **flags: Any) -> int:
        files = _restored(list(words)) if reads_files else []
        keywords = {flag: _restored(value) for flag, value in flags.items()}
        outputs = _restored(list(output))
        check_outputs(outputs, files)
        report = _on_files(verb, files, keywords) if reads_files else verb(*words, **keywords)
        return deliver(report, outputs, as_json=json)

    summary = (inspect.getdoc(verb) or "").partition("\n\n")[0]
    run.__doc__ = f"{summary}\n\nFor example: {VERBS[name]}"
    run.__annotations__ = {key: parameter.annotation for key, parameter in parameters.items()}
    vars(run)["__signature__"] = inspect.Signature(list(parameters.values()))
    return run


def _parameters(verb: Callable[..., Report]) -> dict[str, _Parameter]:
    """The files in place of `data`, a flag for every other argument, and those for output."""
    own = dict(inspect.signature(verb).parameters)
    found = {}
    if own.pop("data", None):
        found["files"] = _Parameter("files", _Parameter.VAR_POSITIONAL, annotation=FILES)
    for name, parameter in own.items():
        kind = _Parameter.KEYWORD_ONLY if "files" in found else parameter.kind
        found[name] = parameter.replace(kind=kind, annotation=FLAGS[name])
    for name, default in {"json": False, "output": None}.items():
        found[name] = _Parameter(
            name, _Parameter.KEYWORD_ONLY, default=default, annotation=OUTPUT_FLAGS[name]
        )
    return found


def _on_files(verb: Callable[..., Report], files: list[str], keywords: dict[str, Any]) -> Report:
    for name in _COLUMN_LISTS:
        if len(keywords.get(name, ())) == 1:
            keywords[name] = keywords[name][0]
    if not files:
        if "counts" not in keywords:
            raise InputError(
                f"No file was given. Files come first, before any flag: {VERBS[verb.__name__]}"
            )
        return verb(**keywords | {"counts": _matrix(keywords["counts"])})
    if reports := [file for file in files if _is_report(file)]:
        if verb.__name__ != "compare" or reports != files or "y_true" in keywords:
            raise InputError(
                f"{reports[0]!r} is a saved report, not a table of rows. "
                "Reports can only be set against each other: surescore compare a.json b.json"
            )
        return verb(_reports(files), **keywords)
    return verb(data=files[0] if len(files) == 1 else files, **keywords)


def _matrix(text: str) -> list[list[float]]:
    rows = [re.split(r"\s*,\s*|\s+", row.strip()) for row in text.strip("; ").split(";")]
    try:
        matrix = [[float(cell) for cell in row] for row in rows]
    except ValueError:
        raise InputError(
            f"--counts {text!r} is not a matrix of counts. Write one like --counts '90,5;2,8', "
            "or give the file that holds this column."
        ) from None
    lengths = [len(row) for row in matrix]
    if set(lengths) != {len(matrix)}:
        raise InputError(
            f"--counts needs a square matrix, but the lengths of its rows are {listing(lengths)}. "
            "Put it in quotes, with ; between rows: --counts '90,5;2,8'."
        )
    return matrix


def _is_report(file: str) -> bool:
    path = Path(file)
    try:
        if path.suffix.lower() != ".json" or not path.is_file():  # Peeking would drain a pipe.
            return False
        with path.open("rb") as stream:
            return _START_OF_A_REPORT.match(stream.read(200)) is not None
    except OSError:
        return False  # The reader will say what is wrong with it.


def _reports(files: list[str]) -> dict[str, Report]:
    """Named by their stems, or by their paths if two stems are the same."""
    stems = {Path(file).stem: file for file in files}
    named = stems if len(stems) == len(files) else {file: file for file in files}
    return {name: load(named[name]) for name in sorted(named)}


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return [_restored(word) for word in value]
    return "-" if value == STANDARD_INPUT else value
