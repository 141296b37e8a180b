"""A report as tables: one model of them, written as Markdown or LaTeX here and as HTML beside."""

from surescore.render.tables.as_latex import latex
from surescore.render.tables.as_markdown import markdown

__all__ = ["latex", "markdown"]
