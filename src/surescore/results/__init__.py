"""What the verbs return, and how it is stored. Nothing here knows how it was computed."""

from surescore.results.confusion import Confusion
from surescore.results.curve import Curve, Curves
from surescore.results.estimate import Estimate
from surescore.results.loading import load
from surescore.results.records import Entry, Rule, Test
from surescore.results.report import Report

__all__ = ["Confusion", "Curve", "Curves", "Entry", "Estimate", "Report", "Rule", "Test", "load"]
