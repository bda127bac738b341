"""`report`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from benchwhy import store
from benchwhy.errors import UserError
from benchwhy.report import publish
from benchwhy.report.model import Report
from benchwhy.report.words import Words


def render(inputs: Sequence[Path], output: Path | None, words: Words) -> Report:
    """Make a run's reports again from its raw results, in its own folder or in a copy of it."""
    if len(inputs) != 1:
        raise UserError("Name one run's folder with --input.")
    folder = inputs[0].parent if inputs[0].name == "report.json" else inputs[0]
    run = store.load(folder)
    if output and output.resolve() != folder.resolve():
        if output.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"--output {output} is inside the run that it would copy. Choose another.")
        store.check_unused(output)
        folder = shutil.copytree(folder, output, dirs_exist_ok=True)
    return publish.publish(run, folder.resolve(), words)
