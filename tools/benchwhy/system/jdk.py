"""Finding JDKs."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree as ET

from benchwhy.model.errors import MachineError, UserError
from benchwhy.system import processes
from benchwhy.text.translation import translate

# The variables from which every JVM takes flags.
JVM_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
_OLDEST = 8
_USUAL_FOLDERS = (
    "~/.sdkman/candidates/java",
    "~/.jdks",
    "~/.asdf/installs/java",
    "~/.gradle/jdks",
    "~/Library/Java/JavaVirtualMachines",
    "/Library/Java/JavaVirtualMachines",
    "/usr/lib/jvm",
    "/usr/java",
    "/opt/java",
)


@dataclass(frozen=True)
class Jdk:
    """An installed JDK."""

    home: Path
    version: str

    @property
    def major(self) -> int:
        """The feature release: 8 for 1.8.0_402, 17 for 17.0.15."""
        return int(re.split(r"\D", self.version.removeprefix("1."))[0])

    @property
    def takes_processor_count(self) -> bool:
        """Whether it has -XX:ActiveProcessorCount, which came with 10 and 8u191."""
        update = re.search(r"_(\d+)", self.version)
        return self.major >= 10 or (self.major == 8 and update is not None and int(update[1]) >= 191)

    def tool(self, name: str) -> Path:
        """Return the path of java, javac or another of its programs."""
        return self.home / "bin" / name

    def compile_tool(self, name: str, sources: Sequence[Path], classpath: str, target: Path) -> None:
        """Compile one of benchwhy's own Java tools, so that it runs on any JDK from 8."""
        options = ["-source", "8", "-target", "8", "-nowarn", "-proc:none", "-cp", classpath, "-d", str(target)]
        javac = processes.capture([self.tool("javac"), *options, *sources])
        if javac.status != 0:
            output = javac.err[:1000]
            raise MachineError("JDK {jdk} cannot compile {name}:\n{output}", jdk=self.version, name=name, output=output)

    def environment(self) -> dict[str, str]:
        """Return the variables that make a build use this JDK."""
        return {"JAVA_HOME": str(self.home), "PATH": f"{self.home / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"}


def find(wanted: str | None = None) -> Jdk:
    """Return the JDK with that version or home; by default JAVA_HOME's, or else the one on PATH."""
    if wanted and re.fullmatch(r"\d[\d._]*", wanted):
        return _with_version(wanted)
    home = Path(wanted or os.environ.get("JAVA_HOME") or _home_of(processes.require("java"))).expanduser()
    jdk = _jdk_in(home)
    if jdk is None:
        raise UserError(
            "{home} is not a JDK: it has no bin/javac. Set JAVA_HOME or pass --java. {jdks}", home=home, jdks=_listing()
        )
    if jdk.major < _OLDEST:
        raise UserError(
            "The JDK in {home} is version {version}, and benchwhy needs {oldest} or later.",
            home=home,
            version=jdk.version,
            oldest=_OLDEST,
        )
    return jdk


def installed() -> list[Jdk]:
    """Return every JDK that can be found, the default first."""
    return list(dict.fromkeys(jdk for home in _candidates() if (jdk := _jdk_in(home))))


def _with_version(wanted: str) -> Jdk:
    for jdk in installed():
        if re.match(rf"{re.escape(wanted.removeprefix('1.'))}(\D|$)", jdk.version.removeprefix("1.")):
            return jdk
    raise UserError(
        "No JDK {version} was found. Install it, or pass its folder to --java. {jdks}", version=wanted, jdks=_listing()
    )


def _listing() -> str:
    jdks = "".join(f"\n  {jdk.version}  {jdk.home}" for jdk in installed())
    return translate("Found:{jdks}", jdks=jdks) if jdks else translate("Found: none.")


def _candidates() -> Iterator[Path]:
    if default := os.environ.get("JAVA_HOME"):
        yield Path(default)
    if java := shutil.which("java"):
        yield _home_of(java)
    # setup-java names its JDKs JAVA_HOME_17_X64 and so on.
    yield from (Path(home) for name, home in sorted(os.environ.items()) if name.startswith("JAVA_HOME_") and home)
    yield from _toolchains()
    if sdkman := os.environ.get("SDKMAN_CANDIDATES_DIR"):
        yield from sorted(Path(sdkman).glob("java/*"))
    for folder in _USUAL_FOLDERS:
        yield from sorted(Path(folder).expanduser().glob("*"))


def _toolchains() -> list[Path]:
    try:
        homes = ET.parse(Path.home() / ".m2/toolchains.xml").findall(".//{*}jdkHome")
    except (OSError, ET.ParseError):
        return []
    return [Path(os.path.expandvars((home.text or "").strip().replace("${env.", "${"))) for home in homes]


def _home_of(java: str) -> Path:
    """Return a launcher's java.home. The launcher on PATH may be a shim, as on macOS and with asdf."""
    match = re.search(r"java\.home = (.+)", processes.capture([java, "-XshowSettings:properties", "-version"]).err)
    return Path(match[1].strip()) if match else Path(java).resolve().parent.parent


def _jdk_in(folder: Path) -> Jdk | None:
    # JDK 8 reports its inner jre folder as its home.
    for home in (folder.parent if folder.name == "jre" else folder, folder / "Contents/Home"):
        javac = home / "bin/javac"
        if javac.is_file() and (version := _version(javac.resolve())):
            return Jdk(javac.resolve().parent.parent, version)
    return None


def _version(javac: Path) -> str | None:
    release = javac.parent.parent / "release"
    if release.is_file():
        match = re.search(r'JAVA_VERSION="(\d[^"]*)"', release.read_text(errors="replace"))
    else:
        match = re.search(r'version "(\d[^"]*)"', processes.capture([javac.with_name("java"), "-version"]).err)
    return match[1] if match else None
