"""From flags as they were typed to a request and its refs, checked before anything is built."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchwhy.config import gates, quantities, selection, settings
from benchwhy.config.gates import Criteria, Thresholds
from benchwhy.config.measurement import SCHEDULES, MeasurementOptions, Timeouts
from benchwhy.config.refs import Ref, Variant
from benchwhy.config.selection import Selection
from benchwhy.config.settings import Project, Suite
from benchwhy.harnesses.jmh import options
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.errors import UserError
from benchwhy.model.run import Shard
from benchwhy.runner.request import Output, Request
from benchwhy.store import run_store
from benchwhy.system import jdk
from benchwhy.tasks.flags import (
    BuildFlags,
    DurationFlags,
    GateFlags,
    OneSideFlags,
    OutputFlags,
    ResumeFlags,
    ScheduleFlags,
    SelectionFlags,
    TwoSideFlags,
)
from benchwhy.text.translation import suggest

_EVERYTHING, _USUAL_REPORTS, _ANY_LENGTHS, _ANY_PAIRING = (
    SelectionFlags(),
    OutputFlags(),
    DurationFlags(),
    ScheduleFlags(),
)
_AFRESH, _USUAL_GATE = ResumeFlags(), GateFlags()


def request(
    building: BuildFlags,
    choosing: SelectionFlags = _EVERYTHING,
    reporting: OutputFlags = _USUAL_REPORTS,
    lengths: DurationFlags = _ANY_LENGTHS,
    pairing: ScheduleFlags = _ANY_PAIRING,
    *,
    gating: GateFlags = _USUAL_GATE,
    resuming: ResumeFlags = _AFRESH,
    jmh: Sequence[str] = (),
    measures: bool = True,
) -> Request:
    """Make a request. A flag wins over the suite, and the suite over the other settings."""
    measuring, project = _measuring(lengths, pairing), settings.open_project(Path(building.project).expanduser())
    suite = _suite(project, choosing.suite)
    project = _with_suite(project, suite, building.module)
    measuring = replace(measuring, control_seconds=quantities.seconds(project.settings.control, "control"))
    gate = gates.resolve(project.settings, gating.gate, strict=gating.strict)
    is_jmh, arguments = project.harness == "jmh", [*suite.jmh, *jmh]
    own, typed, parsed = (options.parse(each if is_jmh else ()) for each in (suite.jmh, jmh, arguments))
    folder, resume = _folder(reporting.output, resuming.resume), resuming.resume is not None
    run_store.check_unused(folder if measures and not (resume and folder and run_store.is_run(folder)) else None)
    chosen = Selection(
        [*choosing.benchmark, *typed.includes],
        typed.excludes,
        selection.parse_params([*choosing.param, *typed.params]),
        typed.modes or own.modes,
        suite=Selection(
            suite.benchmarks + own.includes,
            suite.exclude + own.excludes,
            selection.parse_params(own.params) | settings.as_text(suite.params),
        )
        if choosing.suite
        else None,
    )
    jdks = list(dict.fromkeys(jdk.find(wanted) for wanted in building.java))
    jdks = jdks or ([jdk.find()] if is_jmh and measures else [])
    build_java = building.build_java or (project.settings.build.java if measures else None)
    build_jdk = jdk.find(str(build_java)) if build_java else None
    timeouts = _timeouts(project, lengths.deadlock_timeout)
    benchmarks = HarnessRequest(project, chosen, jdks, build_jdk, arguments, parsed, measuring, timeouts)
    return Request(benchmarks, Criteria(gate), Output(folder, resume))


def with_thresholds(asked: Request, suite: str | None, flag: str | None) -> Request:
    """Return a request that gives verdicts. --threshold replaces the settings' threshold, and a suite's own."""
    thresholds = Thresholds(default_threshold(asked, flag))
    if flag is None:
        given = _suite(asked.project, suite).thresholds
        thresholds = replace(
            thresholds, by_selector={key: quantities.fraction(text, key) for key, text in given.items()}
        )
    return replace(asked, criteria=replace(asked.criteria, thresholds=thresholds))


def default_threshold(asked: Request, flag: str | None) -> float:
    """Return the fraction that --threshold gives, or else the settings."""
    return quantities.fraction(asked.project.settings.threshold if flag is None else flag, "--threshold")


def count(asked: Request, flag: str, text: str | None, least: int) -> int | None:
    """Return the number of pairs or forks that a flag asks for, or else JMH's -f."""
    given, forks = None if text is None else quantities.count(text, flag, least, 2000), asked.benchmarks.options.forks
    if given and forks not in {None, given}:
        raise UserError(
            "{flag} {given} and JMH's -f {forks} disagree. Give one of them.", flag=flag, given=given, forks=forks
        )
    return quantities.count(str(forks), "JMH's -f", least, 2000) if forks and not given else given


def budget(asked: Request, flag: str | None) -> float | None:
    """Return the seconds that the flag or the settings allow."""
    allowed = asked.project.settings.budget if flag is None else flag
    return None if allowed is None else quantities.seconds(allowed, "--budget")


def with_shard(asked: Request, flag: str | None) -> Request:
    """Return the request for one shard."""
    if flag is None:
        return asked
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", flag.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UserError("--shard must be I/N with I from 1 to N, such as 2/3, not '{flag}'.", flag=flag)
    return replace(asked, shard=Shard(int(found[1]), int(found[2])))


def paths(texts: Sequence[str]) -> list[Path]:
    """Return the files that a repeatable flag names."""
    if "" in texts:
        raise UserError("A flag that names a file is empty. Give it a value.")
    return [Path(text).expanduser() for text in texts]


def one_ref(side: OneSideFlags) -> Ref:
    """Make the ref of a task that has one."""
    return _ref({"--ref": side.ref, "--pr": side.pr, "--jar": side.jar})


