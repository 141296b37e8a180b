"""What `dependence` finds, how often it is wrong, and whether its intervals cover. Seeded.

python benchmarks/dependence.py [shapes] [accuracy] [correlations] [information] [speed]
"""

import sys
import time

import numpy as np
from scipy import special, stats

import surescore as ss
from surescore.api.dependence import measures as measures
from surescore.inference.dependence.correlation import pearson, spearman
from surescore.inputs import read_variables


def normal(random, n, rho):
    x, noise = random.normal(size=(2, n))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def noisy(random, x, y, spread):
    return x, y + spread * random.normal(size=len(x))


def ring(random, n):
    angle, radius = random.uniform(0, 2 * np.pi, n), random.normal(1, 0.1, n)
    return radius * np.cos(angle), radius * np.sin(angle)


def wave(random, n):
    x = random.uniform(-1, 1, n)
    return noisy(random, x, np.cos(4 * np.pi * x), 0.3)


def agreeing(random, n, classes, share):
    """y copies x in this share of the rows, and is otherwise drawn afresh."""
    x, fresh = random.integers(classes, size=(2, n))
    return x.astype(str), np.where(random.random(n) < share, x, fresh).astype(str)


def shifted(random, n, classes, gap):
    x = random.integers(classes, size=n)
    return x.astype(str), gap * x + random.normal(size=n)


SHAPES = {
    "parabola": lambda r, n: noisy(r, x := r.uniform(-1, 1, n), x**2, 0.1),
    "ring": ring,
    "sine wave": wave,
    "line, normal": lambda r, n: normal(r, n, 0.6),
    "line, heavy noise": lambda r, n: (x := r.uniform(-3, 3, n), x + r.standard_t(2, n)),
    "line, rounded": lambda r, n: np.round(3 * np.array(normal(r, n, 0.8))),
    "independent, skewed": lambda r, n: r.lognormal(size=(2, n)),
    "independent, 70% zeros": lambda r, n: r.exponential(size=(2, n)) * (r.random((2, n)) < 0.3),
    "independent, 10 categories": lambda r, n: agreeing(r, n, 10, 0),
    "independent, one of each": lambda r, n: shifted(r, n, 4, 0),
}
CORRELATED = {
    "normal, 0": lambda r, n: normal(r, n, 0),
    "normal, 0.5": lambda r, n: normal(r, n, 0.5),
    "normal, 0.95": lambda r, n: normal(r, n, 0.95),
    "lognormal, 0": lambda r, n: np.exp(normal(r, n, 0)),
    "lognormal, 0.6": lambda r, n: np.exp(normal(r, n, 0.6)),
    "Student's t, 5 df": lambda r, n: normal(r, n, 0.5) / np.sqrt(r.chisquare(5, n) / 5),
    "five-point scale": lambda r, n: np.clip(np.round(normal(r, n, 0.6)), -2, 2),
    "two values, 10% ones": lambda r, n: 1.0 * (np.array(normal(r, n, 0.6)) > 1.28),
    "parabola": SHAPES["parabola"],
}


def bits_of(table):
    return ss.information.mutual_information(table / table.sum())


def informative():
    """Each population's sampler and its true mutual information."""
    found = {}
    for rho in 0, 0.3, 0.6, 0.9, 0.99:
        found[f"normal, {rho}"] = (
            lambda r, n, rho=rho: normal(r, n, rho),
            np.log2(1 / (1 - rho**2)) / 2,
        )
    grid, x = np.linspace(-12, 20, 3201), np.linspace(-1, 1, 801)[:, None]
    found["parabola"] = SHAPES["parabola"], bits_of(stats.norm.pdf(grid, x**2, 0.1))
    found["sine wave"] = wave, bits_of(stats.norm.pdf(grid, np.cos(4 * np.pi * x), 0.3))
    fine = np.arange(-6, 6, 0.01)[:, None] + 0.005
    cells = np.diff(special.ndtr((np.arange(-18.5, 19) / 3 - 0.8 * fine) / 0.6))
    rounded = np.zeros((37, 37))
    np.add.at(rounded, np.round(3 * fine[:, 0]).astype(int) + 18, cells * stats.norm.pdf(fine))
    found["rounded normal"] = SHAPES["line, rounded"], bits_of(rounded)
    for classes, gap in (2, 1), (5, 0.3), (4, 4):
        truth = bits_of(stats.norm.pdf(grid, gap * np.arange(classes)[:, None]))
        name = f"{classes} categories, means {gap} apart"
        found[name] = lambda r, n, k=classes, gap=gap: shifted(r, n, k, gap), truth
    for classes, share in (2, 0.5), (10, 0.3), (10, 0.9), (20, 0.3):
        truth = bits_of(share * np.eye(classes) + (1 - share) / classes)
        name = f"{classes} by {classes} categories, {share:.0%} copied"
        found[name] = lambda r, n, k=classes, share=share: agreeing(r, n, k, share), truth
    return found


