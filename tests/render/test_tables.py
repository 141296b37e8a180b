"""Markdown and LaTeX, judged by a Markdown parser and by LaTeX itself."""

import html
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.every_report import ESCAPE_SPELT_OUT, NAMES, ODD_TEXTS, report_of

import surescore as ss
from surescore.messages import Note
from surescore.render import latex as as_latex
from surescore.render import markdown as as_markdown
from surescore.render.latex import latex
from surescore.render.markdown import markdown
from surescore.results import Entry, Estimate

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OWN_TAGS = {"h3", "h4", "p", "strong", "code", "ul", "li"}
OWN_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
GITHUB_COMMENT_LIMIT = 65_536


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def table_rows(text):
    """The cells of every table, as a reader sees them."""
    rows = re.findall("<tr>(.*?)</tr>", PARSER.render(text), re.DOTALL)
    return [[shown(cell) for cell in re.findall("<t[hd].*?>(.*)</t[hd]>", row)] for row in rows]


@pytest.mark.parametrize("name", NAMES)
def test_markdown_holds_the_verdict_the_notes_and_only_our_own_markup(name):
    report = report_of(name)
    text = markdown(report)
    rendered = PARSER.render(text)
    assert set(re.findall(r"<(\w+)", rendered)) <= OWN_TAGS
    assert "<table>" in rendered
    assert len(text) < GITHUB_COMMENT_LIMIT
    assert text.replace("\n", "").isprintable()
    for sentence in (report.verdict, *(note.text for note in report.notes)):
        assert not sentence.isprintable() or sentence in shown(rendered)


@pytest.mark.parametrize("name", NAMES)
def test_a_loaded_report_gives_the_same_tables(name, tmp_path):
    report = report_of(name)
    report.save(tmp_path / "saved.json")
    loaded = ss.load(tmp_path / "saved.json")
    assert (markdown(loaded), latex(loaded)) == (markdown(report), latex(report))


def test_one_model_has_a_row_for_each_metric_and_a_confusion_matrix():
    report = ss.evaluate(counts=[[17, 3], [2, 8]], metrics="f1", require="f1>=0.4")
    assert markdown(report).startswith("### Status: pass\n")
    assert table_rows(markdown(report)) == [
        ["rule", "model", "estimate", "status"],
        ["f1>=0.4", "model", "0.76 (0.50, 0.92)", "pass"],
        ["metric", "estimate", "95% interval", "no skill"],
        ["f1", "0.76", "(0.50, 0.92)", "0.5"],
        ["true \\ predicted", "0", "1"],
        ["0", "17 (56.7%)", "3 (10.0%)"],
        ["1", "2 (6.7%)", "8 (26.7%)"],
    ]


def test_two_models_stand_side_by_side_with_the_later_minus_the_earlier():
    report = report_of("two_models")
    heading, first, *_ = table_rows(markdown(report))[len(report.rules) + 1 :]
    assert heading == ["metric", "old", "new", "no skill", "difference", "p", "outcome"]
    difference = report.get("roc_auc", "new", versus="old")
    assert float(first[4].split()[0]) == pytest.approx(difference, abs=0.005)


def test_many_models_are_listed_from_best_to_worst():
    report = report_of("twelve_models")
    listed = [row[0] for row in table_rows(markdown(report))[1:13]]
    assert listed == sorted(report.data["models"], key=lambda name: -report.get("roc_auc", name))


def test_of_many_classes_markdown_shows_the_weakest_and_latex_all():
    report = report_of("hundred_classes")
    weakest = min(report.data["labels"], key=lambda label: report.get("f1", label=label))
    rows = table_rows(markdown(report))
    assert rows[[row[0] for row in rows].index("class") + 1][0] == weakest
    assert "Shown: 20 of 100 classes, the weakest on f1." in markdown(report)
    whole = latex(report).replace(r"\allowbreak{}", "")
    assert all(as_latex.escaped(label) in whole for label in report.data["labels"])


def test_a_threshold_is_printed_in_full():
    entry = Entry("threshold", "new", Estimate(0.021870000000000004))
    report = replace(report_of("one_model"), entries=[entry])
    assert "0.021870000000000004" in markdown(report)
    assert "0.021870000000000004" in latex(report)


def test_a_slice_is_shown_with_its_rows_and_what_was_found():
    rows = {row[0]: row for row in table_rows(markdown(report_of("sliced")))}
    assert rows["site=north"][-1] == "worse"
    assert rows["site=(missing)"][1] == "5"
    assert "too small" in rows["site=(missing)"]


def test_odd_names_appear_as_typed_in_markdown():
    names = {row[0] for row in table_rows(markdown(report_of("odd_models")))}
    assert names >= set(ODD_TEXTS)
    assert ESCAPE_SPELT_OUT in {row[0] for row in table_rows(markdown(report_of("odd_labels")))}


PIECES = [*"\\`*_[]()<>&|~$@#:!-+=. a1", "&amp;", "<b>", "www.", "1. ", "---"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(str.strip).filter(bool)


@given(TEXTS)
def test_any_text_appears_as_typed_in_a_cell_and_in_a_note(text):
    report = replace(
        report_of("means"),
        entries=[Entry("mean", name, Estimate(1.0)) for name in (text, "other")],
        notes=[Note("odd", text)],
    )
    assert table_rows(markdown(report))[0][1] == text
    assert shown(PARSER.render(markdown(report))).strip().endswith(f"\n{text}")


@pytest.mark.parametrize("text", ["$x$", "@ann", "#12", ":tada:", "www.a.example", "a@b.example"])
def test_what_a_host_would_act_on_is_put_in_a_code_span(text):
    assert as_markdown.escaped(text) == f"`{text}`"


def test_ordinary_names_are_left_legible():
    assert as_markdown.escaped("roc_auc recall@specificity>=0.9") == (
        "roc_auc recall@specificity>=0.9"
    )


def test_latex_escapes_what_it_would_act_on():
    assert as_latex.escaped(r"\input{a_b} $5% [x] --") == (
        r"\textbackslash{}input\{a\_b\} \$5\% {[}x{]} -{}-"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
def test_latex_typesets_every_report_within_the_page(tmp_path):
    body = "\\clearpage\n".join(latex(report_of(name)) for name in NAMES)
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\n"
        f"\\begin{{document}}\n{body}\\end{{document}}\n"
    )
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=batchmode", "paper"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert finished.returncode == 0, log[-2000:]
    assert "Float too large" not in log
    assert max(map(float, re.findall(r"\(([\d.]+)pt too wide", log)), default=0) < 20
