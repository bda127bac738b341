"""The current language, and errors and progress in it.

As with gettext, the English templates are in the code, and errors/ has the translation of each.
"""

import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from benchwhy.model.errors import UserError

LANGUAGES = ("en", "zh")
_current = {"language": "en"}


def use_language(name: str) -> None:
    """Choose the language of reports, errors and progress."""
    _current["language"] = name if name in LANGUAGES else "en"
    if name not in LANGUAGES:
        raise UserError("--lang cannot be '{name}'. {hint}", name=name, hint=suggest(name, LANGUAGES))


def language() -> str:
    """Return the current language."""
    return _current["language"]


def translate(template: str, /, **facts: object) -> str:
    """Return a template in the current language, with its facts. A fact that is a UserError is translated too."""
    shown = {name: translated(fact) if isinstance(fact, UserError) else fact for name, fact in facts.items()}
    text = catalog(language()).get(template, template)
    return text.format(**shown) if facts else text


def translated(error: UserError) -> str:
    """Return an error's message in the current language."""
    return translate(error.template, **error.facts)


@cache
def catalog(name: str) -> dict[str, str]:
    """Return a language's translation of each English template."""
    files = sorted(Path(__file__).with_name("errors").glob(f"*.{name}.toml"))
    return {english: text for file in files for english, text in tomllib.loads(file.read_text("utf-8")).items()}


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or else all of them."""
    choices = sorted(set(known))
    if nearest := get_close_matches(word, choices, n=1):
        return translate("Did you mean {word}?", word=nearest[0])
    return translate("Known: {words}.", words=", ".join(choices)) if choices else translate("There are none.")
