"""The flags that tasks share, and the help of every flag."""

from collections.abc import Sequence
from typing import NamedTuple


class Flags(NamedTuple):
    """The shared flags as they were typed. A flag that a task does not take keeps its default.

    `remainder` is no flag: it holds the words after `--`.
    """

    project: str = "."
    module: str | None = None
    benchmarks_from: str | None = None
    java: Sequence[str] = ()
    build_java: str | None = None
    benchmark: Sequence[str] = ()
    param: Sequence[str] = ()
    suite: str | None = None
    shard: str | None = None
    output: str | None = None
    lang: str = "en"
    resume: str | bool | None = None
    warmup: str | None = None
    measure: str | None = None
    deadlock_timeout: str | None = None
    budget: str | None = None
    all: bool = False
    traces: str | None = None
    pairs: str | None = None
    schedule: str = "auto"
    turn: str | None = None
    parallel: str | None = None
    threshold: str | None = None
    gate: str | None = None
    strict: bool = False
    allow_undecided: bool = False
    settings_from: str | None = None
    ref: str | None = None
    pr: str | None = None
    jar: str | None = None
    base: str | None = None
    head: str | None = None
    overlay: bool = False
    base_jar: str | None = None
    head_jar: str | None = None
    base_java: str | None = None
    head_java: str | None = None
    base_jvm_args: Sequence[str] = ()
    head_jvm_args: Sequence[str] = ()
    base_env: Sequence[str] = ()
    head_env: Sequence[str] = ()
    base_property: Sequence[str] = ()
    head_property: Sequence[str] = ()
    base_benchmark: str | None = None
    head_benchmark: str | None = None
    base_param: Sequence[str] = ()
    head_param: Sequence[str] = ()
    jmh: str = ""
    remainder: Sequence[str] = ()


_VARIANT = {
    "java": "JDK: A version or a JDK's folder, for the {side} alone.",
    "jvm_args": "FLAGS: JVM flags for the {side} alone. Repeatable.",
    "env": "NAME=VALUE: A variable for the {side}'s forks. Repeatable.",
    "property": "NAME=VALUE: A Maven, Gradle or sbt property for the {side}'s build. Repeatable.",
    "benchmark": "NAME: The method that the {side} runs, such as Class.method.",
    "param": "NAME=VALUE: The value that a parameter has in the {side}. Repeatable.",
}
_VARIANTS = {f"{side}_{flag}": text.format(side=side) for flag, text in _VARIANT.items() for side in ("base", "head")}

BUILD = ("project", "module", "benchmarks_from", "java", "build_java")
SELECTION = ("benchmark", "param", "suite")
MEASURING = (*BUILD, *SELECTION, "output", "lang", "warmup", "measure", "deadlock_timeout")
READING = ("project", *SELECTION, "output", "lang")
VERDICT = ("threshold", "gate", "strict", "allow_undecided")
SCHEDULE = ("pairs", "schedule", "turn")
ONE_SIDE = ("ref", "pr", "jar")
TWO_SIDES = ("base", "head", "pr", "overlay", "base_jar", "head_jar", *_VARIANTS)

