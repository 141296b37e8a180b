"""The reference as blocks of Markdown, from the registry, the docstrings and the flags."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from cyclopts import Argument

import surescore
from surescore.cli.app import application, commands
from surescore.metrics.registry import METRICS
from surescore.names import SYNONYMS
from surescore.pipeline.combinations import RESTRICTIONS

_NEEDS = {
    "labels": "From predicted labels",
    "scores": "From scores",
    "probabilities": "From probabilities",
    "numbers": "From predicted numbers",
}


def metrics() -> Iterator[str]:
    for needs, heading in _NEEDS.items():
        yield f"## {heading}"
        for metric in (each for each in METRICS.values() if each.needs == needs):
            yield f"### `{metric.name}`"
            yield from _docstring(metric.doc)
            averages = metric.averages if metric.per_class else ()
            synonyms = [other for other, name in SYNONYMS.items() if name == metric.name]
            facts = {
                "Range": metric.range_text,
                "Better": metric.better,
                "No skill": metric.chance_text,
                "Averages": _as_code(f"_{each}" for each in averages),
                "Also called": _as_code(synonyms),
            }
            yield " ".join(f"*{name}:* {fact}." for name, fact in facts.items() if fact)


def python() -> Iterator[str]:
    named = {name: getattr(surescore, name) for name in surescore.__all__}
    for heading, is_kind in ("Functions", inspect.isfunction), ("Classes", inspect.isclass):
        yield f"## {heading}"
        for name, value in named.items():
            if is_kind(value):
                yield from _described(name, value, "###")
    for module in surescore.information, surescore.sklearn:
        yield f"## `{module.__name__}`"
        yield from _docstring(module.__doc__)
        for name in module.__all__:
            yield from _described(name, getattr(module, name), "###")


def flags() -> Iterator[str]:
    app = application(commands())
    for command, function in commands().items():
        yield f"## `surescore {command}`"
        yield _escaped(inspect.getdoc(function).partition("\n")[0])
        arguments = app[command].assemble_argument_collection(parse_docstring=True)
        yield _table(("Flag", "Meaning"), (_flag(each) for each in arguments if each.show))


def _flag(argument: Argument) -> tuple[str, str]:
    meaning = _escaped(argument.parameter.help or "")
    if choices := argument.get_choices():
        meaning += f" One of {_as_code(choices)}."
    if type(default := argument.field_info.default) in (int, float, str):
        meaning += f" Default: `{default}`."
    return _as_code(argument.names), meaning


def combinations() -> Iterator[str]:
    def spelled(names: Iterable[str]) -> list[str]:
        return [name if " " in name else f"`{name}`" for name in names]

    for outcome, heading in ("refused", "Refused"), ("noted", "Without effect"):
        yield f"## {heading}"
        rows = [
            (
                f"{', '.join(spelled(each.options))} **{each.when}** "
                + " or ".join(spelled(each.others)),
                re.sub("[{}]", "`", each.reason),
            )
            for each in RESTRICTIONS
            if each.outcome == outcome
        ]
        yield _table(("Options", "Why, and what to do"), rows)


def _as_code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


PARTS = {"metrics": metrics, "python": python, "flags": flags, "combinations": combinations}


def _described(name: str, value: Any, heading: str) -> Iterator[str]:
    yield f"{heading} `{name}`"
    # A class that explains no arguments is one that the verbs return, not one to call.
    if inspect.isfunction(value) or "\n    Args:" in (value.__doc__ or ""):
        yield f"```python\n{_signature(name, value)}\n```"
    yield from _docstring(value.__doc__)
    if not inspect.isclass(value):
        return
    if attributes := list(_attributes(value)):
        yield _table(("Attribute", "Meaning"), attributes)
    for member, function in vars(value).items():
        if inspect.isfunction(function) and not member.startswith("_"):
            yield from _described(f"{name}.{member}", function, heading + "#")


def _attributes(kind: type) -> Iterator[tuple[str, str]]:
    """The public fields and properties that have a docstring."""
    # A class may give `surescore` as its module, for pickles. Its methods give their own.
    module = inspect.getmodule(kind.__repr__) or inspect.getmodule(kind)
    nodes = ast.parse(inspect.getsource(module)).body
    (body,) = (node.body for node in nodes if getattr(node, "name", "") == kind.__name__)
    documented = {
        field.target.id: text.value.value
        for field, text in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    documented |= {n: p.__doc__ for n, p in vars(kind).items() if isinstance(p, property)}
    for name, text in documented.items():
        if text and not name.startswith("_"):
            yield f"`{name}`", _escaped(text)


def _signature(name: str, function: Any) -> str:
    """Without types, most of which are `Any`."""
    signature = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    text = name + str(inspect.Signature(parameters))
    return re.sub(r"(.{1,76})(?:, |$)", r"\1,\n    ", text).removesuffix(",\n    ")


def _docstring(text: str | None) -> Iterator[str]:
    for paragraph in inspect.cleandoc(text or "").split("\n\n"):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif paragraph.startswith(("Args:", "Attributes:")):
            entries = re.findall(r"^ {4}([\w, ]+): (.*(?:\n {8}.*)*)", paragraph, re.M)
            kind = "Argument" if paragraph.startswith("Args:") else "Attribute"
            yield _table((kind, "Meaning"), ((f"`{n}`", _escaped(t)) for n, t in entries))
        else:
            yield _escaped(paragraph)


def _escaped(text: str) -> str:
    """Outside backticks a docstring is plain text, in which `<k>` and `p_*` mean no markup."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([*|\[\]])", r"\\\1", part).replace("<", "&lt;") for part in parts[::2]]
    return "`".join(parts)


def _table(header: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    lines = [header, ("---", "---"), *rows]
    return "\n".join(f"| {' | '.join(' '.join(cell.split()) for cell in line)} |" for line in lines)
