"""Whether a project's files have the words of a benchmark's name, for harnesses whose sources cannot be parsed."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchwhy.git import repositories

# The settings name the benchmark whether or not it exists.
_NOT_SETTINGS = ":(exclude,glob)**/benchwhy.toml"


class SourceWords:
    """The words in the tracked files of a checkout, and in the sides' `commits`."""

    def __init__(self, checkout: Path, commits: Sequence[str] = ()) -> None:
        self._repository = repositories.containing(checkout)
        self._commits = commits

    def has_benchmark(self, selector: str) -> bool:
        """Tell whether the checkout has a selector's words. With commits, one of the words must be new."""
        words = re.findall(r"\w+", selector)
        if not words or not all(map(self._has, words)):
            return False
        return not self._commits or not all(self._has(word, *self._commits) for word in words)

    def is_newer(self, selector: str) -> bool:
        """Tell whether the checkout has a selector's words, and no side has one of them."""
        return bool(self._commits) and self.has_benchmark(selector)

    def has_param(self, name: str) -> bool:
        """Tell whether the checkout has a parameter's name."""
        return self.has_benchmark(name)

    def has_value(self, name: str, value: str) -> bool:
        """Tell whether the checkout has a parameter's name and a value."""
        return self.has_benchmark(f"{name} {value}")

    def _has(self, word: str, *commits: str) -> bool:
        if self._repository is None:
            return False
        return self._repository.ask("grep", "-qIF", "-e", word, *commits, "--", _NOT_SETTINGS) is not None
