"""The site builds with no broken link, and its reference leaves nothing out."""

import html
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.manual import examples

import surescore as ss
from surescore.cli.flags import CHOICE_FLAGS, FLAGS, OUTPUT_FLAGS
from surescore.metrics import registry

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def text_of(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", site]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr

    def text(page):
        article = (site / f"{page}.html").read_text("utf-8").partition('role="main"')[2]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", article)).split())

    return text


def first_line(docstring):
    return docstring.partition("\n")[0].replace("`", "")


def test_every_metric_is_explained(text_of):
    page = text_of("reference/metrics")
    for name, metric in registry.METRICS.items():
        assert f"{name}¶ {first_line(metric.doc)}" in page


def test_every_public_name_is_explained(text_of):
    page = text_of("reference/python")
    for module in ss, ss.information, ss.sklearn:
        for name in set(module.__all__) - {"__version__"}:
            assert f"{name}¶" in page
            assert first_line(getattr(module, name).__doc__) in page
    for name in inspect.signature(ss.evaluate).parameters:
        assert re.search(rf"evaluate¶.* {name} [A-Z\"].*load¶", page), name


def test_every_flag_is_explained(text_of):
    page = text_of("reference/flags")
    for name in FLAGS | OUTPUT_FLAGS | CHOICE_FLAGS:
        assert f"--{name.replace('_', '-')}" in page


def test_the_flags_that_the_readme_names_exist():
    named = re.findall(r"[ `]--(\w[\w-]+)", (ROOT / "README.md").read_text("utf-8"))
    assert {name.replace("-", "_") for name in named} - {*FLAGS, *OUTPUT_FLAGS} == set()


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in readme] == []


def test_the_metric_that_the_manual_adds_gets_what_is_promised(monkeypatch):
    names = {}
    exec(next(examples((ROOT / "docs/adding-a-metric.md").read_text("utf-8"))).text, names)
    monkeypatch.setitem(registry.METRICS, "false_discovery_rate", names["false_discovery_rate"])
    report = ss.evaluate(counts=[[17, 3], [2, 8]], metrics=["false_discovery_rate", "precision"])
    registry.find.cache_clear()
    added, precision = report["false_discovery_rate"], report["precision"]
    assert (added, added.low) == pytest.approx((3 / 11, 1 - precision.high))


@pytest.mark.parametrize("page", ["architecture.md", "adding-a-metric.md"])
def test_the_files_that_the_contributor_guide_names_are_there(page):
    named = re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", (ROOT / "docs" / page).read_text("utf-8"))
    homes = ROOT, *(ROOT / "src/surescore" / folder for folder in ("", "inference", "pipeline"))
    assert len(named) > 10
    assert [name for name in named if not any((home / name).exists() for home in homes)] == []
