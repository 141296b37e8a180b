"""The printed scripts, run by each shell that is installed."""

import contextlib
import io
import shlex
import shutil
import subprocess
from functools import cache

import pytest

from surescore.cli import main


@cache
def script_for(shell):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["completion", shell]) == 0
    return printed.getvalue()


def ask_bash(line):
    words = line.split(" ")
    return f"""COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}
        _surescore; printf '%s\\n' "${{COMPREPLY[@]}}" """


def ask_fish(line):
    return f"complete --do-complete {shlex.quote(line)} | cut -f1"


def run(shell, then, folder):
    if not shutil.which(shell):
        pytest.skip(f"no {shell} on PATH")
    (folder / "script").write_text(script_for(shell))
    command = [shell, "-c", then]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(("shell", "ask"), [("bash", ask_bash), ("fish", ask_fish)])
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ev", ["evaluate"]),
        ("evaluate ro", ["rows.csv"]),
        ("show ro", ["rows.csv"]),
        ("compare rows.csv --y-t", ["--y-true"]),
        ("compare rows.csv --output ro", ["rows.csv"]),
        ("evaluate rows.csv --metrics roc_", ["roc_auc", "roc_auc_ovo"]),
        ("evaluate rows.csv --method cla", ["classic"]),
        ("evaluate rows.csv --missing d", ["drop"]),
        ("metrics bri", ["brier"]),
    ],
)
def test_what_tab_offers(shell, ask, typed, offered, tmp_path):
    (tmp_path / "rows.csv").touch()
    assert run(shell, f"source ./script; {ask(f'surescore {typed}')}", tmp_path).split() == offered


def test_zsh_finds_the_script_under_the_name_that_the_manual_gives(tmp_path):
    then = """mv script _cyclopts_surescore; fpath+=$PWD; autoload -Uz compinit; compinit -u -D
        _arguments() { print -r -- "$@" }; $_comps[surescore]"""
    assert "--version" in run("zsh", then, tmp_path)
    assert "--pos-label" in script_for("zsh")


def test_an_unknown_shell_is_refused_with_the_choices(capsys):
    assert main(["completion", "csh"]) == 2
    assert "fish" in capsys.readouterr().err
