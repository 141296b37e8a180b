"""The samples of all the logs, copied one by one into a scratch file that DuckDB scans."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

from surescore.aliases import Label
from surescore.io.columns.column import Typing
from surescore.io.files.database import MAX_LINE, Database, File, Query
from surescore.io.files.file_table import FileTable, Kind
from surescore.io.logs.log import Log, Sample, explained
from surescore.io.logs.naming import Names
from surescore.messages import listing
from surescore.progress import with_progress

_KEYS = ("model", "task", "id", "attempt")
_NO_SCORES = {*_KEYS, "filter", "prompt", "target", "output", "extracted", "reason", "error"}


@dataclass(eq=False)
class Part:
    """The samples of one log that share a model and a filter."""

    log: Log
    model: str
    filter: str
    number: int
    figures: dict[str, float]
    """The tool's own, by score."""
    rows: int = 0
    scored: Counter[str] = field(default_factory=Counter)
    """For each score that it has, the rows that have a value."""
    means: dict[str, float] = field(default_factory=dict)
    """Ours, for the scores in `figures`."""

    @property
    def choices(self) -> list[str]:
        """The scores that `values` may default to."""
        return [name for name, rows in self.scored.items() if rows and name not in self.log.spare]


def score_column(name: str) -> str:
    return f"score.{name}" if name in _NO_SCORES else name


class LogRows(FileTable):
    """A row for each sample. In the file a column's key is `c` and a number, whatever its name."""

    def __init__(self, logs: Sequence[Log], names: Names, database: Database) -> None:
        name = logs[0].path if len(logs) == 1 else "the logs"
        super().__init__(File(name, database.scratch_path(), database))
        self.parts: list[Part] = []
        self.contents: dict[str, dict[str, int]] = defaultdict(dict)
        """By task and id, a hash of what was asked."""
        self.changed: dict[tuple[str, str], None] = {}
        """The tasks and ids for which that differs from one sample to another."""
        self.has_tries = False
        self._models = list(dict.fromkeys(names.values()))
        self._keys = {name: f"c{at}" for at, name in enumerate(_KEYS)}
        self._longest, self._sizes = MAX_LINE, Counter[str]()
        lines = (line for log in logs for line in self._lines(log, names))
        with open(self.file.path, "wb") as copy:
            copy.writelines(with_progress(lines, sum(log.size for log in logs), "Reading the logs"))
        scores = dict.fromkeys(name for part in self.parts for name in part.scored)
        self.columns = list(dict.fromkeys([*_KEYS, *scores, *self._keys]))
        kinds: dict[str, Kind] = dict.fromkeys(scores, "number")
        kinds |= dict.fromkeys(("model", "task", "filter", "prompt", "output"), "string")
        self.kinds = [kinds.get(name, "text") for name in self.columns]

    def _lines(self, log: Log, names: Names) -> Iterator[bytes]:
        parts: dict[tuple[str, str], Part] = {}
        values: dict[tuple[Part, str], dict[Any, list[float]]] = defaultdict(dict)
        with explained(log.path):
            for sample in log.samples():
                if (part := parts.get(key := (sample.model, sample.filter))) is None:
                    figures = {
                        score_column(k[2]): v for k, v in log.figures.items() if k[:2] == key
                    }
                    model = names[log.path, sample.model]
                    part = parts[key] = Part(log, model, sample.filter, len(self.parts), figures)
                    self.parts.append(part)
                scores = {score_column(name): value for name, value in sample.scores.items()}
                part.rows += 1
                for name, value in scores.items():
                    part.scored[name] += value is not None
                    if value is not None and name in part.figures:
                        values[part, name].setdefault(sample.id, []).append(value)
                self._note_content(log.task, sample)
                self._sizes[log.path] += 1
                self.has_tries |= sample.attempt > 1
                yield self._line(part, sample, scores)
        for (part, name), by_id in values.items():
            part.means[name] = fmean(sum(tries) / len(tries) for tries in by_id.values())

    def _note_content(self, task: str, sample: Sample) -> None:
        if sample.item is not None:
            content, id = hash(repr(sample.item)), str(sample.id)
            if self.contents[task].setdefault(id, content) != content:
                self.changed[task, id] = None

    def _line(self, part: Part, sample: Sample, scores: dict[str, Any]) -> bytes:
        cells = dict(
            zip(_KEYS, (part.model, part.log.task, sample.id, sample.attempt), strict=True)
        )
        cells |= {**sample.columns, **scores, **({"error": sample.error} if sample.error else {})}
        for name in cells:
            self._keys.setdefault(name, f"c{len(self._keys)}")
        row = {"part": part.number} | {self._keys[name]: cell for name, cell in cells.items()}
        line = (json.dumps(row, ensure_ascii=False) + "\n").encode(errors="replace")
        self._longest = max(self._longest, len(line))
        return line

    def scan(self, positions: Sequence[int]) -> Query:
        keys = {at: self._keys[self.columns[at]] for at in positions}
        types = {keys[at]: "DOUBLE" if self.kinds[at] == "number" else "VARCHAR" for at in keys}
        query = f"""
            SELECT {", ".join(f"{key} AS c{at}" for at, key in keys.items())} FROM read_json(
                $path, columns = $types, format = 'newline_delimited', records = true,
                compression = 'uncompressed', hive_partitioning = false,
                maximum_object_size = {self._longest + 1})
        """
        return query, {"path": self.file.literal_path, "types": types}

    def declared(self, at: int) -> tuple[Typing, Sequence[Label]]:
        """The models keep the order of the logs, whichever happened to answer first."""
        return ("category", self._models) if self.columns[at] == "model" else super().declared(at)

    def sources(self, rows: int) -> list[tuple[str, int]]:
        return list(self._sizes.items())

    def rows_at_most(self, enough: int) -> int:
        return self._sizes.total()

    def place(self, row: int) -> str:
        with open(self.file.path, "rb") as copy:
            row = json.loads(next(islice(copy, row, None)))
        log = self.parts[row["part"]].log
        model, _, id, attempt = (row[self._keys[name]] for name in _KEYS)
        text = f"id {listing([id])}" + f", attempt {attempt}," * (attempt > 1)
        text += f" of {model}" * (len(log.models) > 1) + f" in {log.path}"
        error = row.get(self._keys.get("error", ""))
        return f"{text} ({' '.join(error.split())[:100]})" if error else text
