"""What makes two runs the same, so that one can go on from where the other was interrupted."""

from dataclasses import replace
from pathlib import Path

from benchwhy.config.selection import Selection
from benchwhy.harnesses.jmh.options import JmhOptions
from benchwhy.harnesses.request import Request
from benchwhy.model.errors import UserError
from benchwhy.model.run import Run
from benchwhy.store import run_store
from benchwhy.system import cache, secrets


def recipe(run: Run, request: Request, terms: object) -> dict[str, str]:
    """Return a checksum of each thing that the measurements depend on. `terms` are the task's own flags.

    Secrets have no part in it, so that a token may change and a checksum gives none away.
    """
    settings = request.project.settings
    chosen, options = _hidden_selection(request.selection), _hidden_options(request.options)
    flags = (chosen, options, request.measuring, request.thresholds, secrets.redact_words(request.arguments), terms)
    parts = {
        "task": (run.kind, run.tracked),
        "code": [(side.commit, side.content) for side in run.sides],
        "toolchain": [(side.java, side.build_java, hidden_text(side.conditions)) for side in run.sides],
        "settings": (settings.project, settings.build, settings.harness, settings.metrics),
        "flags": (flags, hidden_text(request.conditions()), request.gate),
        "machine": run.machine,
        "shard": run.shard,
        "version of benchwhy": run.version,
    }
    return {name: cache.fingerprint(part) for name, part in parts.items()}


def hidden_text(text: str | None) -> str | None:
    """Return a variant or conditions as the recipe has them."""
    return text and secrets.comparable(secrets.redact(text))


def _hidden_selection(chosen: Selection) -> Selection:
    params = {name: [secrets.redact_param(name, value) for value in values] for name, values in chosen.params.items()}
    return replace(chosen, params=params, suite=chosen.suite and _hidden_selection(chosen.suite))


def _hidden_options(options: JmhOptions) -> JmhOptions:
    """The selection tells the values of a secret parameter apart."""
    params, prepend, flags, append = map(
        secrets.redact_words, (options.params, options.prepend, options.flags, options.append)
    )
    return replace(options, params=params, prepend=prepend, flags=flags, append=append)


def folder(request: Request, new: Run) -> Path | None:
    """Return the folder of the run that is to be continued. Unless it is named, another's finished run is not that."""
    found = (request.output or run_store.latest(request.project.home, new.kind)) if request.resume else None
    if not (found and run_store.is_run(found)):
        return None
    is_anothers = not request.output and (old := run_store.load(found)).finished and old.recipe != new.recipe
    return None if is_anothers else found.resolve()


def continued(new: Run, place: Path) -> Run:
    """Return the stored run in place of a new one that is the same in everything."""
    old = run_store.load(place)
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
