"""A stored plan: the cases of a comparison with their reach and expected times, and the builds, for shards to share."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchwhy.formats import json_text
from benchwhy.model.case import Candidate, CaseId
from benchwhy.model.errors import UserError
from benchwhy.model.run import Run
from benchwhy.runner import resume
from benchwhy.runner.sessions import Session
from benchwhy.store import consistency, flat_form, redaction, run_store
from benchwhy.system import atomic, cache
from benchwhy.text.translation import translate

BUILDS = "builds"
_FILE = "plan.json"
# Workers need not be alike, and each has its own shard.
_MAY_DIFFER = {"machine", "toolchain", "shard"}
_VERSIONS_WITHOUT_CHECKSUMS = {"0.1.0", "0.2.0"}


class StoredPlan(msgspec.Struct):
    """plan.json. A workflow may read the first three fields, and the others are for benchwhy alone.

    `builds` has the checksum of each file in the folder of builds, and `checksum` is that of all other fields.
    """

    cases_to_measure: int
    expected_seconds: float
    workers: int
    run: Run
    builds: dict[str, str] = {}
    checksum: str = ""


class _FlatPlan(StoredPlan):
    run: flat_form.FlatRun


def of(session: Session, most_workers: int) -> StoredPlan:
    """Return the plan of a run whose cases are selected and estimated. Each worker has the whole budget."""
    cases = session.cases_so_far()
    run = redaction.redacted(replace(session.run, cases=cases, recipe=_recipe(session)))
    due = sum(1 for case in cases if case.is_due)
    seconds = sum(case.allocation.expected_seconds or 0 for case in cases)
    workers = min(due, most_workers, session.budget.workers_for(seconds))
    return StoredPlan(due, seconds, workers or int(any(case.impact.needs_spot_check for case in cases)), run)


def save(plan: StoredPlan, session: Session, folder: Path) -> None:
    """Write a plan and its builds into a new folder."""
    folder = run_store.new_folder(folder, session.request.project.home, "plan")
    if plan.workers:
        session.harness.export_builds(folder / BUILDS)
    flat = replace(plan, run=flat_form.flat_run(plan.run), builds=_checksums(folder / BUILDS))
    flat.checksum = _checksum(msgspec.json.decode(json_text.indented(flat)))
    atomic.write(folder / _FILE, json_text.indented(flat))


def load(folder: Path) -> StoredPlan:
    """Read a plan back, or refuse one that is damaged."""
    if not (folder / _FILE).is_file():
        raise UserError("{folder} has no plan.json. Make one with `compare --dry-run --output DIR`.", folder=folder)
    flat = run_store.read(folder / _FILE, _FlatPlan)
    run = flat_form.run_of(flat.run)
    plan = StoredPlan(flat.cases_to_measure, flat.expected_seconds, flat.workers, run, flat.builds, flat.checksum)
    run_store.check(folder / _FILE, _faults(plan, run_store.read(folder / _FILE, dict[str, object])))
    return plan


def builds_of(plan: StoredPlan, folder: Path) -> Path | None:
    """Return the folder of a plan's builds, or refuse damaged ones. A plan may have come without them."""
    if not (folder / BUILDS).is_dir():
        return None
    found = _checksums(folder / BUILDS)
    changed = (name for name, checksum in plan.builds.items() if found.get(name) != checksum)
    run_store.check(folder / BUILDS, (translate("{name} is missing or has changed", name=name) for name in changed))
    return folder / BUILDS


def follow(plan: StoredPlan, session: Session) -> None:
    """Give the discovered cases their planned reach and time, or refuse a plan that is for another comparison."""
    cases = session.candidates
    planned = plan.run.cases
    different = [name for name, checksum in _recipe(session).items() if plan.run.recipe.get(name) != checksum]
    if different or _ids(cases) != _ids(planned):
        raise UserError(
            "The plan is for another comparison: these differ: {different}. It was made with:\n  {command}",
            different=", ".join(different or ["cases"]),
            command=plan.run.command,
        )
    for case, other in zip(cases, planned, strict=True):
        case.impact = other.impact
        case.allocation.expected_seconds = other.allocation.expected_seconds
    session.run.set_coverage(plan.run.change_coverage)
    session.run.notices = plan.run.notices


def _faults(plan: StoredPlan, fields: dict[str, object]) -> Iterator[str]:
    has_checksum = plan.checksum or plan.run.version not in _VERSIONS_WITHOUT_CHECKSUMS
    if has_checksum and plan.checksum != _checksum(fields):
        yield translate("its content does not match its checksum")
    yield from consistency.of_run(plan.run)
    for case in plan.run.cases:
        yield from consistency.of_case(case, plan.run)


def _checksum(fields: dict[str, object]) -> str:
    return cache.fingerprint({name: value for name, value in fields.items() if name != "checksum"})


def _checksums(folder: Path) -> dict[str, str]:
    def of_file(file: Path) -> str:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()

    return {file.relative_to(folder).as_posix(): of_file(file) for file in sorted(folder.rglob("*")) if file.is_file()}


def _recipe(session: Session) -> dict[str, str]:
    recipe = resume.fingerprints(session.run, session.request, session.refs, {})
    return {name: checksum for name, checksum in recipe.items() if name not in _MAY_DIFFER}


def _ids(cases: Sequence[Candidate]) -> list[CaseId]:
    return [redaction.redacted(case).id for case in cases]
