"""The settings that decide what is measured and how it is judged, as against how the project is built."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from benchwhy.config import quantities
from benchwhy.config.settings import HarnessSettings, Settings, Suite, as_text


@dataclass(frozen=True)
class SettingsUse:
    """How the flags use the settings: the suite that they name, and the keys and parameters that they override.

    `ref` is where the judging keys come from, if not from the project's folder.
    """

    suite: str | None = None
    overridden: frozenset[str] = frozenset()
    overridden_params: frozenset[str] = frozenset()
    ref: str | None = None


def changed(base: Settings, head: Settings, use: SettingsUse) -> list[str]:
    """Return the names of the judging keys that are in use, and whose values differ."""
    base_values = _values(base, use)
    head_values = _values(head, use)
    differing = [key for key in head_values if base_values[key] != head_values[key]]
    # A reused module may be stale, and hide a change. To switch reuse off only builds more.
    if head.build.reuse and not base.build.reuse:
        differing.append("build.reuse")
    if not set(head.build.trusted_plugins) <= set(base.build.trusted_plugins):
        differing.append("build.trusted_plugins")
    # To name more benchmarks only measures more.
    if not set(base.always) <= set(head.always):
        differing.append("always")
    hidden = use.overridden | (set(_overridden_by_suite(base, use)) & set(_overridden_by_suite(head, use)))
    return [key for key in differing if key not in hidden]


def taken_from(judge: Settings | None, own: Settings, home: Path) -> Settings:
    """Return the settings of the checkout in `home`, with the judging keys of others. None stands for no file.

    How to build and start the benchmarks stays the checkout's, and so does any folder that the checkout has moved.
    Either of the two can switch reuse off, withdraw trust from a plugin, or have a benchmark always measured.
    """
    judge = judge or Settings(project=own.project)
    project = judge.project if (home / judge.project).is_dir() else own.project

    def module(wanted: str | None, otherwise: str | None) -> str | None:
        return wanted if wanted is None or (home / project / wanted).is_dir() else otherwise

    suites = {name: _selection_alone(suite) for name, suite in own.suites.items()}
    for name, suite in judge.suites.items():
        own_suite = own.suites.get(name, Suite(exclude=suite.exclude))
        # To take an exclusion back only measures more, and may be the repair of one that matches nothing.
        exclude = [text for text in suite.exclude if text in own_suite.exclude]
        suites[name] = structs.replace(suite, module=module(suite.module, own_suite.module), exclude=exclude)
    # The checkout's command decides which parameters there are.
    params = {name: judge.harness.params.get(name, values) for name, values in own.harness.params.items()}
    build = structs.replace(
        own.build,
        module=module(judge.build.module, own.build.module),
        reuse=judge.build.reuse and own.build.reuse,
        trusted_plugins=[name for name in own.build.trusted_plugins if name in judge.build.trusted_plugins],
    )
    return structs.replace(
        own,
        project=project,
        threshold=judge.threshold,
        budget=judge.budget,
        control=judge.control,
        gate=judge.gate,
        always=list(dict.fromkeys([*judge.always, *own.always])),
        metrics=judge.metrics,
        build=build,
        harness=structs.replace(own.harness, params=params, packages=judge.harness.packages),
        suites=suites,
    )


def withdrawn(judge: Suite, own: Suite | None) -> list[str]:
    """Return the selectors of a judging suite that the checkout's no longer has."""
    kept = {*own.benchmarks, *own.thresholds} if own else set()
    return sorted({*judge.benchmarks, *judge.thresholds} - kept)


def _selection_alone(suite: Suite) -> Suite:
    """Return a suite that selects the same cases, and leaves their judging to the other settings."""
    return structs.replace(suite, threshold=None, thresholds={}, budget=None)


def _values(settings: Settings, use: SettingsUse) -> dict[str, object]:
    """Return the value of each judging key, in a form that is the same however the value is spelt."""
    values: dict[str, object] = {
        "project": Path(settings.project),
        "threshold": _fraction(settings.threshold),
        "budget": _seconds(settings.budget),
        "control": _seconds(settings.control),
        "gate": None if settings.gate is None else {name.strip() for name in settings.gate},
        "metrics": _metrics(settings),
        "build.module": _folder(settings.build.module),
        "build.benchmarks_from": _folder(settings.build.benchmarks_from),
        "build.jar": settings.build.jar,
        "build.classpath": settings.build.classpath,
    }
    values |= _harness(settings.harness, use)
    if use.suite is not None:
        values[f"suites.{use.suite}"] = _suite(settings.suites.get(use.suite), use)
    return values


def _metrics(settings: Settings) -> dict[str, object]:
    return {name: structs.replace(metric, threshold=metric.fraction(name)) for name, metric in settings.metrics.items()}


def _harness(harness: HarnessSettings, use: SettingsUse) -> dict[str, object]:
    values = structs.asdict(harness)
    values["params"] = _params(as_text(harness.params), use)
    # A program that runs out of time fails, so no timeout hides a slowdown.
    del values["timeout"]
    return {f"harness.{key}": value for key, value in values.items()}


def _suite(suite: Suite | None, use: SettingsUse) -> dict[str, object] | None:
    if suite is None:
        return None
    thresholds = {selector: _fraction(threshold) for selector, threshold in suite.thresholds.items()}
    values: dict[str, object] = {
        "benchmarks": set(suite.benchmarks),
        "exclude": set(suite.exclude),
        "params": _params(as_text(suite.params), use),
        "jmh": suite.jmh,
        "build.module": _folder(suite.module),
        "threshold": (_fraction(suite.threshold), thresholds),
        "budget": _seconds(suite.budget),
    }
    return {key: value for key, value in values.items() if key not in use.overridden}


def _overridden_by_suite(settings: Settings, use: SettingsUse) -> Iterator[str]:
    if use.suite is None or use.suite not in settings.suites:
        return
    suite = settings.suites[use.suite]
    values = {"threshold": suite.threshold, "budget": suite.budget, "build.module": suite.module}
    yield from (key for key, value in values.items() if value)


def _params(params: dict[str, list[str]], use: SettingsUse) -> dict[str, set[str]]:
    return {name: set(values) for name, values in params.items() if name not in use.overridden_params}


def _fraction(text: float | str | None) -> float | None:
    return None if text is None else quantities.fraction(text, "threshold")


def _seconds(text: float | str | None) -> float | None:
    return None if text is None else quantities.seconds(text, "budget")


def _folder(text: str | None) -> Path | None:
    return None if text is None else Path(text)
