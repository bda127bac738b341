"""benchwhy.toml. Every key is optional, and so is the file."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from benchwhy import quantities
from benchwhy.errors import UserError, suggest

FILE_NAME = "benchwhy.toml"
_LARGEST_BYTES = 1 << 20

ProfilerSource = Literal["auto", "release", "maven"]


class BuildSettings(Struct, frozen=True):
    """How to build the benchmarks. Paths are relative to the project."""

    module: str | None = None
    profiles: list[str] = []
    properties: dict[str, str | int | bool] = {}
    command: str | list[str] | None = None
    jar: str | None = None

    def definitions(self, flag: str) -> list[str]:
        """Return the properties as a build tool takes them."""
        spelled = {
            name: str(value).lower() if isinstance(value, bool) else value for name, value in self.properties.items()
        }
        return [f"{flag}{name}={value}" for name, value in spelled.items()]


class ProfilerSettings(Struct, frozen=True):
    """Where async-profiler comes from."""

    source: ProfilerSource = "auto"
    mirror: str | None = None


class ProfileSettings(Struct, frozen=True):
    """What `profile` and `explain` look at when no flag says."""

    benchmark: str | None = None


class Settings(Struct, frozen=True):
    """The whole file."""

    project: str = "."
    threshold: float | str = 3
    budget: float | str | None = None
    build: BuildSettings = BuildSettings()
    profile: ProfileSettings = ProfileSettings()
    profiler: ProfilerSettings = ProfilerSettings()


@dataclass(frozen=True)
class Project:
    """The folder in which the build runs, the folder that holds the settings, and the settings."""

    folder: Path
    home: Path
    settings: Settings


def open_project(home: Path) -> Project:
    """Read the settings in a folder, if it has any."""
    if not home.is_dir():
        raise UserError(f"The project folder {home} does not exist. Check --project.")
    home = home.resolve()
    file = home / FILE_NAME
    settings = _read(file) if file.exists() else Settings()
    folder = (home / settings.project).resolve()
    if not folder.is_dir():
        raise UserError(f"{file}: project = '{settings.project}' is not a folder.")
    return Project(folder, home, settings)


def _read(file: Path) -> Settings:
    if file.stat().st_size > _LARGEST_BYTES:
        raise UserError(f"{file} is larger than 1 MB, so it cannot be a settings file.")
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        _refuse_unknown_keys(table, msgspec.inspect.type_info(Settings), "")
        settings = msgspec.convert(table, Settings)
        quantities.fraction(settings.threshold, "threshold")
        if settings.budget is not None:
            quantities.seconds(settings.budget, "budget")
    except UnicodeDecodeError as error:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, UserError) as error:
        raise UserError(f"{file}: {str(error).replace('`$.', '`')}") from error
    return settings


def _refuse_unknown_keys(table: Any, shape: msgspec.inspect.Type, prefix: str) -> None:  # noqa: ANN401
    if not isinstance(table, dict):
        return
    for key, value in table.items():
        if isinstance(shape, msgspec.inspect.DictType):
            _refuse_unknown_keys(value, shape.value_type, f"{prefix}{key}.")
        elif isinstance(shape, msgspec.inspect.StructType):
            known = {field.encode_name: field.type for field in shape.fields}
            if key not in known:
                raise UserError(f"unknown key {prefix}{key}. {suggest(key, known)}")
            _refuse_unknown_keys(value, known[key], f"{prefix}{key}.")
