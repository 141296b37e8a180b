"""The formats of saved files, and writing a file without ever damaging one."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from surescore.errors import InputError

_WRITERS = {
    ".html": "surescore.render.html:page",
    ".json": "surescore.results.document:json_text",
    ".csv": "surescore.results.tidy:csv_text",
    ".md": "surescore.render.markdown:markdown",
    ".tex": "surescore.render.latex:latex",
}
"""Each format's function from a report to text. It is imported only when it is used."""
REPORT_SUFFIXES = tuple(_WRITERS)
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
ROW_SUFFIXES = (".csv", ".parquet")


def writer(suffix: str) -> Callable[[Any], str]:
    """The function that writes a report in the format of this suffix."""
    from pkgutil import resolve_name

    function: Callable[[Any], str] = resolve_name(_WRITERS[suffix.lower()])
    return function


def checked_destination(
    path: str | os.PathLike[str], inputs: Iterable[str], suffixes: Sequence[str] = REPORT_SUFFIXES
) -> Path:
    """The path, if a file of one of these formats can be saved there without replacing an input."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in suffixes:
        known = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        problem = f"the name must end in {known}, which chooses the format"
    elif not os.path.isdir(target.parent):
        problem = f"there is no folder {str(target.parent)!r}"
    elif os.path.isdir(target):
        problem = "it is a folder"
    elif any(_same_file(target, source) for source in inputs):
        problem = "it is one of the input files. Choose another name"
    elif not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
        problem = "there is no permission to write there"
    else:
        return target
    raise InputError(f"Cannot save to {os.fspath(path)!r}: {problem}.")


def write_whole(path: Path, content: str | bytes) -> None:
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file beside the path, which is renamed to it only if the block succeeds."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    temporary = target.with_name(f".surescore-{os.urandom(6).hex()}.tmp")
    try:
        temporary.touch(exist_ok=False)
        with suppress(FileNotFoundError):  # A private report stays private.
            temporary.chmod(target.stat().st_mode)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot save to {str(path)!r}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _same_file(first: Path, second: str) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False
