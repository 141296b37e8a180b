"""The scenarios that judge the default's recipe. Tune nothing on them."""

from functools import cache

from coverage_study.margins import Margins
from coverage_study.real_data import Real
from coverage_study.scenario import Scenario, pairwise
from coverage_study.tuning_shapes import grouped


@cache
def parts():
    def of(units, weighting=None, **shape):
        return Scenario(Margins(**shape), units, weighting)

    shapes = pairwise(
        grouped,
        groups=(5, 14, 20, 32, 70, 200),
        size=(6, 12, 20),
        sizes=("two kinds", "lognormal", "equal", "few giants"),
        mix=("mixed", "varying", "pure"),
        effect=("rare bad", "lognormal", "t3"),
        spread=(0.9, 0.5),
    )
    real = {
        "anes96": (15, 50),
        "fair": (24,),
        "co2": (8,),
        "fertility": (30,),
        "star98": (45,),
        "modechoice": (36,),
        "randhie": (120,),
    }
    return {
        "group shapes": shapes,
        "rare errors": [
            of(15, size=16, skill=2.2, effect="lognormal"),
            of(28, size=14, skill=2.4, effect="rare bad", spread=0.7),
            of(40, size=8, skill=2.3, effect="t3", mix="pure", spread=0.9),
            of(90, size=12, skill=2.4, effect="rare bad", sizes="lognormal", spread=0.9),
        ],
        "large sites": [
            of(8, size=160, spread=0.12, shift=0.3, sizes="geometric", prevalence=0.3),
            of(9, size=220, spread=0.1, shift=0.25, prevalence=0.2),
            of(12, size=80, spread=0.2, effect="lognormal", mix="varying"),
            of(20, size=60, spread=0.15, shift=0.3, effect="t3", sizes="lognormal"),
        ],
        "rare class": [
            of(30, size=14, mix="few", prevalence=0.05, effect="t3"),
            of(75, size=7, mix="pure", prevalence=0.09, sizes="two kinds"),
            of(150, size=5, mix="pure", prevalence=0.05, effect="lognormal"),
        ],
        "uneven gain": [
            of(10, size=24, gain_spread=1.2, spread=0.5),
            of(30, size=10, gain_spread=1.5, likeness=0.85),
            of(26, size=14, likeness=0.2, sizes="few giants", spread=0.8),
            of(55, size=9, gain_spread=1.8, mix="pure", sizes="lognormal"),
        ],
        "many classes": [
            of(18, size=20, classes=4, effect="lognormal"),
            of(36, size=9, classes=3, mix="pure", sizes="lognormal", gain_spread=1.0),
            of(40, "per group", size=7, classes=5, mix="varying", effect="rare bad"),
            of(120, classes=6, noise="lognormal"),
        ],
        "weighted": [
            of(80, "pareto", noise="lognormal"),
            of(200, "a heavy tenth", prevalence=0.2, skill=1.4),
            of(160, "by difficulty", noise="t3"),
            of(400, "by root of score", prevalence=0.15, likeness=0.85),
            of(180, "by class and score", prevalence=0.1, steps=8),
        ],
        "weighted groups": [
            of(16, "pareto", size=12, effect="t3"),
            of(32, "per group", size=7, mix="varying", effect="lognormal"),
            of(40, "groups alike", size=9, sizes="lognormal", effect="rare bad"),
            of(60, "by class", size=6, mix="pure", prevalence=0.1, sizes="geometric"),
        ],
        "plain rows": [
            of(30, noise="lognormal"),
            of(70, noise="rare bad", skill=1.3),
            of(120, noise="uniform", steps=6),
            of(300, noise="skewed", prevalence=0.12, likeness=0.4, skill=0.6),
            of(900, noise="t3", skill=1.9, likeness=0.96),
        ],
        "real data": [Scenario(Real(name), groups) for name in real for groups in real[name]],
    }
