"""What a model with no skill would score, where several models share a table."""

from surescore.render.contents import Contents, Measure, no_skill_text
from surescore.render.terminal.page import Page


def text(contents: Contents, measure: Measure) -> str:
    return no_skill_text(measure.metric, contents.estimates[measure].values())


def write(page: Page, contents: Contents, measures: list[Measure]) -> None:
    """In a sentence, where the table has no room for a column."""
    chances = {contents.title(measure): text(contents, measure) for measure in measures}
    if parts := [f"{title} {chance}" for title, chance in chances.items() if chance]:
        page.paragraph(["No skill:", *(f"{part}," for part in parts[:-1]), f"{parts[-1]}."], "dim")
