"""Coverage, false alarms and power where the truth is a distribution or a set.

python -m coverage_study.distributions_and_sets tuning|held-out [SAMPLES [shares|sets]]
"""

import sys
import warnings
from dataclasses import dataclass
from functools import cache
from zlib import crc32

import numpy as np
from scipy.special import expit, softmax

import surescore as ss
from coverage_study.scenario import MODELS, Rows, Scenario, Source

_POPULATION = 6000
_GROUP_ROWS = 5
_PILOT_GAIN = 0.2
_WARNINGS = {"f1_macro": "rare_labels"} | dict.fromkeys(
    ("log_loss", "kl_divergence"), "heavy_tailed_loss"
)


def _noise(random, shape, grouped, tails=np.inf):
    """For each of the three models. Most of it they share, and in groups the rows do too."""

    def drawn(*size):
        return random.normal(size=size) if tails == np.inf else random.standard_t(tails, size)

    noise = 0.8 * drawn(*shape) + 0.6 * drawn(3, *shape)
    if grouped:
        noise *= random.lognormal(0, 0.4, (3, shape[0] // _GROUP_ROWS, 1)).repeat(_GROUP_ROWS, 1)
    return noise


def _groups(source):
    return np.arange(_POPULATION) // _GROUP_ROWS if source.grouped else None


class Shares(Source):
    task = "distributions"
    metrics = ("log_loss", "kl_divergence", "brier", "absolute_loss")


@dataclass(frozen=True)
class Votes(Shares):
    """Annotators vote by a row's chances, which the models see through noise."""

    classes: int = 3
    voters: int = 5
    clarity: float = 1.5
    noise: float = 0.7
    tails: float = np.inf
    smoothing: float = 0.0
    grouped: bool = False

    def draw(self, random, gain):
        logits = self.clarity * random.normal(size=(_POPULATION, self.classes))
        shares = random.multinomial(self.voters, softmax(logits, axis=1)) / self.voters
        shares = (1 - self.smoothing) * shares + self.smoothing / self.classes
        noise = self.noise * _noise(random, logits.shape, self.grouped, self.tails)
        noise[2] *= 1 - gain
        return Rows(shares, softmax(logits + noise, axis=2), _groups(self))


@dataclass(frozen=True)
class Districts(Shares):
    """The share of each school district's pupils above the median in maths, from statsmodels."""

    def draw(self, random, gain):
        from statsmodels.datasets import star98

        table = star98.load_pandas().data
        share = (table["NABOVE"] / (table["NABOVE"] + table["NBELOW"])).to_numpy()
        odds = np.log(share / (1 - share))
        features = np.c_[np.ones(len(share)), table.loc[:, "LOWINC":"PERHISP"]]
        fits = np.array(
            [
                features @ np.linalg.lstsq(features[rows], odds[rows])[0]
                for rows in random.integers(len(share), size=(2, 40))
            ]
        )[[0, 1, 0]]
        fits[2] = 0.5 * (fits[0] + fits[1]) + gain * (odds - fits[0])
        return Rows(np.c_[1 - share, share], np.stack([expit(-fits), expit(fits)], axis=2))


class Sets(Source):
    task = "sets"
    metrics = ("f1_micro", "precision_micro", "recall_micro", "f1_samples", "f1_macro")


def _as_lists(rows, items, length):
    lists = np.empty(length, object)
    lists[:] = [own.tolist() for own in np.split(items, rows.searchsorted(np.arange(1, length)))]
    return lists


@dataclass(frozen=True)
class Items(Sets):
    """Items follow Zipf's law, and rare ones are missed more. A hard row errs both ways."""

    vocabulary: int = 20
    size: float = 2.0
    unevenness: float = 0.3
    """Of the rows' sizes, on a log scale."""
    errors: float = 0.2
    grouped: bool = False

    def draw(self, random, gain):
        chances = 1 / np.arange(2, self.vocabulary + 2)
        sizes = self.size * random.lognormal(0, self.unevenness, _POPULATION)

        def some(means):
            rows = np.arange(_POPULATION).repeat(random.poisson(means))
            items = random.choice(self.vocabulary, len(rows), p=chances / chances.sum())
            return np.divmod(np.unique(rows * self.vocabulary + items), self.vocabulary)

        (rows, items), answers = some(sizes), []
        rarity = 0.3 * np.log1p(items) - 0.5
        hardness = _noise(random, (_POPULATION, 1), self.grouped)[:, :, 0]
        for own, skill in zip(hardness, (1, 1, 1 - gain), strict=True):
            odds = own + np.log(self.errors)
            wrong = expit(odds)
            found = random.random(len(rows)) > skill * expit(odds[rows] + rarity)
            other_rows, others = some(wrong * sizes)
            claimed = random.random(len(others)) < skill
            answers.append(
                _as_lists(rows[found], items[found], _POPULATION)
                + _as_lists(other_rows[claimed], others[claimed], _POPULATION)
            )
        return Rows(_as_lists(rows, items, _POPULATION), np.array(answers), _groups(self))


@dataclass(frozen=True)
class Ink(Sets):
    """The dark pixels of scikit-learn's digits, as a few principal components restore them."""

    def draw(self, random, gain):
        from sklearn.datasets import load_digits
        from sklearn.decomposition import PCA

        pixels = load_digits().data
        fits = [PCA(8).fit(pixels[rows]) for rows in random.integers(len(pixels), size=(2, 200))]
        first, second = (fit.inverse_transform(fit.transform(pixels)) for fit in fits)
        better = (first + second) / 2 + gain * (pixels - first)
        truth, *answers = (
            _as_lists(*(image > 8).nonzero(), len(pixels))
            for image in (pixels, first, second, better)
        )
        return Rows(truth, np.array(answers))


TUNING = [
    Scenario(Votes(), 100),
    Scenario(Votes(2, 1000, noise=0.3), 100),
    Scenario(Votes(5, 1, 4, smoothing=0.1), 100),
    Scenario(Votes(3, 100, tails=3), 200),
    Scenario(Votes(2, 10, 3, grouped=True), 30, "lognormal"),
    Scenario(Votes(2, 1, 8, 1.5, smoothing=0.02), 60),
    Scenario(Items(), 100),
    Scenario(Items(30, 8, 0.8, 0.01), 40),
    Scenario(Items(2000, 3, 0.8), 100),
    Scenario(Items(8, 1, errors=0.03), 200),
    Scenario(Items(10, grouped=True), 30, "lognormal"),
]
HELD_OUT = [
    Scenario(Votes(4, 3), 30),
    Scenario(Votes(2, 20, 1), 100),
    Scenario(Votes(10, 50, 2, 0.4), 100),
    Scenario(Votes(3, 1, 6, 1, smoothing=0.05), 150),
    Scenario(Votes(4, 500, tails=2.5), 100),
    Scenario(Votes(3, 7), 300, "lognormal"),
    Scenario(Votes(3, 30, grouped=True), 25),
    Scenario(Districts(), 100),
    Scenario(Items(6, 1.5), 30),
    Scenario(Items(12, 3, errors=0.1), 100),
    Scenario(Items(15, 1, errors=0.02), 300),
    Scenario(Items(50_000, 4, 1.0), 100),
    Scenario(Items(300, 2, 0.6), 200, "lognormal"),
    Scenario(Items(10, 2, errors=0.4, grouped=True), 25),
    Scenario(Ink(), 100),
]


def _compare(scenario, rows, method="auto", models=MODELS):
    answers = {name: rows.scores[MODELS.index(name)] for name in models}
    source = scenario.source
    given = {"y_pred" if source.task == "sets" else "y_score": answers, "target": source.task}
    given |= {"sample_weight": rows.weights, "groups": rows.groups, "curves": False}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ss.SurescoreWarning)
        return ss.compare(
            rows.truth, metrics=source.metrics, baseline=models[0], method=method, **given
        )


@cache
def _population(scenario):
    """Each row twice, with baseline and twin swapped; the gain is found about 6 times in 10."""

    def with_gain(gain):
        random = np.random.default_rng(crc32(str(scenario).encode()))
        truth, answers, groups, *_ = scenario.source.draw(random, gain)
        weights = scenario.weighting and np.tile(random.lognormal(0, 0.7, len(truth)), 2)
        answers = np.concatenate([answers, answers[[1, 0, 2]]], axis=1)
        groups = None if groups is None else np.append(groups, groups + groups.max() + 1)
        return Rows(np.concatenate([truth, truth]), answers, groups, weights)

    pilot = with_gain(_PILOT_GAIN)
    report = _compare(scenario, pilot, "classic", MODELS[::2])
    lead = report.get(scenario.source.metrics[0], "better", versus="baseline")
    units = report.data["groups"] or report.data["rows"]
    statistic = abs(lead) / ((lead.high - lead.low) / 3.92) * np.sqrt(scenario.units / units)
    return with_gain(min(_PILOT_GAIN * 2.2 / statistic, 0.9))


def simulate(scenario, samples):
    """By metric, the shares of samples that cover a value and a difference, that raise a false
    alarm, that find the gain by default and by the classic test, and that a note warns of."""
    rows, metrics = _population(scenario), scenario.source.metrics
    truth, random = _compare(scenario, rows), np.random.default_rng(0)
    size = 1 if rows.groups is None else _GROUP_ROWS
    found = np.zeros((len(metrics), 6))
    for _ in range(samples):
        drawn = random.integers(len(rows.truth) // size, size=scenario.units)
        at = (size * drawn[:, None] + np.arange(size)).ravel()
        groups = None if rows.groups is None else np.arange(len(at)) // size
        weights = None if rows.weights is None else rows.weights[at]
        sample = Rows(rows.truth[at], rows.scores[:, at], groups, weights)
        report = _compare(scenario, sample)
        classic = _compare(scenario, sample, "classic", MODELS[::2])
        for name, into in zip(metrics, found, strict=True):
            own, gain = report.get(name, "baseline"), report.get(name, "better", versus="baseline")
            into += (
                own.low <= truth.get(name, "baseline") <= own.high,
                gain.low <= truth.get(name, "better", versus="baseline") <= gain.high,
                report.get(name, "twin", versus="baseline").p_value < 0.05,
                gain.p_value < 0.05,
                classic.get(name, "better", versus="baseline").p_value < 0.05,
                _WARNINGS.get(name) in dict(report.notes),
            )
    return dict(zip(metrics, found / samples, strict=True))


def main(part, samples="500", only=""):
    print("| Scenario | Metric | Covers | A difference | False alarms | Power | Classic | Noted |")
    print("|---" * 8 + "|")
    for scenario in {"tuning": TUNING, "held-out": HELD_OUT}[part]:
        if only and (only == "sets") != (scenario.source.task == "sets"):
            continue
        for at, (name, shares) in enumerate(simulate(scenario, int(samples)).items()):
            cells = ["" if at else str(scenario), name, *(f"{100 * s:.1f}" for s in shares)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
