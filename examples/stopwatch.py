"""An example of a new harness. As harnesses/kinds/stopwatch.py, it would be the `harness.kind` named "stopwatch"."""

from benchwhy.formats.numbers import printed
from benchwhy.formats.result import Result
from benchwhy.harnesses.process import command_template
from benchwhy.harnesses.process.built_side import BuiltSide
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.harnesses.process.harness import ProcessHarness
from benchwhy.model.measurements import Reading


class Stopwatch(ProcessHarness):
    """The harness for a command that prints a number of seconds."""

    def check(self) -> None:
        """Refuse settings that have no command."""
        self._words = command_template.words(self.settings)

    def calls(self, side: BuiltSide) -> list[ProcessSpec]:
        """Return the one process of a side."""
        return [side.call("stopwatch", {}, lambda *_: self._words)]

    def read(self, call: ProcessSpec, text: str) -> list[Result]:
        """Return the printed time as the one result."""
        seconds, step = printed(text.strip(), line=1)
        return [Result(call.name, {}, "avgt", 1, Reading("s/op", [seconds], step=step))]


HARNESS = Stopwatch
