"""`cache`."""

from benchwhy.builds import build_cache
from benchwhy.config.settings import Project
from benchwhy.system import cache
from benchwhy.text import number_format


def describe_cache(project: Project, *, clear: bool = False) -> str:
    """Say how much room the builds take, having removed them first if asked to."""
    before = sum(entry.size for entry in build_cache.contents())
    limit = number_format.size(project.settings.cache.limit_bytes)
    folder = cache.folder("builds")
    if not clear:
        return f"The builds in {folder} take {number_format.size(before)}. The limit is {limit}."
    build_cache.trim(0)
    left = sum(entry.size for entry in build_cache.contents())
    return f"Removed {number_format.size(max(0, before - left))} of builds from {folder}." + (
        f" Another run is using the {number_format.size(left)} that remain." if build_cache.contents() else ""
    )
