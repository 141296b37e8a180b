"""What a model with no skill would score, where several models share a table."""

from surescore.render import digits
from surescore.render.contents import Contents, Measure, chance_of
from surescore.render.terminal.page import Page


def text(contents: Contents, measure: Measure) -> str:
    """One value, or a range if it depends on what each model predicts."""
    estimates = contents.estimates[measure].values()
    places = digits.shared_decimals(estimates)
    found = (chance_of(measure.metric, estimate) for estimate in estimates)
    chances = sorted(chance for chance in found if chance is not None)
    ends = [digits.no_skill(chance, places) for chance in (*chances[:1], *chances[-1:])]
    return " to ".join(dict.fromkeys(ends))


def write(page: Page, contents: Contents, measures: list[Measure]) -> None:
    """In a sentence, where the table has no room for a column."""
    chances = {contents.title(measure): text(contents, measure) for measure in measures}
    if parts := [f"{title} {chance}" for title, chance in chances.items() if chance]:
        page.paragraph(["No skill:", *(f"{part}," for part in parts[:-1]), f"{parts[-1]}."], "dim")
