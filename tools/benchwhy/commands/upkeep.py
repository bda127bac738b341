"""`cache`."""

from benchwhy import cache
from benchwhy.build import shelf
from benchwhy.report import figures
from benchwhy.settings import Project


def describe_cache(project: Project, *, clear: bool = False) -> str:
    """Say how much room the builds take, having removed them first if asked to."""
    before = sum(each.size for each in shelf.contents())
    limit, folder = figures.size(project.settings.cache.limit_bytes), cache.folder("builds")
    if not clear:
        return f"The builds in {folder} take {figures.size(before)}. The limit is {limit}."
    shelf.trim(0)
    left = sum(each.size for each in shelf.contents())
    return f"Removed {figures.size(max(0, before - left))} of builds from {folder}." + (
        f" Another run is using the {figures.size(left)} that remain." if shelf.contents() else ""
    )
