"""Refusing a comparison in which a module has changed, and the build keeps that change from the benchmarks."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchwhy.builds.source import Source
from benchwhy.builds.tools.interface import build_tools
from benchwhy.changes import documents, folders
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.build import discovery, stand_ins
from benchwhy.jmh.build.side_sources import SideSource
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError
from benchwhy.system import cache

_TESTS = ("src/test/", "src/it/")
_NOT_BUILT = (".", "src/site/", "benchwhy.toml", "LICENSE", "NOTICE", "README")
# A picture that is not among the sources is no reason to refuse a comparison.
_PICTURES = {".png", ".jpg", ".gif", ".svg"}


def check(request: HarnessRequest, sources: Sequence[SideSource], built: Sequence[Sequence[JmhBuild]]) -> None:
    """Refuse a changed module that was downloaded, whose benchmarks were not built, or that was left out."""
    base = sources[0].source
    head = sources[-1].source
    if base is None or head is None or base.content == head.content:
        return
    with ExitStack() as resources:
        trees = _Trees([base, head], resources)
        for jmh in (jmh for side in built for jmh in side):
            _check_stand_ins(jmh, trees)
        for module in empty_modules(request, sources[-1], built[-1]):
            if file := trees.first_unseen_change(head.project / module, built[-1]):
                raise UserError(
                    "{file} differs between the sides, but no benchmark can run it: the sources of {module} have "
                    "benchmarks, and its build has none. Run with --module {module} to see why, or select other "
                    "benchmarks with --benchmark.",
                    file=file,
                    module=module,
                )
        for module in _modules_left_out(request, sources[-1], head):
            if file := trees.first_unseen_change(head.project / module, built[-1]):
                raise UserError(
                    "{file} differs between the sides, but no benchmark can run it: {module} declares JMH, and the "
                    "build fails with it. Run with --module {module} to see why, or name another module.",
                    file=file,
                    module=module,
                )


class _Trees:
    """The files of the base and the head, which are exported only if they are asked for."""

    def __init__(self, sources: Sequence[Source], resources: ExitStack) -> None:
        self._sources = sources
        self._resources = resources

    @cached_property
    def _roots(self) -> list[Path]:
        scratch = self._resources.enter_context(cache.scratch())
        roots = [scratch / "base", scratch / "head"]
        for source, root in zip(self._sources, roots, strict=True):
            source.export(root)
        return roots

    def first_change(self, folder: Path, *, with_tests: bool = False) -> str | None:
        """Return the first file of a module that differs between the sides, and that its jar may be made from."""
        old, new = (_checksums(root / folder, with_tests=with_tests) for root in self._roots)
        name = min(folders.differing(old, new), default=None)
        return name and os.path.normpath(folder / name)

    def first_unseen_change(self, folder: Path, head: Sequence[JmhBuild]) -> str | None:
        """Return the first change of a module that both sides have, unless other benchmarks get its classes."""
        if not all((root / folder).is_dir() for root in self._roots):
            return None
        names = classpath.names([entry for jmh in head for entry in jmh.build.classpath])
        if stand_ins.classes_with_sources(names, self._roots[-1] / folder):
            return None
        return self.first_change(folder)


def _check_stand_ins(jmh: JmhBuild, trees: _Trees) -> None:
    for stand_in in jmh.build.module.stand_ins:
        if file := trees.first_change(Path(stand_in.folder), with_tests=stand_in.jar.endswith("-tests.jar")):
            raise UserError(
                "{file} differs between the sides, but the benchmarks of {name} run the downloaded {jar} in place of "
                "that module. Have their POM depend directly on the version that the module builds, and remove any "
                "build property that sets another.",
                file=file,
                name=jmh.name,
                jar=stand_in.jar,
            )


def empty_modules(request: HarnessRequest, head: SideSource, built: Sequence[JmhBuild]) -> Iterator[str]:
    """Yield the modules whose sources seem to have benchmarks, none of which were built."""
    settings = request.project.settings.build
    if settings.jar or settings.classpath:
        return
    built_folders = {jmh.build.module.folder for jmh in built}
    names = {benchmark.name for jmh in built for benchmark in jmh.catalog.benchmarks}
    for module in head.modules:
        if module.files and module.folder not in built_folders and names.isdisjoint(module.names):
            yield module.folder


def _modules_left_out(request: HarnessRequest, head: SideSource, source: Source) -> list[str]:
    """Return the modules that were chosen, and then dropped because the build failed with them."""
    named = request.project.settings.build.module
    chosen = discovery.choose(discovery.modules(source), named, request.selection.matches_any)
    kept = {module.folder for module in head.modules}
    return [module.folder for module in chosen if not module.files and module.folder not in kept]


def _checksums(folder: Path, *, with_tests: bool) -> dict[str, bytes]:
    """Return the checksum of each file of a module, apart from documents, pictures and the modules below it."""
    if not folder.is_dir():
        return {}
    paths = [path for path, _ in folders.files(folder)]
    left_out = (*_nested_modules(paths), *_NOT_BUILT)
    if not with_tests:
        left_out += _TESTS
    return {
        path: folders.checksum(folder / path)
        for path in paths
        if not (path.startswith(left_out) or documents.is_document(path) or _is_loose_picture(Path(path)))
    }


def _nested_modules(paths: Sequence[str]) -> Iterator[str]:
    """Yield the folders that have a build file of their own, each with a slash at its end."""
    build_files = {name for tool in build_tools().values() for name in tool.build_files}
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name in build_files and folder and not folder.startswith("src/"):
            yield f"{folder}/"


def _is_loose_picture(file: Path) -> bool:
    return file.suffix in _PICTURES and "src" not in file.parts
