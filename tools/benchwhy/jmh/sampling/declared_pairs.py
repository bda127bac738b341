"""The pairs of one case that run as declared, and which of them probe the heap for a leak."""

from dataclasses import replace
from typing import Generic

from benchwhy.jmh.driver.interface import Driver, ForkType
from benchwhy.jmh.sampling import fork_pair, stored_plans
from benchwhy.jmh.sampling.fork_pair import PairOptions
from benchwhy.jmh.sampling.plans import Declared
from benchwhy.model.errors import FailureError
from benchwhy.model.evidence import Evidence
from benchwhy.model.measurements import Block, Control, ForkPair
from benchwhy.model.metrics import RETAINED
from benchwhy.model.notices import Failure


class DeclaredPairs(Generic[ForkType]):
    """Measures a case's controls, and its own pairs if its plan is declared."""

    def __init__(self, driver: Driver[ForkType], evidence: Evidence) -> None:
        self._driver = driver
        self._evidence = evidence
        self._can_probe_heap = True

    def pair(self, plan: Declared, options: PairOptions) -> tuple[ForkPair, list[Block]]:
        """Measure the case's next pair."""
        number = len(self._evidence.trials)
        options = replace(options, probes_heap=self._may_leak())
        if options.probes_heap and self._evidence.constraints.writes_files:
            # Further iterations would be in the files' figures, so separate forks probe the heap.
            probe, _ = self._measure(plan, number, replace(options, reads_files=False))
            self._evidence.controls.append(Control(stored_plans.stored(plan), probe))
            options = replace(options, probes_heap=False)
        return self._measure(plan, number, options)

    def control(self, plan: Declared, options: PairOptions, *, cut: bool) -> ForkPair:
        """Measure the case's next control."""
        probing = replace(options, probes_heap=not cut and len(self._driver.launches) > 1)
        return self._measure(plan, len(self._evidence.controls), probing)[0]

    def _measure(self, plan: Declared, number: int, options: PairOptions) -> tuple[ForkPair, list[Block]]:
        """Measure a declared pair. A fixture may have inputs for the declared iterations, and none for a probe."""
        is_probing = options.probes_heap and self._can_probe_heap
        if is_probing:
            try:
                return fork_pair.measure(self._driver, plan, number, options=options)
            except FailureError as error:
                has_thrown = isinstance(error.failure, Failure) and error.failure.code == "threw"
                if not (has_thrown and any(launch.benchmark.iteration_fixture for launch in self._driver.launches)):
                    raise
        measured = fork_pair.measure(self._driver, plan, number, options=replace(options, probes_heap=False))
        if is_probing:
            self._can_probe_heap = False
        return measured

    def _may_leak(self) -> bool:
        """Tell whether to probe for a growing heap: in the first declared pair, and later only if the head's grew."""
        evidence = self._evidence
        pairs = (*evidence.trials, *(control.trial for control in evidence.controls))
        grew = any(metric.name == RETAINED and metric.score for pair in pairs for metric in pair.forks[-1].metrics)
        is_compared = len(self._driver.launches) > 1 and self._driver.launches[-1].mode != "ss"
        return is_compared and (grew or not evidence.trials)
