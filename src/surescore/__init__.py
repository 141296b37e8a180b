"""How good is a classifier, how sure is that, and is B really better than A?"""

from surescore import information
from surescore.analyses.compare import compare
from surescore.analyses.cross_validate import cross_validate
from surescore.analyses.dependence import dependence
from surescore.analyses.evaluate import evaluate
from surescore.analyses.means import means
from surescore.analyses.plan import plan
from surescore.analyses.proportion import proportion
from surescore.analyses.rank import rank
from surescore.errors import InputError, SurescoreWarning
from surescore.results import Estimate, Report, load
from surescore.version import __version__

__all__ = [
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
