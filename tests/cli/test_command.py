import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import surescore
from surescore.cli import flags, main, verbs
from surescore.metrics.registry import METRICS

ROWS = "y_true,y_pred,other,risk\n" + "".join(
    f"{row}\n" * times
    for row, times in {"0,0,0,.1": 50, "0,1,1,.6": 10, "1,0,0,.4": 20, "1,1,0,.9": 30}.items()
)


@pytest.fixture(autouse=True)
def _in_a_folder_with_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        actual = main(line.split())
        out, err = capsys.readouterr()
        assert actual == status, err
        assert not (out and err)
        return out or err

    return run


def value(text, metric, **where):
    (found,) = (
        row["value"]
        for row in json.loads(text)["estimates"]
        if row.items() >= {"metric": metric, "versus": None, **where}.items()
    )
    return found


def process(*words, **options):
    command = [sys.executable, "-m", "surescore", *words]
    return subprocess.run(command, text=True, stderr=subprocess.PIPE, check=False, **options)


def test_it_prints_what_python_does(run):
    assert run("evaluate rows.csv") == f"{surescore.evaluate(data='rows.csv')}\n"


def test_flags_reach_the_verb(run):
    text = run(
        "evaluate rows.csv --y-true y_true --y-score risk --threshold 0.4 --level 0.9 "
        "--metrics recall auc --json"
    )
    assert value(text, "recall") == 1
    assert value(text, "roc_auc") == pytest.approx(14 / 15)
    assert json.loads(text)["settings"]["level"] == 0.9


def test_a_matrix_needs_no_file(run):
    assert value(run("evaluate --counts 5,1;2,3 --json"), "accuracy") == pytest.approx(8 / 11)
    assert "precision" in run("evaluate --counts 90,0;10,0")  # Undefined, and no warning.


def test_outputs_are_saved_beside_the_view(run):
    text = run("evaluate rows.csv -o a.json -o b.csv")
    assert text == f"{surescore.load('a.json')}\n"
    assert Path("a.json").read_text() == run("evaluate rows.csv --json")
    assert Path("b.csv").read_text().startswith("metric,model,")


@pytest.mark.parametrize(("floor", "status"), [(0.5, 0), (0.95, 1), (0.72, 3)])
def test_the_exit_status_is_the_gates(run, floor, status):
    text = run(f"evaluate rows.csv --require accuracy>={floor}", status)
    assert f"Status: {['pass', 'fail', '', 'undecided'][status]}." in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evalute rows.csv", "evaluate"),
        ("evaluate rows.csv --metric f1", "--metrics"),
        ("evaluate rows.csv --level high", "--level"),
        ("evaluate rows.csv --require", "--require"),
        ("evaluate rows.csv --y-true y_ture", "y_true"),
        ("evaluate absent.csv", "absent.csv"),
        ("evaluate --metrics f1 rows.csv", "Files come first"),
        ("evaluate --counts 90,x;1,2", "is not a matrix of counts"),
        ("evaluate --counts 90,0", "Put it in quotes"),
        ("evaluate absent.csv -o r.txt", "must end in .html, .json"),
        ("evaluate rows.csv -o ./rows.csv", "one of the input files"),
        ("evaluate r*.csv --y-true absent -o rows.csv", "one of the input files"),
        ("metrics recal", "Did you mean 'recall'?"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(run, line, message):
    text = run(line, 2)
    assert text.startswith("Error: ")
    assert text.count("\n") == 1
    assert message in text
    assert Path("rows.csv").read_text() == ROWS


def test_errors_spell_options_as_flags(run):
    Path("words.csv").write_text("y_true,y_score\nsick,.9\nwell,.2\n")
    assert "--pos-label" in run("evaluate words.csv", 2)


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 70)])
def test_an_accident_is_not_taken_for_a_failed_gate(run, monkeypatch, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr(verbs, "check_outputs", fail)
    assert ("Traceback" in run("evaluate rows.csv", status)) == (status == 70)


def test_standard_input_and_a_narrow_encoding():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    rows = "y_true,y_pred\n猫,猫\ndog,猫\n"
    done = process(
        "evaluate", "-", input=rows, encoding="utf-8", stdout=subprocess.PIPE, env=environment
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 rows" in done.stdout
    assert "\\u732b" in done.stdout


def test_a_closed_pipe_keeps_the_status():
    reader, writer = os.pipe()
    os.close(reader)
    done = process("evaluate", "rows.csv", "--require", "accuracy>=0.99", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


def test_version_and_help(run):
    assert run("--version").strip() == surescore.__version__
    assert all(verb in run("--help") for verb in [*verbs.VERBS, "metrics"])
    for verb in verbs.VERBS:
        assert "--json" in run(f"{verb} --help")


def test_every_flag_belongs_to_a_verb():
    signatures = (inspect.signature(getattr(surescore, verb)) for verb in verbs.VERBS)
    assert {name for each in signatures for name in each.parameters} == {"data", *flags.FLAGS}


def test_metrics_lists_and_explains(run):
    listed = run("metrics").splitlines()
    assert {line.partition(" ")[0] for line in listed} >= set(METRICS)
    assert max(map(len, listed)) <= 100
    text = run("metrics sensitivity")
    assert text.startswith("recall\n")
    assert "Range     0 to 1\nBetter    higher\n" in text


def test_compare_columns(run):
    text = run("compare rows.csv --y-pred other y_pred --metrics accuracy --json")
    assert value(text, "accuracy", model="y_pred", versus="other") == pytest.approx(30 / 110)


def test_compare_saved_reports(run):
    run("evaluate --counts 80,20;20,80 -o a.json")
    run("evaluate --counts 90,10;10,90 -o b.json")
    text = run("compare b.json a.json --metrics accuracy --json")
    assert value(text, "accuracy", model="b", versus="a") == pytest.approx(0.1)
    assert "one of the input files" in run("compare a.json b.json -o a.json", 2)
    assert "is a saved report" in run("evaluate a.json", 2)


def test_means(run):
    text = run("means rows.csv --values other y_pred --no-paired --json")
    assert value(text, "mean", model="other") == pytest.approx(10 / 110)
    assert json.loads(text)["settings"]["paired"] is False


def test_rank(run):
    Path("tasks.csv").write_text("task,a,b,c\nx,1,2,3\ny,1,3,2\nz,1,2,3\n")
    text = run("rank tasks.csv --task task --better lower --json")
    assert value(text, "mean_rank", model="a") == 1


def test_plan(run):
    text = run("plan accuracy --expected 0.9 --margin 0.02 --json")
    assert value(text, "rows") == surescore.plan("accuracy", expected=0.9, margin=0.02)["rows"]
