"""Mistakes on the command line, and asking for help. None of this needs a build."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["comprae"], "Did you mean compare?"),
        (["compare", "--treshold", "3"], "Did you mean --threshold?"),
        (["compare", "-f", "1"], "JMH's options go after `--`"),
        (["compare", "--threshold", "nan"], "--threshold must be a percentage"),
        (["compare", "--budget", "soon"], "--budget must be a duration"),
        (["compare", "--pairs", "0"], "--pairs must be a whole number"),
        (["compare", "--pairs", "2", "--", "-f", "3"], "disagree"),
        (["compare", "--schedule", "abba"], "--schedule must be one of"),
        (["compare", "--lang", "cn"], "--lang cannot be 'cn'"),
        (["compare", "--head", "main", "--pr", "1"], "Give one of them"),
        (["compare", "--base", "nowhere"], "'nowhere' is not a commit"),
        (["compare", "--base", "--help-me"], "'--help-me' is not a commit"),
        (["compare", "--project", "missing"], "does not exist"),
        (["compare", "--java", "6"], "No JDK 6 was found"),
        (["compare", "--param", "size"], "NAME=VALUE"),
        (["compare", "--", "-prof", "gc"], "a profiler changes the scores"),
        (["compare", "--", "-Xmx1g"], "-jvmArgsAppend"),
        (["compare", "--pr", "7"], "--pr needs a remote"),
        (["build"], "No source file of working tree has a JMH @Benchmark"),
        (["compare", "--shard", "4/3"], "I/N with I from 1 to N"),
        (["compare", "--resume", "elsewhere"], "name different folders"),
        (["run", "--deadlock-timeout", "soon"], "--deadlock-timeout must be a duration"),
        (["profile", "--jmh", "-p 'a"], "cannot be split"),
        (["compare", "--dry-run", "--shard", "1/2"], "cannot take --shard"),
        (["compare", "--plan", "nowhere"], "has no plan.json"),
        (["compare", "--plan", "nowhere", "--all"], "Give --all to --dry-run"),
        (["bisect"], "needs --good"),
        (["history", "--push"], "only a branch"),
        (["announce", "--input", "."], "no run in --input"),
        (["init"], "has a JMH @Benchmark"),
        (["compare", "--suite", "quick"], "has no suite 'quick'"),
        (["compare", "--head-env", "NAME"], "--head-env must look like NAME=VALUE"),
        (["compare", "--base-jvm-args", "Xmx1g"], "takes JVM flags"),
        (["compare", "--head-jar", "a.jar"], "needs something to be compared with"),
        (["compare", "--base-jar", "a.jar", "--overlay"], "A jar is not built again"),
        (["compare", "--overlay"], "--overlay has nothing to lay"),
        (["run", "--jar", "a.jar"], "There is no 'a.jar'"),
        (["run", "--jar", "file.txt"], "does not hold JMH"),
        (["run", "--build-java", "6"], "No JDK 6 was found"),
        (["profile", "--mode", "cpuu"], "Did you mean cpu?"),
        (["profile", "--mode", "none"], "Add --jfr"),
        (["profile", "--", "-f", "2"], "exactly one fork"),
        (["report", "--input", "."], "file.txt\nbenchwhy: The folder . has no result files"),
        (["install-profiler", "--source", "npm"], "'npm' is not a source"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(benchwhy, repository, arguments, message):
    done = benchwhy(repository, *arguments)
    assert done.status == 2, done.err
    assert message in done.err
    assert not done.folder.exists()
    # A task that gets no --output would write here.
    assert sorted(path.name for path in repository.folder.iterdir()) == [".git", "file.txt"]


def test_a_folder_that_holds_anything_is_refused(benchwhy, repository):
    done = benchwhy(repository, "profile", output=repository.folder)
    assert done.status == 2, done.err
    assert "not an empty folder" in done.err
    assert repository.git("status", "--porcelain") == ""


def test_help_after_a_task_does_not_run_it(benchwhy, tmp_path):
    done = benchwhy(tmp_path, "list", "--help")
    assert done.status == 0, done.out + done.err
    assert "--benchmark" in done.out


def test_help_imports_nothing_heavy(benchwhy, tmp_path):
    done = benchwhy(tmp_path, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "invoke" in imported
    assert not imported & {"numpy", "scipy", "httpx", "rich", "jinja2", "msgspec"}
