"""Predicted against true and the residuals: as counts, tables, a plot and a page."""

import json

import numpy as np
import pytest
from support import parts
from support.numbers import table
from support.reading import refused

import surescore as ss
from surescore.render.html import methods
from surescore.summaries import errors

DATA = table(300)


def test_the_counts_are_numpys_and_the_report_holds_no_row():
    report = ss.evaluate("y", "a", data=DATA, counts="n")
    for name, values in ("truth", DATA["y"]), ("error", DATA["a"] - DATA["y"]):
        grid = report.data["residuals"]["a"][name]
        edges = grid["x_edges"], grid["y_edges"]
        expected = np.histogram2d(DATA["a"], values, edges, weights=DATA["n"])[0]
        assert grid["counts"] == expected.tolist()
        assert expected.sum() == report.data["rows"]
    stored = json.dumps(report.to_dict())
    assert not any(repr(float(each))[:10] in stored for each in DATA["y"])


def test_very_many_rows_are_thinned_but_keep_their_outliers_and_their_limits(monkeypatch):
    data = table(4000)
    data["a"][1234] += 400
    whole = ss.evaluate("y", "a", data=data)
    monkeypatch.setattr(errors, "MANY_ROWS", 1000)
    monkeypatch.setattr(errors, "_SAMPLE", 800)
    thinned = ss.evaluate("y", "a", data=data)
    assert thinned.to_dict()["estimates"] == whole.to_dict()["estimates"]
    exact, rough = (np.array(r.data["residuals"]["a"]["error"]["counts"]) for r in (whole, thinned))
    assert rough[:, -1].sum() == exact[:, -1].sum() == 1
    assert 0 < abs(rough - exact).sum() < 400
    with parts.in_tiny_parts("1MB"):
        parts.assert_same(ss.evaluate("y", "a", data=data), thinned)


def test_the_tables():
    report = ss.evaluate([0.1, 0.3, 0.3, 0.6], [0.1, 0.3, 0.5, 0.4])
    lines = [" ".join(line.split()) for line in str(report).splitlines()]
    assert {"true \\ predicted 0.1 0.2 0.3 0.4 0.5 0.6", "0.3 0 0 1 0 1 0"} <= set(lines)
    assert {"-0.2 to -0.15 1 25.0%", "0 to 0.05 2 50.0%"} <= set(lines)


@pytest.mark.parametrize(
    ("offset", "scale", "shown"), [(1e9, 1, "1,000,000,0"), (0, 1e-13, "4e-12"), (0, 1e7, "4")]
)
def test_any_offset_and_size(offset, scale, shown):
    y, p = (offset + scale * DATA[name] for name in "ya")
    report = ss.evaluate(y, p)
    assert shown in str(report).partition("true \\ predicted")[2]
    assert "the same as" not in ss.evaluate(y, p / 2 + y / 2, population=True).verdict


@pytest.mark.parametrize(("kind", "limits"), [("residuals", "get_ylim"), ("slices", "get_xlim")])
def test_two_models_drawn_apart_share_an_axis(kind, limits):
    data = DATA | {"b": DATA["y"] + 5 * (DATA["a"] - DATA["y"])}
    report = ss.compare("y", ["a", "b"], data=data, by="site")
    first, second = (getattr(report.plot(kind, model=model).axes[-1], limits)() for model in "ab")
    assert first == second


def test_the_plot_the_page_and_the_methods(tmp_path):
    report = ss.compare("y", ["a", "b"], data=DATA)
    report.save(tmp_path / "report.json")
    axes = ss.load(tmp_path / "report.json").plot("residuals", model="b").axes
    assert [ax.get_title("left") for ax in axes] == ["Predicted against true: b", "Residuals: b"]
    assert axes[0].get_xlim() == axes[0].get_ylim()
    assert "an error was the prediction minus the true value" in methods.of(report).paragraph
    ss.evaluate("y", "a", data=DATA).save(tmp_path / "report.html")
    assert "their mean error is" in (tmp_path / "report.html").read_text()
    with refused("needs predicted numbers"):
        ss.evaluate("y", "a", data=DATA, curves=False).plot("residuals")
