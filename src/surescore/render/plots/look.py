"""The one look: colours, line styles, markers and axes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes

from surescore.render.plots.lettering import SMALL, TEXT, families

INK, MUTED, FAINT, GRID = "#1b2430", "#566270", "#b4bcc6", "#e6e9ed"
BLUE, RED, GREEN = "#0072b2", "#c44e00", "#00805e"
BAND_OPACITY = 0.14
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 1.0, "linestyle": (0, (1, 2)), "zorder": 1.8}
"""A line to compare with, such as no skill."""


class Pen(NamedTuple):
    """A series' colour, dashes and marker. Each alone tells it apart, also printed in grey."""

    color: str
    linestyle: Any
    marker: str


# Okabe and Ito's hues, some darkened to stand out on white.
PENS = (
    Pen(BLUE, "solid", "o"),
    Pen(RED, (0, (4, 1.5)), "s"),
    Pen(GREEN, (0, (5, 1.2, 1, 1.2)), "^"),
    Pen("#b8609a", (0, (1.2, 1.0)), "D"),
    Pen("#d99500", (0, (8, 2)), "v"),
    Pen(INK, (0, (3, 1, 1, 1, 1, 1)), "P"),
)

_one_at_a_time = threading.RLock()  # Threads would restore each other's settings.


@contextmanager
def own_settings() -> Iterator[None]:
    """Matplotlib's settings are ours within this block, and the user's again after it."""
    settings = {
        "font.family": families(),
        "font.size": TEXT,
        "text.color": INK,
        "text.parse_math": False,
        "svg.fonttype": "none",  # Text stays text, in the reader's fonts, whatever its script.
        "svg.hashsalt": "surescore",
        "pdf.fonttype": 42,
    }
    with _one_at_a_time, matplotlib.style.context(["default", settings]):
        yield


def dress(ax: Axes) -> None:
    """Style the axes directly: they may be the user's, and their ticks are made later."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(color=FAINT, linewidth=0.8)
    ax.set_axisbelow(True)
    ax.tick_params(
        color=FAINT, labelcolor=MUTED, labelsize=SMALL, labelfontfamily=families(), length=3
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(
            color=INK, fontsize=TEXT, fontfamily=families(), parse_math=False, usetex=False
        )


def grid(ax: Axes) -> None:
    ax.grid(visible=True, color=GRID, linewidth=0.7)
