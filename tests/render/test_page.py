"""The HTML report and the notebook view, as text and in a real browser."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pytest
from sklearn.metrics import confusion_matrix
from support.every_report import ESCAPE_SPELT_OUT, NAMES, ODD_TEXTS, long_names, report_of, scored
from support.reports import quietly
from support.sweep import swept

import surescore as ss
from surescore.render.contents import Contents
from surescore.render.html import notebook_view, page, slider

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
PAPER = {"width": 688, "height": 1000}  # A4, less the margins.
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
CUT_TABLES = """[...document.querySelectorAll('.frame')]
    .filter(frame => frame.scrollWidth > frame.clientWidth).map(frame => frame.ariaLabel)"""
SMALLEST_IN_PLOTS = """Math.min(99, ...[...document.querySelectorAll('.plot text')]
    .map(text => [parseFloat(getComputedStyle(text).fontSize), text.getScreenCTM()])
    .map(([size, scale]) => size * Math.hypot(scale.a, scale.b)))"""
CLIPBOARD = ["clipboard-read", "clipboard-write"]
SLOW = ["twelve_models", "class_scores", "sliced", "cross_validate", "one_model", "reports"]
SLOW += ["clinical"]
PAGES = [*(name for name in NAMES if name not in SLOW), *swept(*SLOW)]


@cache
def page_of(name):
    return page(report_of(name))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip(
            "no chromium on PATH for the browser tests. On Debian: apt-get install chromium"
        )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def opened(browser, tmp_path):
    """Opens HTML from a file, and fails on any error, dialog or request for anything else."""

    @contextmanager
    def open_(html, viewport=DESKTOP, **options):
        path, faults = tmp_path / "report.html", []
        path.write_text(html, encoding="utf-8")
        with browser.new_context(viewport=viewport, offline=True, **options) as context:
            tab = context.new_page()
            tab.on("console", lambda message: faults.append(message.text))
            tab.on("pageerror", lambda error: faults.append(error))
            tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            tab.on("request", lambda request: faults.append(request.url))
            tab.goto(path.as_uri())
            yield tab
        assert faults == [path.as_uri()]

    return open_


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_small_and_refers_to_nothing_outside_it(name):
    html = page_of(name)
    assert len(html.encode()) < 2_000_000
    assert "default-src &#39;none&#39;" in html
    for target in re.findall(r"""(?:href=|src=|url\()["']?([^"')]*)""", html):
        assert target.startswith(("#", "data:"))


@pytest.mark.parametrize("name", ["two_models", "rank"])
def test_a_loaded_report_gives_the_same_page(name, tmp_path):
    report_of(name).save(tmp_path / "saved.json")
    assert page(ss.load(tmp_path / "saved.json")) == page_of(name)


@pytest.mark.parametrize("name", PAGES)
def test_the_page_opens_cleanly_and_fits_a_desktop_a_phone_and_paper(name, opened):
    with opened(page_of(name)) as tab:
        verdict = report_of(name).verdict
        assert not verdict.isprintable() or tab.text_content("h1").strip() == verdict
        assert tab.locator("header .notes li").count() == min(len(report_of(name).notes), 3)
        assert 1 <= tab.locator(".key tbody tr").count() <= 6
        for plot in tab.locator(".plot").all():
            assert len(plot.get_attribute("aria-label")) > 10
        for link in tab.locator("a").all():
            assert tab.locator(link.get_attribute("href")).count() == 1
        assert tab.evaluate(OVERFLOW) == 0
        tab.set_viewport_size(PHONE)
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert tab.evaluate(OVERFLOW) == 0
        assert tab.eval_on_selector(".key .frame", "key => key.scrollWidth <= key.clientWidth")
        assert tab.evaluate(SMALLEST_IN_PLOTS) >= 11
        tab.set_viewport_size(PAPER)
        tab.emulate_media(media="print")
        assert tab.evaluate(OVERFLOW) == 0
        assert tab.evaluate(CUT_TABLES) == []
        assert all(tab.locator(".answer").all_inner_texts())
        assert tab.locator("#x, body script:not([id])").count() == 1  # No label became an element.


def test_the_first_screen_holds_the_answer(opened):
    report = report_of("two_models")
    with opened(page_of("two_models")) as tab:
        assert tab.text_content("#status") == report.status
        assert "400 rows" in tab.inner_text(".counted")
        assert "no skill" in tab.inner_text(".key thead")
        assert tab.locator(".key tbody th").all_inner_texts()[0] == "f1"  # The rule names it.
        difference = report.get("f1", "new", versus="old")
        assert f"{difference:+.2f} (" in tab.inner_text(".gate")
        parts = [".gate", "h1", ".key", "nav"]
        tops = [tab.locator(part).bounding_box()["y"] for part in parts]
        assert tops == sorted(tops)
        assert tab.locator("header [data-plot=differences] svg").is_visible()
        assert tab.locator("header").bounding_box()["height"] <= DESKTOP["height"]


def slider_counts(tab):
    return [int(text.replace(",", "")) for text in tab.locator("[data-count]").all_inner_texts()]


def test_the_slider_shows_what_python_gives_at_that_threshold(opened):
    columns = scored()
    with opened(page_of("two_models")) as tab:
        for model in ("old", "new"):
            tab.select_option("#slider select", model)
            own = report_of("two_models").confusion(model).ravel().tolist()
            assert slider_counts(tab) == own
            for stop in (0, 57, 200, 399):
                tab.fill("#slider-range", str(stop))
                threshold = float(tab.inner_text("#slider-threshold"))
                report = quietly(
                    ss.evaluate, "truth", y_score=model, data=columns, threshold=threshold
                )
                assert slider_counts(tab) == report.confusion().ravel().tolist()
                shown = re.findall(r"[\d.]+", tab.inner_text("[data-metric=recall] .n"))
                recall = report["recall"]
                expected = pytest.approx([recall, recall.low, recall.high], abs=0.0051)
                assert list(map(float, shown)) == expected
            tab.click("#slider button")
            assert slider_counts(tab) == own
        tab.press("#slider-range", "End")
        assert slider_counts(tab)[1::2] == [0, 0]
        assert tab.inner_text("#slider label") == "No row is flagged"


def test_a_typed_threshold_outlasts_a_change_of_model_and_the_plot_follows(opened):
    columns, drawn = scored(), set()
    with opened(page_of("two_models"), PHONE) as tab:
        start = tab.get_attribute(".cursor", "d")
        tab.fill("#slider-typed", "0.2")
        for model in ("old", "new"):
            tab.select_option("#slider select", model)
            cells = confusion_matrix(columns["truth"], columns[model] >= 0.2)
            assert slider_counts(tab) == cells.ravel().tolist()
            assert len(tab.inner_text("#slider-threshold")) <= 6
            assert tab.get_attribute(".cursor", "d") != start
            drawn.add(tab.locator(".sweep g:visible").inner_html())
        assert len(drawn) == 2


@pytest.mark.parametrize("low", [False, True])
def test_every_stop_is_short_and_flags_the_rows_that_it_counts(low):
    columns = scored()
    report = ss.evaluate("truth", y_score="new", data=columns, threshold=0.35, low_is_positive=low)
    (track,) = slider.of(Contents(report)).tracks
    assert track.stops[track.start].threshold == "0.35"
    stops = [stop for stop in track.stops if stop.threshold]
    assert len(stops) == len(track.stops) - 1
    for stop in stops:
        lead = (columns["new"] - float(stop.threshold)) * (-1 if low else 1)
        assert (lead >= 0).sum() == int(stop.counts[1]) + int(stop.counts[3])
        assert len(stop.threshold) <= 9


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_a_table_is_copied_a_row_to_a_line(viewport, opened):
    with opened(page_of("two_models"), viewport, permissions=CLIPBOARD) as tab:
        tab.eval_on_selector(".key tbody", "rows => getSelection().selectAllChildren(rows)")
        tab.keyboard.press("Control+C")
        lines = tab.evaluate("navigator.clipboard.readText()").strip().splitlines()
        assert [line.count("\t") for line in lines] == [4] * 6
        assert re.match(r"f1\t0\.\d+ \(0\.\d+, 0\.\d+\)\t", lines[0])


def test_a_notebook_of_1000_pixels_shows_the_last_column(opened):
    names = long_names("model", 2)
    report = ss.compare("truth", y_score=names, data=scored(models=names), metrics="clinical")
    with opened(notebook_view(report), {"width": 1000, "height": 800}) as tab:
        assert tab.evaluate(CUT_TABLES) == []


def test_a_thinned_slider_keeps_the_chosen_threshold_and_counts_rows_not_weights(monkeypatch):
    monkeypatch.setattr(slider, "MOST_STOPS", 10)
    columns = scored(3000) | {"weight": [1, 5, 2] * 1000}
    asked = {"y_score": "new", "data": columns, "sample_weight": "weight"}
    report = ss.evaluate("truth", threshold="f1", **asked)
    (track,) = slider.of(Contents(report)).tracks
    assert len(track.stops) <= 11
    assert track.stops[track.start].exact == report.settings["thresholds"]["new"]
    for stop in track.stops[:-1]:
        matrix = quietly(ss.evaluate, "truth", threshold=float(stop.threshold), **asked).confusion()
        assert stop.counts == [f"{count:,}" for count in matrix.ravel()]


def test_the_page_gives_the_command_the_seed_and_the_version():
    report = report_of("means")
    html = page(replace(report, settings={**report.settings, "command": "surescore means <a>.csv"}))
    for fact in ("surescore means &lt;a&gt;.csv", "Seed", f"surescore {ss.__version__}"):
        assert fact in html


def test_without_javascript_only_the_slider_stands_still(opened):
    report = report_of("twelve_models")
    with opened(page_of("twelve_models"), java_script_enabled=False) as tab:
        leader = report.data["could_be_best"]["roc_auc"][0]
        assert slider_counts(tab) == report.confusion(leader).ravel().tolist()
        assert tab.is_disabled("#slider-range")
        assert tab.locator("[data-plot=roc] svg").is_visible()
        tab.click("#results summary")
        assert tab.locator("#results details table").is_visible()


@pytest.mark.parametrize("view", [page_of, lambda name: notebook_view(report_of(name))])
@pytest.mark.parametrize(
    ("name", "typed"),
    [("odd_models", ODD_TEXTS), ("odd_labels", [*ODD_TEXTS[1:], ESCAPE_SPELT_OUT])],
)
def test_odd_names_appear_as_typed_and_do_nothing(view, name, typed, opened):
    assert not {"\x1b", "\u202e"} & set(view(name))
    with opened(view(name)) as tab:
        assert set(tab.locator("th").all_inner_texts()) >= set(typed)
        assert tab.locator("#x").count() == 0


@pytest.mark.parametrize(
    "name", ["numbers", "sets", "distributions", "grades", "gaps", "runs", "proxy"]
)
def test_odd_names_are_escaped_in_every_table_plot_and_sentence(name):
    for html in page_of(name), notebook_view(report_of(name)):
        assert "&lt;script&gt;alert(1)&lt;/script&gt;" in html
        for raw in "<script>alert", "</script><!--", "<b id=x>", "\x1b", "\u202e":
            assert raw not in html


def test_the_slider_names_odd_classes_as_typed(opened):
    with opened(page_of("odd_models")) as tab:
        names = set(tab.locator("[data-class]").all_inner_texts())
        assert names == {ODD_TEXTS[0], ESCAPE_SPELT_OUT}


@pytest.mark.parametrize("name", NAMES)
def test_the_notebook_view_is_a_light_fragment_that_styles_only_itself(name):
    html = notebook_view(report_of(name))
    assert "<table" in html
    assert "<script" not in html
    assert len(html) < 100_000
    style = html.partition("<style>")[2].partition("</style>")[0]
    assert all(rule.startswith(".surescore") for rule in style.splitlines())


def test_the_notebook_view_and_the_tables_leave_matplotlib_unloaded():
    code = (
        "import sys, surescore as ss; ss.evaluate(counts=[[5, 1], [2, 3]])._repr_html_();"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_saved_report_that_holds_only_a_difference_is_refused(tmp_path):
    truth = [0, 1] * 20
    document = ss.compare(truth, {"a": truth, "b": [0] * 40}, metrics="accuracy").to_dict()
    document["estimates"] = [each for each in document["estimates"] if each["versus"]]
    (tmp_path / "r.json").write_text(json.dumps(document))
    with pytest.raises(ss.InputError, match="own estimates"):
        page(ss.load(tmp_path / "r.json"))
