"""Google Benchmark, one benchmark a process."""

import re
from pathlib import Path

from benchwhy.formats import google_json
from benchwhy.formats.result import Result
from benchwhy.harnesses.process import command_template
from benchwhy.harnesses.process.built_side import BuiltSide
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.harnesses.process.harness import SHORT_SECONDS, ProcessHarness


class GoogleBenchmark(ProcessHarness):
    """The harness for a Google Benchmark program, which `harness.command` names."""

    def check(self) -> None:
        """Read the command."""
        self._words = command_template.words(self.settings)

    def calls(self, side: BuiltSide) -> list[ProcessSpec]:
        """Return a call for each name that the program lists."""
        listed = self.ask(side, [*self._words, *self.request.arguments, "--benchmark_list_tests=true"])
        return [self._call(side, name) for name in listed.splitlines() if name.strip()]

    def read(self, _call: ProcessSpec, text: str) -> list[Result]:
        """Read the JSON results."""
        return google_json.read(text)

    def _call(self, side: BuiltSide, name: str) -> ProcessSpec:
        # Its regular expressions are POSIX's, in which only these may be escaped.
        escaped = re.sub(r"[.^$*+?()\[{|\\]", r"\\\g<0>", name)
        # Versions before 1.8 refuse a unit here.
        seconds = f"--benchmark_min_time={self.request.measuring.measure_seconds or SHORT_SECONDS:f}"

        def argv(_fork: int, out: Path) -> list[str]:
            flags = [f"--benchmark_filter=^{escaped}$", f"--benchmark_out={out}", "--benchmark_out_format=json"]
            return [*self._words, seconds, *self.request.arguments, *flags]

        benchmark, params, threads = google_json.identify(name)
        params |= {"threads": str(threads)} if "/threads:" in name else {}
        return side.call(benchmark, params, argv)


HARNESS = GoogleBenchmark
