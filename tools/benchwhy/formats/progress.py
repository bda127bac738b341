"""What a terminal shows of a progress bar behind a shorter line that was printed over it, as in `9.5 us/opG [26s]`."""

import re

# The units of JMH's scores, which tell where the remains behind a score begin.
SCORE_UNIT = r"[^\s/]{1,20}/op|ops/(?:ns|us|ms|s|min|hr|day)"
_PHASES = ("INITIALIZING", "CONFIGURING", "EXECUTING", "WAITING")
_PHASE_ENDS = "|".join(phase[start:] for phase in _PHASES for start in range(len(phase)))
_GRADLE_END = re.compile(rf"(?:(?:(?:[<=-]*>)? \d{{1,3}})?% | )?(?:{_PHASE_ENDS})? ?\[(?:\d+[hms]+ ?)+\]\s*$")
_LONGEST_BAR = 60


def without_gradle_bar(line: str) -> str:
    """Return a line without the end of Gradle's bar."""
    end = _GRADLE_END.search(line, max(0, len(line) - _LONGEST_BAR)) if "s]" in line else None
    return line[: end.start()] if end else line


def unit_alone(word: str) -> str:
    """Return a score's unit without what clings to its end. Any other unit stays as it is."""
    unit = re.match(SCORE_UNIT, word)
    return unit[0] if unit else without_gradle_bar(word)
