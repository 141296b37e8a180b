"""Wording that errors and notes share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

_on_command_line = ContextVar("on_command_line", default=False)


class Note(NamedTuple):
    """Something the reader should know. Programs match on `code`; `text` may be reworded."""

    code: str
    text: str


@contextmanager
def command_line_wording() -> Iterator[None]:
    """Within this block, messages spell options as flags."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def option(name: str, value: object = None) -> str:
    """An option as this caller would type it: `pos_label='sick'` or `--pos-label sick`."""
    if not _on_command_line.get():
        return name if value is None else f"{name}={value!r}"
    import shlex

    flag = "--" + name.replace("_", "-")
    if value is None or value is True:
        return flag
    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items()]
    words = value if isinstance(value, list | tuple) else [value]
    return " ".join([flag, *(shlex.quote(str(word)) for word in words)])


def listing(items: Sequence[object], most: int = 6, more: int = 0) -> str:
    """`'a', 'b' and 'c'`, cut short with a count of the rest and of `more` that are not given."""
    shown = [_shortened(repr(item)) for item in items[:most]]
    return _and(shown, len(items) - len(shown) + more)


def joined(names: Sequence[object], most: int = 4) -> str:
    """`a, b and c`, cut short likewise."""
    return _and([str(name) for name in names[:most]], len(names) - most)


def _and(shown: list[str], rest: int) -> str:
    if rest > 0:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """`1 row` or `2,315 rows`."""
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def suggestion(typed: str, known: Iterable[str]) -> str:
    """` Did you mean 'label'?`, or nothing if no known name is near."""
    import difflib

    by_folded = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(typed.casefold()[:200], by_folded, n=1)
    return f" Did you mean {by_folded[near[0]]!r}?" if near else ""


def _shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
