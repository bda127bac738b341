"""The report that a maintainer accepted: a pull request's last from before it was given the label."""

import os
import zipfile
import zlib
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from benchwhy.ci import github_acceptance, gitlab_acceptance
from benchwhy.model.errors import UserError
from benchwhy.model.run import Run
from benchwhy.store import run_store
from benchwhy.system import cache, console

LABEL = "benchwhy-accept"
_MOST_BYTES = 1 << 30


def find(number: int) -> Run | None:
    """Return the run that a pull request's label accepts. Without the label, or in any doubt, there is none."""
    host = gitlab_acceptance if os.environ.get("GITLAB_CI") else github_acceptance
    try:
        given = host.labelled_at(number, LABEL)
        if given is None:
            return None
        with cache.scratch() as scratch:
            archive = scratch / "report.zip"
            if host.download_report(number, given, archive):
                return _run_in(archive, host.report_folder(number), scratch / "run")
    except UserError as error:
        console.say("The label {label} cannot be checked, so nothing is accepted. {error}", label=LABEL, error=error)
        return None
    console.say(
        "No report is left from before the label {label} was given, so nothing is accepted. "
        "To accept this report, take the label off and give it again.",
        label=LABEL,
    )
    return None


def _run_in(archive: Path, folder: str, target: Path) -> Run:
    """Read the run in a folder of an archive. A pull request's code could have written it, so only data is unpacked."""
    (target / "raw").mkdir(parents=True)
    try:
        with zipfile.ZipFile(archive) as files:
            stored = [file for file in files.infolist() if fnmatchcase(file.filename, f"{folder}/raw/*.json")]
            if sum(file.file_size for file in stored) > _MOST_BYTES:
                raise UserError("The accepted report is larger than 1 GB.")
            for file in stored:
                (target / "raw" / PurePosixPath(file.filename).name).write_bytes(files.read(file))
    except (zipfile.BadZipFile, zlib.error) as error:
        raise UserError("The accepted report is damaged: {error}", error=error) from error
    return run_store.load(target)
