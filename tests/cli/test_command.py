import errno
import inspect
import io
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surescore
from surescore.cli import flags, main, verbs
from surescore.metrics.registry import METRICS
from surescore.render import plots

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
    assert Path("a.json").read_text() == run("show a.json --json")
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
        ("evaluate rows.csv --cost 5 200", "--cost fp=5 fn=amount"),
        ("evaluate rows.csv --cost fp=5 fp=6", "each kind of mistake once"),
        ("evaluate absent.csv --plot roc", "--plot roc=roc.png"),
        ("evaluate absent.csv --plot rok=a.png", "Did you mean 'roc'?"),
        ("evaluate absent.csv --plot roc=a.csv", "must end in .png, .svg or .pdf"),
        ("evaluate absent.csv --plot roc=a.png --plot pr=./a.png", "Two plots"),
        ("evaluate rows.csv --plot roc=a.png", "needs scores, given as --y-score"),
        ("show rows.csv", "not a saved report"),
        ("show absent.json", "Cannot read"),
        ("show absent.json --model a", "Add --plot"),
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

    monkeypatch.setattr(verbs, "_on_files", fail)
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


@pytest.mark.parametrize(
    ("code", "status"), [(errno.EINVAL, 1), (errno.EBADF, 1), (errno.ENOSPC, 2), (None, 1)]
)
def test_an_output_that_is_closed_or_full(code, status, monkeypatch, capsys):
    class Failing(io.TextIOWrapper):
        def write(self, text):
            raise OSError(code, "No room")

    with monkeypatch.context() as patch, Failing(io.FileIO("out", "w")) as stream:
        patch.setattr(sys, "stdout", code and stream)
        assert main(["evaluate", "rows.csv", "--require", "accuracy>=0.99"]) == status
    message = "Error: Standard output cannot be written: No room. Send it elsewhere.\n"
    assert capsys.readouterr().err == (message if status == 2 else "")


def test_several_columns_of_true_labels(run):
    Path("trees.csv").write_text("oak,elm,p_oak,p_elm\n" + "1,1,1,0\n0,1,0,1\n1,0,1,1\n0,0,1,0\n")
    by_name = surescore.evaluate(["oak", "elm"], ["p_oak", "p_elm"], data="trees.csv")
    assert by_name.data["multi_label"]
    for words in "trees.csv --y-true oak elm", "--y-true=oak elm trees.csv":
        assert run(f"evaluate {words} --y-pred p_oak p_elm") == f"{by_name}\n"


def test_a_file_may_follow_a_flag_and_a_stray_word_may_not(run):
    assert run("evaluate --y-true y_true rows.csv") == run("evaluate rows.csv")
    assert "no file 'row.csv'" in run("evaluate --y-true y_true row.csv", 2)
    assert "--groups takes one value" in run("evaluate rows.csv --groups other risk", 2)


def test_version_and_help(run):
    assert run("--version").strip() == surescore.__version__
    assert all(verb in run("--help") for verb in [*verbs.VERBS, "show", "metrics"])
    for verb in verbs.VERBS:
        assert "--json" in run(f"{verb} --help")


def test_a_verbs_help_is_about_that_verb(run):
    assert "surescore means FILE... [OPTIONS]" in run("means --help")
    assert "matrix" not in run("means --help")
    assert "--proxy REPORT" in run("plan --help")
    assert "--groups" not in run("dependence --help")
    assert "cannot allow for" in run("dependence rows.csv --x risk --y other --groups y_true", 2)


