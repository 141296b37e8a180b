"""What has been released stays. `public_interface.txt` has a line for each thing to rely on.

`make pin` adds the new lines to it, and never takes one away.
"""

import inspect
from functools import cache
from pathlib import Path

from support.every_report import report_of

import surescore as ss
from surescore.cli import app, verbs
from surescore.metrics.registry import METRICS
from surescore.names import SYNONYMS
from surescore.render.plots import KINDS

PIN = Path(__file__).with_name("public_interface.txt")
REPORTS = "two_models sliced multi_label reports cross_validate rank means dependence plan"
HOLDING_KEYS = {"data", "data.slices", "settings", "confusions.cells", "curves.points"}
"""Beside the lists of records. Other objects are keyed by the user's names."""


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


def stored_keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from stored_keys(item, path)
    elif isinstance(value, dict) and ("." not in path or path in HOLDING_KEYS):
        for key, item in value.items():
            yield f"key {path}.{key}" if path else f"key {key}"
            yield from stored_keys(item, f"{path}.{key}".lstrip("."))


@cache
def interface():
    return {
        *python_names(),
        *command_words(),
        *stored_keys([report_of(name).to_dict() for name in REPORTS.split()]),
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