# The help of each flag, by heading. If the flag takes a value, its placeholder and a colon come first.
HELP = {
    "Input": {
        "base": "REF: The ref to compare against; REF... is its merge base with the head, "
        "and `last` the working tree of the previous comparison. "
        "Default: that of the default branch.",
        "head": "REF: The ref to judge. Default: the working tree.",
        "ref": "REF: A commit, branch or tag. Default: the working tree.",
        "pr": "N: The number of a pull request, to fetch and measure.",
        "jar": "PATH: A built JMH jar, or a class path, in place of a ref.",
        "base_jar": "PATH: A built JMH jar, or a class path, as the base.",
        "head_jar": "PATH: A built JMH jar, or a class path, as the head.",
        "overlay": "Run the head's benchmarks on the base's code.",
        "good": "REF: A ref that was fast.",
        "bad": "REF: A later ref that is slow. Default: HEAD.",
        "input": "DIR: A run's folder, or a folder that holds some. Repeatable.",
    },
    "Selection": {
        "benchmark": "REGEX: A regex, or a name such as Class.method. Repeatable.",
        "param": "NAME=A,B: One value or several, in place of a @Param's values. Repeatable.",
        "suite": "NAME: A suite in benchwhy.toml.",
        "over": "NAME: The parameter that is the size. Default: each that looks like one.",
        "all": "Measure every selected case, and not only those that the change reaches.",
        "traces": "DIR: The folder that keeps the cases' traces. Default: the cache.",
        "dry_run": "Show what would be measured, why, and for how long. With --output, store that plan.",
        "plan": "DIR: Follow the plan that --dry-run stored there, and use its builds.",
        "workers": "N: With --dry-run, the most workers to plan for. Default: 8.",
        "rotate": "BRANCH: Spend the budget on the cases that the history on this branch has lacked for longest.",
        "shard": "I/N: Measure the Ith of N parts of the cases. `report` merges them.",
    },
    "Profiler": {
        "mode": "NAME: cpu (default), wall, lock, alloc, gc, all (those five), jit, deadlock or none. "
        "With JMH's -prof, the default is none.",
        "jfr": "Also keep a recording from JMH's JFR profiler.",
    },
    "Verdict": {
        "threshold": "PERCENT: The smallest change that matters. Default: 3.",
        "gate": "METRIC,...: The metrics that decide the verdict. `time` is the mean alone. "
        "Default: all that have a direction.",
        "strict": "Exit 5 unless every reached case is cleared.",
        "allow_undecided": "Exit 0, and not 5, if a slowdown is only suspected or a change was not examined.",
        "settings_from": "REF: Judge with the thresholds, gate, budget and suites of benchwhy.toml at this ref. "
        "Default: those of the working tree.",
        "accept": "Accept the cases that are slower, so that they do not fail the run. The report still shows them.",
        "accept_from": "DIR: Accept only the cases that were slower in this earlier run.",
        "accept_label": "N: If this pull request has the label benchwhy-accept, "
        "accept the cases that were slower when it was given.",
        "explain": "Also name the methods behind each slower case.",
        "explain_faster": "As --explain, and for each faster case too.",
        "metric": "NAME: The metric to explain, such as allocation. Default: time, or else one that got worse.",
    },
    "Measurement": {
        "budget": "TIME: The most time to take after the builds, such as 10m. Default: 15m.",
        "pairs": "N: Measure exactly this many pairs of forks.",
        "forks": "N: How many forks each case gets. Default: 5.",
        "warmup": "TIME: How long each fork warms up, such as 5s. Default: as long as it needs.",
        "measure": "TIME: How long each fork is measured, such as 2s. Default: chosen for the benchmark.",
        "schedule": "NAME: auto (default), lockstep, together (both sides at once) or forks (whole forks in turn).",
        "parallel": "N: The most cases to measure at once. Default: one for every two CPUs.",
        "turn": "TIME: The length of a turn, such as 50ms. Default: chosen for the benchmark.",
        "deadlock_timeout": "TIME: How long a process may make no progress. Default: DEADLOCK_TIMEOUT_SECONDS, or 60s.",
        "jmh": "OPTIONS: What would follow `--`, as one line with a shell's quoting.",
    },
    "Variants": _VARIANTS,
    "History": {
        "store": "DIR: The folder that keeps the history. The runs in --input are added to it.",
        "branch": "NAME: The git branch that keeps the history, in place of --store.",
        "push": "Add the runs to the remote's branch, and not to the local one.",
    },
    "Setup": {
        "project": "DIR: The project's folder. Default: here.",
        "module": "DIR: The folder of one module with benchmarks. Default: all of them.",
        "benchmarks_from": "DIR: A separate Maven or Gradle project with the benchmarks, to run on each ref's library.",
        "java": "JDK: A version or a JDK's folder. Repeatable. Default: JAVA_HOME, or java on PATH.",
        "build_java": "JDK: A version or a JDK's folder, to build with. Default: one that the project declares.",
        "ci": "NAME: github (default) or gitlab.",
        "advisory": "Write a check that comments and never blocks.",
        "nightly": "Also write the nightly run, which keeps a history and fills the cache.",
        "diagnostics": "Also write the workflow that profiles a benchmark.",
        "job": "NAME: The job, such as plan, measure or verdict. Default: the one that the action has prepared.",
        "prepare": "Fetch what a job needs with GitHub's token, and tell the action's later steps what to do.",
        "install_from": "SOURCE: What the workflows have pip install, such as git+URL@COMMIT. "
        "Default: where this benchwhy came from.",
        "source": "NAME: auto, release or maven. Default: BENCHWHY_PROFILER_SOURCE, or the setting, or auto.",
        "mirror": "URL: A folder that holds the release's archives.",
        "clear": "Remove every build that no run is using.",
    },
    "Output": {
        "output": "DIR: A new or empty folder for the results. Default: one under .benchwhy/.",
        "resume": "[DIR]: Continue the interrupted run in this folder. Default: the one in --output, or the latest.",
        "comment": "N: The number of a pull request. Its one comment is written, in place of the summary.",
        "link": "URL: The page that has the whole report. Default: that of the CI run.",
        "lang": "LANGUAGE: en (default) or zh, for reports, progress and errors.",
    },
}
