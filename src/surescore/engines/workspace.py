"""One call's budget, and the engine that it opens if its rows are not read whole."""

from contextlib import ExitStack
from typing import Self

from surescore.cached import cached_property
from surescore.engines.budget import Budget
from surescore.engines.engine import Engine
from surescore.engines.memory import using_threads


class Workspace(ExitStack):
    """When it closes, for whatever reason, all that engines kept is removed."""

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget

    def __enter__(self) -> Self:
        if self.budget.n_jobs:
            self.enter_context(using_threads(self.budget.n_jobs))
        return self

    @cached_property
    def disk(self) -> Engine:
        from surescore.engines.disk import DiskEngine

        return DiskEngine(self.budget, self)
