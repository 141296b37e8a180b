"""Reports that releases saved, from made-up data. Never make these files again."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from support.reports import cut_to

import surescore as ss
from surescore.render.plots import kinds_for

FOLDER = Path(__file__).with_name("format_1")
CURVES = "confusion roc pr threshold calibration decision"
PLOTS = {
    "compare_classic": "intervals differences confusion",
    "compare_joined": "intervals differences confusion",
    "compare_reports": "intervals differences information",
    "compare_scores": f"intervals differences slices {CURVES}",
    "compare_tuned": "intervals differences confusion",
    "cross_validate": f"intervals differences folds {CURVES}",
    "dependence": "intervals dependence",
    "dependence_categories": "intervals dependence",
    "evaluate_bootstrap": "intervals confusion",
    "evaluate_classes": f"intervals {CURVES}",
    "evaluate_label_sets": "intervals",
    "evaluate_risks": f"intervals {CURVES}",
    "evaluate_undefined": "intervals confusion",
    "means": "intervals differences",
    "plan": "",
    "rank": "intervals differences ranks",
    # Those of the second release.
    "compare_numbers": "intervals differences residuals",
    "compare_population": "differences confusion",
    "compare_runs": "intervals differences",
    "compare_saved_rows": "intervals differences confusion",
    "evaluate_distributions": "intervals confusion",
    "evaluate_gaps": "intervals confusion slices",
    "evaluate_proxy": "intervals confusion",
    "evaluate_search": "intervals confusion slices",
    "evaluate_sets": "intervals",
    "evaluate_top": "intervals roc pr gain threshold",
    "evaluate_trend": "intervals confusion slices trend",
    "means_proxy": "intervals",
    "means_tries": "intervals",
    "means_win_rates": "intervals differences",
}


def opened(name):
    path = FOLDER / f"{name}.json"
    return ss.load(path), json.loads(path.read_text())


def test_every_saved_report_is_tried():
    assert {path.stem for path in FOLDER.iterdir()} == set(PLOTS)


@pytest.mark.parametrize("name", PLOTS)
def test_it_reopens_whole(name):
    report, stored = opened(name)
    assert report.to_dict() == stored
    # A copy is written from what was understood, and not from the text that was read.
    assert cut_to(replace(report).to_dict(), stored) == stored
    for row in stored["estimates"]:
        found = report.get(*(row[key] for key in ("metric", "model", "versus", "label", "slice")))
        limits = [float(row[key] if row[key] is not None else "nan") for key in ("low", "high")]
        assert [found.low, found.high] == pytest.approx(limits, nan_ok=True)


@pytest.mark.parametrize("name", PLOTS)
def test_it_prints_and_converts(name, tmp_path):
    report, stored = opened(name)
    assert stored["verdict"] in " ".join(str(report).split())
    assert "<table" in report._repr_html_()
    assert len(report.to_frame()) == len(stored["estimates"])
    assert set(PLOTS[name].split()) <= set(kinds_for(report))
    for suffix in ("csv", "md", "tex"):
        report.save(tmp_path / f"report.{suffix}")
    text = {path.suffix: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert len(list(csv.DictReader(text[".csv"].splitlines()))) == len(stored["estimates"])
    assert "---" in text[".md"]
    assert r"\begin{tabular}" in text[".tex"]


@pytest.mark.parametrize("name", PLOTS)
def test_it_becomes_a_page(name, tmp_path):
    opened(name)[0].save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<table" in page
    assert "<svg" in page or not PLOTS[name]


@pytest.mark.parametrize("kind", sorted(set(" ".join(PLOTS.values()).split())))
def test_it_is_drawn(kind):
    name = next(name for name, kinds in PLOTS.items() if kind in kinds.split())
    assert any(axes.has_data() for axes in opened(name)[0].plot(kind).axes)
