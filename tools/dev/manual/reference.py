"""The manual against the code: it has every task, flag, setting and warning, and no flag or setting that is gone."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import inspect

from benchwhy import ns
from benchwhy.config.settings import Settings, Suite
from benchwhy.text.messages import Messages
from dev.manual.pages import LANGUAGES, Page

_COMMAND = re.compile(r"^(?:\$ )?(?:\w+=\S+ )?(?:benchwhy|invoke) ([a-z][a-z-]*)( .*)?$", re.MULTILINE)


def faults(pages: Mapping[str, Page]) -> Iterator[str]:
    """Yield where the two disagree."""
    flags = {flag for task in ns.task_names for flag in flags_of(task)}
    keys = set(_keys(inspect.type_info(Settings)))
    codes = [key.partition(".")[2] for key in Messages("en").sentences if key.startswith(("warning.", "reason."))]
    wanted: dict[tuple[str, ...], Iterable[str]] = {
        ("tasks",): [*ns.task_names, *flags],
        ("settings",): [key for key in keys if not key.startswith(("harness.", "suites"))]
        + list(Suite.__struct_fields__),
        ("harnesses",): [key.removeprefix("harness.") for key in keys if key.startswith("harness.")],
        ("reports", "method"): codes,
    }
    for language in LANGUAGES:
        for stems, words in wanted.items():
            names = [f"{language}/{stem}.md" for stem in stems]
            there = {word for name in names if name in pages for word in _words(pages[name])}
            yield from (f"{names[0]}: it lacks {word}" for word in sorted(set(words) - there))
    sections = {key.partition(".")[0] for key in keys if "." in key}
    for name, page in pages.items():
        yield from (f"{name}: {fault}" for text in page.examples for fault in of_commands(text))
        for word in sorted(_words(page)):
            is_flag = word.startswith("--") and name.endswith("tasks.md") and word not in {"--", "--help"}
            is_key = re.fullmatch(r"\w+\.[a-z]+", word) and word.partition(".")[0] in sections and word != "profile.jfr"
            if (is_flag or is_key) and word not in flags | keys:
                yield f"{name}: there is no {word}"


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
