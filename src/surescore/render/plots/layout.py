"""Panels, each under its title and over its legend, stacked into a figure."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox, ScaledTranslation

from surescore.render.plots import look
from surescore.render.plots.export import PlotFigure
from surescore.render.plots.lettering import SMALL, TITLE, strong, width, wrapped

WIDTH = 346.0
"""The width of a figure, in points: near a journal's column."""
NARROW = 272.0
"""The width for a page, at which a phone shows the smallest text at over 11 pixels."""
MARGIN = 6.0
_GAP = 14.0
_LABELS = 60.0
_LINE = 1.3
_KEY = 44.0
"""What a legend's entry takes beside its text, in points."""


class Painted(NamedTuple):
    height: float
    """The height that the axes should have, in points."""
    keys: Sequence[tuple[Artist, str]] = ()
    """The legend."""


class Panel(NamedTuple):
    paint: Callable[[Axes], Painted]
    title: str = ""
    subtitle: str = ""


class Plot(NamedTuple):
    """What to draw, decided but not yet drawn."""

    panels: Sequence[Panel]
    description: str


def room(ax: Axes) -> float:
    """The width of the axes, in points."""
    return _points(ax, ax.bbox.width)


def square(ax: Axes) -> float:
    """The height that makes new axes about square, once their labels have taken their room."""
    return room(ax) - _LABELS


def in_new_figure(panels: Sequence[Panel], across: float = WIDTH) -> PlotFigure:
    """A figure as tall as its contents need. No layout engine runs, so saving it is quick."""
    figure = PlotFigure(figsize=(across / 72, 4), dpi=144)
    FigureCanvasAgg(figure)
    placed, depth = [], MARGIN
    for panel in panels:
        ax = figure.add_axes((MARGIN / across, 0.2, 1 - 2 * MARGIN / across, 0.6))
        look.dress(ax)
        painted = panel.paint(ax)
        left, right, below = _overhang(ax)
        start, span = (MARGIN + left) / across, 1 - (2 * MARGIN + left + right) / across
        ax.set_position((start, 0.2, span, 0.6))
        depth += _add_titles(ax, panel, left, across - 2 * MARGIN) + painted.height
        placed.append((ax, start, span, depth, painted.height))
        depth += below + _add_legend(ax, painted, left, below, across - 2 * MARGIN) + _GAP
    total = depth - _GAP + MARGIN
    figure.set_size_inches(across / 72, total / 72)
    for ax, start, span, bottom, height in placed:
        ax.set_position((start, 1 - bottom / total, span, height / total))
    return figure


def in_axes(panel: Panel, ax: Axes) -> None:
    """Draw in the user's axes, whose size and place stay theirs."""
    look.dress(ax)
    painted = panel.paint(ax)
    _add_titles(ax, panel, 0, room(ax))
    _add_legend(ax, painted, 0, _overhang(ax)[2], room(ax))


def _overhang(ax: Axes) -> tuple[float, float, float]:
    """How far ticks and labels stand out to the left, to the right and below."""
    boxes = [axis.get_tightbbox() for axis in (ax.xaxis, ax.yaxis)]
    whole = Bbox.union([ax.bbox, *(box for box in boxes if box is not None)])
    left, right, below = ax.bbox.x0 - whole.x0, whole.x1 - ax.bbox.x1, ax.bbox.y0 - whole.y0
    # Text is a little wider at some resolutions than at the one it is measured at.
    return 1.05 * _points(ax, left), _points(ax, right), _points(ax, below)


def _add_titles(ax: Axes, panel: Panel, left: float, span: float) -> float:
    """Add the title and the subtitle, and return the height that they take."""
    height = 0.0
    if panel.subtitle:
        lines = wrapped(panel.subtitle, span, SMALL)
        ax.annotate(
            "\n".join(lines),
            (0, 1),
            (-left, 7),
            xycoords="axes fraction",
            textcoords="offset points",
            va="bottom",
            color=look.MUTED,
            fontsize=SMALL,
            linespacing=_LINE,
        )
        height += 5 + len(lines) * SMALL * _LINE
    if panel.title:
        lines = wrapped(panel.title, span, TITLE, bold=True)
        title = ax.set_title(
            "\n".join(lines),
            loc="left",
            y=1,
            pad=height + 9,
            color=look.INK,
            linespacing=_LINE,
            parse_math=False,
            usetex=False,
            **{"fontsize": TITLE, **strong(panel.title)},
        )
        title.set_x(-left / room(ax))
        height += 6 + len(lines) * TITLE * _LINE
    return height


def _add_legend(ax: Axes, painted: Painted, left: float, below: float, span: float) -> float:
    """Add the legend under the axes, where it hides no data, and return its height."""
    if not painted.keys:
        return 0
    texts = [wrapped(text, span - _KEY, SMALL) for _, text in painted.keys]
    widths = [_KEY + max(width(line, SMALL) for line in lines) for lines in texts]
    shift = ScaledTranslation(-left / 72, -(below + 7) / 72, ax.figure.dpi_scale_trans)
    legend = ax.legend(
        [handle for handle, _ in painted.keys],
        ["key"] * len(texts),
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + shift,
        ncols=len(widths) if sum(widths) <= span else max(int(span // max(widths)), 1),
        frameon=False,
        fontsize=SMALL,
        borderpad=0,
        borderaxespad=0,
        handlelength=2.8,
        handletextpad=0.6,
        columnspacing=1.3,
    )
    # Afterwards, since some versions of Matplotlib drop a label that starts with an underscore.
    for shown, lines in zip(legend.get_texts(), texts, strict=True):
        shown.set_text("\n".join(lines))
    return 7 + 1.03 * _points(ax, legend.get_window_extent().height)


def _points(ax: Axes, pixels: float) -> float:
    return float(pixels * 72 / ax.figure.dpi)
