"""The search of `bisect`. Each step is a run of its own in the bisection's folder, so resuming repeats none."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from typing import Literal

from benchwhy.analysis import bisection, comparison, samples, summary
from benchwhy.config.gates import Criteria, Thresholds
from benchwhy.config.refs import Ref
from benchwhy.config.selection import Selection
from benchwhy.git.repositories import Repository
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.measure.sampler import Sampler
from benchwhy.model.bisection import Bisection, Step
from benchwhy.model.case import Candidate, Case, Program
from benchwhy.model.errors import FailureError, MachineError, UserError
from benchwhy.model.metrics import RETAINED, TIME, Gate, Rule
from benchwhy.model.run import Run
from benchwhy.runner import harness_kinds, sessions, stages
from benchwhy.runner.progress import ProgressTable
from benchwhy.runner.request import Output
from benchwhy.runner.sessions import Session
from benchwhy.stats import verdict
from benchwhy.system import console, secrets
from benchwhy.text.translation import translate, translated

_ENDS: tuple[Literal["good", "bad"], ...] = ("good", "bad")


def search(session: Session, repository: Repository, commits: Sequence[str], budget_seconds: float | None) -> None:
    """Follow the case that slowed most, if any did. More time comes before any other worse metric."""
    slower = [
        (leading.metric == TIME, leading.change.estimate, index, leading.metric)
        for index, case in enumerate(summary.summarise(session.run).cases)
        if case.verdict == "slower" and (leading := case.leading) and leading.change
    ]
    if slower:
        *_, index, metric = max(slower)
        session.run.bisection = Bisection(index, metric=metric)
        _Search(session, session.run.bisection, repository, commits).run(budget_seconds)


class _Search:
    """The search for one metric of one case. `commits` begin with the good end."""

    def __init__(self, session: Session, result: Bisection, repository: Repository, commits: Sequence[str]) -> None:
        self._session = session
        self._result = result
        self._repository = repository
        self._commits = commits
        self._case = session.run.cases[result.case]
        self._whole_change = fmean(self._log_changes(self._case))

    def run(self, budget_seconds: float | None) -> None:
        """Halve the commits until none is left to try, and then confirm the commit that this points at."""
        last = len(self._commits) - 1
        steps = dict[int, Step]()
        self._narrow_to(0, last)
        while (place := bisection.next_index(steps, last)) is not None:
            steps[place] = self._step(place, steps)
            self._result.steps = [steps[place] for place in sorted(steps)]
            self._narrow_to(*bisection.bracket(steps, last))
        if not self._confirm(*bisection.bracket(steps, last), budget_seconds):
            self._narrow_to(*bisection.widened(steps, last, self._whole_change))

    def _narrow_to(self, good: int, bad: int) -> None:
        self._result.after = self._commits[good]
        self._result.suspects = list(self._commits[good + 1 : bad + 1])
        self._result.subject = self._repository.headline(self._commits[bad])[1]
        self._session.save_all()

    def _step(self, place: int, steps: Mapping[int, Step]) -> Step:
        """Find which end a commit is like. It is measured only if it differs for the case from both its neighbours."""
        commit = self._commits[place]
        step = Step(commit, secrets.redact(self._repository.headline(commit)[1]), "skipped")
        count = len(self._result.suspects)
        console.say(
            "Trying {commit}, among {count} commits: {subject}", commit=commit[:12], count=count, subject=step.subject
        )
        ends = zip(bisection.bracket(steps, len(self._commits) - 1), _ENDS, strict=True)
        if alike := next(((end, looks) for end, looks in ends if self._are_alike(*sorted((end, place)))), None):
            step.same_as = self._commits[alike[0]]
            step.looks = alike[1]
        else:
            self._measure(step)
        outcomes = {"good": translate("good"), "bad": translate("bad"), "skipped": translate("skipped")}
        console.say("{commit}: {outcome}", commit=commit[:12], outcome=outcomes[step.looks])
        return step

    def _are_alike(self, older: int, newer: int) -> bool:
        """Tell whether nothing that differs between two commits reaches the case. A failed build is not alike."""
        if self._case.impact.reach is None:
            return False
        with suppress(FailureError, UserError):
            harness = harness_kinds.build(
                self._benchmarks(), [Ref(self._commits[place][:12]) for place in (older, newer)]
            )
            discovered = harness.discover()
            # Any program may be the one that prints the case.
            programs: list[Candidate] = [program for program in discovered if isinstance(program, Program)]
            cases = list(filter(self._is_followed, discovered)) or programs
            if cases and all(case.is_due for case in cases):
                harness.find_reached(cases)
                return not any(case.is_due for case in cases)
        return False

    def _measure(self, step: Step) -> None:
        """Measure a commit against the good end. A step has no threshold, and so claims no verdict."""
        run, step.folder = self._compare(
            self._commits[0], step.commit, "step", Criteria(self._session.run.gate), self._sample
        )
        case = self._counterpart(run)
        if case and not case.evidence.has_failed and (changes := self._log_changes(case)):
            step.looks = "bad" if bisection.looks_bad(changes, self._whole_change) else "good"
            step.pairs = len(changes)
            step.change = verdict.plain_interval(changes, bisection.STEP_ALPHA)
            step.clear = bisection.is_clear(changes, self._whole_change)

    def _sample(self, session: Session, samplers: list[Sampler]) -> None:
        """Add pairs until it is clear which end a commit is like. The ends' plan saves a pilot."""
        with ProgressTable(session, len(samplers)) as table:
            for sampler in (sampler for sampler in samplers if self._is_followed(sampler.case)):
                sampler.case.evidence.copy_plan_from(self._case.evidence)
                while not sampler.case.evidence.has_failed and not self._has_enough_pairs(sampler.case):
                    sampler.add_pair()
                    session.save(sampler.case)
                    table.update(sampler.case, sampler.seconds_per_pair)

    def _log_changes(self, case: Case) -> list[float]:
        followed = (metric for metric in samples.of_case(case) if metric.metric == self._result.metric)
        gate = self._session.run.gate
        return next((comparison.prepare(metric, gate, None).samples.log_changes() for metric in followed), [])

    def _has_enough_pairs(self, case: Case) -> bool:
        changes = self._log_changes(case)
        # Only a heap that grew in the first pair is looked at again.
        is_flat = self._result.metric == RETAINED and len(changes) < case.evidence.measured
        return (
            is_flat or case.evidence.measured >= bisection.MOST_PAIRS or bisection.is_clear(changes, self._whole_change)
        )

    def _confirm(self, good: int, bad: int, budget_seconds: float | None) -> bool:
        """Tell whether the step between two commits is a slowdown by itself, and over half of the whole."""

        def measure(session: Session, samplers: list[Sampler]) -> None:
            session.set_budget(budget_seconds)
            stages.measure(session, samplers, None)
            session.set_budget(budget_seconds)
            stages.explain_verdicts(session)

        metric = self._result.metric
        half = math.expm1(self._whole_change / 2)
        rules = {} if metric == TIME else {metric: Rule(half, self._session.run.gate.rule(metric).direction)}
        base, head = self._commits[good], self._commits[bad]
        console.say("Confirming {head} against {base}", head=head[:12], base=base[:12])
        run, folder = self._compare(
            base, head, "confirmation", Criteria(Gate([metric], rules), Thresholds(half)), measure
        )
        case = self._counterpart(run)
        self._result.folder = folder
        report = summary.summarise_case(run, case) if run and case else None
        if not (report and folder and report.verdict == "slower" and report.leading):
            return False
        self._result.change = report.leading.change
        self._case.diagnosis.explanation = report.explanation
        self._case.diagnosis.flame_graph = case.diagnosis.flame_graph if case else []
        self._case.prefix_paths(folder)
        return True

    def _compare(
        self, base: str, head: str, role: str, criteria: Criteria, measure: Callable[[Session, list[Sampler]], None]
    ) -> tuple[Run | None, str | None]:
        """Return the run of two commits and its folder, unless the commits cannot be compared."""
        folder = f"steps/{role}-{head[:12]}"
        output = Output(self._session.folder / folder, resume=True)
        request = replace(self._session.request, benchmarks=self._benchmarks(), criteria=criteria, output=output)
        try:
            with sessions.start(request, "compare", [Ref(base[:12]), Ref(head[:12])], quiet=True) as session:
                stages.build(session)
                stages.discover(session)
                stages.select(session, self._is_followed)
                measure(session, stages.start(session))
        except MachineError:
            raise
        except UserError as error:  # The commit lacks the folder, the benchmark or a parameter, for example.
            console.say(secrets.redact(translated(error)))
            return None, None
        return session.run, folder

    def _benchmarks(self) -> HarnessRequest:
        """Return the request for the followed benchmark alone, since an older commit may lack the others."""
        benchmarks = self._session.request.benchmarks
        case = self._case
        if self._session.programs:  # A printed name need not be that of its program.
            return benchmarks
        params = {name: values for name, values in benchmarks.selection.all_params.items() if name in case.spec.params}
        return replace(benchmarks, selection=Selection([case.spec.benchmark], [], params, benchmarks.selection.modes))

    def _is_followed(self, candidate: Candidate) -> bool:
        return candidate.id == self._case.id

    def _counterpart(self, run: Run | None) -> Case | None:
        return next(filter(self._is_followed, run.cases), None) if run else None
