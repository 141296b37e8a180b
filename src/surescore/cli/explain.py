"""`surescore metrics`: what the registry says of each metric."""

import inspect
import sys
from typing import Annotated

from cyclopts import Parameter

from surescore.metrics.mean_metric import NAMED, find_for_grades
from surescore.metrics.registry import METRICS, find
from surescore.names import SYNONYMS, main_name
from surescore.render.terminal.page import Page

_HEADINGS = {
    "labels": "From predicted labels, or scores and a threshold",
    "scores": "From scores",
    "probabilities": "From probabilities",
    "numbers": "From predicted numbers",
}


def metrics(
    name: Annotated[str | None, Parameter(help="A metric, such as f2 or roc_auc.")] = None, /
) -> None:
    """List the metrics, or explain one."""
    page = Page.for_stream(sys.stdout)
    if name is None:
        _list(page)
    else:
        _explain(page, name)
    page.print(sys.stdout)


def _list(page: Page) -> None:
    indent = max(map(len, METRICS)) + 2
    for needs, heading in _HEADINGS.items():
        page.gap()
        page.paragraph(heading, "bold")
        for metric in METRICS.values():
            if metric.needs == needs:
                page.paragraph(metric.doc.partition("\n")[0], bullet=metric.name.ljust(indent))
    page.gap()
    page.paragraph("From grades, in means", "bold")
    for metric in (*NAMED.values(), *map(find_for_grades, ("pass@3", "pass^3"))):
        page.paragraph(metric.doc, bullet=metric.name.ljust(indent))
    page.gap()
    page.paragraph(
        "Any f<beta> and top<k>_accuracy works: f2, top5_accuracy. So does any label metric "
        "in the top rows: precision@top500, recall@top1%, lift@top10%. A metric of one class is "
        "averaged over classes by _macro, _micro or _weighted: f1_macro. With --by, any metric m "
        "has gap(m), ratio(m), trend(m) and new_slice(m). Also accepted: "
        f"{', '.join(SYNONYMS)}. For more on one: surescore metrics NAME"
    )


def _explain(page: Page, name: str) -> None:
    main = main_name(name)
    of_grades = main in NAMED or main.startswith("pass")
    metric = find_for_grades(main) if of_grades else find(name)
    page.paragraph(metric.name, "bold")
    for paragraph in inspect.cleandoc(metric.doc).split("\n\n"):
        page.paragraph(" ".join(paragraph.split()))
        page.gap()
    facts = {
        "Needs": "grades, in means" if of_grades else metric.needs,
        "Range": metric.range_text,
        "Better": metric.better or "neither higher nor lower",
        "No skill": metric.chance_text,
        "Classes": "the positive one, or each against the rest" if metric.per_class else "",
    }
    for heading, fact in facts.items():
        page.paragraph(fact or "", bullet=heading.ljust(10))
