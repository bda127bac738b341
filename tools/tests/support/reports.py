"""Reports of runs that were not measured."""

from benchwhy.report import publish
from benchwhy.store import run_store
from benchwhy.text import translation


def published(run, folder, language="en"):
    """Store a run and write its reports, as a task does."""
    run_store.save(folder, run)
    translation.use_language(language)
    return publish.publish(run, folder)
