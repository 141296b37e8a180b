"""The recipes that only define a function, called as their tools would call them."""

import re
from pathlib import Path
from unittest.mock import Mock

import numpy as np
from support.manual import examples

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
