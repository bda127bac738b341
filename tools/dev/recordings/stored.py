"""The stored form of a recording, and its replay through the code that a real run calls."""

import dataclasses
import lzma
import tempfile
from collections.abc import Set
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from benchwhy.jmh.explain import locate
from benchwhy.jmh.explain.causes import change, contrasts, jit, suspects
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.recorded import ProfiledFork, Stacks, WatchedFork
from benchwhy.jmh.explain.changed_methods import Method
from benchwhy.jvm.stacks import Frame, Sample
from benchwhy.model.findings import Dependency, Explanation, Instability, Profile
from benchwhy.model.measurements import ForkPair, ForkResult
from benchwhy.model.metrics import Comparison
from dev.scratch import ROOT

FOLDER = ROOT / "tools/tests/data/recordings"


class Fork(Struct):
    """A ProfiledFork, with the text of its log."""

    result: ForkResult
    nanos: float
    unit_nanos: float
    is_throughput: bool
    stacks: Stacks
    log: str


class Side(Struct):
    """The methods of the suspects' classes, and their source files. Paths are relative to the side's tree."""

    methods: dict[str, Method]
    files: dict[str, bytes]


class Change(Struct, tag=True):
    """What `explain` records of two sides."""

    trials: list[ForkPair]
    pairs: list[list[Fork]]
    edits: Edits
    own_frames: set[Frame]
    metric: Comparison
    sides: list[Side]
    libraries: dict[str, Dependency | None]  # By class.

    def replay(self) -> Explanation:
        """Return the explanation."""
        pairs = [list(map(_profiled, pair)) for pair in self.pairs]
        profiled = change.ProfiledChange(self.trials, pairs, [[], []], self.edits, self.own_frames.__contains__)
        ranking = change.rank(profiled, self.metric)
        with tempfile.TemporaryDirectory() as folder:
            located = partial(locate.suspects, self._sources(Path(folder), self.edits.methods))
            return change.explain(profiled, self.metric, ranking, located)[0]

    def _sources(self, folder: Path, edited: Set[str]) -> locate.Sources:
        trees = [folder / "base", folder / "head"]
        methods = [_unpack(side, tree) for side, tree in zip(self.sides, trees, strict=True)]
        return locate.Sources(methods, trees, edited, self.libraries.get)


class Moments(Struct):
    """A WatchedFork, with the text of its log."""

    results: list[ForkResult]
    stacks: list[Stacks]
    log: str


class Build(Struct, tag=True):
    """What `explain` records of one side."""

    forks: list[Moments]
    turns: ForkPair | None
    own_frames: set[Frame]

    def replay(self) -> Instability:
        """Return the explanation, whose suspects have no places."""
        build = contrasts.WatchedBuild(list(map(_watched, self.forks)), self.turns, [], self.own_frames.__contains__)
        return contrasts.explain(build, suspects.without_places)


class LoneFork(Struct, tag=True):
    """What `profile --mode jit` records."""

    wall: list[Sample]
    log: str
    own_frames: set[Frame]

    def replay(self) -> Profile:
        """Return the profile's decisions and warnings."""
        decisions, warnings = jit.of_lone_fork(self.wall, self.log, [], self.own_frames.__contains__)
        return Profile("jit", jit=decisions, warnings=warnings)


Recording = Change | Build | LoneFork


def save(name: str, recording: Recording) -> Path:
    """Store a recording, and return its file."""
    FOLDER.mkdir(exist_ok=True)
    _file(name).write_bytes(lzma.compress(msgspec.msgpack.encode(recording, enc_hook=str)))
    return _file(name)


def load(name: str) -> Recording:
    """Read a stored recording."""
    packed = lzma.decompress(_file(name).read_bytes())
    recording: Recording = msgspec.msgpack.decode(packed, type=Recording, dec_hook=lambda kind, text: kind(text))
    return recording


def _file(name: str) -> Path:
    return FOLDER / f"{name}.msgpack.xz"


def _profiled(fork: Fork) -> ProfiledFork:
    return ProfiledFork(fork.result, fork.nanos, fork.unit_nanos, fork.is_throughput, fork.stacks, lambda: fork.log)


def _watched(fork: Moments) -> WatchedFork:
    return WatchedFork(lambda: fork.log, moments=fork.results, stacks=fork.stacks)


def _unpack(side: Side, tree: Path) -> dict[str, Method]:
    """Write a side's files into a tree, and return its methods with their files there."""
    for name, content in side.files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(content)
    return {
        name: dataclasses.replace(method, file=tree / method.file if method.file else None)
        for name, method in side.methods.items()
    }
