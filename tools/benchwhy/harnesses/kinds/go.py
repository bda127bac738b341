"""Go's own benchmarks: a test binary for each package and side, and a process for each benchmark."""

import re
from collections.abc import Set
from dataclasses import replace
from pathlib import Path

import msgspec

from benchwhy.builds.job import Job
from benchwhy.formats import go_names, go_text, pasted
from benchwhy.formats.result import Result
from benchwhy.harnesses.process.built_side import BuiltSide
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.harnesses.process.harness import SHORT_SECONDS, ProcessHarness
from benchwhy.harnesses.process.process_list import MatchedCalls
from benchwhy.model.errors import FailureError
from benchwhy.profiler import pprof
from benchwhy.profiler.profile_job import ProfileJob
from benchwhy.system import machine, processes

_PROFILED_SECONDS = 5
_BENCHMARK = re.compile(rb"^func Benchmark", re.MULTILINE)
_RESULT_LINE = r"^(Benchmark| *\d+\t|(goos|goarch|pkg|cpu): |--- |panic|FAIL|PASS)"
_SOURCES = (".go", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp")
_FIELDS = "{{.ImportPath}}\t{{.Dir}}"


class _Package(msgspec.Struct):
    path: str
    folder: str
    binary: str
    sources: list[str]  # The folders of the packages that it is compiled from, in the build's own.


class Go(ProcessHarness):
    """The harness for `go test -bench`. What follows `--` goes to the test binaries."""

    modes = (*pprof.FLAGS, "deadlock")

    def check(self) -> None:
        """Find Go, and read its version and settings."""
        self._go = processes.require("go")
        self._printed: dict[tuple[str, str], list[str]] = {}
        self._sources: dict[str, set[str]] = {}
        names = ("GOVERSION", "GOFLAGS", "GOEXPERIMENT", "GOARCH", "GOAMD64", "GOARM64", "CGO_ENABLED")
        self._environment = processes.capture([self._go, "env", *names], cwd=self.request.project.folder).out
        self.toolchain = self._environment.partition("\n")[0]

    def build_key(self) -> object:
        """Return the toolchain's version and settings, and the packages."""
        return self._environment, self.settings.packages, _Package.__struct_fields__

    def build(self, job: Job) -> None:
        """Compile each package that has a benchmark, after the build's own command if there is one."""
        super().build(job)
        listed = processes.capture([self._go, "list", "-e", "-f", _FIELDS, *self.settings.packages], cwd=job.project)
        if listed.status != 0:
            raise FailureError("build", listed.err[:2000], name=job.name)
        packages: list[_Package] = []
        for path, _, folder in (line.partition("\t") for line in listed.out.splitlines()):
            if folder and any(_BENCHMARK.search(file.read_bytes()) for file in Path(folder).glob("*_test.go")):
                binary = job.entry / f"{len(packages)}.test"
                job.run([self._go, "test", "-c", "-vet=off", "-o", binary, path])
                if binary.exists():
                    packages.append(_Package(path, folder, str(binary), self._source_folders(job, path)))
        (job.entry / "packages.json").write_bytes(msgspec.json.encode(packages))

    def calls(self, side: BuiltSide) -> list[ProcessSpec]:
        """Return a call for each benchmark. Each selected one is run once, as only that lists its sub-benchmarks."""
        packages = msgspec.json.decode((side.built.job.entry / "packages.json").read_bytes(), type=list[_Package])
        self._sources |= {package.binary: set(package.sources) for package in packages}
        functions = [
            (package, name)
            for package in packages
            for name in self.ask(_in_package(package, side), [package.binary, "-test.list", "^Benchmark"]).split()
            if name.startswith("Benchmark")
        ]
        wants = self.request.selection.matches_any
        selected = [(package, name) for package, name in functions if wants([f"{package.path}.{name}"])] or functions
        calls = []
        with machine.exclusive():
            for package, function in functions:
                in_package = _in_package(package, side)
                if (package, function) in selected:
                    calls += self._calls_under(function, package, in_package)
                else:
                    calls.append(self._call(in_package, package, function))
        return calls

    def compiled_into(self, calls: MatchedCalls, changed: Set[str]) -> set[str]:
        """Return the changed files in the folders of the packages that a test binary imports, and C's headers."""
        folders = {folder for call in calls.calls if call for folder in self._sources[call.argv(1, Path())[0]]}
        sources = (path for path in changed if path.endswith(_SOURCES))
        if calls.calls[-1] is None:  # Removing a benchmark changes its own file, which slows nothing.
            sources = (path for path in sources if not path.endswith("_test.go"))
        return {path for path in sources if path.rpartition("/")[0] in folders or not path.endswith(".go")}

    def read(self, call: ProcessSpec, text: str) -> list[Result]:
        """Read the results of the call's own benchmark, whose name tells size-64 from size on 64 CPUs.

        Go's filter for `a` also runs a sibling named `a/b`, which has a call of its own.
        """
        name = _name_of(call)
        directions = self.request.project.settings.directions
        results = go_text.read(pasted.plain(text), directions, [name])
        printed = re.compile(rf"(?:\S+ )?{re.escape(name)}(?:-\d+)?")
        matching = [result for result in results if not result.reading or printed.fullmatch(result.printed_name or "")]
        return [replace(result, benchmark=call.name, params=call.params) for result in matching or results]

    def profile_call(self, call: ProcessSpec, job: ProfileJob) -> None:
        """Profile with Go's own profilers. Deadlocks are left to go-deadlock, if the project switches it on."""
        seconds = self.request.measuring.measure_seconds or _PROFILED_SECONDS
        binary, *rest = call.argv(1, job.folder)
        argv = [binary, *rest[:-1], f"-test.benchtime={seconds:f}s", *self.request.arguments, rest[-1]]
        profile = job.file("pprof", "profile.pprof") if job.profile.mode in pprof.FLAGS else None
        argv += [flag.format(profile) for flag in pprof.FLAGS.get(job.profile.mode, ())]
        self.run_profiled(job, replace(call, argv=lambda *_: argv), "test.log")
        if profile:
            pprof.describe(job, self._go, binary, profile, call.cwd)

    def _source_folders(self, job: Job, package: str) -> list[str]:
        listed = processes.capture([self._go, "list", "-deps", "-test", "-f", "{{.Dir}}", package], cwd=job.project)
        if listed.status != 0:
            raise FailureError("build", listed.err[:2000], name=job.name)
        folders = (Path(line).resolve() for line in listed.out.splitlines() if line)
        return ["/".join(folder.relative_to(job.tree).parts) for folder in folders if folder.is_relative_to(job.tree)]

    def _calls_under(self, function: str, package: _Package, side: BuiltSide) -> list[ProcessSpec]:
        """Return a call for each name that a function prints.

        A function that fails gets a call with that failure, and calls for the names that the other side printed.
        """
        argv = [package.binary, "-test.run=^$", "-test.benchtime=1x", "-test.cpu=1", f"-test.bench=^{function}$"]
        try:
            names = list(dict.fromkeys(re.findall(rf"{function}(?:/\S*)?(?= *\t)", self.ask(side, argv))))
        except FailureError as error:
            known = [self._call(side, package, name) for name in self._printed.get((package.path, function), [])]
            return [replace(self._call(side, package, function), failure=error.failure), *known]
        self._printed[package.path, function] = names
        return [self._call(side, package, name) for name in names]

    def _call(self, side: BuiltSide, package: _Package, name: str) -> ProcessSpec:
        seconds = self.request.measuring.measure_seconds or SHORT_SECONDS
        exact_filter = "/".join(f"^{re.escape(part)}$" for part in name.split("/"))
        argv = [package.binary, "-test.run=^$", "-test.benchmem", f"-test.benchtime={seconds:f}s"]
        argv += [*self.request.arguments, f"-test.bench={exact_filter}"]
        benchmark, params = go_names.identify(package.path, name)
        return replace(side.call(benchmark, params, lambda *_: argv), result_lines=[_RESULT_LINE])


def _name_of(call: ProcessSpec) -> str:
    """Return the name in a call's last argument, which is its -test.bench filter."""
    parts = call.argv(1, Path())[-1].removeprefix("-test.bench=").split("/")
    return "/".join(re.sub(r"\\(.)", r"\1", part[1:-1]) for part in parts)


def _in_package(package: _Package, side: BuiltSide) -> BuiltSide:
    """Return the side in a package's folder, where `go test` runs its tests and they find testdata/."""
    return replace(side, folder=Path(package.folder))


HARNESS = Go
