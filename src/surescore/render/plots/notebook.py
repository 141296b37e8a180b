"""Figures that a notebook shows when their cell ends, as it does pyplot's."""

import sys
from typing import Any

from matplotlib.figure import Figure

from surescore.render.plots.export import PlotFigure

_waiting: list[PlotFigure] = []


def show_later(figure: Figure) -> None:
    """Does nothing outside a notebook. A figure that the cell itself shows is not shown again."""
    shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if isinstance(figure, PlotFigure) and getattr(shell, "kernel", None):
        _waiting.append(figure)
        if _show not in shell.events.callbacks["post_execute"]:
            shell.events.register("post_execute", _show)


def _show() -> None:
    while _waiting:
        if not (figure := _waiting.pop(0)).was_shown:
            sys.modules["IPython"].display.display(figure)
