"""The default method, in full. docs/methods.md describes it in the same order.

Wald and bootstrap intervals fail on small samples because they assume that an error not seen
cannot happen. Here every limit allows for one pseudo-observation of the worst kind.

- `limits.py`: the limits, from an estimate, its variance and that observation's effects.
- `pseudo_observation.py`: how large it is under weights and groups, and the groups' variance.
- `freedom.py`: the degrees of freedom.
- `intervals.py`: those for a `Statistic`.
- `paired.py`: the interval and test of a difference.
"""