def test_the_examples_of_the_help_and_the_first_page_run(run):
    random = np.random.default_rng(0)
    table = {name: random.integers(2, size=60) for name in ["y_true", "guess", "old", "new"]}
    table |= {name: random.random(60) for name in ["risk", "price", "forecast", "age"]}
    table |= {name: random.integers(1, 6, 60) for name in ["prompt_a", "prompt_b", "site"]}
    table |= {name: random.choice(["a", "a;b", "c"], 60) for name in ["tags", "found"]}
    rows = pd.DataFrame(table | {"label": table["y_true"], "patient": np.arange(60) // 2})
    rows["case"] = rows.index
    rows[["risk", "price"]].to_csv("results.csv", index_label="dataset")
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    shown = re.findall(r"\| `(surescore .*)`", readme)
    for text in run("--help"), *(run(f"{verb} --help") for verb in verbs.VERBS):
        shown += re.findall(r"^  (surescore .*?) *$", text, re.M)
    on_tables = [line for line in shown if "/ " not in line]  # The guide runs those on logs.
    assert len(on_tables) > 20
    for line in on_tables:
        labels = rows["label"].map(["well", "sick"].__getitem__) if "sick" in line else rows.label
        for file in {*re.findall(r"\w+\.csv", line)} - {"results.csv"}:
            rows.assign(label=labels).to_csv(file, index=False)
        assert main(shlex.split(line)[1:]) in (0, 3), line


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
    assert value(text, "accuracy", model="a", versus="b") == pytest.approx(-0.1)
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


def test_dependence(run):
    text = run("dependence rows.csv --x risk --y y_pred --json --plot dependence=a.svg")
    assert (
        value(text, "pearson") == surescore.dependence("risk", "y_pred", data="rows.csv")["pearson"]
    )
    assert "y_pred against risk" in Path("a.svg").read_text()


def test_plan(run):
    text = run("plan accuracy --expected 0.9 --margin 0.02 --json")
    assert value(text, "rows") == surescore.plan("accuracy", expected=0.9, margin=0.02)["rows"]


def test_the_report_records_the_command(run):
    text = run("evaluate rows.csv --require accuracy>=0.5 --json")
    command = "surescore evaluate rows.csv --require 'accuracy>=0.5' --json"
    assert json.loads(text)["settings"]["command"] == command


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--threshold f1", {"threshold": "f1"}),
        ("--threshold precision>=0.9", {"threshold": "precision>=0.9"}),
        ("--threshold inf --metrics recall", {"threshold": float("inf"), "metrics": ["recall"]}),
        ("--threshold -1.5 --metrics recall", {"threshold": -1.5, "metrics": ["recall"]}),
        ("--cost fp=5 fn=risk", {"cost": {"fp": "5", "fn": "risk"}}),
        ("--by other --no-curves", {"by": ["other"], "curves": False}),
    ],
)
@pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")
def test_flags_for_decisions_reach_the_verb(run, flags, keywords):
    Path("scores.csv").write_text(ROWS.replace("y_pred", "unused"))
    printed = json.loads(run(f"evaluate scores.csv --y-score risk {flags} --json"))
    del printed["settings"]["command"]
    expected = surescore.evaluate(data="scores.csv", y_score="risk", **keywords).to_dict()
    assert printed | {"notes": []} == expected | {"notes": []}  # Notes spell options as flags.


def test_multi_label_patterns(run):
    Path("tags.csv").write_text("label_a,label_b,pred_a,pred_b\n" + "1,0,1,0\n0,1,1,1\n" * 20)
    text = run("evaluate tags.csv --y-true label_* --y-pred pred_* --metrics hamming_loss --json")
    assert value(text, "hamming_loss") == 0.25


def test_show_prints_converts_and_draws(run):
    printed = run("evaluate rows.csv --y-score risk --require accuracy>=0.99 -o a.json", 1)
    line = "show a.json -o a.md --plot roc=a.png --plot pr=a.svg --plot confusion=a.pdf"
    assert run(line) == printed
    assert "| accuracy" in Path("a.md").read_text()
    for path, start in {"a.png": b"\x89PNG", "a.svg": b"<svg", "a.pdf": b"%PDF"}.items():
        assert Path(path).read_bytes().startswith(start)
    run("show a.json --plot intervals=b.svg --metric brier")
    assert ">brier<" in Path("b.svg").read_text()
    assert ">roc_auc<" not in Path("b.svg").read_text()
    assert "one of the input files" in run("show a.json -o a.json", 2)
    with Path("a.json").open() as saved:
        assert process("show", "-", stdin=saved, stdout=subprocess.PIPE).stdout == printed


def test_a_plot_never_replaces_an_input(run):
    Path("link.png").symlink_to("rows.csv")
    assert "one of the input files" in run("evaluate rows.csv --plot intervals=link.png", 2)
    assert Path("rows.csv").read_text() == ROWS


def test_a_refused_plot_loses_no_report_and_writes_no_other(run):
    run("evaluate rows.csv -o a.json --plot intervals=a.png --plot ranks=b.png", 2)
    assert sorted(os.listdir()) == ["a.json", "rows.csv"]


def test_the_help_names_every_plot(run):
    assert all(kind in run("show --help") for kind in plots.KINDS)


def test_matplotlib_is_not_imported_without_a_plot():
    code = "import sys; from surescore.cli import main; main(['evaluate', 'rows.csv']); "
    code += "sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
