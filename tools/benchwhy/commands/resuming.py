"""What makes two runs the same, so that one can go on from where the other was interrupted."""

from pathlib import Path

from benchwhy import cache, store
from benchwhy.errors import UserError
from benchwhy.request import Request
from benchwhy.results import Run


def recipe(run: Run, request: Request, terms: object) -> dict[str, str]:
    """Return a checksum of each thing that the measurements depend on. `terms` are the task's own flags."""
    settings = request.project.settings
    flags = (request.selection, request.options, request.wishes, request.thresholds, request.arguments, terms)
    parts = {
        "task": (run.kind, run.tracked),
        "code": [(side.commit, side.content) for side in run.sides],
        "toolchain": [(side.java, side.build_java, side.conditions) for side in run.sides],
        "settings": (settings.project, settings.build, settings.harness, settings.metrics),
        "flags": (flags, request.conditions(), request.gate),
        "machine": run.machine,
        "shard": run.shard,
        "version of benchwhy": run.version,
    }
    return {name: cache.key(part) for name, part in parts.items()}


def folder(request: Request, new: Run) -> Path | None:
    """Return the folder of the run that is to be continued. Unless it is named, another's finished run is not that."""
    found = (request.output or store.latest(request.project.home, new.kind)) if request.resume else None
    if not (found and store.is_run(found)):
        return None
    is_anothers = not request.output and (old := store.load(found)).finished and old.recipe != new.recipe
    return None if is_anothers else found.resolve()


def continued(new: Run, place: Path) -> Run:
    """Return the stored run in place of a new one that is the same in everything."""
    old = store.load(place)
    if old.failure and old.kind == new.kind:  # A build failed, so nothing was measured.
        return new
    if new.failure:
        raise UserError(f"The run in {place} cannot be resumed, and stays as it is. {new.failure}")
    if changed := [name for name, checksum in new.recipe.items() if old.recipe.get(name) != checksum]:
        raise UserError(
            f"The run in {place} cannot be resumed, because these changed: {', '.join(changed)}. "
            f"Leave out --resume to start again. It was begun with:\n  {old.command}"
        )
    old.cases = old.cases or new.cases
    # A bisection that has begun does not look at its ends again.
    old.resumes += not (old.finished or old.bisection)
    return old
