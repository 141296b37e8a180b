"""Every example in the README and the manual runs, and prints what the page shows."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from support.manual import differences, examples, updated

import surescore as ss

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.fixture(scope="module")
def predictions(tmp_path_factory):
    """Those that make has written, since fitting the models takes ten seconds."""
    folder = ROOT / "examples/predictions"
    if not (folder / "digits.csv").exists():
        folder = tmp_path_factory.mktemp("predictions")
        subprocess.run([sys.executable, ROOT / "examples/make_predictions.py", folder], check=True)
    return [folder / "breast_cancer.csv", folder / "digits.csv"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page.read_text("utf-8")))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_page(page, predictions, tmp_path):
    for file in (*predictions, ROOT / "examples/make_logs.py"):
        shutil.copy(file, tmp_path)
    text = page.read_text("utf-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ss.SurescoreWarning)  # A page may show what is undefined.
        found = differences(text, str(page))
    if found and os.environ.get("UPDATE_EXAMPLES"):
        page.write_text(updated(text, found), "utf-8")
    assert not found, "".join(
        f"\nLine {line + 1} shows\n{shown}but this was printed:\n{printed}"
        for line, shown, printed in found
    )


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("console", "$ echo 1 \\\n  2\n1 2\n$ cat <<'END'\n2\nEND\n"),
        ("pycon", ">>> x = (1 +\n...     1)\n>>> x\n"),
    ],
)
def test_wrong_output_is_found_and_can_be_replaced(language, example):
    page = f"Text.\n\n```{language}\n{example}wrong\n```\n"
    found = differences(page)
    assert [(each.shown, each.printed) for each in found] == [("wrong\n", "2\n")]
    assert updated(page, found) == page.replace("wrong", "2")


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("python\nassert False, 'ran'", "ran"),
        ("sh\nfalse\ntrue", "exits with 1"),
        ("sh\nsurescore evaluate absent.csv", "exits with 2"),
        ("console\n$ false", "does not say"),
        ("console\nsurescore metrics", "no prompt"),
        ("\nsurescore metrics", "give this block a language"),
    ],
)
def test_a_broken_example_fails_unless_it_is_marked(block, message):
    with pytest.raises(AssertionError, match=message):
        differences(f"```{block}\n```\n")
    assert not differences(f"<!-- not run: it is broken -->\n```{block}\n```\n")
