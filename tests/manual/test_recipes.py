"""The recipes that only define a function or a step, run as their tools would run them."""

import re
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import yaml
from support.manual import differences, examples

import surescore as ss

PAGE = Path(__file__).resolve().parents[2] / "docs/guides/other-tools.md"


def test_the_recipes_work_when_called(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipes = {"ss": ss}
    for example in examples(PAGE.read_text("utf-8")):
        if example.language == "python":
            exec(example.text, recipes)

    mlflow = Mock()
    recipes["log_report"](mlflow, ss.evaluate(counts=[[5, 1], [2, 3]], metrics="f1"))
    [numbers], [page] = mlflow.log_metrics.call_args.args, mlflow.log_artifact.call_args.args
    assert all(re.fullmatch(r"\w+", key) and type(numbers[key]) is float for key in numbers)
    assert Path(page).is_file()

    labels = np.arange(30) % 3
    assert recipes["compute_metrics"]((np.eye(3)[labels], labels))["f1_macro"] == 1

    rows = "".join(f"{n % 3},{n % 2},{n % 3}\n" for n in range(60))
    Path("digits.csv").write_text(f"digit,naive_bayes,forest\n{rows}")
    recipes["test_the_new_model_is_no_worse"](tmp_path)
    assert Path("changed.csv").read_text().count("fixed") == 40


def test_the_steps_of_the_gate_write_a_summary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "job.md")
    rows = "".join(f"{n % 2},{n // 2 % 2},{n % 2}\n" for n in range(60))
    Path("test.csv").write_text(f"label,old,new\n{rows}")
    page = PAGE.with_name("release-gate.md").read_text("utf-8")
    for step in yaml.safe_load(page.partition("```yaml")[2].partition("```")[0]):
        assert not differences(f"```sh\n{step['run'].strip()}\n```\n")
    assert Path("job.md").read_text().startswith("### Status: pass")
