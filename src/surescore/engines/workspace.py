"""One call's budget, and the engine that it opens if its rows are not read whole."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from surescore.cached import cached_property
from surescore.engines.budget import Budget
from surescore.engines.engine import Engine
from surescore.engines.memory import using_threads

if TYPE_CHECKING:
    from surescore.engines.spark.engine import SparkEngine


class Workspace(ExitStack):
    """When it closes, for whatever reason, all that engines kept is removed."""

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget
        self._spark: SparkEngine | None = None

    def __enter__(self) -> Self:
        if self.budget.n_jobs:
            self.enter_context(using_threads(self.budget.n_jobs))
        return self

    @cached_property
    def disk(self) -> Engine:
        from surescore.engines.disk import DiskEngine

        return DiskEngine(self.budget, self)

    def spark(self, session: Any) -> "SparkEngine":
        """One for all the frames of a call, so that their parts can meet."""
        from surescore.engines.spark.engine import SparkEngine

        self._spark = self._spark or SparkEngine(session, self.budget, self)
        return self._spark
