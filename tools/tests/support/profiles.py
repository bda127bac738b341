"""Simulated profiles, in which each side gets about as many samples whatever it costs."""

import numpy as np

from benchwhy.jmh.explain.causes import attribution
from benchwhy.jvm import stacks

WORKER = "[p.B.run-jmh-worker-1 tid=7];java.lang.Thread.run_[0];p.jmh_generated.B_run_jmhTest.run_avgt_jmhStub:9_[j]"
BASE = {"B.run A.hot": 600, "B.run A.warm": 250, "B.run A.warm A.leaf": 100, "B.run": 50}


def is_own(frame):
    return frame.name.startswith("p.") and frame.is_users


def _frame(text):
    """`A.run/i` is inlined, and `A.run/0` interpreted. A name that begins with a capital is the project's."""
    name, _, tier = text.partition("/")
    if "::" in name or "." not in name:
        return name.replace("_", " ")
    return f"{'p.' if name[0].isupper() else ''}{name}:5_[{tier or 'j'}]"


def samples(weights):
    lines = (f"{WORKER};{';'.join(map(_frame, path.split()))} {weight}" for path, weight in weights.items())
    return stacks.parse("\n".join(lines))


def fork(nanos, rng, allocated=None, noise=0.007):
    whole = sum(nanos.values())
    counts = dict(zip(nanos, rng.multinomial(2500, np.divide(list(nanos.values()), whole)), strict=True))
    alloc = samples({f"{path} byte[]": size for path, size in (allocated or {}).items()})
    cost = whole * rng.lognormal(0, noise)
    return attribution.of_time(samples(counts), alloc, [cost], sum((allocated or {}).values()), is_own)


def pairs(head, base=BASE, allocated=None, *, count=9, seed=0, noise=0.007):
    rng = np.random.default_rng(seed)
    return [(fork(base, rng), fork(head, rng, allocated, noise)) for _ in range(count)]
