"""What the true labels and the proxy would each have said without the other."""

from math import nan

from surescore.render import digits
from surescore.render.contents import Contents, Measure
from surescore.render.tables.model import (
    Cell,
    Column,
    DisplayTable,
    Room,
    counts,
    figures,
    left_out,
    together,
    words,
)
from surescore.results import Estimate


def proxy_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    """With several models, of the first metric only."""
    if not (facts := contents.report.data.get("proxy")) or not facts["estimates"]:
        return []
    every, several = facts["estimates"], len(contents.models) > 1
    shown = [each for each in every if not several or each["metric"] == every[0]["metric"]]
    shown = shown[: room.details]
    names, by_labels, by_proxy = [], [], []
    for each in shown:
        signed = each["versus"] is not None
        names.append(contents.title(Measure(each["metric"], each["label"])))
        alone = Estimate(*(nan if x is None else x for x in each["labels_alone"]))
        places = digits.decimals(alone, room.width_digits)
        by_labels.append(Cell(*digits.with_limits(alone, places, signed=signed)))
        value = each["proxy_alone"]
        by_proxy.append("" if value is None else digits.number(value, places, signed=signed))
    models = (" minus ".join(filter(None, (e["model"], e["versus"]))) * several for e in shown)
    columns = together(
        words("metric", names),
        words("model", models),
        Column("labels alone", by_labels),
        figures("proxy alone", by_proxy),
        counts("labels' worth", (each["worth"] for each in shown)),
    )
    meaning = (
        f"The results above use both. Labels' worth: how many true labels alone would tell as much "
        f"as the {facts['labelled']:,} do with the proxy."
    )
    cut = left_out(len(shown), len(every), "results")
    return [DisplayTable.of("Without the other source", columns, meaning, cut)]
