"""What makes two runs the same, so that one can go on from where the other was interrupted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from benchwhy.config.jmh_options import JmhOptions
from benchwhy.config.refs import Ref
from benchwhy.config.selection import Selection
from benchwhy.config.settings import BuildSettings
from benchwhy.harnesses.request import conditions
from benchwhy.model.errors import UserError
from benchwhy.model.run import Run
from benchwhy.runner.request import Request
from benchwhy.store import run_store
from benchwhy.system import cache, secrets
from benchwhy.text.messages import Messages

# Runs and plans that were stored without these keys keep their checksum.
_LATER_KEYS = {"reuse", "trusted_plugins", "launchers"}


def fingerprints(run: Run, request: Request, refs: Sequence[Ref], task_options: Mapping[str, object]) -> dict[str, str]:
    """Return a checksum of each thing that the measurements depend on, by the name that an error gives it.

    Secrets have no part in them, so that a token may change and a checksum gives none away.
    """
    settings = request.project.settings
    benchmarks = request.benchmarks
    defaults = msgspec.to_builtins(BuildSettings())
    build = msgspec.to_builtins(settings.build)
    build = {key: value for key, value in build.items() if key not in _LATER_KEYS or value != defaults[key]}
    measured_by = (settings.project, build, settings.harness, settings.metrics)
    flags = {
        "selection": _hidden_selection(benchmarks.selection),
        "jmh": _hidden_options(benchmarks.options),
        "measuring": benchmarks.measuring,
        "arguments": secrets.redact_words(benchmarks.arguments),
        "variables": _hidden_text(conditions([])),
        "criteria": request.criteria,
        "variants": [(_hidden_text(str(ref.variant)), ref.overlay) for ref in refs],
        "task": dict(task_options),
    }
    parts = {
        "task": (run.kind, run.tracked),
        "code": [(side.commit, side.content) for side in run.sides],
        "toolchain": [(side.java, side.build_java, _hidden_text(side.conditions)) for side in run.sides],
        "settings": secrets.redact_data(msgspec.to_builtins(measured_by)),
        "flags": flags,
        "machine": run.machine,
        "shard": run.shard,
        "version of benchwhy": run.version,
    }
    return {name: cache.fingerprint(part) for name, part in parts.items()}


def _hidden_text(text: str | None) -> str | None:
    return text and secrets.comparable(secrets.redact(text))


def _hidden_selection(chosen: Selection) -> Selection:
    params = {name: [secrets.redact_param(name, value) for value in values] for name, values in chosen.params.items()}
    return replace(chosen, params=params, suite=chosen.suite and _hidden_selection(chosen.suite))


def _hidden_options(options: JmhOptions) -> JmhOptions:
    """Return JMH's options without their secrets. The selection still tells a secret parameter's values apart."""
    params, prepend, flags, append = map(
        secrets.redact_words, (options.params, options.prepend, options.flags, options.append)
    )
    return replace(options, params=params, prepend=prepend, flags=flags, append=append)


def folder(request: Request, new: Run) -> Path | None:
    """Return the folder of the run to continue: the one that is named, or the latest if it is unfinished or alike."""
    stored = (
        (request.output.folder or run_store.latest(request.project.home, new.kind)) if request.output.resume else None
    )
    if not (stored and run_store.is_run(stored)):
        return None
    is_anothers = not request.output.folder and (old := run_store.load(stored)).finished and old.recipe != new.recipe
    return None if is_anothers else stored.resolve()


def continued(new: Run, folder: Path) -> Run:
    """Return the stored run in place of a new one that is the same in everything."""
    old = run_store.load(folder)
    if old.failure and old.kind == new.kind:  # A build failed, so nothing was measured.
        return new
    if new.failure:
        raise UserError(
            "The run in {folder} cannot be resumed, and stays as it is. {failure}",
            folder=folder,
            failure=Messages().failure(new.failure),
        )
    if changed := [name for name, checksum in new.recipe.items() if old.recipe.get(name) != checksum]:
        raise UserError(
            "The run in {folder} cannot be resumed, because these changed: {changed}. "
            "Leave out --resume to start again. It was begun with:\n  {command}",
            folder=folder,
            changed=", ".join(changed),
            command=old.command,
        )
    old.cases = old.cases or new.cases
    old.changed_settings = new.changed_settings
    old.settings_from = new.settings_from
    # A bisection that has begun does not look at its ends again.
    if not (old.finished or old.bisection):
        old.resumes += 1
    return old
