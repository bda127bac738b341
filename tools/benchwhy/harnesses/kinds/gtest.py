"""gtest cases that print their own durations, one case a process."""

import re
from dataclasses import replace

from benchwhy.formats import patterns
from benchwhy.formats.patterns import Patterns
from benchwhy.formats.result import Result, UnreadableError
from benchwhy.harnesses.process import command_template
from benchwhy.harnesses.process.built_side import BuiltSide
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.harnesses.process.harness import ProcessHarness
from benchwhy.model.notices import notice

_WHOLE_CASE = Patterns([r"\[ +OK \] .*\((?P<time>\d+ ms)\)"])


class Gtest(ProcessHarness):
    """The harness for a gtest program, which `harness.command` names."""

    def check(self) -> None:
        """Read the command."""
        self._words = [*command_template.words(self.settings), *self.request.arguments]

    def calls(self, side: BuiltSide) -> list[ProcessSpec]:
        """Return a call for each test. Without a selection, keep those named as benchmarks, or else all enabled."""
        tests = []
        suite = ""
        for line in self.ask(side, [*self._words, "--gtest_list_tests"]).splitlines():
            if match := re.match(r"(  )?([\w/.]+)( +#.*)?$", line):
                if not match[1]:
                    suite = match[2]
                elif suite.endswith("."):
                    tests.append(suite + match[2])
        if not (self.request.selection.selectors or self.request.selection.suite):
            enabled = [test for test in tests if "DISABLED_" not in test]
            tests = [test for test in tests if "bench" in test.lower()] or enabled
        return [self._call(side, test) for test in tests]

    def read(self, _call: ProcessSpec, text: str) -> list[Result]:
        """Read the project's patterns, or else Mesos's lines, `X took 5ms`, or gtest's own time for the case."""
        configured = Patterns(self.settings.patterns, self.settings.unit)
        for candidate in [configured] if configured.expressions else [patterns.MESOS, patterns.TOOK]:
            if candidate.recognises(text):
                return candidate.read(text)
        if "[  SKIPPED ]" in text:
            return []
        if configured.expressions or not _WHOLE_CASE.recognises(text):
            raise UnreadableError("from first line to last", "no duration was found. Check patterns under [harness].")
        return [replace(result, notices=[notice("whole-case")]) for result in _WHOLE_CASE.read(text)]

    def _call(self, side: BuiltSide, test: str) -> ProcessSpec:
        argv = [*self._words, f"--gtest_filter={test}", "--gtest_also_run_disabled_tests", "--gtest_color=no"]
        numbered = re.fullmatch(r"(.+)/(\d+)", test)
        name, params = (numbered[1], {"case": f"#{numbered[2]}"}) if numbered else (test, {})
        return side.call(name, params, lambda *_: argv)


HARNESS = Gtest
