"""One case under one profiler, and the files that this leaves in its mode's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchwhy.analysis import hotspots
from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Sample
from benchwhy.model.case import Case
from benchwhy.model.findings import Profile
from benchwhy.model.notices import notice
from benchwhy.profiler import recording
from benchwhy.profiler.convert import Converter

ASYNC_MODES = tuple(recording.EVENTS)
MODES = (*ASYNC_MODES, "gc")


@dataclass(frozen=True)
class ProfileJob:
    """A profile to be recorded and filled in. Files go under `folder`, which is inside the run's `root`.

    There is a converter for every mode that has stacks.
    """

    case: Case
    profile: Profile
    root: Path
    folder: Path
    converter: Converter | None

    def file(self, role: str, name: str) -> Path:
        """Return the path for a file, and record it for the report to link."""
        file = self.folder / self.profile.mode / name
        file.parent.mkdir(parents=True, exist_ok=True)
        self.profile.files[role] = file.relative_to(self.root).as_posix()
        return file

    def draw(self, samples: Sequence[Sample], *, if_none: str | None = None) -> None:
        """Rank the samples, and draw their flame graphs. `if_none` is the code of a warning for having none."""
        mode = self.profile.mode
        self.file("collapsed", "stacks.collapsed").write_text(stacks.collapse(samples), encoding="utf-8")
        relevant = hotspots.relevant(samples, mode)
        self.profile.rankings = hotspots.rankings(relevant, mode)
        if not relevant:
            self.profile.warnings.append(notice(if_none or f"no-{mode}-samples"))
        elif self.converter:
            together, title = stacks.collapse(relevant), f"{self.case.spec.benchmark} ({mode})"
            graphs = {"forward": together, "reverse": together}
            if len({sample.thread for sample in relevant}) > 1:
                graphs["threads"] = stacks.collapse(map(stacks.under_thread, relevant))
            for name, text in graphs.items():
                self.converter.flame_graph(
                    [text], self.file(name, f"flame-{name}.html"), title, reverse=name == "reverse"
                )
