"""How good is a classifier, how sure is that, and is B really better than A?"""

from importlib import import_module

from surescore.errors import InputError, SurescoreWarning
from surescore.version import __version__

__all__ = [
    "Accumulator",
    "Estimate",
    "InputError",
    "Report",
    "SurescoreWarning",
    "__version__",
    "compare",
    "cross_validate",
    "dependence",
    "evaluate",
    "information",
    "load",
    "means",
    "plan",
    "proportion",
    "rank",
]

# Imported on first use, or the command would spend its start where it cannot catch Ctrl-C.
_HOMES = {
    "Accumulator": "analyses.accumulator",
    "Estimate": "results",
    "Report": "results",
    "compare": "analyses.compare",
    "cross_validate": "analyses.cross_validate",
    "dependence": "analyses.dependence",
    "evaluate": "analyses.evaluate",
    "load": "results",
    "means": "analyses.means",
    "plan": "analyses.plan",
    "proportion": "analyses.proportion",
    "rank": "analyses.rank",
}
# `sklearn` is not in __all__, as `import *` must not hide scikit-learn.
_MODULES = ("information", "sklearn")

TYPE_CHECKING = False  # Even importing typing takes a while.
if TYPE_CHECKING:
    from surescore import information
    from surescore import sklearn as sklearn
    from surescore.analyses.accumulator import Accumulator
    from surescore.analyses.compare import compare
    from surescore.analyses.cross_validate import cross_validate
    from surescore.analyses.dependence import dependence
    from surescore.analyses.evaluate import evaluate
    from surescore.analyses.means import means
    from surescore.analyses.plan import plan
    from surescore.analyses.proportion import proportion
    from surescore.analyses.rank import rank
    from surescore.results import Estimate, Report, load
else:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES, *_MODULES})
