"""Text in a plot: its fonts, its width in points, and breaking it into lines."""

import re
from functools import cache
from typing import Any

from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from surescore.results.text import printable

TITLE, TEXT, SMALL = 11.5, 10.0, 9.0
"""Sizes in points."""

_BOLD, _HINTING = 1.15, 1.03
"""How much wider text may get when it is bold, and when its letters are fitted to pixels."""
_MAIN_FONT = "DejaVu Sans"  # It comes with Matplotlib.
_OTHER_SCRIPTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
    "Droid Sans Fallback",
    "Arial Unicode MS",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Nirmala UI",
    # Matplotlib falls back on this one anyway, but warns at each letter unless it is named.
    "Last Resort High-Efficiency",
)


@cache
def families() -> list[str]:
    """The main font, then those installed that hold the letters it lacks."""
    installed = {font.name for font in fontManager.ttflist if font.weight in (400, "normal")}
    return [_MAIN_FONT, *(name for name in _OTHER_SCRIPTS if name in installed)]


def strong(text: str) -> dict[str, Any]:
    """Bold, unless that may need a fallback font, of whose missing bold Matplotlib complains."""
    is_covered = all(char < "\u0500" for char in text)
    return {"fontweight": "bold", "fontfamily": [_MAIN_FONT]} if is_covered else {}


def plain_number(value: float, _place: object = None) -> str:
    """A tick's number, with no offset or exponent set apart in a corner."""
    return f"{value + 0.0:,.10g}"


def width(text: str, size: float = TEXT, *, bold: bool = False) -> float:
    """The width of one line, in points."""
    return sum(map(_advance, text)) * size * (_BOLD if bold else 1) * _HINTING


def wrapped(text: object, room: float, size: float = TEXT, *, bold: bool = False) -> list[str]:
    """Printable lines of at most `room` points, broken at a space if there is one."""
    lines = [""]
    for piece in _pieces(printable(text), room / (_BOLD if bold else 1), size):
        if lines[-1] and width((lines[-1] + piece).rstrip(), size, bold=bold) > room:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _pieces(text: str, room: float, size: float) -> list[str]:
    """Words; those that are too long cut at their joints, or failing that into letters."""
    pieces = [text]
    for joint in (r"(?<= )", r"(?<=[_/=@-])", ""):
        pieces = [
            part
            for piece in pieces
            for part in (re.split(joint, piece) if width(piece.rstrip(), size) > room else [piece])
        ]
    return pieces


@cache
def _advance(char: str) -> float:
    """A letter's width at size 1. Between bars, since a space alone measures nothing."""
    font = FontProperties(family=families(), size=100, style="normal", weight="normal")
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{char}|", "||")
    )
    return (with_it - without) / 100
