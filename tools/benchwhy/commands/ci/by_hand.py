"""What GitHub's action does beside the check and the nightly run: the diagnostics, and a task of the user's own."""

from pathlib import Path

from benchwhy.ci.hosts.github import GitHub
from benchwhy.commands.ci import child_tasks
from benchwhy.model.errors import Status
from benchwhy.profiler.profile_job import MODES


def profile(host: GitHub) -> Status:
    """Profile one benchmark. Each profiler has a run of its own, so one that fails stops no other."""
    event = host.event
    ref = host.commits().head if host.pull_request else event.input("ref") or "HEAD"
    words = [*child_tasks.project_flags(host), f"--ref={ref}", f"--benchmark={host.choices.benchmark}"]
    if jmh := event.input("jmh"):
        words.append(f"--jmh={jmh}")
    mode = event.input("mode")
    runs = {name: [f"--mode={name}"] for name in (MODES if mode == "all" else [mode])}
    if event.input("jfr").lower() == "true":
        runs.pop("none", None)
        runs["jfr"] = ["--mode=none", "--jfr"]
    statuses = [child_tasks.run("profile", *words, *own, "--output", host.results / name) for name, own in runs.items()]
    host.summarise(host.results)
    return child_tasks.first_fault(statuses)


def task(host: GitHub) -> Status:
    """Run the task that the action was given, if any, and write its summary."""
    words = child_tasks.words_of(host.inputs.task, "task")
    if not words:
        return Status.FINE
    project = [] if any(word.partition("=")[0] == "--project" for word in words) else ["--project", host.project]
    status = child_tasks.run(words[0], *project, "--output", host.inputs.output, *words[1:])
    host.summarise(Path(host.inputs.output))
    return status
