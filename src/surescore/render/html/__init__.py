"""A report as one offline page, and as a notebook's cell."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from surescore.errors import InputError
from surescore.render.contents import Contents
from surescore.render.counted import what_was_counted
from surescore.render.html import first_screen, glossary, methods, sections
from surescore.render.html.fitting import narrowed
from surescore.render.html.pictures import Gallery
from surescore.render.html.templating import asset, render
from surescore.render.tables.model import BRIEF
from surescore.render.tables.outline import notes_of, tables_of
from surescore.results import Report

__all__ = ["notebook_view", "page"]


def page(report: Report) -> str:
    """A whole HTML document that needs no other file and may make no request."""
    contents, gallery, script = Contents(report), Gallery(report), asset("page.js")
    if contents.differences and not contents.models:
        raise InputError(
            "This report holds differences, but not the models' own estimates, which a page is "
            "built around. Make the report again, or save it as a table."
        )
    first, below = first_screen.of(contents, gallery), sections.of(contents, gallery)
    tables = [first.rules, first.numbers, *(table for each in below for table in each.tables)]
    return render(
        "page.html",
        report=report,
        counted=what_was_counted(report),
        first=first,
        sections=below,
        glossary=glossary.meanings(contents),
        terms=glossary.terms(contents, filter(None, tables)),
        methods=methods.of(report),
        provenance=methods.provenance(report),
        policy=_policy(script),
        script=Markup(script),
    )


def notebook_view(report: Report) -> str:
    """A fragment with no script and no plot, in the colours of the notebook's own theme."""
    return render(
        "notebook.html",
        report=report,
        counted=what_was_counted(report),
        tables=narrowed(tables_of(Contents(report), BRIEF)),
        notes=notes_of(report),
    )


def _policy(script: str) -> str:
    """Nothing may be fetched, and only our own script may run."""
    digest = b64encode(sha256(script.encode()).digest()).decode()
    # Matplotlib styles each element of an SVG inline, and embeds a heat map as a data URL.
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
