"""What a task was asked, checked before anything is built."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchwhy import quantities, settings, store
from benchwhy.build import jdk
from benchwhy.build.jdk import Jdk
from benchwhy.errors import UserError
from benchwhy.measure.jmh import options, selection
from benchwhy.measure.jmh.options import JmhOptions
from benchwhy.measure.jmh.selection import Selection
from benchwhy.measure.wishes import SCHEDULES, Wishes
from benchwhy.report.words import Words
from benchwhy.settings import Project


@dataclass(frozen=True)
class Ref:
    """A commit, branch or tag, or a pull request. Neither means the working tree."""

    name: str | None = None
    pull_request: int | None = None


@dataclass(frozen=True)
class Request:
    """The flags that the tasks share."""

    project: Project
    jdks: list[Jdk]
    output: Path | None = None
    selection: Selection = field(default_factory=Selection)
    options: JmhOptions = field(default_factory=JmhOptions)
    wishes: Wishes = field(default_factory=Wishes)
    words: Words = field(default_factory=lambda: Words("en"))

    def count(self, flag: str, text: str | None, least: int) -> int | None:
        """Return the number of pairs or forks that a flag asks for, or else JMH's -f."""
        given = None if text is None else quantities.count(text, flag, least, 2000)
        if given and self.options.forks not in {None, given}:
            raise UserError(f"{flag} {given} and JMH's -f {self.options.forks} disagree. Give one of them.")
        if not given and self.options.forks:
            return quantities.count(str(self.options.forks), "JMH's -f", least, 2000)
        return given


def read(
    project: str,
    java: Sequence[str],
    *,
    output: str | None = None,
    benchmark: Sequence[str] = (),
    param: Sequence[str] = (),
    lang: str = "en",
    jmh: Sequence[str] = (),
    wishes: Wishes | None = None,
) -> Request:
    """Make a request from flags as they were typed."""
    opened, parsed = settings.open_project(Path(project).expanduser()), options.parse(jmh)
    folder = Path(output).expanduser() if output else None
    store.check_unused(folder)
    chosen = Selection(
        [*benchmark, *parsed.includes], parsed.excludes, selection.parse_params([*param, *parsed.params]), parsed.modes
    )
    jdks = list(dict.fromkeys(jdk.find(wanted) for wanted in java)) or [jdk.find()]
    return Request(opened, jdks, folder, chosen, parsed, wishes or Wishes(), Words(lang))


def read_ref(name: str | None, pr: str | None, flag: str) -> Ref:
    """Make a ref from its two flags."""
    if name is not None and pr is not None:
        raise UserError(f"{flag} and --pr both name what to measure. Give one of them.")
    if name == "":
        raise UserError(f"{flag} is empty. Name a commit, branch or tag, or leave the flag out.")
    return Ref(name, None if pr is None else quantities.count(pr.removeprefix("#"), "--pr", 1, 999_999_999))


def read_wishes(warmup: str | None, measure: str | None, turn: str | None = None, schedule: str = "auto") -> Wishes:
    """Make wishes from their flags."""
    chosen = next((known for known in SCHEDULES if known == schedule), None)
    if chosen is None:
        raise UserError(f"--schedule must be one of {', '.join(SCHEDULES)}, not '{schedule}'.")
    turn_seconds = None if turn is None else quantities.seconds(turn, "--turn")
    if turn_seconds and turn_seconds < 0.001:
        raise UserError(f"--turn must be at least 1ms, not '{turn}'.")
    return Wishes(
        chosen,
        None if warmup is None else quantities.seconds(warmup, "--warmup", zero=True),
        turn_seconds,
        None if measure is None else quantities.seconds(measure, "--measure"),
    )
