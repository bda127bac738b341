"""From flags as they were typed to a request and its refs, checked before anything is built.

Nothing here may import numpy or scipy, so that a mistyped flag is refused at once.
"""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchwhy.config import gates, jmh_options, judging, quantities, selection, settings
from benchwhy.config.gates import Criteria, Thresholds
from benchwhy.config.judging import SettingsUse
from benchwhy.config.measurement import SCHEDULES, MeasurementOptions, Timeouts
from benchwhy.config.refs import Ref, Variant
from benchwhy.config.selection import Selection
from benchwhy.config.settings import Project, Suite
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.errors import UserError
from benchwhy.model.run import Shard
from benchwhy.runner import ref_settings
from benchwhy.runner.request import Output, Request
from benchwhy.store import run_store
from benchwhy.system import jdk
from benchwhy.tasks.flags import TWO_SIDES, Flags
from benchwhy.text.translation import suggest, translate

_MOST_FORKS = 2000


def request(flags: Flags, *, measures: bool = True, judges: bool = False, profiles: bool = False) -> Request:
    """Make a request. A flag wins over the suite, and the suite over the other settings.

    Only a task that `measures` needs a JDK, only one that `judges` has thresholds, and only one that `profiles`
    takes JMH's -prof.
    """
    project, suite = _project_and_suite(flags)
    gate = gates.resolve(project.settings, flags.gate, strict=flags.strict, allows_undecided=flags.allow_undecided)
    output = _output(flags, measures=measures)
    criteria = Criteria(gate, _thresholds(flags, project, suite) if judges else None)
    shard = None if flags.shard is None else _shard(flags.shard)
    benchmarks = _benchmarks(flags, project, suite, measures=measures, profiles=profiles)
    return Request(benchmarks, criteria, output, shard, _settings_use(flags, benchmarks))


def open_project(flags: Flags) -> Project:
    """Return the project that --project names, with its settings."""
    return settings.open_project(Path(flags.project).expanduser())


def default_threshold(flags: Flags, project: Project) -> float:
    """Return the fraction that --threshold gives, or else the settings."""
    return quantities.fraction(
        project.settings.threshold if flags.threshold is None else flags.threshold, "--threshold"
    )


def budget_seconds(flags: Flags, project: Project) -> float | None:
    """Return the time that --budget allows, or else the settings."""
    budget = project.settings.budget if flags.budget is None else flags.budget
    return None if budget is None else quantities.seconds(budget, "--budget")


def count(request: Request, flag: str, text: str | None, least: int = 1) -> int | None:
    """Return the number of pairs or forks that a flag asks for, or else JMH's -f."""
    number = None if text is None else quantities.count(text, flag, least, _MOST_FORKS)
    forks = request.benchmarks.options.forks
    if number and forks not in {None, number}:
        raise UserError(
            "{flag} {count} and JMH's -f {forks} disagree. Give one of them.", flag=flag, count=number, forks=forks
        )
    return quantities.count(str(forks), translate("JMH's -f"), least, _MOST_FORKS) if forks and not number else number


def pull_request(text: str | None, flag: str) -> int | None:
    """Return the number of a pull request, if the flag is given."""
    return None if text is None else quantities.count(text, flag, 1, 999_999_999)


def paths(texts: Sequence[str]) -> list[Path]:
    """Return the files that a repeatable flag names."""
    if "" in texts:
        raise UserError("A flag that names a file is empty. Give it a value.")
    return [Path(text).expanduser() for text in texts]


def folder(text: str | None) -> Path | None:
    """Return the folder that a flag names, if it is given."""
    return None if text is None else paths([text])[0].resolve()


def first_given(values: Mapping[str, object]) -> str | None:
    """Return the first of some flags that has a value."""
    return next((flag for flag, value in values.items() if value is not None), None)


def one_ref(flags: Flags) -> Ref:
    """Make the ref of a task that has one."""
    return _ref({"--ref": flags.ref, "--pr": flags.pr, "--jar": flags.jar})


def two_refs(flags: Flags) -> tuple[Ref, Ref]:
    """Make the base and the head."""
    base = _ref({"--base": flags.base, "--pr": None, "--base-jar": flags.base_jar})
    head = _ref({"--head": flags.head, "--pr": flags.pr, "--head-jar": flags.head_jar})
    base = replace(base, variant=_variant("base", flags), overlay=flags.overlay)
    head = replace(head, variant=_variant("head", flags))
    if head.jar and not (base.jar or base.name):
        if not (base.variant or head.variant):
            raise UserError("--head-jar needs something to be compared with: --base-jar, --base, or a variant.")
        base = replace(base, jar=head.jar)
    if any(ref.jar and (ref.variant.properties or flags.overlay) for ref in (base, head)):
        raise UserError("A jar is not built again, so it can take neither a build property nor --overlay.")
    if len(flags.java) > 1 and base.variant.jdk and head.variant.jdk:
        raise UserError("--base-java and --head-java choose both JDKs, so --java has no use. Leave it out.")
    return base, head


