"""The manual against the code: it has every task, setting and warning, and no flag or setting that is gone.

The flags are listed by `--help`, and tests/tasks/test_help.py checks that it has them all.
"""

import re
from collections.abc import Iterator, Mapping

from msgspec import inspect

from benchwhy import ns
from benchwhy.config.settings import Settings, Suite
from benchwhy.text.messages import Messages
from dev.manual.pages import Page

_COMMAND = re.compile(r"^(?:\$ )?(?:\w+=\S+ )?(?:benchwhy|invoke) ([a-z][a-z-]*)( .*)?$", re.MULTILINE)
# Those of the command itself, and of Otava, the trials and a benchmark, which the manual names too.
_OTHER_FLAGS = {"--help", "--version", "--config-file", "--part", "--password"}


def faults(pages: Mapping[str, Page]) -> Iterator[str]:
    """Yield where the two disagree."""
    keys = set(_keys(inspect.type_info(Settings)))
    required = _required_words(keys)
    for name, page in pages.items():
        words = _words(page)
        yield from (f"{name}: it lacks {word}" for word in sorted(required.get(page.stem, set()) - words))
        yield from (f"{name}: {fault}" for text in page.examples for fault in of_commands(text))
        yield from (f"{name}: there is no {key}" for key in sorted(_unknown_keys(words, keys)))
        # The developers' page is about other programs and their flags.
        if page.stem != "developing":
            yield from (f"{name}: there is no {flag}" for flag in sorted(_unknown_flags(page)))


def _required_words(keys: set[str]) -> dict[str, set[str]]:
    """Return the names that each page of reference must have, by its stem."""
    sentences = Messages("en").sentences
    general_keys = {key for key in keys if not key.startswith(("harness.", "suites"))}
    return {
        "tasks": set(ns.task_names),
        "settings": general_keys | set(Suite.__struct_fields__),
        "harnesses": {key.removeprefix("harness.") for key in keys if key.startswith("harness.")},
        "reports": {key.partition(".")[2] for key in sentences if key.startswith(("warning.", "reason."))},
    }


def _unknown_keys(words: set[str], keys: set[str]) -> set[str]:
    """Return the words that look like a setting, and are none."""
    sections = {key.partition(".")[0] for key in keys if "." in key}
    dotted = {word for word in words if re.fullmatch(r"\w+\.[a-z]+", word)}
    return {word for word in dotted if word.partition(".")[0] in sections} - keys - {"profile.jfr"}


def _unknown_flags(page: Page) -> set[str]:
    """Return the flags in a page's prose that no task has."""
    known = {flag for task in ns.task_names for flag in flags_of(task)}
    named = {flag for token in page.inline("code_inline") for flag in re.findall(r"--[a-z][a-z-]*", token.content)}
    return named - known - _OTHER_FLAGS


def flags_of(task: str) -> set[str]:
    """Return a task's flags as they are typed."""
    return {f"--{flag.name.replace('_', '-')}" for flag in ns[task].get_arguments(ignore_unknown_help=True)}


def of_commands(example: str) -> Iterator[str]:
    """Yield the tasks and flags in an example that do not exist."""
    for task, rest in _COMMAND.findall(example):
        if task not in ns.task_names:
            yield f"there is no task {task}"
        else:
            used = re.findall(r"--[a-z-]+", rest.partition(" -- ")[0])
            yield from (f"{task} has no {flag}" for flag in used if flag not in flags_of(task))


def _words(page: Page) -> set[str]:
    texts = [token.content for token in page.inline("code_inline")] + page.examples
    return {word for text in texts for word in re.findall(r"[\w.-]+", text)}


def _keys(shape: inspect.Type, prefix: str = "") -> Iterator[str]:
    if isinstance(shape, inspect.StructType):
        for field in shape.fields:
            yield from _keys(field.type, f"{prefix}{field.encode_name}.")
    else:
        yield prefix.removesuffix(".")
