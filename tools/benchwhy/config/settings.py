"""benchwhy.toml. Every key is optional, and so is the file."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Struct

from benchwhy.config import quantities
from benchwhy.model import units
from benchwhy.model.errors import UserError, without_root
from benchwhy.model.metrics import CV, DEFAULT_THRESHOLD, GATED_BY_DEFAULT, RETAINED, TIME, Direction, family
from benchwhy.text.translation import suggest

FILE_NAME = "benchwhy.toml"
_LARGEST_BYTES = 1 << 20
_LARGEST_LEAK_PER_CENT = 10_000

ProfilerSource = Literal["auto", "release", "maven"]
_Value = str | int | float | bool


class BuildSettings(Struct, frozen=True):
    """How to build the benchmarks. Paths are relative to the project."""

    module: str | None = None
    benchmarks_from: str | None = None
    profiles: list[str] = []
    properties: dict[str, str | int | bool] = {}
    command: str | list[str] | None = None
    jar: str | None = None
    classpath: list[str] = []
    workdir: str | None = None
    java: str | int | None = None
    wrapper: bool = True
    launchers: bool = True  # Whether JMH gets the settings of Maven's plugins and of the project's OptionsBuilders.
    reuse: bool = True  # Whether a build may take the other side's output, and leave out tests. See builds/reuse/.
    trusted_plugins: list[
        str
    ] = []  # Each as plugin or plugin:goal. They read only their module and what its POM names.

    def properties_as_text(self) -> dict[str, str]:
        """Return the properties as text."""
        return {name: _value_text(value) for name, value in self.properties.items()}

    def definitions(self, flag: str) -> list[str]:
        """Return the properties as a build tool takes them."""
        return [f"{flag}{name}={value}" for name, value in self.properties_as_text().items()]


class Suite(Struct, frozen=True):
    """A named selection. `jmh` holds what would follow `--`, and the keys of `thresholds` select benchmarks."""

    benchmarks: list[str] = []
    exclude: list[str] = []
    params: dict[str, _Value | list[_Value]] = {}
    jmh: list[str] = []
    module: str | None = None
    threshold: float | str | None = None
    thresholds: dict[str, float | str] = {}
    budget: float | str | None = None


class HarnessSettings(Struct, frozen=True):
    """How benchmarks other than JMH's are run and read. Paths are relative to the project."""

    kind: str | None = None
    command: str | list[str] | None = None
    params: dict[str, _Value | list[_Value]] = {}
    results: str | None = None
    patterns: list[str] = []
    unit: str | None = None
    packages: list[str] = msgspec.field(default_factory=lambda: ["./..."])
    cpus: Annotated[int, msgspec.Meta(ge=1)] | None = None
    timeout: float | str = "10m"


class MetricSettings(Struct, frozen=True):
    """How a metric is judged. With `file`, a glob under the benchmark's folder, it is read from that JSON's `field`."""

    threshold: float | str | None = None
    direction: Direction | None = None
    file: str | None = None
    field: str | None = None
    unit: str = ""

    def fraction(self, name: str) -> float | None:
        """Return the threshold of the metric with that name. That of a leak can be many times the base's rate."""
        most = _LARGEST_LEAK_PER_CENT if name == RETAINED else 100
        return (
            None if self.threshold is None else quantities.fraction(self.threshold, f"metrics.{name}.threshold", most)
        )


class DeadlockSettings(Struct, frozen=True):
    """How long a process may make no progress, and how long a JMH fork may take over one answer."""

    timeout: float | str = 60
    limit: float | str = "10m"


class CacheSettings(Struct, frozen=True):
    """The size limit of the build cache."""

    limit: str = "10GB"

    @property
    def limit_bytes(self) -> float:
        """The limit, or BENCHWHY_CACHE_LIMIT in its place."""
        given = os.environ.get("BENCHWHY_CACHE_LIMIT")
        return quantities.size(given or self.limit, "BENCHWHY_CACHE_LIMIT" if given else "cache.limit")


class ProfilerSettings(Struct, frozen=True):
    """Where async-profiler comes from."""

    source: ProfilerSource = "auto"
    mirror: str | None = None


class ProfileSettings(Struct, frozen=True):
    """The default benchmark of `profile` and `explain`."""

    benchmark: str | None = None


class Settings(Struct, frozen=True):
    """The whole file."""

    project: str = "."
    threshold: float | str = 100 * DEFAULT_THRESHOLD  # In per cent.
    budget: float | str | None = None
    control: float | str = 60
    gate: list[str] | None = None
    always: list[str] = []  # The benchmarks that are measured whatever changed.
    metrics: dict[str, MetricSettings] = {}
    build: BuildSettings = BuildSettings()
    harness: HarnessSettings = msgspec.field(default_factory=HarnessSettings)
    profile: ProfileSettings = ProfileSettings()
    profiler: ProfilerSettings = ProfilerSettings()
    deadlock: DeadlockSettings = DeadlockSettings()
    cache: CacheSettings = CacheSettings()
    suites: dict[str, Suite] = {}

    @property
    def directions(self) -> dict[str, Direction | None]:
        """The direction of each metric that has settings."""
        return {name: metric.direction for name, metric in self.metrics.items()}


@dataclass(frozen=True)
class Project:
    """The folder in which the build runs, the folder that holds the settings, and the settings."""

    folder: Path
    home: Path
    settings: Settings

    @property
    def harness(self) -> str:
        """The kind of harness: as the settings say, or else as the project's files suggest."""
        harness = self.settings.harness
        if harness.kind or harness.command:
            return harness.kind or "command"
        is_jvm = (self.folder / "pom.xml").exists() or any([*self.folder.glob("*.gradle*"), *self.folder.glob("*.sbt")])
        return "go" if (self.folder / "go.mod").is_file() and not is_jvm else "jmh"


