"""promptfoo: the `.json` of `promptfoo eval -o`. Each prompt with each provider is a model."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from surescore.errors import InputError
from surescore.io.logs.json_stream import JsonStream
from surescore.io.logs.log import NO_FILTER, Log, Sample, blocks, check_version, number, prefixed

VERSION = 3

_ERROR = 2
"""A `failureReason`: no answer came, where 1 is an answer that failed an assertion."""
_LONGEST_LABEL = 40


def read_promptfoo(path: str) -> Log:
    head: dict[str, Any] = {}
    labels: dict[int, tuple[str, str]] = {}
    tests: dict[int, tuple[str | None, int]] = {}
    size, has_own_score = 0, False
    for result in _results(path, head):
        provider, test = result["provider"], result.get("testCase", {})
        labels[result["promptIdx"]] = (
            provider.get("label") or provider["id"],
            result["prompt"]["label"],
        )
        asked = json.dumps([_variables(result), test | {"vars": None}], sort_keys=True)
        tests[result["testIdx"]] = result.get("repeatGroupId"), hash(asked)
        has_own_score |= result["score"] != result["success"]
        size += 1
    if not size:
        raise InputError(f"{path} holds no results. Check the run that wrote it.")
    models = _model_names(labels)
    tries = _tries(tests, (head.get("runtimeOptions") or {}).get("repeat"))
    figures = {
        (models[at], NO_FILTER, name): figure
        for at, prompt in enumerate(head.get("prompts") or ())
        if at in models
        for name, figure in _figures(prompt.get("metrics") or {}).items()
    }
    return Log(
        path=path,
        task="tests",
        models=list(models.values()),
        run=path,
        size=size,
        samples=lambda: (
            _sample(result, models[result["promptIdx"]], *tries[result["testIdx"]])
            for result in _results(path, {})
        ),
        figures=figures,
        spare=() if has_own_score else ["score"],
    )


def _results(path: str, head: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each result. What the file says of them all goes into `head`."""
    stream = JsonStream(blocks(path))
    for outer in stream.members():
        for key in stream.members() if outer == "results" else [outer]:
            if key == "results":
                yield from stream.items()
            elif key in ("prompts", "runtimeOptions"):
                head[key] = stream.value()
            elif key == "version":
                _check_version(path, stream.value())
            else:
                stream.skip()
    stream.check_end()


def _check_version(path: str, version: int) -> None:
    check_version(path, "promptfoo", version, VERSION)
    if version < VERSION:
        raise InputError(
            f"{path} is in version {version} of the format of promptfoo, which does not number "
            "its tests. Run them again with a newer promptfoo."
        )


def _model_names(labels: dict[int, tuple[str, str]]) -> dict[int, str]:
    """By what tells them apart: the provider, the prompt's label, or both."""
    labels = dict(sorted(labels.items()))
    providers, prompts = (list(dict.fromkeys(each)) for each in zip(*labels.values(), strict=True))
    names = {}
    for at, (provider, prompt) in labels.items():
        short = prompt.partition(": ")[0]  # A file's label is its name and then its text.
        if len(short) > _LONGEST_LABEL or "{{" in short or "\n" in short:
            short = f"prompt_{prompts.index(prompt) + 1}"
        both = f"{provider}/{short}" if len(providers) > 1 else short
        names[at] = both if len(prompts) > 1 else provider
    uses = Counter(names.values())
    return {at: name if uses[name] == 1 else f"{name}_{at + 1}" for at, name in names.items()}


def _tries(
    tests: dict[int, tuple[str | None, int]], repeat: int | None
) -> dict[int, tuple[int, int]]:
    """The id and attempt of each `testIdx`, which counts every repeat as a test of its own."""
    ids: dict[Any, int] = {}
    attempts: Counter[Any] = Counter()
    tries = {}
    for index, (group, content) in sorted(tests.items()):
        key = group or (index if repeat == 1 else (content,))  # Older releases mark no repeats.
        attempts[key] += 1
        tries[index] = ids.setdefault(key, len(ids)), attempts[key]
    return tries


def _figures(metrics: dict[str, Any]) -> dict[str, float]:
    if not (tests := sum(metrics.get(f"test{kind}Count", 0) for kind in ("Pass", "Fail", "Error"))):
        return {}
    counts = metrics.get("namedScoreWeights") or metrics.get("namedScoresCount") or {}
    totals = metrics.get("namedScores") or {}
    named = {name: total / counts[name] for name, total in totals.items() if counts.get(name)}
    return _with_named(metrics["testPassCount"] / tests, (metrics["score"] or 0) / tests, named)


def _with_named(success: Any, score: Any, named: dict[str, Any]) -> dict[str, Any]:
    own = {"success": success, "score": score}
    return own | {f"score.{name}" if name in own else name: each for name, each in named.items()}


def _variables(result: dict[str, Any]) -> dict[str, Any]:
    return prefixed("vars", result.get("vars"))


def _error(result: dict[str, Any]) -> str | None:
    """Why it has no grade. `error` alone may only be the reason that an assertion failed."""
    grading = result.get("gradingResult")
    checks = (grading or {}).get("componentResults") or ()
    failed = result.get("failureReason") == _ERROR or (result.get("error") and not grading)
    if failed or any((check.get("metadata") or {}).get("graderError") for check in checks):
        return str(result.get("error") or "an error")
    return None


def _sample(result: dict[str, Any], model: str, id: int, attempt: int) -> Sample:
    test, error = result.get("testCase", {}), _error(result)
    given = _with_named(result["success"], result["score"], result.get("namedScores") or {})
    scores = {name: None if error else number(value) for name, value in given.items()}
    columns = {
        "prompt": result["prompt"].get("raw"),
        "output": (result.get("response") or {}).get("output"),
        "reason": (result.get("gradingResult") or {}).get("reason"),
        "description": test.get("description"),
        **_variables(result),
        **prefixed("metadata", test.get("metadata")),
    }
    return Sample(model, id, attempt, scores, _variables(result), columns, error)
