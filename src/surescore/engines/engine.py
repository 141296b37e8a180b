"""What an engine does: keep a value for each part, and run a plan on every part."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from surescore.engines.budget import Budget
from surescore.engines.memory import using_threads


@dataclass(eq=False)
class Store:
    """A value for each part, kept for as long as this object is."""

    engine: "Engine"
    n_parts: int
    handle: Any
    """Where the engine keeps them."""


Kept = tuple[Store, list[Any]]
"""A store, and a summary from each part that wrote to it."""


class Slot(NamedTuple):
    """An argument that is a value of the plan: the part's number, a store's, or a step's."""

    place: int


class Plan(NamedTuple):
    """Steps that turn one part's stored values into a result. cloudpickle can ship it."""

    steps: Sequence[tuple[Callable[..., Any], Sequence[Any]]]

    def __call__(self, part: int, stored: Sequence[Any]) -> Any:
        values = [part, *stored]
        last_use = {
            argument.place: step
            for step, (_, arguments) in enumerate(self.steps)
            for argument in arguments
            if type(argument) is Slot
        }
        with np.errstate(all="ignore"), using_threads(1):
            for step, (function, arguments) in enumerate(self.steps):
                values.append(
                    function(*(values[a.place] if type(a) is Slot else a for a in arguments))
                )
                for argument in arguments:
                    if type(argument) is Slot and last_use[argument.place] == step:
                        values[argument.place] = None
        return values[-1]


class Engine(ABC):
    """A plan is given the stores' values, which it must not write to.

    Whatever a plan raises is raised again for the caller: the earliest part's, if several do.
    """

    budget: Budget
    beyond_memory: str
    """Why the rows are not in memory and what to do about it, to end a refusal with."""

    @abstractmethod
    def rows_in_a_part(self, width: int = 1) -> int:
        """How many rows of this many columns a part should hold."""

    @abstractmethod
    def results(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Iterator[Any]:
        """Each part's result, in order."""

    @abstractmethod
    def keep(self, plan: Plan, stores: Sequence[Store], n_parts: int) -> Kept:
        """The plan gives a value to keep, and a summary for the caller."""

    @abstractmethod
    def exchange(self, plan: Plan, stores: Sequence[Store], n_parts: int, n_targets: int) -> Kept:
        """The plan gives a dict of target to piece, and a summary for the caller.

        Each target's value is then a dict of source part to piece, in the parts' order, and
        empty if it was sent nothing.
        """