def as_text(params: Mapping[str, _Value | list[_Value]]) -> dict[str, list[str]]:
    """Return each parameter's values as text."""
    return {
        name: [_value_text(value) for value in (given if isinstance(given, list) else [given])]
        for name, given in params.items()
    }


def open_project(home: Path) -> Project:
    """Read the settings in a folder, if it has any."""
    if not home.is_dir():
        raise UserError("The project folder {home} does not exist. Check --project.", home=home)
    home = home.resolve()
    file = home / FILE_NAME
    settings = _read(file) if file.exists() else Settings()
    folder = (home / settings.project).resolve()
    if not folder.is_dir():
        raise UserError("{file}: project = '{project}' is not a folder.", file=file, project=settings.project)
    return Project(folder, home, settings)


def _read(file: Path) -> Settings:
    with file.open("rb") as stream:
        return parse(stream.read(_LARGEST_BYTES + 1), file)


def parse(content: bytes, file: Path) -> Settings:
    """Read settings from a file's content. `file` is the name that errors give it."""
    if len(content) > _LARGEST_BYTES:
        raise UserError("{file} is larger than 1 MB, so it cannot be a settings file.", file=file)
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        settings = msgspec.convert(_checked(table, msgspec.inspect.type_info(Settings), ""), Settings)
        _check_quantities(settings)
        _check_harness(settings.harness)
        for name, metric in settings.metrics.items():
            _check_metric(name, metric)
    except UnicodeDecodeError as error:
        raise UserError("{file} is not UTF-8 text. Save it as UTF-8.", file=file) from error
    except RecursionError as error:
        raise UserError("{file} is nested too deeply to be a settings file.", file=file) from error
    except (ValueError, OverflowError, msgspec.ValidationError, UserError) as error:
        problem = error if isinstance(error, UserError) else without_root(error)
        raise UserError("{file}: {problem}", file=file, problem=problem) from error
    return settings


def _checked(table: object, shape: msgspec.inspect.Type, prefix: str) -> object:
    """Refuse unknown keys. TOML reads an unquoted `jmh.version` as nested tables, which are joined again here."""
    if not isinstance(table, dict):
        return table
    if isinstance(shape, msgspec.inspect.DictType):
        if not isinstance(shape.value_type, msgspec.inspect.StructType):
            return dict(_joined(table, ""))
        if prefix == "metrics." and "p0" in table:
            raise UserError('a percentile has a dot in its name, so quote it: [metrics."p0.99"].')
        return {key: _checked(value, shape.value_type, f"{prefix}{key}.") for key, value in table.items()}
    if isinstance(shape, msgspec.inspect.StructType):
        known = {field.encode_name: field.type for field in shape.fields}
        if unknown := [key for key in table if key not in known]:
            raise UserError("unknown key {key}. {hint}", key=prefix + unknown[0], hint=suggest(unknown[0], known))
        return {key: _checked(value, known[key], f"{prefix}{key}.") for key, value in table.items()}
    return table


def _joined(table: dict[str, object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        yield from _joined(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _check_quantities(settings: Settings) -> None:
    quantities.size(settings.cache.limit, "cache.limit")
    quantities.seconds(settings.control, "control")
    quantities.seconds(settings.deadlock.timeout, "deadlock.timeout", zero=True)
    quantities.seconds(settings.deadlock.limit, "deadlock.limit")
    parts: dict[str, Settings | Suite] = {"": settings}
    for name, suite in settings.suites.items():
        parts[f"suites.{name}."] = suite
        for selector, threshold in suite.thresholds.items():
            quantities.fraction(threshold, f"suites.{name}.thresholds.{selector}")
    for prefix, part in parts.items():
        if part.threshold is not None:
            quantities.fraction(part.threshold, f"{prefix}threshold")
        if part.budget is not None:
            quantities.seconds(part.budget, f"{prefix}budget")


def _check_harness(harness: HarnessSettings) -> None:
    quantities.seconds(harness.timeout, "harness.timeout")
    if harness.unit and not units.time_unit(harness.unit):
        hint = suggest(harness.unit, units.NANOS)
        raise UserError("harness.unit cannot be '{unit}'. {hint}", unit=harness.unit, hint=hint)
    if empty := [name for name, values in harness.params.items() if values == []]:
        raise UserError("harness.params.{name} has no values.", name=empty[0])
    try:
        groups = {name for pattern in harness.patterns for name in re.compile(pattern).groupindex}
    except re.error as error:
        raise UserError(
            "{pattern!r} in harness.patterns is not a regular expression: {error}.", pattern=error.pattern, error=error
        ) from error
    if harness.patterns and "time" not in groups:
        raise UserError("one of harness.patterns must have the group (?P<time>...).")


def _check_metric(name: str, metric: MetricSettings) -> None:
    key = f"metrics.{name}"
    if name == TIME:
        raise UserError("{key} cannot be set. Set threshold at the top.", key=key)
    if name == CV:
        raise UserError("{key} cannot be set. It is only shown.", key=key)
    metric.fraction(name)
    if family(name) in GATED_BY_DEFAULT and (metric.direction or metric.file):
        raise UserError("{key} is measured by benchwhy, so it takes only a threshold.", key=key)
    if metric.file is None:
        if metric.field or metric.unit:
            raise UserError("{key} has a field or a unit, and no file to read it from.", key=key)
    elif (path := Path(metric.file)).is_absolute() or ".." in path.parts or not path.parts:
        raise UserError("{key}.file must be a path or a glob inside the folder in which the benchmarks run.", key=key)
    elif any("**" in part and part != "**" for part in path.parts):
        raise UserError("{key}.file can have ** only as a whole folder, as in out/**/*.json.", key=key)


def _value_text(value: _Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
