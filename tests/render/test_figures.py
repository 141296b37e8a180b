"""What holds for a plot of any kind."""

import io
import pickle
import re
import subprocess
import sys
from unittest.mock import Mock
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import surescore as ss
from surescore.render import plots

HOSTILE = ["$x$ and $\\bad", "_lead 猫", '<script>\x1b[2J url(#a) id="b"']
AS_SHOWN = [text.replace("\x1b", "\\x1b") for text in HOSTILE]
LONG = [f"a_rather_long_label_of_forty_chars_{place:05}" for place in range(3)]


def reports(names):
    """Between them they draw every kind, with these names for models, classes and slices."""
    random = np.random.default_rng(1)
    codes = np.arange(180) % 3
    words = np.array(names)

    def probabilities():
        scores = random.random((180, 3)) + np.eye(3)[codes] / 2
        return scores / scores.sum(axis=1, keepdims=True)

    compared = ss.compare(
        words[codes],
        y_score={name: probabilities() for name in names[:2]},
        labels=names,
        by=words[np.arange(180) // 60],
        fold=np.arange(180) % 4,
        metrics=["accuracy", "mutual_info", "entropy_true"],
        curves=True,
    )
    ranked = ss.rank({"task": range(9), **{name: random.random(9) for name in names}}, task="task")
    related = ss.dependence(*names[:2], data={names[0]: words[codes], names[1]: random.random(180)})
    columns = {"y": random.random(180), names[0]: np.datetime64("2024-01") + codes}
    columns |= {f"{name} model": random.random(180) for name in names[:2]}
    numbers = ss.compare("y", [*columns][2:], data=columns, by=names[0], metrics="mae")
    every = numbers, related, ranked, compared
    return {kind: each for each in every for kind in plots.kinds_for(each)}


@pytest.fixture(scope="module")
def hostile():
    return reports(HOSTILE)


@pytest.fixture(scope="module")
def long():
    return reports(LONG)


@pytest.mark.parametrize("kind", plots.KINDS)
def test_text_stays_text_and_a_loaded_report_draws_the_same(hostile, kind, tmp_path, caplog):
    report = hostile[kind]
    drawn = plots.svg(report.plot(kind))
    root = ElementTree.fromstring(drawn)
    letters = "".join("".join(root.itertext()).split())
    assert AS_SHOWN[0].replace(" ", "") in letters
    assert not [tag for tag in root.iter() if re.search("script|style|image|metadata", tag.tag)]
    ids = {f"#{tag.get('id')}" for tag in root.iter()}
    assert set(re.findall(r'(?:clip-path="url\(|href=")([^")]*)', drawn)) <= ids
    report.save(tmp_path / "saved.json")
    assert plots.svg(ss.load(tmp_path / "saved.json").plot(kind)) == drawn
    assert plots.describe(report, kind).isprintable()
    assert not caplog.records


def test_the_users_own_savefig_neither_warns_nor_reads_math(hostile, caplog):
    figure = hostile["confusion"].plot("confusion", model=HOSTILE[1])
    figure.savefig(io.BytesIO())
    assert figure.axes[0].get_yticklabels()[0].get_text().endswith(HOSTILE[0])
    assert not caplog.records


@pytest.mark.parametrize("kind", plots.KINDS)
def test_long_names_are_not_clipped(long, kind):
    figure = long[kind].plot(kind)
    drawn, page = figure.get_tightbbox(), figure.bbox_inches
    assert (drawn.min >= page.min).all()
    assert (drawn.max <= page.max).all()


@pytest.mark.parametrize("kind", plots.KINDS)
def test_the_users_axes_are_drawn_in_and_left_in_place(long, kind):
    figure = Figure()
    ax, other = figure.subplots(2)
    place = ax.get_position().bounds
    assert long[kind].plot(kind, ax) is figure
    assert (figure.axes, ax.get_position().bounds) == ([ax, other], place)
    assert (ax.has_data(), other.has_data()) == (True, False)


def test_settings_leak_neither_in_nor_out(long):
    plain = plots.svg(long["roc"].plot("roc", label=LONG[0]))
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert plots.svg(long["roc"].plot("roc", label=LONG[0])) == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_pyplot_is_left_alone():
    code = "import sys, surescore; surescore.evaluate(counts=[[5, 1], [2, 3]]).plot('confusion'); "
    code += "sys.exit('matplotlib.pyplot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_figure_displays_in_a_notebook_and_pickles(long):
    figure = pickle.loads(pickle.dumps(long["ranks"].plot("ranks")))
    assert figure._repr_png_()[0].startswith(b"\x89PNG")


def test_a_notebook_shows_each_plot_of_a_loop_once(long, monkeypatch):
    shown, at_end = [], []
    events = Mock(callbacks={"post_execute": at_end}, register=lambda _, call: at_end.append(call))
    ipython = Mock(get_ipython=lambda: Mock(events=events), display=Mock(display=shown.append))
    ipython.version_info = 9, 0  # Matplotlib asks.
    first = long["ranks"].plot("ranks")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "IPython", ipython)
        figures = [long["ranks"].plot("ranks") for _ in range(3)]
        long["ranks"].plot("ranks", first.axes[0])
        plots.for_page(long["ranks"], "ranks")
        figures[-1]._repr_mimebundle_()  # As the cell's own result.
        (end_cell,) = at_end
        end_cell()
        end_cell()
    assert shown == figures[:2]


def test_a_notebook_prints_a_refusal_without_our_frames():
    with pytest.raises(ss.InputError) as refusal:
        ss.evaluate([0, 1], [0])
    lines = ["ss.evaluate([0, 1], [0])", f"InputError: {refusal.value}"]
    assert refusal.value._render_traceback_() == lines


@pytest.mark.parametrize(
    ("kind", "choice", "message"),
    [
        ("rok", {}, "Did you mean 'roc'"),
        ("roc", {}, "needs scores, given as y_score.* can draw 'intervals' and 'confusion'"),
        ("calibration", {}, "needs probabilities"),
        ("differences", {}, "which compare gives"),
        ("slices", {}, "which by gives"),
        ("information", {}, "add metrics="),
        ("intervals", {"metric": "recal"}, "Did you mean 'recall'"),
        ("intervals", {"model": "new"}, "No model 'new'.* It holds 'model'"),
        ("intervals", {"label": 2}, "No class 2"),
        ("intervals", {"label": 0}, "has none for label=0"),
        ("intervals", {"ax": "left"}, "one Matplotlib Axes"),
    ],
)
def test_a_refusal_says_what_is_needed(kind, choice, message):
    with pytest.raises(ss.InputError, match=message):
        ss.evaluate(counts=[[50, 10], [20, 30]]).plot(kind, **choice)
