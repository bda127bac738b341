"""What the text of Gradle's scripts tells: a build's root, its JDKs, and the builds that it needs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.builds import java_versions
from benchwhy.builds.java_versions import JavaVersions, read_text
from benchwhy.builds.modules import folders_upward

SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
PROJECT_FILES = ("build.gradle", "build.gradle.kts")
# The first version of Gradle that runs on each JDK, from Gradle's compatibility matrix.
_FIRST_GRADLE = {
    11: (5, 0), 12: (5, 4), 13: (6, 0), 14: (6, 3), 15: (6, 7), 16: (7, 0), 17: (7, 3), 18: (7, 5), 19: (7, 6),
    20: (8, 3), 21: (8, 5), 22: (8, 8), 23: (8, 10), 24: (8, 14), 25: (9, 1),
}  # fmt: skip
_COMMENT = re.compile(r"^\s*//.*|^\s*/\*(?s:.*?)\*/", re.MULTILINE)
_LEVEL = re.compile(
    r"(?:(?:source|target)Compatibility|\brelease)(?:\.set)?[\s=(]+(?:JavaVersion\.)?(?:VERSION_|[\"'])?(?:1[._])?(\d+)"
)
_TOOLCHAIN = re.compile(r"(?:JavaLanguageVersion\.of|jvmToolchain)\([\"']?(\d+)")


def root_of(folders: Sequence[Path]) -> Path:
    """Return the root of a module's build, given the module's folder and those above it."""
    with_settings = (folder for folder in folders if _text(folder, SETTINGS_FILES) is not None)
    return next(with_settings, None) or next(folder for folder in folders if _text(folder, PROJECT_FILES) is not None)


def declared_java(tree: Path, folders: Sequence[Path]) -> list[JavaVersions]:
    """Return the JDKs that the scripts of each module, and of the folders above it, ask for."""
    return [_declared(folder, tree) for folder in folders]


def wrapper_java(folders: Sequence[Path]) -> JavaVersions:
    """Return the JDKs on which the wrapper's Gradle runs."""
    settings = (read_text(folder / "gradle/wrapper/gradle-wrapper.properties") for folder in folders)
    if not (match := re.search(r"/gradle-(\d+)\.(\d+)", next(filter(None, settings), ""))):
        return JavaVersions()
    version = int(match[1]), int(match[2])
    too_new = [JavaVersions(most=major - 1) for major, first in _FIRST_GRADLE.items() if version < first]
    return java_versions.all_of([*too_new, JavaVersions(17 if version >= (9, 0) else 8)])


def needed_builds(root: Path, modules: Sequence[Path], tree: Path) -> Iterator[Path]:
    """Yield the separate builds above or beside a root that have a project on which its modules seem to depend."""
    listed = re.findall(r"includeBuild[\s(]+[\"'](.+?)[\"']", _text(root, SETTINGS_FILES) or "")
    known = {root, *((root / path).resolve() for path in listed)}
    scripts = [_text(folder, (*PROJECT_FILES, "gradle/libs.versions.toml")) or "" for folder in {root, *modules}]
    wanted = set(re.findall(r"[\"'][\w.-]+:([\w.-]+)[:\"']", "".join(scripts)))
    above = folders_upward(root, tree)[1:]
    for other in (*above, *(sorted(root.parent.iterdir()) if above else ())):
        if other not in known and (settings := _text(other, SETTINGS_FILES)) is not None:
            names = re.findall(r"([\w.-]+)[\"']", settings)
            if wanted.intersection([other.name, *names]):
                yield other


def _declared(folder: Path, tree: Path) -> JavaVersions:
    texts = (_text(each, PROJECT_FILES) or "" for each in folders_upward(folder, tree))
    scripts = _COMMENT.sub("", "\n".join(texts))
    if toolchains := _TOOLCHAIN.findall(scripts):
        return JavaVersions(toolchain=max(map(int, toolchains)))
    levels = list(map(int, _LEVEL.findall(scripts)))
    return java_versions.for_level(max(levels), preview="--enable-preview" in scripts) if levels else JavaVersions()


def _text(folder: Path, names: Sequence[str]) -> str | None:
    files = [folder / name for name in names if (folder / name).is_file()]
    return "\n".join(map(read_text, files)) if files else None
