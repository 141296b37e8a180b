"""What the verbs return, and how it is stored. Nothing here knows how it was computed."""

from surescore.messages import Note
from surescore.results.confusion import Confusion
from surescore.results.curve import Curve, Curves
from surescore.results.estimate import Estimate
from surescore.results.loading import load
from surescore.results.records import Entry, Rule, Test
from surescore.results.report import Report

__all__ = [
    "Confusion",
    "Curve",
    "Curves",
    "Entry",
    "Estimate",
    "Note",
    "Report",
    "Rule",
    "Test",
    "load",
]

# Pickles name these public paths, and not the files behind them.
Estimate.__module__ = Report.__module__ = "surescore"
for _record in Confusion, Curve, Entry, Note, Rule, Test:
    _record.__module__ = __name__
__test__ = {"Estimate": Estimate}  # Or doctest would take it for another module's, and skip it.
