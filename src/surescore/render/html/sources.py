"""The published works that the methods paragraph can cite."""

import tomllib
from typing import NamedTuple

from surescore.render.html.templating import asset


class Source(NamedTuple):
    authors: str
    year: int
    title: str
    journal: str
    place: str = ""
    """The volume and pages."""

    @property
    def in_text(self) -> str:
        """`Holm 1979`, `Nadeau and Bengio 2003` or `DeLong et al. 1988`."""
        surnames = [author.rpartition(" ")[0] for author in self.authors.split(", ")]
        who = " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
        return f"{who} {self.year}"

    def __str__(self) -> str:
        where = ", ".join(filter(None, (self.journal, self.place)))
        return f"{self.authors} ({self.year}). {self.title}. {where}."


SOURCES = {key: Source(**each) for key, each in tomllib.loads(asset("sources.toml")).items()}
IN_TEXT = {key: source.in_text for key, source in SOURCES.items()}

# What each estimate's `method`, and each test's name, is called. A key in braces is cited.
INTERVALS = {
    "one_more_row": "surescore's own “one more row” method",
    "prediction_powered": "prediction-powered inference ({angelopoulos}) with one more row",
    "wilson": "Wilson's score method ({wilson})",
    "clopper_pearson": "the exact binomial method ({clopper})",
    "jeffreys": "the Jeffreys method ({brown})",
    "wald": "Wald's normal approximation",
    "delta": "the delta method",
    "jackknife": "the jackknife",
    "t": "Student's t",
    "delong": "DeLong's method ({delong})",
    "newcombe": "Newcombe's score method ({newcombe_auc})",
    "katz": "the log method ({katz})",
    "koopman": "Koopman's score method ({koopman})",
    "bootstrap": "the bootstrap ({efron}) with expanded percentiles ({hesterberg})",
    "nadeau_bengio": "the corrected resampled t ({nadeau})",
    "mcnemar_tango": "McNemar's exact test ({mcnemar}) with Tango's score interval ({tango})",
    "square_and_add": "squaring and adding the separate intervals ({newcombe_difference})",
    "mover_r": "joining the two intervals into one for their ratio ({donner})",
    "random_effects": "random-effects prediction ({higgins}), with a flat prior on the spread",
    "welch": "Welch's t ({welch})",
    "nemenyi": "Nemenyi's test ({demsar})",
    "kraskov": "surescore's own method, around a nearest-neighbour estimate ({kraskov})",
    "ross": "surescore's own method, around a nearest-neighbour estimate ({ross})",
}
TESTS = {
    "independence": "a permutation test of independence, for a trend or any other shape",
    "spiegelhalter": "Spiegelhalter's test of calibration ({spiegelhalter})",
    "cochran_q": "Cochran's Q ({cochran})",
    "friedman": "Friedman's test ({friedman})",
    "iman_davenport": "its F form ({iman})",
    "wilcoxon": "Wilcoxon's signed-rank test of each pair ({wilcoxon})",
    "delong_unpaired_t": "DeLong's test for independent samples ({delong})",
}
TESTS_BEHIND_INTERVALS = ("mcnemar", "delong", "paired_t", "nemenyi")
"""The starts of the names of tests that are described with their intervals."""
