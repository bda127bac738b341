"""The repository's own machinery: packaging, shortcuts, the gate and the manual."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import uv

from benchwhy import ns
from benchwhy.report.words import Words
from dev import gate, manual
from dev.scratch import ROOT


def test_the_wheel_has_every_file_of_the_package(tmp_path):
    subprocess.run([uv.find_uv_bin(), "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "tools/benchwhy").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert packed == {path.relative_to(ROOT / "tools").as_posix() for path in files}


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


def test_the_manual_is_built_in_both_languages(tmp_path, visit):
    manual.main(ROOT / "docs", tmp_path)
    page = visit(tmp_path / "en/index.html")
    page.click("nav a[href='method.html']")
    page.get_by_role("link", name="中文").click()
    assert page.url.endswith("zh/method.html")
    assert re.search("[\u4e00-\u9fff]", page.inner_text("h1"))


def test_faults_in_the_manual_are_found(tmp_path):
    pages = {"en/index.md": "# A\n[x](b.md#gone)\n## More", "en/b.md": "# B", "zh/index.md": "# 甲\n**注意：**这里"}
    for name, text in pages.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(manual.faults(manual.read(tmp_path))) == [
        "en/b.md: there is no zh/b.md",
        "en/index.md: its headings differ from those of zh/index.md",
        "en/index.md: broken link b.md#gone",
        "zh/index.md: its headings differ from those of en/index.md",
        "zh/index.md: stray ** in **注意：**这里",
    ]


def flags_of(task):
    return {f"--{flag.name.replace('_', '-')}" for flag in ns[task].get_arguments(ignore_unknown_help=True)}


@pytest.mark.parametrize("language", manual.LANGUAGES)
def test_the_manual_has_every_task_flag_and_warning(language):
    text = "".join(page.read_text() for page in (ROOT / "docs" / language).glob("*.md"))
    flags = {flag for name in ns.task_names for flag in flags_of(name)}
    warnings = {key.partition(".")[2] for key in Words(language).sentences if key.startswith(("warning.", "reason."))}
    assert [word for word in (*ns.task_names, *flags, *warnings) if f"`{word}" not in text] == []


def test_the_commands_in_the_manual_have_real_flags():
    text = "".join(page.read_text() for page in (*ROOT.glob("docs/*/*.md"), *ROOT.glob("README*.md")))
    examples = "".join(text.split("```")[1::2])
    commands = re.findall(r"^(?:\$ )?(?:benchwhy|invoke) ([a-z-]+)( .*)?$", examples, re.MULTILINE)
    assert len(commands) > 10
    for task, rest in commands:
        assert set(re.findall(r"--[a-z-]+", rest.partition(" -- ")[0])) <= flags_of(task), (task, rest)
