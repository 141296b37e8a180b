"""Finding the examples in a Markdown page, and running them as a reader would."""

import doctest
import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from traceback import format_exception_only
from typing import NamedTuple

from markdown_it import MarkdownIt

from surescore import InputError
from surescore.cli import main

_NOT_RUN = re.compile(r"<!-- not run: \S.*-->")
_ONLY_SHOWN = ("text", "json", "yaml", "toml", "csv")
# Up to a line end that no backslash escapes, and then to the end of any here-document.
_COMMAND = r"(?:.*\\\n)*(?:.*<<'?(?P<end>\w+)'?.*\n(?:.*\n)*?(?P=end)|.*)\n"
_PROMPTS = {
    "console": re.compile(rf"^\$ (?P<typed>{_COMMAND})(?P<shown>(?:(?!\$ ).*\n)*)", re.M),
    "pycon": re.compile(r"^(?P<typed>>>> .*\n(?:\.\.\. .*\n)*)(?P<shown>(?:(?!>>> ).*\n)*)", re.M),
}
_NEEDS_A_SHELL = re.compile(r"[|&;<>$*`(]")
_CHANGES_THE_MACHINE = re.compile(r"^\s*(sudo|apt|apt-get|make|uv|(python -m )?pip)\s", re.M)


class Example(NamedTuple):
    line: int
    """Of its first line in the page, counting from 0."""
    language: str
    text: str


class Difference(NamedTuple):
    line: int
    shown: str
    printed: str


def examples(page: str) -> Iterator[Example]:
    lines = page.splitlines()
    for token in MarkdownIt().parse(page):
        if token.type != "fence" or (language := token.info.partition(" ")[0]) in _ONLY_SHOWN:
            continue
        before = [line.strip() for line in lines[: token.map[0]] if line.strip()]
        if not (before and _NOT_RUN.fullmatch(before[-1])):
            yield Example(token.map[0] + 1, language, token.content)


def differences(page: str, name: str = "page") -> list[Difference]:
    """Runs the page in the working directory, and lists the output that is not as shown."""
    reader, found = _Reader(name), []
    for example in examples(page):
        found += reader.follow(example)
    return found


def updated(page: str, found: list[Difference]) -> str:
    lines = page.splitlines(keepends=True)
    for line, shown, printed in reversed(found):
        lines[line : line + shown.count("\n")] = [printed]
    return "".join(lines)


def _matches(shown: str, printed: str) -> bool:
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)


class _Reader:
    """What one example leaves for the next: Python's names, and the last exit status."""

    def __init__(self, name: str) -> None:
        self.name, self.names, self.status = name, {"__name__": "__main__"}, 0

    def follow(self, example: Example) -> Iterator[Difference]:
        line, language, text = example
        where = f"{self.name}, line {line + 1}"
        if language == "python":
            self._python("\n" * line + text, "exec")
        elif language == "sh":
            commands = [each[0] for each in re.finditer(_COMMAND, text) if each[0].strip()]
            for command in commands if all(map(_is_plain, commands)) else [f"set -e\n{text}"]:
                printed = self._shell(command)
                assert self.status == 0, f"{where} exits with {self.status}:\n{printed}"
        else:
            assert language in _PROMPTS, f"{where}: give this block a language, such as text"
            steps = list(_PROMPTS[language].finditer(text))
            assert "".join(step[0] for step in steps) == text, f"{where} starts with no prompt"
            for step in steps:
                printed = self._step(language, step["typed"])
                if language == "console" and self.status:
                    told = text[step.end() :].startswith("$ echo $?")
                    assert told, f"{where} exits with {self.status}, and does not say:\n{printed}"
                if not _matches(step["shown"], printed):
                    start = line + text.count("\n", 0, step.start("shown"))
                    yield Difference(start, step["shown"], printed)

    def _step(self, language: str, typed: str) -> str:
        if language == "console":
            return self._shell(typed)
        try:
            return self._python(re.sub(r"^(>>>|\.\.\.) ", "", typed, flags=re.M), "single")
        except InputError as error:
            return f"Traceback (most recent call last):\n{format_exception_only(error)[0]}"

    def _python(self, source: str, mode: str) -> str:
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(source, self.name, mode), self.names)
        return printed.getvalue()

    def _shell(self, command: str) -> str:
        assert not _CHANGES_THE_MACHINE.search(command), f"Mark this as not run: {command}"
        if _is_plain(command):  # In this process, which saves a second each time.
            words = shlex.split(command.replace("\\\n", ""), comments=True)
            with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
                self.status = main(words[1:])
            return printed.getvalue()
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-c", f"(exit {self.status})\n{command}"],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        self.status = done.returncode
        return done.stdout


def _is_plain(command: str) -> bool:
    unquoted = re.sub(r"'[^']*'| #.*", "", command)
    return command.startswith("surescore ") and not _NEEDS_A_SHELL.search(unquoted)
