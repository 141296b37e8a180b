"""The templates, set up so that users' text can only ever be text."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from surescore.render.html.fitting import shape
from surescore.results.text import printable

_LONGEST_UNBROKEN = 24
_UP_TO_A_JOINT = re.compile(r".*?\S{6}[_@](?=\w)|.+")
_UP_TO_A_CUT = re.compile(r".*?\S{20}(?=\S{16})|.+")


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(asset),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_spelt_out,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["breakable"] = _breakable
    environment.filters["shape"] = shape
    return environment


def _spelt_out(value: object) -> object:
    """Escaping leaves control characters and direction overrides at work, so spell them out."""
    return value if isinstance(value, Markup) else printable(value)


def _breakable(text: str) -> Markup:
    """A long name may wrap at its joints, and is cut in the middle only where it has none."""
    text = printable(text)
    is_long = max(map(len, text.split(" "))) > _LONGEST_UNBROKEN
    pieces = _UP_TO_A_JOINT.findall(text) if is_long else [text]
    return Markup("<wbr>").join(part for piece in pieces for part in _UP_TO_A_CUT.findall(piece))