def one_or_two_refs(flags: Flags) -> list[Ref]:
    """Make two refs if any flag for two sides is given, and otherwise one."""
    given = [name.replace("_", "-") for name in TWO_SIDES if (value := getattr(flags, name)) or value == ""]
    if given and (flags.ref is not None or flags.jar is not None):
        raise UserError("--ref and --jar measure one side, and --{flag} is for two. Use --head.", flag=given[0])
    return list(two_refs(flags)) if given else [one_ref(flags)]


def _project_and_suite(flags: Flags) -> tuple[Project, Suite]:
    """Return the project, with --module and the suite's settings in place of its own, and the suite."""
    project = open_project(flags)
    if flags.settings_from == "":
        raise UserError("{flag} is empty. Give it a value, or leave the flag out.", flag="--settings-from")
    if flags.settings_from:
        project = ref_settings.judged_by(flags.settings_from, project)
    general = project.settings
    if flags.suite is not None and flags.suite not in general.suites:
        file, hint = project.home / settings.FILE_NAME, suggest(flags.suite, general.suites)
        raise UserError("{file} has no suite '{name}'. {hint}", file=file, name=flags.suite, hint=hint)
    suite = Suite() if flags.suite is None else general.suites[flags.suite]
    build = structs.replace(general.build, module=flags.module or suite.module or general.build.module)
    if outside := folder(flags.benchmarks_from):
        build = structs.replace(build, benchmarks_from=str(outside))
    threshold, budget = suite.threshold or general.threshold, suite.budget or general.budget
    return replace(project, settings=structs.replace(general, build=build, threshold=threshold, budget=budget)), suite


def _settings_use(flags: Flags, benchmarks: HarnessRequest) -> SettingsUse:
    # A number of pairs takes as long as it takes, whatever the budget.
    overriding = {
        "threshold": flags.threshold,
        "gate": flags.gate,
        "budget": flags.budget or flags.pairs,
        "build.module": flags.module,
        "build.benchmarks_from": flags.benchmarks_from,
    }
    overridden = frozenset(key for key, value in overriding.items() if value)
    return SettingsUse(flags.suite, overridden, frozenset(benchmarks.selection.params), flags.settings_from)


def _thresholds(flags: Flags, project: Project, suite: Suite) -> Thresholds:
    """Return the thresholds. --threshold replaces that of the settings, and those of a suite's benchmarks."""
    texts = suite.thresholds if flags.threshold is None else {}
    by_selector = {selector: quantities.fraction(text, selector) for selector, text in texts.items()}
    return Thresholds(default_threshold(flags, project), by_selector)


def _output(flags: Flags, *, measures: bool) -> Output:
    folders = {Path(text).expanduser() for text in (flags.output, flags.resume) if text and isinstance(text, str)}
    if len(set(map(Path.resolve, folders))) > 1:
        raise UserError("--resume and --output name different folders. A run goes on in its own, so give one of them.")
    named, resume = min(folders, default=None), flags.resume is not None
    if measures and not (resume and named and run_store.is_run(named)):
        run_store.check_unused(named)
    return Output(named, resume)


def _shard(text: str) -> Shard:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UserError("--shard must be I/N with I from 1 to N, such as 2/3, not '{text}'.", text=text)
    return Shard(int(match[1]), int(match[2]))


def _benchmarks(flags: Flags, project: Project, suite: Suite, *, measures: bool, profiles: bool) -> HarnessRequest:
    try:
        typed_arguments = [*shlex.split(flags.jmh), *flags.remainder]
    except ValueError as error:
        raise UserError("--jmh cannot be split into words: {error}.", error=error) from error
    is_jmh, arguments = project.harness == "jmh", [*suite.jmh, *typed_arguments]
    of_suite, typed, combined = (
        jmh_options.parse(words if is_jmh else (), for_profile=profiles)
        for words in (suite.jmh, typed_arguments, arguments)
    )
    suite_params = selection.parse_params(of_suite.params) | settings.as_text(suite.params)
    suite_selection = Selection(suite.benchmarks + of_suite.includes, suite.exclude + of_suite.excludes, suite_params)
    if flags.settings_from and flags.suite:
        own_suite = open_project(flags).settings.suites.get(flags.suite)
        suite_selection = replace(suite_selection, withdrawn=judging.withdrawn(suite, own_suite))
    build_java = flags.build_java or (project.settings.build.java if measures else None)
    of_sides = _chosen_by_sides(flags, is_jmh=is_jmh)
    return HarnessRequest(
        project,
        Selection(
            selectors=[*flags.benchmark, *typed.includes, *of_sides.selectors],
            excludes=typed.excludes,
            params=selection.parse_params([*flags.param, *typed.params]) | of_sides.params,
            modes=typed.modes or of_suite.modes,
            suite=suite_selection if flags.suite else None,
        ),
        arguments=arguments,
        options=combined,
        measuring=_measurement_options(flags, project),
        timeouts=_timeouts(flags, project),
        jdks=list(dict.fromkeys(map(jdk.find, flags.java))) or ([jdk.find()] if is_jmh and measures else []),
        is_java_named=bool(flags.java),
        build_jdk=jdk.find(str(build_java)) if build_java else None,
        traces=folder(flags.traces),
    )


