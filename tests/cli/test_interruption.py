import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from surescore.cli import main, verbs
from surescore.engines.disk import DiskEngine

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

# Presses Ctrl-C within the first import of any dependency, and swallows what that raises.
EARLY_CTRL_C = """
import runpy, signal, sys

class Presser:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "surescore", "org"}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                pass

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Presser())
runpy.run_module("surescore", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def _as_in_a_terminal():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_during_the_first_imports():
    command = [sys.executable, "-c", EARLY_CTRL_C, "metrics"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "Interrupted.\n")


def test_ctrl_c_that_a_library_turns_into_another_error(monkeypatch, capsys):
    def query(*_):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise RuntimeError("Query interrupted") from None

    monkeypatch.setattr(verbs, "_on_files", query)
    assert main(["evaluate", "rows.csv"]) == 130
    assert capsys.readouterr().err == "Interrupted.\n"
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_pressed_again_does_not_cut_the_tidying_short(monkeypatch, capsys):
    tidied = []

    def work(*_):
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.SIGINT)
            tidied.append(True)

    monkeypatch.setattr(verbs, "_on_files", work)
    assert main(["evaluate", "rows.csv"]) == 130
    assert (tidied, capsys.readouterr().err) == ([True], "Interrupted.\n")


def test_the_command_runs_off_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(main, ["metrics", "f1"]).result() == 0


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_being_told_to_stop_leaves_no_file(name, tmp_path, monkeypatch):
    number, held = getattr(signal, name), []
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (path := tmp_path / "rows.csv").write_text("y_true,y_pred\n" + "1,0\n0,0\n" * 50)

    def stop(*_):
        held.extend(scratch.iterdir())
        assert callable(signal.getsignal(number))  # or the signal would end the tests
        signal.raise_signal(number)

    monkeypatch.setattr(DiskEngine, "results", stop)
    before = signal.signal(number, signal.SIG_DFL)
    try:
        assert main(["evaluate", str(path), "--memory-limit", "10KB"]) == 128 + number
    finally:
        assert signal.signal(number, before) is signal.SIG_DFL
    assert held
    assert not list(scratch.iterdir())
