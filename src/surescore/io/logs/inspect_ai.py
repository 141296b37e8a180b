"""Inspect: one task and model a file, as a `.eval` archive or as `.json`."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from surescore.errors import InputError
from surescore.io.logs.archive import Archive
from surescore.io.logs.json_stream import JsonStream
from surescore.io.logs.log import NO_FILTER, Log, Sample, blocks, check_version, number, prefixed
from surescore.messages import listing

VERSION = 2

_SAMPLE = re.compile(r"samples/.*_epoch_\d+(/sample)?\.json", re.DOTALL)
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEAN = (None, "mean")

Reduced = dict[str, dict[str, float | None]]
"""By sample id, what other reducers than the mean made of its epochs: scores like `match_max`."""


def read_eval(path: str) -> Log:
    archive = Archive(path)
    if "header.json" in archive.members:
        [header] = archive.parsed(["header.json"])
    else:  # It is written last.
        [header] = archive.parsed(["_journal/start.json"])
    _check(path, header)
    reduced: Reduced = {}
    if _reducers(header) and "reductions.json" in archive.members:
        reduced = _reduced(JsonStream(archive.blocks("reductions.json")))
    names = list(filter(_SAMPLE.fullmatch, archive.members))
    return _log(path, header, len(names), lambda: archive.parsed(names), reduced)


def read_json(path: str) -> Log:
    header, size, stream = {}, 0, JsonStream(blocks(path))
    for key in stream.members():
        if key in ("version", "status", "eval", "results", "error"):
            header[key] = stream.value()
            check_version(path, "Inspect", header.get("version", 0), VERSION)
        elif key == "samples":
            for _ in stream.members():
                stream.skip()
                size += 1
        else:
            stream.skip()
    stream.check_end()
    _check(path, header)

    def at(wanted: str) -> Iterator[JsonStream]:
        stream = JsonStream(blocks(path))
        for key in stream.members():
            if key == wanted:
                yield stream
                return
            stream.skip()

    reduced = next(map(_reduced, at("reductions")), {}) if _reducers(header) else {}
    return _log(path, header, size, lambda: next(at("samples")).items(), reduced)


def _check(path: str, header: dict[str, Any]) -> None:
    check_version(path, "Inspect", header["version"], VERSION)
    if (status := header.get("status", "started")) != "success":
        cause = (header.get("error") or {}).get("message")
        raise InputError(
            f"{path} is the log of a run that did not finish: its status is {status!r}"
            f"{f', after {listing([cause])}' if cause else ''}. Finish it with inspect eval-retry "
            "and move this file away."
        )


def _reducers(header: dict[str, Any]) -> set[str]:
    """Those other than the mean, if there are epochs to reduce."""
    config = header["eval"].get("config", {})
    named = config.get("epochs_reducer") or ()
    return set(named).difference(_MEAN) if (config.get("epochs") or 1) > 1 else set()


def _reduced(stream: JsonStream) -> Reduced:
    reduced: Reduced = {}
    for _ in stream.members():
        own: dict[str, Any] = {}
        for key in stream.members():
            if key == "samples":  # Their explanations may be as long as the answers.
                own[key] = [(each["sample_id"], each["value"]) for each in stream.items()]
            else:
                own[key] = stream.value()
        for id, value in own["samples"] if own.get("reducer") not in _MEAN else ():
            for name, each in _values(own["scorer"], value).items():
                reduced.setdefault(str(id), {})[f"{name}_{own['reducer']}"] = _number(each)
    return reduced


def _log(
    path: str,
    header: dict[str, Any],
    size: int,
    records: Callable[[], Iterable[Any]],
    reduced: Reduced,
) -> Log:
    if not size:
        raise InputError(f"{path} holds no samples. Run Inspect without --no-log-samples.")
    spec, results = header["eval"], header.get("results") or {}
    model, figures, has_mean = spec["model"], {}, False
    for score in results.get("scores", ()):
        name, scorer, reducer = score["name"], score.get("scorer"), score.get("reducer")
        name = name if scorer in (None, name) else f"{scorer}.{name}"
        name += f"_{reducer}" * (reducer in _reducers(header))
        has_mean |= reducer in _MEAN
        for metric in score["metrics"].keys() & {"accuracy", "mean"}:
            if (figure := number(score["metrics"][metric]["value"])) is not None:
                figures[model, NO_FILTER, name] = figure

    def samples() -> Iterator[Sample]:
        seen = set()
        for record in records():
            seen.add((record["id"], record["epoch"]))
            yield _sample(model, record, reduced.get(str(record["id"]), {}))
        if size < results.get("total_samples", 0):
            for id in spec["dataset"].get("sample_ids") or ():
                for epoch in range(1, (spec["config"].get("epochs") or 1) + 1):
                    if (id, epoch) not in seen:
                        yield Sample(model, id, epoch, {}, None, {}, "it is not in the log")

    return Log(
        path=path,
        task=spec["task"],
        models=[model],
        run=spec.get("run_id", path),
        size=size,
        samples=samples,
        figures=figures,
        spare={name for own in reduced.values() for name in own} if has_mean else (),
    )


def _sample(model: str, record: dict[str, Any], reduced: dict[str, float | None]) -> Sample:
    given = record.get("scores") or {}
    values = {
        name: value
        for scorer, score in given.items()
        for name, value in _values(scorer, score["value"]).items()
    }
    scores = {name: _number(value) for name, value in values.items()}
    error = (record.get("error") or {}).get("message")
    if record.get("invalidation"):
        scores, reduced, error = dict.fromkeys(scores), {}, "it was marked invalid"
    elif odd := [name for name, score in scores.items() if score is None]:
        error = error or f"{odd[0]} is {listing([values[odd[0]]])}"

    def text(content: Any) -> str:
        """Of a message or a list of messages, without images or reasoning."""
        if isinstance(content, list):
            parts = (text(part.get("content", part.get("text", ""))) for part in content)
            return "\n\n".join(filter(None, parts))
        attachments = record.get("attachments") or {}
        return str(attachments.get(content.removeprefix("attachment://"), content))

    messages = record.get("messages") or []
    roles = [message["role"] for message in messages]
    last_asked = len(roles) - roles[::-1].index("user") if "user" in roles else 0
    output = record.get("output") or {}
    answers = [choice["message"] for choice in output.get("choices") or ()]
    columns = {
        "prompt": text(messages[:last_asked] or record["input"]),
        "target": record["target"],
        "output": text(answers[:1]),
        **{f"{scorer}.explanation": score.get("explanation") for scorer, score in given.items()},
        **prefixed("metadata", record.get("metadata")),
    }
    item = text(record["input"]), record["target"]
    return Sample(model, record["id"], record["epoch"], scores | reduced, item, columns, error)


def _values(scorer: str, value: Any) -> dict[str, Any]:
    """A scorer's value, or each one in its dict or list as a score of its own."""
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        return {f"{scorer}.{key}": each for key, each in value.items()}
    return {scorer: value}


def _number(value: Any) -> float | None:
    """As Inspect's `value_to_float`, but what that takes for 0 with a warning is no score."""
    if isinstance(value, str):
        with suppress(ValueError):
            return number(float(value))
        return _LETTERS.get(value, _WORDS.get(value.lower()))
    return number(value)
