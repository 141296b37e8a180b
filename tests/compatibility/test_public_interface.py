"""What has been released stays. `public_interface.txt` has a line for each thing to rely on.

`make pin` adds the new lines to it, and never takes one away.
"""

import inspect
import re
from functools import cache
from pathlib import Path
from typing import get_args, get_type_hints, is_typeddict

from support.every_report import report_of

import surescore as ss
from surescore.cli import app, verbs
from surescore.metrics.registry import METRICS
from surescore.names import SYNONYMS
from surescore.render.plots import KINDS
from surescore.results.schema import Document

PIN = Path(__file__).with_name("public_interface.txt")


def python_names():
    for module in ss, ss.information, ss.sklearn:
        yield f"module {module.__name__}"
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    report = report_of("two_models")
    for returned in report.confusion("new"), report.curve("roc", "new"):
        yield from members(type(returned).__name__, returned)


def described(name, thing):
    if not inspect.ismodule(thing):
        yield f"name {name}"
    if inspect.isclass(thing):
        yield from (f"base {name} {base.__name__}" for base in thing.__mro__[1:-1])
        yield from members(name, thing)
    # A report is made by the verbs, so its constructor is free to change.
    if inspect.isfunction(thing) or thing in (ss.Estimate, ss.Accumulator):
        parameters = inspect.signature(thing).parameters.values()
        for place, each in enumerate(each for each in parameters if each.name != "self"):
            where = "keyword" if each.kind is each.KEYWORD_ONLY else f"place {place}"
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"parameter {name}({each.name}{default}) {where}"


def members(name, thing):
    kind = thing if inspect.isclass(thing) else type(thing)
    fields = getattr(thing, "__dataclass_fields__", vars(thing))
    for member in {*vars(kind), *fields}:
        if not member.startswith("_"):
            yield from described(f"{name}.{member}", getattr(kind, member, None))


def command_words():
    commands = app.commands()
    application = app.application(commands)
    for command in commands:
        yield f"command {command}"
        for argument in application[command].assemble_argument_collection():
            yield from (f"flag {command} {name}" for name in argument.names if name[0] == "-")
    yield from (f"exit {status} {code}" for status, code in verbs.EXIT_STATUSES.items())


def stored_keys(kind=Document, path=""):
    for held in get_args(kind):
        yield from stored_keys(held, path)
    for key, held in get_type_hints(kind).items() if is_typeddict(kind) else ():
        yield f"key {path}{key}"
        yield from stored_keys(held, f"{path}{key}.")


def curve_keys():
    for name in "two_models", "sliced", "cross_validate":
        for curve in report_of(name).to_dict()["curves"]:
            yield from (f"key curves.points.{key}" for key in curve["points"])


def note_codes():
    for path in Path(ss.__file__).parent.rglob("*.py"):
        for code in re.findall(r'\bNote\(\s*"(\w+)"', path.read_text(encoding="utf-8")):
            yield f"note {code}"


@cache
def interface():
    return {
        *python_names(),
        *command_words(),
        *stored_keys(),
        *curve_keys(),
        *note_codes(),
        *(f"metric {name}" for name in [*METRICS, *SYNONYMS]),
        *(f"plot {kind}" for kind in KINDS),
    }


def pinned():
    return set(PIN.read_text().splitlines())


def test_nothing_public_is_removed_renamed_or_changed():
    assert sorted(pinned() - interface()) == [], "Users rely on these. Put them back."


def test_everything_public_is_pinned():
    mend = "If these are here to stay, run: make pin"
    assert sorted(interface() - pinned()) == [], mend


if __name__ == "__main__":
    PIN.write_text("".join(f"{line}\n" for line in sorted(pinned() | interface())))