def _measurement_options(flags: Flags, project: Project) -> MeasurementOptions:
    schedule = next((known for known in SCHEDULES if known == flags.schedule), None)
    if schedule is None:
        names = ", ".join(SCHEDULES)
        raise UserError("--schedule must be one of {names}, not '{text}'.", names=names, text=flags.schedule)
    turn_seconds = None if flags.turn is None else quantities.seconds(flags.turn, "--turn")
    if turn_seconds and turn_seconds < 0.001:
        raise UserError("--turn must be at least 1ms, not '{text}'.", text=flags.turn)
    return MeasurementOptions(
        schedule,
        turn_seconds=turn_seconds,
        warmup_seconds=None if flags.warmup is None else quantities.seconds(flags.warmup, "--warmup", zero=True),
        measure_seconds=None if flags.measure is None else quantities.seconds(flags.measure, "--measure"),
        control_seconds=quantities.seconds(project.settings.control, "control"),
        most_lanes=None if flags.parallel is None else quantities.count(flags.parallel, "--parallel", 1),
    )


def _timeouts(flags: Flags, project: Project) -> Timeouts:
    sources = {
        "--deadlock-timeout": flags.deadlock_timeout,
        "DEADLOCK_TIMEOUT_SECONDS": os.environ.get("DEADLOCK_TIMEOUT_SECONDS") or None,
        "deadlock.timeout": project.settings.deadlock.timeout,
    }
    timeout = next(quantities.seconds(text, name, zero=True) for name, text in sources.items() if text is not None)
    return Timeouts(timeout, quantities.seconds(project.settings.deadlock.limit, "deadlock.limit"))


def _ref(values: dict[str, str | None]) -> Ref:
    """Make a ref from the values of three flags: for a name, a pull request and a jar."""
    given = [flag for flag, value in values.items() if value is not None]
    if len(given) > 1:
        raise UserError(
            "{flag} and {other} both name what to measure. Give one of them.", flag=given[0], other=given[1]
        )
    if given and not values[given[0]]:
        raise UserError("{flag} is empty. Give it a value, or leave the flag out.", flag=given[0])
    name, number, jar = values.values()
    return Ref(name, pull_request(number and number.removeprefix("#"), "--pr"), jar)


def _variant(side: str, flags: Flags) -> Variant:
    java, benchmark = (getattr(flags, f"{side}_{name}") for name in ("java", "benchmark"))
    words = quantities.jvm_flags(getattr(flags, f"{side}_jvm_args"))
    if words and not words[0].startswith(("-", "@")):
        raise UserError("--{side}-jvm-args takes JVM flags such as -Xmx1g, not '{text}'.", side=side, text=words[0])
    env, properties, params = (
        _assignments(getattr(flags, f"{side}_{name}"), f"--{side}-{name}") for name in ("env", "property", "param")
    )
    return Variant(jdk.find(java) if java else None, words, env, properties, benchmark, params)


def _chosen_by_sides(flags: Flags, *, is_jmh: bool) -> Selection:
    """Return the methods that the sides name, and the head's own values."""
    methods = [flags.base_benchmark, flags.head_benchmark]
    if methods != [None, None] and (not all(methods) or flags.benchmark):
        raise UserError("--base-benchmark and --head-benchmark each need a name, and take the place of --benchmark.")
    if not is_jmh and (any(methods) or flags.base_param or flags.head_param):
        raise UserError("Two methods, or two values of a parameter, can be compared only with JMH.")
    values = _assignments(flags.head_param, "--head-param")
    return Selection([name for name in methods if name], params={name: [value] for name, value in values.items()})


def _assignments(texts: Sequence[str], flag: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text or text.startswith(("=", "-")):
            raise UserError("{flag} must look like NAME=VALUE, not '{text}'.", flag=flag, text=text)
    return {name: value for name, _, value in (text.partition("=") for text in texts)}
