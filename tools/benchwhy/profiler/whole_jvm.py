"""Profiling a JVM that someone else's command starts, from its start to its end.

Every JVM of the command gets the flags, Maven's own too. The one that started last is taken to be the benchmark's.
"""

import re
from collections.abc import Callable
from pathlib import Path

from benchwhy.model.errors import FailureError
from benchwhy.model.findings import Metric
from benchwhy.model.notices import notice
from benchwhy.profiler import recording
from benchwhy.profiler.profile_job import ASYNC_MODES, ProfileJob
from benchwhy.system import capture

# A pause as JDK 9 and later log it, and as JDK 8 does.
_PAUSE = re.compile(r"\bPause .* ([\d.,]+)ms$|\[(?:Full )?GC .*, ([\d.,]+) secs\]", re.MULTILINE)


def profile(job: ProfileJob, run: Callable[[list[str]], None]) -> None:
    """Record a profile in the job's mode. `run` runs the command, with more flags for its JVMs."""
    mode, converter = job.profile.mode, job.converter
    with recording.plain_folder() as folder:
        if converter and mode in ASYNC_MODES:
            options = f"start,{recording.EVENTS[mode]},{recording.JFR_OUTPUT},file={folder}/%p.jfr"
            agent = f"-agentpath:{converter.profiler.library}={options}"
            run([*recording.jvm_flags(converter.jdk), agent])
            file = _file_of_last_jvm(folder)
            recording.keep(file, job.file("jfr", "profile.jfr"))
            job.draw(*converter.samples([file], mode))
        elif mode == "gc":
            run([f"-Xloggc:{folder}/%p.log"])
            file = _file_of_last_jvm(folder)
            capture.keep(file, job.file("summary", "gc.log"))
            log = file.read_text(encoding="utf-8", errors="replace")
            pauses = [float((new or old).replace(",", ".")) * (1 if new else 1000) for new, old in _PAUSE.findall(log)]
            job.profile.metrics = [Metric("gc.count", len(pauses), "counts"), Metric("gc.time", sum(pauses), "ms")]
        else:
            # Given a folder, each JVM names its file after its process.
            settings = f"settings=profile,settings={recording.without_environment(folder)}"
            run([f"-XX:StartFlightRecording={settings},dumponexit=true,filename={folder}"])
            recording.keep(_file_of_last_jvm(folder), job.file("jfr", "profile.jfr"))
    job.profile.warnings.append(notice("whole-jvm"))


def _file_of_last_jvm(folder: Path) -> Path:
    files = {int(pid[0]): file for file in folder.iterdir() if (pid := re.search(r"\d+", file.name))}
    if not files:
        raise FailureError("no-jvm")
    return files[max(files)]
