"""Building the sides of a comparison, or taking a build from the cache where building again would give the same."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache, git_reads, inputs, workspace
from benchwhy.builds.inputs import ExternalInputs
from benchwhy.builds.job import Job, ShortcutError
from benchwhy.builds.maven import local_repository
from benchwhy.builds.source import Source
from benchwhy.builds.workspace import Workspace
from benchwhy.config.settings import BuildSettings
from benchwhy.model.errors import UserError
from benchwhy.system import cache, console
from benchwhy.system.jdk import Jdk

# Raise this when a change here means that the builds in users' caches must be made again.
_CACHE_VERSION = 10
_RECORD_FILE = "inputs.json"


@dataclass(frozen=True)
class BuildSpec:
    """The inputs of one side's build. `make` runs the build, and returns the files that the cache must verify.

    `key` holds the result's other inputs. An `opaque` build, such as the user's command, may read anything, so
    only the run that made it reuses it.
    """

    source: Source
    settings: BuildSettings
    jdk: Jdk | None
    key: object
    make: Callable[[Job], Iterable[Path]]
    opaque: bool


class _BuildRecord(msgspec.Struct):
    """`history` is what git said of the source, if the build asked."""

    run: str
    external: ExternalInputs
    history: str | None


@dataclass(frozen=True)
class FinishedJob:
    """A finished job, the run that made it, and the lease that keeps its files in the cache."""

    job: Job
    run: str
    lease: build_cache.Lease

    @property
    def workspace(self) -> Workspace:
        """The build's files, for processes to run in."""
        return Workspace(self.job.tree, self.job.original)


def build_sides(specs: Sequence[BuildSpec], run_id: str) -> list[FinishedJob]:
    """Build each side, unless the cache has it. The sides never differ by when they were built.

    `run_id` marks the new builds. A build stays valid for the run that made it, whatever it read.
    """
    keys = list(map(_key, specs))
    builds: list[FinishedJob] = []
    for spec, key in zip(specs, keys, strict=True):
        donors = (built.job for other, built in zip(specs, builds, strict=False) if _are_alike(spec, other))
        builds.append(_find_or_build(spec, key, run_id, next(donors, None)))
    if changed := _changed_input(builds):
        console.say("{file} changed between the builds, so both are made again", file=changed)
        builds = [_build(spec, key, run_id) for spec, key in zip(specs, keys, strict=True)]
    if changed := _changed_input(builds):
        raise UserError(
            "{file} changed between the builds of the two sides, twice. "
            "Have the build keep what it makes inside the project's folder.",
            file=changed,
        )
    return builds


def _are_alike(one: BuildSpec, other: BuildSpec) -> bool:
    """Tell whether two builds differ in nothing but their files."""
    return one.source.project == other.source.project and (one.settings, one.jdk) == (other.settings, other.jdk)


def _key(spec: BuildSpec) -> Path:
    """Return the stem of the folders that hold builds of a spec."""
    settings = msgspec.json.encode(spec.settings)
    jdk = spec.jdk and (str(spec.jdk.home), spec.jdk.version)
    machine = inputs.machine_fingerprint(spec.jdk)
    parts = (_CACHE_VERSION, spec.source.content, str(spec.source.project), settings, jdk, spec.key, machine)
    # Variables and properties may be secret, and reports and plans show the folder's name.
    return build_cache.entry(cache.private_key(), *parts)


def _folders(key: Path) -> list[Path]:
    """Return the builds of a spec, the newest first. Each has a folder of its own, as another run may use an older."""
    return sorted(filter(Path.is_dir, key.parent.glob(f"{key.name}-*")), reverse=True)


def _find_cached(spec: BuildSpec, key: Path, run_id: str) -> FinishedJob | None:
    for folder in _folders(key):
        lease = build_cache.Lease(folder)
        if cache.is_usable(folder):
            record = msgspec.json.decode((folder / _RECORD_FILE).read_bytes(), type=_BuildRecord)
            # A benchmark's own command may have run Maven since.
            local_repository.record_reads(folder / local_repository.FOLDER, record.external)
            external = record.external
            if record.run == run_id:  # It stays valid, whatever a remote repository may have by now.
                external = msgspec.structs.replace(external, volatile=False)
            elif record.history is not None and record.history != spec.source.history():
                continue
            if external.are_current():
                return FinishedJob(replace(_job(spec, folder), external=record.external), record.run, lease)
    return None


def _find_or_build(spec: BuildSpec, key: Path, run_id: str, donor: Job | None) -> FinishedJob:
    """Build a spec, unless the cache has it or a concurrent run is making it."""
    with cache.lock(key):
        if built := _find_cached(spec, key, run_id):
            if built.run != run_id:
                console.say("The build of {name} is in the cache", name=spec.source.name)
            return built
        return _build(spec, key, run_id, donor)


def _build(spec: BuildSpec, key: Path, run_id: str, donor: Job | None = None) -> FinishedJob:
    """Build with shortcuts, or in full if those go wrong."""
    if spec.jdk:
        console.say("Building {name} with JDK {version}", name=spec.source.name, version=spec.jdk.version)
    else:
        console.say("Building {name}", name=spec.source.name)
    try:
        return _build_in_new_folder(spec, key, run_id, donor)
    except ShortcutError as error:
        setback = f"The shortened build did not work:\n{error}"
    console.say("The shortened build of {name} did not work, so it is made again in full", name=spec.source.name)
    return _build_in_new_folder(spec, key, run_id, None, setback)


def _build_in_new_folder(spec: BuildSpec, key: Path, run_id: str, donor: Job | None, setback: str = "") -> FinishedJob:
    """Build in a new folder. A build writes its own path into what it makes, so it cannot be moved afterwards.

    After a `setback`, which the log gets, the build takes no shortcuts. Nor does one whose settings refuse reuse.
    """
    for superseded in _folders(key):
        build_cache.remove(superseded)
    folder = key.with_name(f"{key.name}-{time.time_ns():x}")
    built = FinishedJob(_job(spec, folder), run_id, build_cache.Lease(folder))
    folder.mkdir()
    if setback:
        built.job.note(setback)
    spec.source.export(built.job.tree)
    external = built.job.external
    # What a link leads to outside the tree is in no fingerprint.
    links = filter(Path.is_symlink, built.job.tree.rglob("*"))
    leaves_tree = any(link.exists() and not link.resolve().is_relative_to(folder) for link in links)
    external.volatile = spec.opaque or leaves_tree
    job = built.job
    if spec.settings.reuse and not setback:
        job = replace(job, shortcuts=True, donor=donor)
    git_reads.watch(job.tree)
    verified_files = list(spec.make(job))
    history = spec.source.history() if git_reads.has_happened(job.tree) else None
    external.files = {name: state for name, state in external.files.items() if not Path(name).is_relative_to(folder)}
    (folder / _RECORD_FILE).write_bytes(msgspec.json.encode(_BuildRecord(run_id, external, history)))
    workspace.mirror(built.job.tree, built.workspace.original)
    build_cache.record_size(folder)
    cache.write_manifest(folder, [folder / _RECORD_FILE, *verified_files])
    return built


def _job(spec: BuildSpec, folder: Path) -> Job:
    tree = folder / "tree"
    return Job(spec.source.name, folder, tree, tree / spec.source.project, spec.jdk, spec.settings)


def _changed_input(builds: Sequence[FinishedJob]) -> str | None:
    conflicts = (one.job.external.conflict(other.job.external) for one, other in combinations(builds, 2))
    return next(filter(None, conflicts), None)
