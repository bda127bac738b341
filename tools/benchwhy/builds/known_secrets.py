"""The secrets that a build could read: from variables, flags, its properties and the build tools' settings."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchwhy.builds import inputs
from benchwhy.builds.maven import local_repository, pom
from benchwhy.system import secrets

_VARIABLE = re.compile(r"\$\{env\.(\w+)\}")
_PROPERTY = re.compile(r"^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(.*?)\s*$", re.MULTILINE)
_OPTION_FILES = ("maven.config", "jvm.config")


def of_build(project: Path, tree: Path, properties: Mapping[str, str], command: str) -> set[str]:
    """Return the secrets known to a build of `project`, a folder of `tree`. `command` is the user's own, if any."""
    found = secrets.every_known() | secrets.among(properties, command.split())
    folders = [folder for folder in (project, *project.parents) if folder.is_relative_to(tree)]
    for file in (folder / ".mvn" / name for folder in folders for name in _OPTION_FILES):
        found |= secrets.among({}, _text(file).split())
    named = inputs.named_settings(f"{local_repository.users_options(project)} {command}", project)
    for file in (*inputs.settings_files(), *named):
        if file.suffix == ".properties":
            found |= secrets.among(dict(_PROPERTY.findall(_text(file))))
        elif (file.suffix == ".xml" or file in named) and _text(file):
            found.update(_in_maven_settings(file))
    return found


def _in_maven_settings(file: Path) -> Iterator[str]:
    """Yield the passwords of servers and proxies, and the secrets among properties, headers and URLs."""
    for element in pom.read_xml(file).iter("{*}*"):
        name = str(element.tag).rpartition("}")[2]
        parent = element.getparent()
        if name == "value" and parent is not None:
            name = pom.text(parent, "name")
        value = _VARIABLE.sub(lambda match: os.environ.get(match[1], ""), (element.text or "").strip())
        if "${" not in value:
            yield from secrets.among({name: value}, [f"{name}: {value}"])


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="surrogateescape")
    except OSError:
        return ""
