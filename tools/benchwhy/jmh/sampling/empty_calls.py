"""The warning about a benchmark whose work the JIT has removed."""

from benchwhy.model.notices import Notice, notice

# JMH's loop around an empty method takes up to this long, with either kind of blackhole.
_EMPTY_NANOS = 1.0


def notices(nanos_per_call: float) -> list[Notice]:
    """Return a warning if a call takes no longer than that of an empty method."""
    return [notice("optimised-away")] if nanos_per_call < _EMPTY_NANOS else []
