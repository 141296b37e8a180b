"""The published works that the methods paragraph can cite."""

from typing import NamedTuple


class Source(NamedTuple):
    authors: str
    year: int
    journal: str

    @property
    def in_text(self) -> str:
        """`Holm 1979`, `Nadeau and Bengio 2003` or `DeLong et al. 1988`."""
        surnames = [author.rpartition(" ")[0] for author in self.authors.split(", ")]
        who = " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
        return f"{who} {self.year}"

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}). {self.journal}."


_JASA = "Journal of the American Statistical Association"
SOURCES = {
    "angelopoulos": Source("Angelopoulos AN, Duchi JC, Zrnic T", 2023, "arXiv:2311.01453"),
    "brown": Source("Brown LD, Cai TT, DasGupta A", 2001, "Statistical Science"),
    "clopper": Source("Clopper CJ, Pearson ES", 1934, "Biometrika"),
    "cochran": Source("Cochran WG", 1950, "Biometrika"),
    "delong": Source("DeLong ER, DeLong DM, Clarke-Pearson DL", 1988, "Biometrics"),
    "demsar": Source("Demšar J", 2006, "Journal of Machine Learning Research"),
    "donner": Source("Donner A, Zou GY", 2012, "Statistical Methods in Medical Research"),
    "efron": Source("Efron B", 1979, "The Annals of Statistics"),
    "friedman": Source("Friedman M", 1937, _JASA),
    "hand": Source("Hand DJ, Till RJ", 2001, "Machine Learning"),
    "hesterberg": Source("Hesterberg TC", 2015, "The American Statistician"),
    "higgins": Source(
        "Higgins JPT, Thompson SG, Spiegelhalter DJ",
        2009,
        "Journal of the Royal Statistical Society A",
    ),
    "holm": Source("Holm S", 1979, "Scandinavian Journal of Statistics"),
    "iman": Source("Iman RL, Davenport JM", 1980, "Communications in Statistics"),
    "katz": Source("Katz D, Baptista J, Azen SP, Pike MC", 1978, "Biometrics"),
    "koopman": Source("Koopman PAR", 1984, "Biometrics"),
    "kraskov": Source("Kraskov A, Stögbauer H, Grassberger P", 2004, "Physical Review E"),
    "leiner": Source("Leiner J, Duan B, Wasserman L, Ramdas A", 2025, _JASA),
    "mcnemar": Source("McNemar Q", 1947, "Psychometrika"),
    "mercaldo": Source("Mercaldo ND, Lau KF, Zhou XH", 2007, "Statistics in Medicine"),
    "nadeau": Source("Nadeau C, Bengio Y", 2003, "Machine Learning"),
    "newcombe_auc": Source("Newcombe RG", 2006, "Statistics in Medicine"),
    "newcombe_difference": Source("Newcombe RG", 1998, "Statistics in Medicine"),
    "obuchowski": Source("Obuchowski NA", 1997, "Biometrics"),
    "ross": Source("Ross BC", 2014, "PLOS ONE"),
    "spiegelhalter": Source("Spiegelhalter DJ", 1986, "Statistics in Medicine"),
    "tango": Source("Tango T", 1998, "Statistics in Medicine"),
    "vickers": Source("Vickers AJ, Elkin EB", 2006, "Medical Decision Making"),
    "waudby_smith": Source(
        "Waudby-Smith I, Arbour D, Sinha R, Kennedy EH, Ramdas A", 2024, "The Annals of Statistics"
    ),
    "welch": Source("Welch BL", 1947, "Biometrika"),
    "wilcoxon": Source("Wilcoxon F", 1945, "Biometrics Bulletin"),
    "wilson": Source("Wilson EB", 1927, _JASA),
}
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
