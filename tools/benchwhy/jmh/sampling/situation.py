"""All that the choice of a plan depends on, as a value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from msgspec import structs

from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.interface import Driver, LaunchFacts
from benchwhy.jmh.sampling import iterations
from benchwhy.model.measurements import Control, ForkPair
from benchwhy.model.plan import Constraints


@dataclass(frozen=True)
class Situation:
    """A case's sides, the user's options, the machine, and what the case's forks have shown so far."""

    launches: Sequence[LaunchFacts]
    has_same_jvm: bool
    measuring: MeasurementOptions
    cpus: float
    free_memory: int
    has_agent: bool = False
    threshold: float = 0
    watches_leaks: bool = False  # Whether the gate names retained heap, which only a control measures.
    constraints: Constraints = field(default_factory=Constraints)
    trials: Sequence[ForkPair] = ()
    controls: Sequence[Control] = ()

    @classmethod
    def at_start(cls, driver: Driver[Any], measuring: MeasurementOptions) -> Self:
        """Return the situation of a case that has had no fork, with the machine as it is now."""
        return cls(
            launches=driver.launches,
            has_same_jvm=driver.has_same_jvm,
            measuring=iterations.with_jmh_options(measuring, driver.launches[-1]),
            cpus=driver.computer.describe().cpus,
            free_memory=driver.computer.free_memory(),
            has_agent=driver.has_agent,
        )

    @property
    def head(self) -> LaunchFacts:
        """The last side, whose declaration holds for both."""
        return self.launches[-1]

    def constrained(self, **changes: object) -> Self:
        """Return a copy in which some constraints are changed."""
        return replace(self, constraints=structs.replace(self.constraints, **changes))