def samples(draw, n, count):
    return (draw(np.random.default_rng([n, seed]), n) for seed in range(count))


def shapes():
    print("Called dependent / called not linear, on 200 rows")
    for name, draw in SHAPES.items():
        count = 300 if name.startswith("independent") else 50
        said = [
            ss.dependence(x, y, resamples=199, random_state=seed).verdict
            for seed, (x, y) in enumerate(samples(draw, 200, count))
        ]
        dependent = sum(not text.startswith("Can't tell") for text in said)
        curved = sum("not linearly" in text for text in said)
        print(f"  {name:30} {dependent} / {curved} of {count}", flush=True)


def accuracy():
    print("Error in bits on 5,000 normal rows, 100 samples")
    for rho in 0, 0.3, 0.6, 0.9:
        drawn = samples(lambda r, n, rho=rho: normal(r, n, rho), 5000, 100)
        errors = np.array([_bits(x, y) for x, y in drawn]) + np.log2(1 - rho**2) / 2
        within = np.mean(np.abs(errors) < 0.03)
        print(f"  {rho}: mean {errors.mean():+.3f}, sd {errors.std():.3f}, within 0.03: {within}")


def _bits(x, y):
    """Without the test, whose only effect on the interval is to lower it to 0."""
    pair = read_variables(x, y)
    with np.errstate(all="ignore"):
        found = measures.information(pair.x, pair.y, 0.0, 0.95, np.random.default_rng(0))
    return found["mutual_info"]


def _coverage(limits, truth):
    low, high = np.array(limits).T
    return f"{np.mean((low <= truth + 1e-9) & (truth <= high)):.3f} ({np.median(high - low):.2f})"


def correlations():
    print("Coverage (median width) of Pearson / Spearman, 500 samples")
    for name, draw in CORRELATED.items():
        everyone = draw(np.random.default_rng(0), 2_000_000)
        truths = stats.pearsonr(*everyone)[0], stats.spearmanr(*everyone)[0]
        cells = []
        for n in 15, 100, 1000:
            drawn = [(x, y) for x, y in samples(draw, n, 500) if np.ptp(x) and np.ptp(y)]
            codes = [[np.unique(each, return_inverse=True)[1] for each in xy] for xy in drawn]
            linear = _coverage([pearson(*xy).limits(0.95) for xy in drawn], truths[0])
            ranked = _coverage([spearman(*xy).limits(0.95) for xy in codes], truths[1])
            cells.append(f"n={n}: {linear} / {ranked}")
        print(f"  {name:22}", *cells, sep="  ", flush=True)


def information():
    print("Coverage (median width) of mutual information, 200 samples")
    for name, (draw, truth) in informative().items():
        cells = []
        for n in 30, 100, 1000:
            found = [_bits(x, y) for x, y in samples(draw, n, 200)]
            cells.append(f"n={n}: {_coverage([(each.low, each.high) for each in found], truth)}")
        print(f"  {name:34} {truth:.2f} bits", *cells, sep="  ", flush=True)


def speed():
    print("Processor seconds for a million rows")
    random, n = np.random.default_rng(0), 1_000_000
    for name, (x, y) in {
        "continuous": normal(random, n, 0.6),
        "one of each": shifted(random, n, 5, 0.3),
        "categories": agreeing(random, n, 10, 0.3),
    }.items():
        start = time.process_time()
        ss.dependence(x, y)
        print(f"  {name}: {time.process_time() - start:.1f}")


if __name__ == "__main__":
    studies = {each.__name__: each for each in (shapes, accuracy, correlations, information, speed)}
    for chosen in sys.argv[1:] or studies:
        studies[chosen]()
