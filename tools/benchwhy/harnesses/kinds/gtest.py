"""gtest cases that print their own durations, one case a process."""

import re
from dataclasses import replace

from benchwhy.formats import patterns
from benchwhy.formats.patterns import Patterns
from benchwhy.formats.result import Result, UnreadableError
from benchwhy.harnesses.process import command_template
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.harnesses.process.harness import ProcessHarness, Program
from benchwhy.model.notices import notice

_WHOLE_CASE = Patterns([r"\[ +OK \] .*\((?P<time>\d+ ms)\)"])


class Gtest(ProcessHarness):
    """The command is the test program."""

    def check(self) -> None:
        """Read the command."""
        self._words = [*command_template.words(self.settings), *self.request.arguments]

    def calls(self, program: Program) -> list[ProcessSpec]:
        """Unless some are selected, these are the cases that are named as benchmarks, or else all that are enabled."""
        tests, suite = [], ""
        for line in self.ask(program, [*self._words, "--gtest_list_tests"]).splitlines():
            if found := re.match(r"(  )?([\w/.]+)( +#.*)?$", line):
                suite = suite if found[1] else found[2]
                tests += [suite + found[2]] if found[1] and suite.endswith(".") else []
        if not (self.request.selection.selectors or self.request.selection.suite):
            enabled = [test for test in tests if "DISABLED_" not in test]
            tests = [test for test in tests if "bench" in test.lower()] or enabled
        return [self._call(program, test) for test in tests]

    def read(self, _call: ProcessSpec, text: str) -> list[Result]:
        """Read the project's patterns, or else Mesos's lines, `X took 5ms`, or gtest's own time for the case."""
        own = Patterns(self.settings.patterns, self.settings.unit)
        for each in [own] if own.expressions else [patterns.MESOS, patterns.TOOK]:
            if each.recognises(text):
                return each.read(text)
        if "[  SKIPPED ]" in text:
            return []
        if own.expressions or not _WHOLE_CASE.recognises(text):
            raise UnreadableError("from first line to last", "no duration was found. Check patterns under [harness].")
        return [replace(result, notices=[notice("whole-case")]) for result in _WHOLE_CASE.read(text)]

    def _call(self, program: Program, test: str) -> ProcessSpec:
        argv = [*self._words, f"--gtest_filter={test}", "--gtest_also_run_disabled_tests", "--gtest_color=no"]
        numbered = re.fullmatch(r"(.+)/(\d+)", test)
        name, params = (numbered[1], {"case": f"#{numbered[2]}"}) if numbered else (test, {})
        return program.call(name, params, lambda *_: argv)


HARNESS = Gtest
