"""The help of the flags that tasks share."""

REPEATABLE = {"benchmark", "param", "java", "input"}

HELP = {
    "project": "The project's folder. Default: here.",
    "output": "A new or empty folder for the results. Default: one under .benchwhy/.",
    "benchmark": "REGEX, or a name such as Class.method. Repeatable.",
    "param": "NAME=VALUE or NAME=A,B in place of a @Param's values. Repeatable.",
    "java": "VERSION or a JDK's folder. Repeatable. Default: JAVA_HOME, or java on PATH.",
    "lang": "The report's language: en (default) or zh.",
    "ref": "A commit, branch or tag. Default: the working tree.",
    "pr": "The number of a pull request, to fetch and measure.",
    "base": "The ref to compare against. Default: the merge base with the default branch.",
    "head": "The ref to judge. Default: the working tree.",
    "schedule": "auto (default), lockstep, or forks for whole forks in turn.",
    "warmup": "How long each fork warms up, such as 5s. Default: as long as it needs.",
    "measure": "How long each fork is measured, such as 2s. Default: chosen for the benchmark.",
    "turn": "The length of a turn, such as 50ms. Default: chosen for the benchmark.",
    "pairs": "Measure exactly this many pairs of forks.",
}
