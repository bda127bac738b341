"""What the tasks ask of a harness."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from benchwhy.config.refs import Ref
from benchwhy.harnesses import kinds
from benchwhy.harnesses.request import Request
from benchwhy.measure.scheduler import Sampler
from benchwhy.model.errors import UserError
from benchwhy.model.run import Case, Run
from benchwhy.profiler.profile_job import ProfileJob
from benchwhy.system.progress import Progress
from benchwhy.text.translation import suggest


class Harness(Protocol):
    """A project's benchmarks, built for each side. `modes` are the profiles that it can make."""

    modes: Sequence[str]

    def outputs(self) -> list[str]:
        """Return where the head's build is."""

    def listing(self) -> list[str]:
        """Return lines that show what is selected."""

    def names(self) -> list[str]:
        """Return every benchmark that is known so far, selected or not."""

    def enrol(self, run: Run) -> None:
        """Add the sides to a run, and the cases that are known without measuring."""

    def narrow(self, run: Run, wanted: Callable[[Case], bool], /) -> None:
        """Leave out the other cases, known or not."""

    def series(self, run: Run, folder: Path) -> Mapping[int, Sampler]:
        """Add the other cases, and return what measures each, by its place in the run."""

    def enrol_for_profiles(self, run: Run, modes: Sequence[str], /) -> None:
        """Give the run a case for each process to be profiled, or refuse these modes."""

    def profile(self, index: int, job: ProfileJob) -> None:
        """Profile the case at that place."""


def prepare(request: Request, refs: Sequence[Ref], progress: Progress) -> Harness:
    """Build each ref for the project's kind of harness. The head is the last."""
    known = {each.name.replace("_", "-"): each.name for each in pkgutil.iter_modules(kinds.__path__)}
    kind = request.project.harness
    if kind not in known:
        raise UserError(f"harness.kind cannot be '{kind}'. {suggest(kind, known)}")
    bench: Harness = importlib.import_module(f"{kinds.__name__}.{known[kind]}").HARNESS(request, refs, progress)
    return bench
