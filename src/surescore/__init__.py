"""How good is a model, how sure is that, and is B really better than A?"""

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
    "Accumulator": "streaming.accumulator",
    "Estimate": "results",
    "Report": "results",
    "compare": "api.compare",
    "cross_validate": "api.cross_validate.verb",
    "dependence": "api.dependence.verb",
    "evaluate": "api.evaluate",
    "load": "results",
    "means": "api.means",
    "plan": "api.plan.verb",
    "proportion": "api.proportion",
    "rank": "api.rank",
}
# `sklearn` is not in __all__, as `import *` must not hide scikit-learn.
_MODULES = ("information", "sklearn")

TYPE_CHECKING = False  # Even importing typing takes a while.
if TYPE_CHECKING:
    from surescore import information
    from surescore import sklearn as sklearn
    from surescore.api.compare import compare
    from surescore.api.cross_validate.verb import cross_validate
    from surescore.api.dependence.verb import dependence
    from surescore.api.evaluate import evaluate
    from surescore.api.means import means
    from surescore.api.plan.verb import plan
    from surescore.api.proportion import proportion
    from surescore.api.rank import rank
    from surescore.results import Estimate, Report, load
    from surescore.streaming.accumulator import Accumulator
else:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        globals()[name].__module__ = __name__  # Pickles name the public path.
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES, *_MODULES})
