"""async-profiler's converter: recordings to stacks, and stacks to flame graphs."""

import html
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Sample
from benchwhy.profiler import recording
from benchwhy.profiler.install import Profiler
from benchwhy.system import processes
from benchwhy.system.jdk import Jdk

# --cpu and --wall filter by thread state, and are not needed: a recording has one kind of execution sample.
_EVENT_FLAGS = {
    "cpu": [],
    "wall": [],
    "lock": ["--lock", "--total"],
    "alloc": ["--alloc", "--total"],
    "live": ["--live"],
    # Only the samples inside traced calls. The converter fails on a recording that has no such call.
    "traced": ["--latency", "0"],
}


@dataclass(frozen=True)
class Converter:
    """The converter on a JDK."""

    profiler: Profiler
    jdk: Jdk

    def samples(self, recordings: Sequence[Path], mode: str) -> list[list[Sample]]:
        """Read recordings that have different names. Locks are weighed in nanoseconds, and allocation in bytes."""
        flags = ["-o", "collapsed", "--threads", "--lines", "--norm", "--dot", *_EVENT_FLAGS[mode]]
        with recording.plain_folder() as folder:
            self._run(*flags, *recordings, folder)
            outputs = (folder / f"{file.stem}.collapsed" for file in recordings)
            return [stacks.parse(output.read_text(encoding="utf-8", errors="replace")) for output in outputs]

    def flame_graph(self, profiles: Sequence[str], target: Path, title: str, *, reverse: bool = False) -> None:
        """Draw collapsed stacks. Of two profiles the second is drawn, and coloured by how it differs from the first."""
        with recording.plain_folder() as folder:
            inputs = [folder / f"{index}.collapsed" for index in range(len(profiles))]
            for file, profile in zip(inputs, profiles, strict=True):
                # The converter copies the title into its page, and the frames into a script, as they are.
                file.write_text(profile.replace("</", "< /").replace("<!", "< !"), encoding="utf-8")
            heading = html.escape(title).encode("ascii", "xmlcharrefreplace").decode()
            flags = [*(["--reverse"] if reverse else []), *(["--diff"] if len(inputs) > 1 else [])]
            self._run("--title", heading, *flags, *inputs, folder / "graph.html")
            shutil.move(folder / "graph.html", target)

    def _run(self, *arguments: str | Path) -> None:
        flags = ["-Xss2M", "-Dfile.encoding=UTF-8"]
        processes.output_of([self.jdk.tool("java"), *flags, "-jar", self.profiler.converter, *arguments], "converter")
