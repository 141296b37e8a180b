"""Handing a report over: files, figures and standard output."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from surescore.errors import InputError
from surescore.render import terminal
from surescore.results import Report
from surescore.results.document import json_text
from surescore.results.files import (
    FIGURE_SUFFIXES,
    REPORT_SUFFIXES,
    checked_destination,
    write_whole,
)


@dataclass(frozen=True)
class Outputs:
    """What `--json`, `-o` and `--plot` ask for."""

    as_json: bool
    paths: Sequence[str]
    plots: Sequence[tuple[str, str]]
    """Kinds and their paths."""

    @classmethod
    def checked(
        cls, as_json: bool, paths: Sequence[str], plots: Sequence[str], files: Sequence[str]
    ) -> Self:
        """Refuse what cannot be saved now, not after the work is done."""
        outputs = cls(as_json, paths, [_kind_and_path(word) for word in plots])
        for path in paths:
            checked_destination(path, _inputs(files), REPORT_SUFFIXES)
        taken = set()
        for _, path in outputs.plots:
            target = os.path.realpath(checked_destination(path, _inputs(files), FIGURE_SUFFIXES))
            if target in taken:
                raise InputError(f"Two plots would be saved to {path!r}. Give each its own file.")
            taken.add(target)
        return outputs

    def check_apart_from(self, rows: str | None) -> None:
        if rows is not None and os.path.realpath(rows) in map(os.path.realpath, self.paths):
            raise InputError(f"Both the rows and the report would go to {rows!r}. Name two files.")

    def deliver(self, report: Report, **choice: Any) -> None:
        """Save, draw and print. Saving comes first, so that a refused plot loses no work."""
        for path in self.paths:
            report.save(path)
        if self.plots:
            from surescore.render.plots import draw, file_content

            figures = {path: draw(report, kind, **choice) for kind, path in self.plots}
            for path, figure in figures.items():
                target = checked_destination(path, report.paths, FIGURE_SUFFIXES)
                write_whole(target, file_content(figure, target.suffix))
        if self.as_json:
            sys.stdout.write(json_text(report))
        else:
            terminal.show(report)


def _kind_and_path(word: str) -> tuple[str, str]:
    from surescore.render.plots import check_kind

    kind, _, path = word.partition("=")
    if not path:
        raise InputError(f"--plot takes a kind and a file, as in --plot roc=roc.png, not {word!r}.")
    check_kind(kind)
    return kind, path


def _inputs(files: Sequence[str]) -> Iterator[str]:
    for pattern in files:
        yield "/dev/stdin" if pattern == "-" else os.path.expanduser(pattern)
        yield from glob.iglob(pattern, recursive=True)
