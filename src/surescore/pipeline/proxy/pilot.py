"""A report with a proxy, as the pilot from which to plan how many more rows to label."""

from math import ceil
from os import PathLike
from typing import Any

from surescore.errors import InputError
from surescore.inference.proxy import labels_to_be_worth
from surescore.messages import counted, listing, option
from surescore.render.counted import class_rows
from surescore.results import Report, load


class Pilot:
    def __init__(self, given: Any, metric: str, of_difference: bool) -> None:
        report = load(given) if isinstance(given, str | PathLike) else given
        if not isinstance(report, Report) or "proxy" not in report.data:
            raise InputError(
                f"In plan, {option('proxy')} is a report that was made with a proxy, or its saved "
                ".json. Label 30 or more random rows, and evaluate those first."
            )
        data, facts = report.data, report.data["proxy"]
        if facts["groups"] not in (None, facts["labelled"]):
            raise InputError(
                f"The report in {option('proxy')} has several labelled rows in a group, and plan "
                "is for independent rows. The verdict of compare says how many groups it needs."
            )
        names = {metric, "mean"} if metric == "accuracy" else {metric}
        worths = [
            each["worth"]
            for each in facts["estimates"]
            if each["metric"] in names and bool(each["versus"]) == of_difference
        ]
        if not worths:
            held = listing(list({each["metric"]: None for each in facts["estimates"]})) or "nothing"
            raise InputError(
                f"The report in {option('proxy')} does not show what the proxy adds to "
                f"{'a difference in ' * of_difference}{metric}, but to {held}. Make it "
                f"{'by compare, ' * of_difference}with that metric."
            )
        self.labels, self.rows, self.worth = facts["labelled"], data["rows"] or 0, min(worths)
        positives = class_rows(data).get(data.get("pos_label"), 0)
        self.prevalence = positives / self.labels if 0 < positives < self.labels else None

    def advice(self, needed: int) -> tuple[int, str]:
        """How many more labels would be worth so many rows, and that in words."""
        if total := labels_to_be_worth(needed, self.labels, self.rows, self.worth):
            more = total - self.labels
            if not more:
                return 0, f"With the proxy, the {self.labels:,} true labels so far are enough."
            return more, (
                f"With the proxy, label {more:,} more of its {counted(self.rows, 'row')}, drawn at "
                f"random: {total:,} in all."
            )
        rows, labels = (ceil(each * (needed / self.worth - 1)) for each in (self.rows, self.labels))
        return labels, (
            f"The proxy's {counted(self.rows, 'row')} are too few, even if all were labelled. Add "
            f"{rows:,}, and label {labels:,} of those, drawn at random."
        )
