"""Each verb as a command. Its flags are read off its signature, so the two cannot drift apart."""

import gc
import glob
import inspect
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import surescore
from surescore.cli.flags import FILES, FLAGS, OF_ONE_VERB, OUTPUT_FLAGS, restored, takes_one_word
from surescore.cli.output import Outputs
from surescore.errors import InputError
from surescore.messages import listing
from surescore.results import Report, load

VERBS = {
    "evaluate": (
        "test.csv --y-true label --y-score risk --pos-label sick",
        "test.csv --y-true label --y-pred guess --by site",
        "test.csv --y-true price --y-pred guess --target numbers",
        "--counts '90,5;2,8' --require 'recall>=0.7'",
    ),
    "compare": (
        "test.csv --y-true label --y-score old new --groups patient",
        "old.csv new.csv --id case --y-true label --y-pred guess",
        "test.csv --y-pred old new --baseline old -o report.html",
    ),
    "rank": ("results.csv --task dataset",),
    "means": (
        "grades.csv --values prompt_a prompt_b --bounds 1 5",
        "old_logs/ new_logs/ --by task --save-rows changed.csv",
    ),
    "dependence": ("patients.csv --x age --y risk",),
    "plan": (
        "accuracy --expected 0.9 --margin 0.02",
        "accuracy --expected 0.9 --difference 0.02",
    ),
}
"""The verbs, each with the examples that its help opens with."""
EXIT_STATUSES = {None: 0, "pass": 0, "fail": 1, "undecided": 3}

_Parameter = inspect.Parameter
_COLUMN_LISTS = ("y_true", "y_pred", "y_score", "values", "proxy", "id")
_TABLE_FILE = re.compile(r"(?i)^~|\.(csv|tsv|txt|parquet|pq|jsonl?|ndjson|xlsx|eval|gz)$")
_NAMED_TABLE = re.compile(r"[^-=][^=]*=.*;.*", re.DOTALL)
_START_OF_A_REPORT = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"verdict"')


def examples(verb: str) -> list[str]:
    return [f"surescore {verb} {words}" for words in VERBS[verb]]


def with_one_flag_a_column(words: Sequence[str]) -> list[str]:
    """`--y-true a b` as `--y-true a --y-true b`, unless `b` is a file, which may follow a flag."""
    if not words or words[0] not in VERBS or words[0] == "plan":
        return list(words)
    spread, flag, values = [], "", 0
    for word in _with_tables_joined(words):
        if word.startswith("-") and word != "-":
            flag, equals, _ = word.partition("=")
            values = len(equals)
        elif (values := values + 1) > 1 and not _may_be_a_file(word):
            if flag in ("--y-true", "--id"):
                spread.append(flag)
            elif takes_one_word(flag[2:].replace("-", "_")):
                raise InputError(
                    f"{flag} takes one value, and {word!r} after it is no file. Leave it out, or "
                    "if they are one value with a space, put it in quotes."
                )
        spread.append(word)
    return spread


def _with_tables_joined(words: Sequence[str]) -> list[str]:
    """Named tables in several words, or after several --counts, as the flag's one value."""
    joined: list[str] = []
    for word in words:
        flag = len(joined) - 2 - (joined[-1:] == ["--counts"])
        if flag >= 0 and joined[flag] == "--counts" and _NAMED_TABLE.fullmatch(word):
            joined[flag + 1 :] = [f"{joined[flag + 1]} {word}"]
        else:
            joined.append(word)
    return joined


def _may_be_a_file(word: str) -> bool:
    return word == "-" or bool(_TABLE_FILE.search(word) or glob.glob(word) or os.path.exists(word))


def command(name: str, typed: Sequence[str]) -> Callable[..., int]:
    """The function that Cyclopts parses for and then runs. Its report records `typed`."""
    verb: Callable[..., Report] = getattr(surescore, name)
    parameters = _parameters(verb)
    reads_files = "files" in parameters

    def run(
        *words: str,
        json: bool = False,
        output: Sequence[str] = (),
        plot: Sequence[str] = (),
        **flags: Any,
    ) -> int:
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        files = restored(list(words)) if reads_files else []
        keywords = {flag: _keyword(flag, restored(value)) for flag, value in flags.items()}
        outputs = Outputs.checked(json, restored(list(output)), restored(list(plot)), files)
        outputs.check_apart_from(keywords.get("save_rows"))
        report = _on_files(verb, files, keywords) if reads_files else verb(*words, **keywords)
        settings = report.settings | {"command": shlex.join(["surescore", *typed])}
        outputs.deliver(replace(report, settings=settings))
        return EXIT_STATUSES[report.status]

    summary = (inspect.getdoc(verb) or "").partition("?")[0] + "?"
    run.__doc__ = "\n".join([summary, "", "For example:", *(f"  {e}" for e in examples(name))])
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
        flag = OF_ONE_VERB.get((verb.__name__, name), FLAGS[name])
        found[name] = parameter.replace(kind=kind, annotation=flag)
    for name, default in {"json": False, "output": None, "plot": None}.items():
        found[name] = _Parameter(
            name, _Parameter.KEYWORD_ONLY, default=default, annotation=OUTPUT_FLAGS[name]
        )
    return found


def _keyword(flag: str, value: Any) -> Any:
    """A flag's words as the verb takes them."""
    if flag in _COLUMN_LISTS and len(value) == 1:
        return value[0]
    if flag == "anytime":
        return value[-1] if value else True
    if flag == "search":
        return value or True
    if flag == "cost":
        return _costs(value)
    return value


def _costs(words: list[str]) -> dict[str, str]:
    pairs = [word.partition("=") for word in words]
    costs = {kind: cost for kind, _, cost in pairs if kind and cost}
    if len(costs) < len(words):
        raise InputError(
            f"--cost takes each kind of mistake once, with a number or a column, as in "
            f"--cost fp=5 fn=amount, not {' '.join(words)!r}."
        )
    return costs


def _on_files(verb: Callable[..., Report], files: list[str], keywords: dict[str, Any]) -> Report:
    if not files:
        if "counts" not in keywords:
            raise InputError(
                "No file was given. Files come first, before any flag: "
                + examples(verb.__name__)[0]
            )
        text = keywords["counts"]
        is_named = "=" in text and verb.__name__ == "compare"
        return verb(**keywords | {"counts": _named_matrices(text) if is_named else _matrix(text)})
    if reports := [file for file in files if _is_report(file)]:
        if verb.__name__ != "compare" or reports != files or "y_true" in keywords:
            raise InputError(
                f"{reports[0]!r} is a saved report, not a table of rows. "
                "Open it with surescore show, or set several against each other: "
                "surescore compare a.json b.json"
            )
        return verb(_reports(files), **keywords)
    return verb(data=files[0] if len(files) == 1 else files, **keywords)


def _named_matrices(text: str) -> dict[str, list[list[float]]]:
    before, *parts = re.split(r"([^\s=;]+)\s*=", text)
    names, matrices = parts[::2], parts[1::2]
    if before.strip() or len(set(names)) < max(len(names), 1):
        raise InputError(
            "--counts takes each table once, after a name with no space in it: "
            "--counts 'old=90,5;2,8' 'new=92,3;2,8'."
        )
    return {name: _matrix(matrix) for name, matrix in zip(names, matrices, strict=True)}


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
    """Named as joined files are, and in the order given."""
    from surescore.io.sources import table_names

    return dict(zip(table_names(files), map(load, files), strict=True))