def two_refs(sides: TwoSideFlags, building: BuildFlags) -> tuple[Ref, Ref]:
    """Make the base and the head."""
    base = _ref({"--base": sides.base, "--pr": None, "--base-jar": sides.base_jar})
    head = _ref({"--head": sides.head, "--pr": sides.pr, "--head-jar": sides.head_jar})
    base = replace(
        base,
        overlay=sides.overlay,
        variant=_variant("base", sides.base_java, sides.base_jvm_args, sides.base_env, sides.base_property),
    )
    head = replace(
        head, variant=_variant("head", sides.head_java, sides.head_jvm_args, sides.head_env, sides.head_property)
    )
    if head.jar and not (base.jar or base.name):
        if not (base.variant or head.variant):
            raise UserError("--head-jar needs something to be compared with: --base-jar, --base, or a variant.")
        base = replace(base, jar=head.jar)
    if any(ref.jar and ref.variant.properties for ref in (base, head)) or (sides.overlay and (base.jar or head.jar)):
        raise UserError("A jar is not built again, so it can take neither a build property nor --overlay.")
    if len(building.java) > 1 and base.variant.jdk and head.variant.jdk:
        raise UserError("--base-java and --head-java choose both JDKs, so --java has no use. Leave it out.")
    return base, head


def one_or_two_refs(side: OneSideFlags, sides: TwoSideFlags, building: BuildFlags) -> list[Ref]:
    """Make two refs if any flag for two is given, and otherwise one."""
    given = [name for name, value in sides._asdict().items() if value or value == ""]
    if given and side != OneSideFlags():
        raise UserError(
            "--ref and --jar measure one side, and --{replace} is for two. Use --head.",
            replace=given[0].replace("_", "-"),
        )
    return list(two_refs(sides, building)) if given else [one_ref(side)]


def _folder(output: str | None, resume: str | bool | None) -> Path | None:
    named = {Path(text).expanduser() for text in (output, resume) if text and isinstance(text, str)}
    if len({folder.resolve() for folder in named}) > 1:
        raise UserError("--resume and --output name different folders. A run goes on in its own, so give one of them.")
    return min(named, default=None)


def _timeouts(project: Project, flag: str | None) -> Timeouts:
    own, variable = project.settings.deadlock, "DEADLOCK_TIMEOUT_SECONDS"
    given = {"--deadlock-timeout": flag, variable: os.environ.get(variable) or None, "deadlock.timeout": own.timeout}
    timeout = next(quantities.seconds(text, name, zero=True) for name, text in given.items() if text is not None)
    return Timeouts(timeout, quantities.seconds(own.limit, "deadlock.limit"))


def _ref(flags: dict[str, str | None]) -> Ref:
    """The flags are those for a name, a pull request and a jar."""
    given = [flag for flag, value in flags.items() if value is not None]
    if len(given) > 1:
        raise UserError(
            "{given} and {other_given} both name what to measure. Give one of them.",
            given=given[0],
            other_given=given[1],
        )
    if given and not flags[given[0]]:
        raise UserError("{given} is empty. Give it a value, or leave the flag out.", given=given[0])
    name, pr, jar = flags.values()
    return Ref(name, None if pr is None else quantities.count(pr.removeprefix("#"), "--pr", 1, 999_999_999), jar)


def _variant(
    side: str, java: str | None, jvm_args: Sequence[str], env: Sequence[str], properties: Sequence[str]
) -> Variant:
    flags = quantities.words(jvm_args)
    if flags and not flags[0].startswith(("-", "@")):
        raise UserError("--{side}-jvm-args takes JVM flags such as -Xmx1g, not '{flags}'.", side=side, flags=flags[0])
    return Variant(
        jdk.find(java) if java else None,
        flags,
        _assignments(env, f"--{side}-env"),
        _assignments(properties, f"--{side}-property"),
    )


def _assignments(texts: Sequence[str], flag: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text or text.startswith(("=", "-")):
            raise UserError("{flag} must look like NAME=VALUE, not '{text}'.", flag=flag, text=text)
    return {name: value for name, _, value in (text.partition("=") for text in texts)}


def _suite(project: Project, name: str | None) -> Suite:
    suites = project.settings.suites
    if name is not None and name not in suites:
        raise UserError(
            "{home} has no suite '{name}'. {hint}",
            home=project.home / settings.FILE_NAME,
            name=name,
            hint=suggest(name, suites),
        )
    return suites[name] if name is not None else Suite()


def _with_suite(project: Project, suite: Suite, module: str | None) -> Project:
    old = project.settings
    build = structs.replace(old.build, module=module or suite.module or old.build.module)
    new = structs.replace(
        old, build=build, threshold=suite.threshold or old.threshold, budget=suite.budget or old.budget
    )
    return replace(project, settings=new)


def _measuring(lengths: DurationFlags, pairing: ScheduleFlags) -> MeasurementOptions:
    chosen = next((known for known in SCHEDULES if known == pairing.schedule), None)
    if chosen is None:
        raise UserError(
            "--schedule must be one of {schedules}, not '{schedule}'.",
            schedules=", ".join(SCHEDULES),
            schedule=pairing.schedule,
        )
    turn_seconds = None if pairing.turn is None else quantities.seconds(pairing.turn, "--turn")
    if turn_seconds and turn_seconds < 0.001:
        raise UserError("--turn must be at least 1ms, not '{turn}'.", turn=pairing.turn)
    return MeasurementOptions(
        chosen,
        None if lengths.warmup is None else quantities.seconds(lengths.warmup, "--warmup", zero=True),
        turn_seconds,
        None if lengths.measure is None else quantities.seconds(lengths.measure, "--measure"),
    )
