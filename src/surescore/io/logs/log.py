"""What the reader of each tool's logs gives: a `Log`, and then its samples one by one."""

import gzip
import json
import math
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile

from surescore.errors import InputError

MAX_SAMPLE = 200 * 10**6
"""In bytes of JSON. A sample is parsed whole, which takes a few times as much memory."""
BLOCK = 2**20
NO_FILTER = "none"


class Sample(NamedTuple):
    """One try of one model at one item."""

    model: str
    id: int | str
    attempt: int
    scores: Mapping[str, float | None]
    item: Any
    """What was asked. It should be equal wherever the task and the id are."""
    columns: Mapping[str, Any]
    """The prompt, the answer, and whatever else describes it."""
    error: str | None = None
    """Why a score is missing."""
    filter: str = NO_FILTER


@dataclass(kw_only=True)
class Log:
    """One file, as far as it is known before its samples are read."""

    path: str
    task: str
    models: Collection[str]
    run: str
    """Equal for the files that one run of the tool wrote."""
    size: int
    samples: Callable[[], Iterator[Sample]]
    figures: Mapping[tuple[str, str, str], float] = field(default_factory=dict)
    """The tool's own means, by model, filter and score."""
    spare: Collection[str] = ()
    """Scores that only restate another, and so are used only if they are named."""
    not_means: set[str] = field(default_factory=set)
    """Scores whose figure is no mean of the samples' values. Complete once those are read."""
    named_by_folder: bool = False


def number(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def prefixed(prefix: str, fields: Any) -> dict[str, Any]:
    """An object's fields as columns, such as `metadata.topic`."""
    if not isinstance(fields, dict):
        return {} if fields is None else {prefix: fields}
    inner = (prefixed(f"{prefix}.{key}", each) for key, each in fields.items() if key[:1] != "_")
    return {name: cell for columns in inner for name, cell in columns.items()}


def opened(path: str) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb")


def blocks(path: str) -> Iterator[bytes]:
    with opened(path) as stream:
        while block := stream.read(BLOCK):
            yield block


def too_long(what: str) -> ValueError:
    return ValueError(f"{what} is over the limit of {MAX_SAMPLE // 10**6} MB for one sample")


def check_version(path: str, tool: str, version: Any, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{path} is in version {version} of the format of {tool}, which is newer than the "
            f"{newest} that surescore reads. Upgrade surescore, or export the scores as CSV."
        )


@contextmanager
def explained(path: str) -> Iterator[None]:
    """Whatever goes wrong in reading a log, as a refusal that names the file."""
    try:
        yield
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, AttributeError, OverflowError) as error:
        fault = f"it lacks the field {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not laid out as its tool writes a log: {fault}. If a newer release of the "
            "tool wrote it, upgrade surescore."
        ) from error
    except (ValueError, OSError, EOFError, RecursionError, BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        if isinstance(error, json.JSONDecodeError):
            cause = f"it is damaged or cut off ({error})"
        raise InputError(f"{path} cannot be read: {cause}. Copy or write it again.") from error
