"""The report that a maintainer accepted: a pull request's last from before it was given the label."""

import os

from benchwhy.ci import github_acceptance, gitlab_acceptance
from benchwhy.model.errors import UserError
from benchwhy.model.run import Run
from benchwhy.store import run_store
from benchwhy.system import cache, console

LABEL = "benchwhy-accept"


def find(number: int) -> Run | None:
    """Return the run that a pull request's label accepts. Without the label, or in any doubt, there is none."""
    host = gitlab_acceptance if os.environ.get("GITLAB_CI") else github_acceptance
    try:
        given = host.labelled_at(number, LABEL)
        if given is None:
            return None
        with cache.scratch() as scratch:
            if report := host.download_report(number, given, scratch):
                return run_store.load(report)
    except UserError as error:
        console.say("The label {label} cannot be checked, so nothing is accepted. {error}", label=LABEL, error=error)
        return None
    console.say(
        "No report is left from before the label {label} was given, so nothing is accepted. "
        "To accept this report, take the label off and give it again.",
        label=LABEL,
    )
    return None
