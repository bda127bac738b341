"""Why a module is built again, and the few lines that tell the user so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from benchwhy.system import console
from benchwhy.text.translation import translate

_NAMES_SHOWN = 3


class Cause(Enum):
    """The kinds of reason. The terminal gives each a line."""

    CHANGE = auto()
    SHARED_FILE = auto()
    UNKNOWN_GOAL = auto()
    OUTPUT = auto()
    DEPENDENCY = auto()
    API = auto()


@dataclass(frozen=True)
class Reason:
    """Why one module is built again. `text` is for the log, and `subjects` are the files or the goals to blame."""

    cause: Cause
    text: str
    subjects: Sequence[str] = ()


def tell(reasons: Mapping[str, Reason]) -> None:
    """Say why some modules, given by their names, are built again."""
    for cause in Cause:
        if group := {name: reason for name, reason in reasons.items() if reason.cause is cause}:
            subjects = sorted({subject for reason in group.values() for subject in reason.subjects})
            console.say("  Built again, {why}: {modules}", why=_why(cause, _few(subjects)), modules=_few(list(group)))


def tell_spared(names: Sequence[str]) -> None:
    """Say which modules waited for an API, and were not built after all."""
    console.say("  Not built again, because no API that they use has changed: {modules}", modules=_few(names))


def suggest_trust(goals: Collection[str]) -> None:
    """Name the setting that would let the modules with some goals be reused."""
    console.say(
        "  If these goals read only their module and what its POM names, set under [build]: trusted_plugins = {goals}",
        goals="[" + ", ".join(f'"{goal}"' for goal in sorted(goals)) + "]",
    )


def _why(cause: Cause, subjects: str) -> str:
    match cause:
        case Cause.CHANGE:
            return translate("because their files or settings changed")
        case Cause.SHARED_FILE:
            return translate("because they may read {files}, which changed", files=subjects)
        case Cause.UNKNOWN_GOAL:
            return translate("because {goals} may read anything", goals=subjects)
        case Cause.OUTPUT:
            return translate("because the other side has no output that can be copied")
        case Cause.DEPENDENCY:
            return translate("because they use a module that is built again")
        case Cause.API:
            return translate("but only if an API that they use has changed")


def _few(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_NAMES_SHOWN])
    if len(names) <= _NAMES_SHOWN:
        return shown
    return translate("{names} and {count} more", names=shown, count=len(names) - _NAMES_SHOWN)
