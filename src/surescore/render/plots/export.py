"""A figure as a file's bytes, as SVG for a page, and in a notebook."""

import hashlib
import io
import re
from typing import Any

from matplotlib.figure import Figure

from surescore.render.plots.look import own_settings

# With no date or maker, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
}
# Text was measured in the first; the others are no wider.
_PAGE_FONTS = "font-family: 'DejaVu Sans', Verdana, sans-serif"
_ROOT_STYLE = f"{_PAGE_FONTS}; stroke-linejoin: round; stroke-linecap: butt"


class PlotFigure(Figure):
    """A figure that a notebook displays although pyplot knows nothing of it."""

    was_shown = False

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        """IPython asks this first, whichever of its formatters then makes the picture."""
        self.was_shown = True
        return {}

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return _saved(self, "png", dpi=200), {"width": round(self.get_figwidth() * 100)}


def file_content(figure: Figure, suffix: str) -> bytes:
    """What a .png, .svg or .pdf file of the figure holds."""
    kind = suffix.lower().removeprefix(".")
    return svg(figure).encode() if kind == "svg" else _saved(figure, kind, dpi=250)


def svg(figure: Figure) -> str:
    """An `<svg>` element: the same for the same figure, and with no outside reference.

    It can stand in a page beside others: it has no style sheet, and its ids are its own.
    """
    text = _saved(figure, "svg").decode()
    text = re.sub(r"<defs>\s*<style.*?</style>\s*</defs>", "", text, count=1, flags=re.DOTALL)
    text = text[text.index("<svg") :]
    prefix = "p" + hashlib.sha256(text.encode()).hexdigest()[:6]
    used = dict.fromkeys(re.findall(r'(?:url\(|href=")#(\w+)', text))
    ids = {old: f"{prefix}-{place}" for place, old in enumerate(used)}

    def tidied(match: re.Match[str]) -> str:
        tag = re.sub(r' id="([\w.]+)"', lambda id_: id_[0] if id_[1] in ids else "", match[0])
        tag = re.sub(r'( id="|url\(#|href="#)(\w+)', lambda ref: ref[1] + ids[ref[2]], tag)
        tag = re.sub(r'font-family: [^;"]*(; )?', "", tag)
        if tag.startswith("<path"):  # A hundredth of a point is as much as anyone sees.
            tag = re.sub(r"(\.\d\d)\d+", r"\1", tag).replace(" \n", " ")
        return tag

    # Users' text lies between tags, with its own < and > escaped.
    text = re.sub(r"<[^>]+>", tidied, text)
    return text.replace("<svg ", f'<svg style="{_ROOT_STYLE}" ', 1)


def _saved(figure: Figure, kind: str, dpi: int = 72) -> bytes:
    stream = io.BytesIO()
    with own_settings():
        figure.savefig(stream, format=kind, dpi=dpi, metadata=_METADATA[kind])
    return stream.getvalue()
