"""The signs of a benchmark that measures nothing."""

from collections.abc import Sequence

from benchwhy.jmh.explain.causes import attribution
from benchwhy.jmh.sampling import empty_calls
from benchwhy.jvm.stacks import Sample
from benchwhy.model.notices import Notice, notice

_NEARLY_ALL = 0.9
_FEWEST_SAMPLES = 100


def notices(wall: Sequence[Sample], nanos_per_call: float) -> list[Notice]:
    """Return the warnings that the samples of one side's forks, and its time for one call, give rise to."""
    in_loop = [sample for sample in wall if attribution.member_of(sample)]
    total = sum(sample.weight for sample in in_loop)
    if total < _FEWEST_SAMPLES:
        return []
    in_fixtures = sum(sample.weight for sample in in_loop if attribution.is_fixture(sample))
    if in_fixtures >= _NEARLY_ALL * total:
        return [notice("mostly-fixture", share=in_fixtures / total)]
    timed = attribution.timed_parts(in_loop)
    share = sum(sample.weight for sample in timed if _is_jmhs(sample)) / (total - in_fixtures)
    return empty_calls.notices(nanos_per_call) or ([notice("mostly-jmh", share=share)] if share >= _NEARLY_ALL else [])


def _is_jmhs(sample: Sample) -> bool:
    """Tell whether a sample is in JMH's loop, its clock or its blackhole. Burning CPU on purpose is work."""
    names = [frame.name for frame in sample.frames]
    is_outside = not any(frame.is_users for frame in sample.frames)
    return is_outside or any(name.endswith("Blackhole.consume") for name in names)
