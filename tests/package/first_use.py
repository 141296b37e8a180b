"""What a new user does first. `install.sh` runs it where only surescore has been installed."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from importlib import metadata, util
from pathlib import Path

WORKBOOK = Path(__file__).with_name("rows.xlsx")
"""40 made-up rows with the columns y_true, old and new."""


def command(*words, status=0):
    program = Path(sys.executable).with_name("surescore")
    environment = os.environ | {"PYTHONWARNINGS": "error"}
    done = subprocess.run([program, *words], capture_output=True, text=True, env=environment)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def check_the_installation():
    import surescore

    home = Path(surescore.__file__).parent
    assert home.is_relative_to(sys.prefix)
    assert (home / "py.typed").is_file()
    assert command("--version").strip() == metadata.version("surescore")
    for extra in ("sklearn", "pandas", "polars", "pyarrow", "pyspark"):
        assert not util.find_spec(extra), f"{extra} came with it"
    for name in surescore.__all__:
        assert getattr(surescore, name)


def check_the_command():
    Path("rows.csv").write_text("y_true,y_pred\n" + "1,1\n0,0\n0,0\n1,0\n" * 10)
    report = json.loads(command("evaluate", "rows.csv", "--json"))
    assert (report["estimates"][0]["metric"], report["estimates"][0]["value"]) == ("accuracy", 0.75)
    assert "Did you mean" in command("evaluate", "rows.csv", "--metrics", "recal", status=2)
    assert "--y-true" in command("completion", "bash")


def check_a_workbook_a_page_and_a_plot():
    outputs = ["-o", "report.html", "-o", "report.json", "--plot", "roc=roc.png"]
    printed = command("compare", WORKBOOK, "--y-score", "old", "new", *outputs)
    assert "40 rows" in printed
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("<svg", "<style", "<script"))
    assert Path("roc.png").read_bytes().startswith(b"\x89PNG")
    assert command("show", "report.json") == printed


def check_python():
    import surescore
    from surescore.sklearn import f1_score

    f1 = f1_score([0, 0, 1, 1], [0, 1, 1, 1])
    assert f1.low < f1 == 0.8 < f1.high
    try:
        surescore.cross_validate({"model": object()}, [[0], [1]] * 10, [0, 1] * 10)
    except surescore.InputError as error:
        message = str(error)
    assert "scikit-learn" in message
    assert "pip install" in message


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        check_the_installation()
        check_the_command()
        check_a_workbook_a_page_and_a_plot()
        check_python()
    print("It works.")
