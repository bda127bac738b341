"""Any command that prints its results: one process for each combination of parameters, and each fork."""

import math
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

from benchwhy.config import settings
from benchwhy.config.selection import MOST_CASES
from benchwhy.formats import recognition
from benchwhy.formats.patterns import FRAMES, Patterns
from benchwhy.formats.result import Result, UnreadableError
from benchwhy.harnesses.process import command_template
from benchwhy.harnesses.process.built_side import BuiltSide
from benchwhy.harnesses.process.execution import ProcessSpec, with_jvm_flags
from benchwhy.harnesses.process.harness import ProcessHarness
from benchwhy.model.errors import UserError
from benchwhy.profiler import whole_jvm
from benchwhy.profiler.profile_job import MODES, ProfileJob
from benchwhy.system import secret_numbers, secrets


class Command(ProcessHarness):
    """Besides its parameters, the command can have {fork}, the fork's number, and {out}, a file for its results."""

    modes = (*MODES, "jfr", "deadlock")
    takes_the_agent = True
    is_compiled = False

    def check(self) -> None:
        """Read the command and the matrix. --param replaces a parameter's values."""
        given = self.request.selection.all_params
        declared = settings.as_text(self.settings.params)
        self._matrix = {name: list(dict.fromkeys(given.get(name, values))) for name, values in declared.items()}
        for name, values in self._matrix.items():
            secrets.declare_param(secret_numbers.PROGRAM, name, declared[name], values)
        self._words = command_template.words(self.settings, [*declared, "fork", "out"])
        self.on_a_jvm = bool(re.search(r"\b(java|mvnw?|gradlew?|sbt)\b", " ".join(self._words)))
        if unused := [name for name in declared if not any(f"{{{name}}}" in word for word in self._words)]:
            raise UserError(
                "harness.command has no {{{name}}}, so that parameter would change nothing.", name=unused[0]
            )
        if math.prod(map(len, self._matrix.values())) > MOST_CASES:
            raise UserError("That selects more than {limit} programs. Narrow it with --param.", limit=MOST_CASES)
        if self.request.measuring.measure_seconds:
            raise UserError("--measure cannot tell a command how long to run. Give it an argument after `--`.")

    def calls(self, side: BuiltSide) -> list[ProcessSpec]:
        """Return a call for each combination of parameters."""
        combinations = (dict(zip(self._matrix, values, strict=True)) for values in product(*self._matrix.values()))
        return [self._call(side, params) for params in combinations]

    def read(self, call: ProcessSpec, text: str) -> list[Result]:
        """Read any known format, or the project's patterns."""
        directions = self.request.project.settings.directions
        results = recognition.read(text, [Patterns(self.settings.patterns, self.settings.unit)], directions)
        if not results:
            raise UnreadableError("from first line to last", "no result was found. Check patterns under [harness].")
        return [replace(result, params=call.params | result.params | call.params) for result in results]

    def profile_call(self, call: ProcessSpec, job: ProfileJob) -> None:
        """Profile the JVM that the command starts."""

        def run(flags: list[str]) -> None:
            self.run_profiled(job, replace(call, env=with_jvm_flags(call.env, flags)), "command.log")

        if job.profile.mode == "deadlock":
            run([])
        else:
            whole_jvm.profile(job, run)

    def _call(self, side: BuiltSide, params: dict[str, str]) -> ProcessSpec:
        def argv(fork: int, out: Path) -> list[str]:
            values = params | {"fork": str(fork), "out": str(out)}
            return [*(command_template.filled(word, values) for word in self._words), *self.request.arguments]

        results = None
        if self.settings.results:
            results = (side.folder / command_template.filled(self.settings.results, params)).resolve()
            # The file is removed before each process.
            if not results.is_relative_to(side.built.job.tree):
                raise UserError("harness.results must lie inside the project. Or give the command {out} to write to.")
        lines = [*self.settings.patterns, *FRAMES] if self.settings.patterns else []
        return replace(side.call("", params, argv), results=results, result_lines=lines)


HARNESS = Command
