"""More scenarios to tune on: heavy tails, very uneven groups, weights and real data."""

from coverage_study.margins import Margins
from coverage_study.real_data import Real
from coverage_study.scenario import Scenario, pairwise


def grouped(groups, size, **shape):
    return Scenario(Margins(size, **shape), groups) if groups * size <= 2500 else None


def parts():
    def of(units, weighting=None, **shape):
        return Scenario(Margins(**shape), units, weighting)

    shapes = pairwise(
        grouped,
        groups=(5, 12, 22, 35, 60, 200),
        size=(5, 10, 24),
        sizes=("few giants", "geometric", "equal", "power law"),
        mix=("varying", "pure", "mixed"),
        effect=("rare bad", "skewed", "t3"),
        spread=(1.0, 0.4),
    )
    real = {
        "fertility": (10, 25),
        "star98": (20, 60),
        "modechoice": (20, 100),
        "randhie": (50,),
        "elnino": (6, 40),
    }
    return {
        "group shapes": shapes,
        "rare errors": [
            of(12, size=20, skill=2.1, effect="skewed"),
            of(24, size=12, skill=2.3, effect="t3", spread=1.0),
            of(35, size=10, skill=2.4, effect="rare bad", mix="pure", spread=0.8),
            of(70, size=15, skill=2.5, effect="rare bad", sizes="few giants", spread=0.8),
            of(120, size=8, skill=2.3, effect="skewed", sizes="geometric", mix="pure"),
        ],
        "large sites": [
            of(6, size=180, spread=0.1, shift=0.4, sizes="geometric"),
            of(8, size=200, spread=0.15, shift=0.2, prevalence=0.25),
            of(10, size=100, spread=0.2, effect="skewed", mix="varying"),
            of(14, size=90, spread=0.1, shift=0.3, effect="t3", sizes="geometric"),
            of(24, size=55, spread=0.15, shift=0.4, sizes="power law"),
        ],
        "rare class": [
            of(24, size=16, mix="few", prevalence=0.06),
            of(45, size=12, mix="few", prevalence=0.07, skill=1.2, effect="skewed"),
            of(70, size=6, mix="pure", prevalence=0.08, sizes="geometric"),
            of(180, size=4, mix="pure", prevalence=0.04, effect="t3"),
        ],
        "uneven gain": [
            of(12, size=30, gain_spread=1.0, spread=0.4),
            of(25, size=12, gain_spread=1.5, likeness=0.9),
            of(45, size=8, gain_spread=2.0, mix="pure", sizes="geometric"),
            of(120, size=6, gain_spread=1.5, likeness=0.95, effect="skewed"),
        ],
        "many classes by margin": [
            of(14, size=25, classes=3, effect="skewed"),
            of(28, size=10, classes=5, mix="varying", sizes="power law", gain_spread=1.0),
            of(50, size=8, classes=4, mix="pure", effect="rare bad", skill=1.1),
            of(45, "per group", size=6, classes=4, mix="varying"),
            of(150, classes=7, noise="t3"),
        ],
        "weighted rows": [
            of(60, "pareto", noise="skewed"),
            of(300, "pareto", prevalence=0.15, skill=1.6),
            of(150, "a heavy tenth", noise="t3", skill=0.6),
            of(200, "by difficulty", likeness=0.9),
            of(120, "by doubt", noise="uniform"),
            of(500, "by root of score", prevalence=0.1, skill=0.6),
            of(250, "by class and score", prevalence=0.15, steps=10),
        ],
        "weighted groups": [
            of(12, "pareto", size=16, effect="skewed"),
            of(28, "per group", size=8, mix="pure"),
            of(35, "groups alike", size=10, sizes="power law", effect="t3"),
            of(50, "by class and score", size=6, mix="pure", prevalence=0.2),
            of(80, "a heavy tenth", size=5, effect="rare bad", mix="varying"),
        ],
        "plain rows": [
            of(25, noise="uniform"),
            of(60, noise="rare bad", skill=1.5),
            of(100, noise="skewed", steps=5),
            of(250, noise="t3", prevalence=0.1, likeness=0.3, skill=0.5),
            of(600, noise="t3", skill=2.0, likeness=0.95),
            of(2000, noise="logistic", likeness=0.98),
        ],
        "real data": [Scenario(Real(name), groups) for name in real for groups in real[name]],
    }
