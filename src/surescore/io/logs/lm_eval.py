"""lm-evaluation-harness: `samples_<task>_<time>.jsonl` in a folder for each model."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from surescore.io.folders import file_stem
from surescore.io.logs.log import (
    MAX_SAMPLE,
    NO_FILTER,
    Log,
    Sample,
    explained,
    number,
    opened,
    prefixed,
    too_long,
)

_NAME = re.compile(r"samples_(?P<task>.+?)(_(?P<time>\d{4}-\d\d-\d\dT[-.\d]+))?")
_NO_SCORES = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
_NO_SCORES |= {"doc_hash", "prompt_hash", "target_hash"}


def read_lm_eval(path: str) -> Log:
    folder, stem = os.path.dirname(path), file_stem(path)
    named = _NAME.fullmatch(stem)
    # Files that were renamed say neither their task nor that they belong to their folder.
    task, time = (named["task"], named["time"] or "") if named else ("task", "")
    model = os.path.basename(os.path.abspath(folder)) if named else stem
    results = _results(os.path.join(folder, f"results_{time}.json"), task)
    figures = {
        (model, filter, score): figure
        for key, value in results.items()
        for score, _, filter in [key.partition(",")]
        if (figure := number(value)) is not None
    }
    log = Log(
        path=path,
        task=task,
        models=[model],
        run=time,
        size=sum(1 for _ in _lines(path)),
        samples=lambda: _samples(log, model, results.get("sample_len") or 0),
        figures=figures,
        named_by_folder=bool(named),
    )
    return log


def _results(path: str, task: str) -> dict[str, Any]:
    """The harness's own figures, if they are still beside the samples."""
    if not os.path.isfile(path):
        return {}
    with explained(path), open(path, "rb") as stream:
        return dict(json.load(stream)["results"].get(task, {}))


def _lines(path: str) -> Iterator[tuple[int, bytes]]:
    with opened(path) as stream:
        for line, text in enumerate(iter(partial(stream.readline, MAX_SAMPLE + 1), b""), 1):
            if len(text) > MAX_SAMPLE:
                raise too_long(f"line {line:,}")
            if not text.isspace():
                yield line, text


def _samples(log: Log, model: str, expected: int) -> Iterator[Sample]:
    seen: Counter[Any] = Counter()
    by_filter: dict[str, set[Any]] = {}
    for line, text in _lines(log.path):
        try:
            record = json.loads(text)
        except ValueError:
            raise ValueError(f"line {line:,} is damaged or cut off") from None
        seen[id := record["doc_id"]] += 1
        # Early releases wrote an item once for each filter without naming it, or its scores.
        filter = record.get("filter") or (NO_FILTER if seen[id] == 1 else f"filter_{seen[id]}")
        names = record.get("metrics") or [key for key in record if key not in _NO_SCORES]
        if "filter" in record and not by_filter:
            by_filter = {name: set() for _, name, _ in log.figures if name}
        by_filter.setdefault(filter, set()).add(id)
        # For perplexity the value is a log-likelihood; for F1 or BLEU, a pair.
        log.not_means |= {n for n in names if n == "perplexity" or _is_nested(record.get(n))}
        columns = {
            "filter": filter,
            "prompt": _first(record.get("arguments")),
            "target": record.get("target"),
            "output": _only(_only(record.get("resps"))),
            "extracted": _only(record["filtered_resps"]),
            **prefixed("doc", record["doc"]),
        }
        scores = {name: number(record.get(name)) for name in names if name not in log.not_means}
        yield Sample(model, id, 1, scores, record["doc"], columns, filter=filter)
    if not seen:
        raise ValueError("it is empty")
    for filter, ids in by_filter.items():
        if len(ids) < (expected := max(expected, len(seen))):
            under = f" under the filter {filter!r}" * (len(by_filter) > 1)
            raise ValueError(f"it is cut off after {len(ids):,} of its {expected:,} items{under}")


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _first(arguments: Any) -> Any:
    while _is_nested(arguments) and arguments:
        arguments = next(iter(arguments.values() if isinstance(arguments, dict) else arguments))
    return arguments


def _only(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values
