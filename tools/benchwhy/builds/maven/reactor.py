"""Running Maven with its progress shown, and answering benchwhy's extension while it runs."""

import os
from collections.abc import Sequence, Set
from pathlib import Path

from benchwhy.builds import git_reads
from benchwhy.builds.job import Job
from benchwhy.builds.maven.channel import Channel
from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.progress import Pace
from benchwhy.builds.reuse import plugins
from benchwhy.builds.reuse.maven_modules import ModuleReuse
from benchwhy.model.errors import FailureError
from benchwhy.system import cache, console, jdk, processes


class Reactor:
    """The modules of one job, over all its runs of Maven. `benchmarks` are the folders of the benchmarks' modules."""

    def __init__(self, job: Job, benchmarks: Set[Path]) -> None:
        self._job = job
        self.reuse = ModuleReuse(job, benchmarks)
        # Each of the benchmarks' modules that has been built, with the files of its dependencies.
        self.finished: dict[Path, tuple[EffectivePom, list[Path]]] = {}
        self._modules: list[EffectivePom] = []

    def run(self, argv: processes.Argv, cwd: Path) -> list[EffectivePom]:
        """Run Maven, answer its extension, and return the modules."""
        pace = Pace()
        modules: list[EffectivePom] = []

        def watch(_output: str) -> None:
            if modules:
                self.reuse.answer_waiting(modules, channel)
                self._show_progress(modules, channel, pace)
            elif described := channel.modules(self._job.settings.trusted_plugins, installing=argv[-1] == "install"):
                modules.extend(described)
                orders = self.reuse.orders(modules, may_copy=channel.takes_artifacts)
                for module in modules:
                    self._record_external_inputs(module)
                channel.send(orders)

        with cache.scratch() as scratch:
            channel = Channel(scratch, self._job.tree)
            channel.offer(dict.fromkeys(filter(None, (self._job.jdk, *jdk.installed()))))
            try:
                self._job.run(argv, cwd=cwd, env=channel.environment, watch=watch)
            except FailureError:
                self.reuse.check_failure()
                raise
            self.reuse.record_outputs(modules, channel)
            for number, module in enumerate(modules):
                if (files := channel.dependency_files(number)) is not None:
                    self.finished.setdefault(module.folder.resolve(), (module, files))
        if not modules:  # The extension did not run, so nothing shows what the build read.
            self._job.external.volatile = True
        self._modules += modules
        return modules

    def finish(self) -> None:
        """End the job. Call this after its last run, once its external inputs are recorded."""
        self.reuse.finish()
        has_trusted = any(module.trusted_goals for module in self._modules)
        if has_trusted and not any(module.unknown_goals for module in self._modules):
            git_reads.watch(self._job.tree)  # The user has said that what these goals ask git is no input.

    def _record_external_inputs(self, module: EffectivePom) -> None:
        external = self._job.external
        for each in jdk.installed() if "oolchain" in module.xml else ():
            external.add_file(each.home / "release")
        if any(map(plugins.runs_scripts, module.unknown_goals)):
            external.volatile = True
        for path in self._job.outside(module.paths):
            if os.path.isdir(path):  # noqa: PTH112 - It never raises.
                # It may be as large as the home folder.
                external.volatile = True
            else:
                external.add_file(path)

    def _show_progress(self, modules: Sequence[EffectivePom], channel: Channel, pace: Pace) -> None:
        to_build = [(number, module) for number, module in enumerate(modules) if module.folder not in self.reuse.done]
        started = [module.name for number, module in to_build if channel.has_started(number)]
        if pace.is_due(len(started)):
            console.say(
                "  Module {number} of {total}: {name}", number=len(started), total=len(to_build), name=started[-1]
            )
