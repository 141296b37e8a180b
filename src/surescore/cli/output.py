"""Handing a report over: files, standard output and the exit status."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from surescore.render import terminal
from surescore.results import Report
from surescore.results.document import json_text
from surescore.results.files import checked_destination

EXIT_STATUSES = {None: 0, "pass": 0, "fail": 1, "undecided": 3}


def check_outputs(outputs: Sequence[str], files: Sequence[str]) -> None:
    """Refuse a path that cannot be saved to now, not after the work is done."""
    for output in outputs:
        matches = (match for pattern in files for match in glob.iglob(pattern, recursive=True))
        redirected = ["/dev/stdin"] if "-" in files else []
        checked_destination(output, [*files, *matches, *redirected])


def deliver(report: Report, outputs: Sequence[str], *, as_json: bool) -> int:
    """Save and print the report, and return the exit status that its rules call for."""
    for output in outputs:
        report.save(output)
    with reader_may_leave():
        if as_json:
            sys.stdout.write(json_text(report.to_dict()))
        else:
            terminal.show(report)
    return EXIT_STATUSES[report.status]


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """Stop printing quietly if the pipe closes, as it does under `| head`."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Or Python would fail again, noisily, when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
