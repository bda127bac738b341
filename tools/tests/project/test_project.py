"""The repository's own machinery: packaging, shortcuts and the gate."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import uv

from dev import gate
from dev.scratch import ROOT


@pytest.mark.smoke
def test_the_wheel_has_every_file_of_the_package(tmp_path):
    subprocess.run([uv.find_uv_bin(), "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "tools/benchwhy").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert packed == {path.relative_to(ROOT / "tools").as_posix() for path in files}


@pytest.mark.smoke
def test_the_tasks_work_from_a_users_own_tasks_py(benchwhy, project, tmp_path):
    (tmp_path / "tasks.py").write_text(
        "from invoke import Collection\nimport benchwhy\nns = Collection(bench=benchwhy.ns)\n"
    )
    invoke = (sys.executable, "-m", "invoke")
    flags = ("--project", project.folder, "--benchmark")
    assert "PartitionBenchmark.route" in benchwhy(tmp_path, "bench.list", *flags, "route", command=invoke).out
    assert benchwhy(tmp_path, "bench.list", *flags, "nothing", command=invoke).status == 2


def test_invoke_profile_takes_the_default_benchmark(benchwhy):
    done = benchwhy(ROOT, "profile", "--", "-wi", "0", "-i", "1", command=(sys.executable, "-m", "invoke"))
    [profile] = done.case["profiles"]
    assert (done.case["benchmark"], profile["mode"]) == ("dev.benchwhy.sample.bench.ParseBenchmark.line", "cpu")


@pytest.mark.parametrize(
    ("missing", "message"), [("git", "git"), ("javac", "A JDK"), ("mvn", "Maven"), ("python3", "Python")]
)
@pytest.mark.live
def test_make_says_how_to_get_what_is_missing(tmp_path, missing, message):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    for program in {"git", "javac", "mvn"} - {missing}:
        (tmp_path / program).symlink_to(shutil.which("true"))
    done = subprocess.run(
        [shutil.which("make"), "demo"],
        cwd=tmp_path,
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode != 0
    assert re.match(f"{message}.* is missing: install", done.stderr)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("tools/a.py", "run: tools/a.py changed"),
        ("benchmarks/pom.xml", "run: benchmarks/pom.xml changed"),
        ("NOTICE", "skip: nothing"),
        (None, "run: the merge base is HEAD itself"),
    ],
)
def test_the_gate(repository, monkeypatch, file, expected):
    monkeypatch.chdir(repository.folder)
    repository.git("switch", "--quiet", "--create", "change")
    if file:
        (repository.folder / file).parent.mkdir(exist_ok=True)
        (repository.folder / file).touch()
        repository.commit("Change")
    assert gate.decide(None).startswith(expected)
    assert gate.decide("nowhere") == "run: the merge base with nowhere is unknown."
