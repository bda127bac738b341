"""What is taken for a secret, what is not, and that no secret reaches a file. Every value here is made up."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchwhy.config.settings import MetricSettings
from benchwhy.deadlock import failures
from benchwhy.measure.result_files import ResultFiles
from benchwhy.model.deadlocks import Hang
from benchwhy.store import redaction, run_store
from benchwhy.system import jdk, processes, secrets
from tests.support import synthetic
from tests.support.background_run import started, wait_for
from tests.support.tiers import each_jdk
from tests.support.toolchains import installed_jdks

SECRET = "hunter2hunter2"
IDLE = "public class Idle { public static void main(String[] a) throws Exception { Thread.sleep(200); } }"


def files_with(text, *folders):
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return [file.name for file in files if text.encode() in file.read_bytes() or text in str(file)]


def use_script(repository, script, settings='command = "sh bench.sh"'):
    (repository.folder / "bench.sh").write_text(script)
    (repository.folder / "benchwhy.toml").write_text(
        f"[harness]\npatterns = ['^(?P<name>\\w+) took (?P<time>\\S+)']\n{settings}\n"
    )
    return repository.commit("Add a benchmark")


@pytest.mark.parametrize(
    "text",
    [
        "API_TOKEN={}",
        "DB_PASS={}",
        "MYSQL_PWD={}",
        "SECRET_KEY_BASE={}",
        "--token={} --size=1",
        "--password {} --size 1",
        "-storepass {}",
        "--head-env=JAVA_OPTS=-Dapi.token={} -Xmx1g",
        "'JAVA_TOOL_OPTIONS=-Ddb.password={} -Xmx1g'",
        '-Ddb.password="{}" -Xmx1g',
        "url=jdbc:postgresql://db/x?password={}&ssl=true",
        "Server=db;Pwd={};Encrypt=yes",
        "-H 'Authorization: Bearer {}' -v",
        "Proxy-Authorization: Basic {}",
        "X-Api-Key:{}",
        "PRIVATE-TOKEN: {}",
        '{{"password": "{}", "user": "u"}}',
        "curl -u user:{} localhost",
        "SLACK_WEBHOOK_URL={}",
        "posted to https://hooks.example.invalid/{}",
        "https://example.invalid/api/webhooks/{}",
        "https://{}@host/repo.git",
    ],
)
def test_a_secret_is_hidden_by_its_name_or_place(text):
    assert secrets.redact(text.format(SECRET)) == text.format("***")
    assert secrets.redact(text.format("***")) == text.format("***")


@pytest.mark.parametrize("password", ["a/b1x", "p@ss1", "p@ss/word", "abc"])
def test_a_urls_password(password):
    assert secrets.redact(f"postgres://u:{password}@db/x?owner=a@b") == "postgres://***@db/x?owner=a@b"


@pytest.mark.parametrize("password", ["abc", "a&b;c", "two words", "it's", 'a"b', "end)"])
@pytest.mark.parametrize("form", [("--password", "{}"), ("-Ddb.password={}",)])
def test_a_short_or_odd_password_among_arguments(form, password):
    words = [word.format(password) for word in form]
    assert secrets.redact_words([*words, "-v"]) == [*(word.format("***") for word in form), "-v"]


@pytest.mark.parametrize(
    "text",
    [
        "sort_key=customer_id",
        "SORT_KEY=customer_id",
        "token=true",
        "tokenizer=whitespace",
        "max_tokens=100000000",
        "--auth=kerberos",
        "-Dpassword.hash=argon",
        "PWD=/no/such/folder OLDPWD=/nor/this",
        "--cache-bypass=everything",
        "-Dcompiler.pass=2",
        "--no-password input",
        f"SSH_AUTH_SOCK={__file__}",
        "--- PASS: TestPut2 (0.00s)",
        "Unexpected token: identifier",
        "at a.Secret.read(Secret.java:120)",
        "http://localhost:8080/module@v1",
    ],
)
def test_what_is_no_secret(text):
    assert secrets.redact(text) == text


@pytest.mark.parametrize("words", [["--password", SECRET], [f"-Durl=https://u:{SECRET}@host"], [f"--token={SECRET}"]])
def test_a_secret_of_the_command_line_is_hidden_wherever_it_turns_up(monkeypatch, words):
    monkeypatch.setattr(sys, "argv", ["benchwhy", *words])
    assert secrets.redact(f"It said /{SECRET}.") == "It said /***."


def test_a_password_that_is_a_word_changes_free_text_and_no_name(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "cassandra")
    failure = "cassandra was refused\n  at org.cassandra.Pool.get\nIts log is /runs/1-db=cassandra/fork.log"
    case = synthetic.case("cassandra.Read.row", [], params={"db": "cassandra"}, failure=failure)
    run = synthetic.run(case)
    run.sides[0] = replace(run.sides[0], name="cassandra")
    stored = redaction.redacted(run)
    assert stored.cases == [synthetic.changed(case, failure=failure.replace("cassandra was", "*** was"))]
    assert stored.sides == run.sides


def test_the_values_of_a_secret_parameter_stay_apart_and_are_hidden_once():
    first, second = (secrets.redact_params({"password": value, "user": value}) for value in ("admin", "other"))
    assert first["user"] == "admin"
    assert "admin" not in first["password"]
    assert first["password"] != second["password"]
    assert secrets.redact_params(first) == first
    assert secrets.redact_name(label := f"A.run (password={first['password']}, n=1)") == label


def test_a_folder_has_no_secret_in_its_name():
    name = run_store.folder_name(synthetic.case("A.run", [], params={"token": SECRET, "file": "alice29.txt"}), 0)
    assert SECRET not in name
    assert name.endswith("-file=alice29.txt")


def test_a_log_with_a_new_token_on_every_line():
    log = "".join(f"granted token={number:012} to=client\n" for number in range(20_000))
    assert set(secrets.redact(log).splitlines()) == {"granted token=*** to=client"}


def test_a_long_line_of_urls_takes_no_quadratic_time():
    line = "://hooks.a/" * 20_000
    start = time.process_time()
    assert secrets.redact(line) == line
    assert time.process_time() - start < 10


@pytest.mark.usefixtures("git_and_sh")
def test_a_builds_log_has_its_command_and_output_without_secrets(tmp_path):
    argv = ["sh", "-c", r'printf "got %s\377\n" "$1"', "--password", SECRET]
    assert processes.logged(argv, tmp_path / "build.log")
    line = shlex.join([*argv[:-1], "***"])
    assert (tmp_path / "build.log").read_bytes() == f"$ {line}\ngot ***".encode() + b"\xff\n"


def test_a_kept_result_file_is_still_json(tmp_path):
    files = ResultFiles({"rate": MetricSettings(file="out.json")}, tmp_path)
    (tmp_path / "out.json").write_text(json.dumps({"rate": 5, "token": 123456789, "password": 'a "b"'}))
    assert files.collect(tmp_path / "kept")[0].score == 5
    assert json.loads((tmp_path / "kept/out.json").read_text()) == {"rate": 5, "token": 123456789, "password": "***"}


def test_a_thread_dump_is_kept_without_secrets(tmp_path):
    failures.hung("It", Hang("stall", []), [f'"pool-jdbc://u:{SECRET}@db" #1'], tmp_path / "fork.log")
    assert (tmp_path / "fork-dump-1.txt").read_text() == '"pool-jdbc://***@db" #1'


@pytest.mark.smoke
def test_no_secret_is_stored_shown_or_exported(benchwhy, repository, tmp_path):
    settings = 'command = "sh bench.sh"\n[build]\ncommand = "env | grep MADEUP"'
    use_script(repository, 'env | grep MADEUP; echo "$@"; echo "put took 1000us"', settings)
    variables = {
        "DB_PASS": "MADEUP1",
        "SLACK_WEBHOOK": "https://example.invalid/MADEUP2",
        "DATABASE_URL": "postgres://u:MADEUP/3@db/x",
        "BENCHWHY_CACHE": str(tmp_path / "cache"),
    }
    arguments = ("--", "--password", "MADEUP4", "--token=MADEUP5", "-H", "Authorization: Bearer MADEUP6")
    sides = ("--base", "main", "--head", "main", "--head-env", "API_TOKEN=MADEUP7", "--pairs", "3")
    done = benchwhy(repository, "compare", *sides, *arguments, env=variables)
    assert done.status == 0, done.err
    assert "MADEUP" not in done.out + done.err
    history = benchwhy(
        repository, "history", "--input", done.folder, "--store", tmp_path / "kept", output=tmp_path / "h"
    )
    assert "DB_PASS=***" in (done.folder / "logs/program-1-head.log").read_text()
    assert files_with("MADEUP", done.folder, tmp_path / "kept", history.folder) == []
    assert files_with("--password", tmp_path / "kept", history.folder) == []
    assert files_with("MADEUP1", tmp_path / "cache") == []


def test_cases_match_between_runs_whatever_the_environment_holds(benchwhy, repository):
    settings = (
        'command = "sh bench.sh {db} {password}"\nparams = { db = ["postgres"], password = ["swordfish", "MADEUP1"] }'
    )
    use_script(repository, 'echo "$2"; echo "put took ${COST}us"', settings)
    base = benchwhy(repository, "run", env={"COST": "1000"})
    head = benchwhy(repository, "run", env={"COST": "9000", "POSTGRES_PASSWORD": "postgres"})
    done = benchwhy(repository, "diff", "--base", base.folder, "--head", head.folder)
    assert [(case["params"]["db"], case["verdict"]) for case in done.report["cases"]] == [("postgres", "slower")] * 2
    said = head.out + head.err + benchwhy(repository, "list").out
    for password in ("swordfish", "MADEUP1"):
        assert password not in said
        assert files_with(password, head.folder, done.folder) == []


def test_a_run_resumes_with_a_new_token_and_not_with_another_argument(benchwhy, repository):
    use_script(repository, 'echo "put took 1000us"')
    first = benchwhy(repository, "run", "--forks", "1", "--", "--password", "one", "-n", "1")
    for password, count, status in (("t$o", "1", 0), ("one", "2", 2)):
        flags = ("--forks", "1", "--resume", "--", "--password", password, "-n", count)
        assert benchwhy(repository, "run", *flags, output=first.folder).status == status


@pytest.mark.live
def test_nothing_is_in_the_clear_after_sigkill(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("API_TOKEN", SECRET)
    monkeypatch.setenv("BENCHWHY_CACHE", str(tmp_path / "cache"))
    script = f'echo "$API_TOKEN"; echo "put took 1000us"; [ $1 = 1 ] || {{ touch "{tmp_path}/printed"; sleep 60; }}'
    use_script(repository, script, 'command = "sh bench.sh {fork}"')
    with started(repository, "run", "--output", tmp_path / "run") as run:
        wait_for((tmp_path / "printed").exists)
        run.kill()
    assert "***\nput took" in (tmp_path / "run/logs/program-1.log").read_text()
    assert files_with(SECRET, tmp_path / "run", tmp_path / "cache") == []


def check_recordings(folder, count):
    recordings = list(folder.rglob("*.jfr"))
    assert len(recordings) == count
    for recording in recordings:
        # Nothing tells that these values are secret.
        assert b"MADEUP" not in recording.read_bytes(), recording
        assert "jdk.ExecutionSample" in subprocess.check_output(
            [jdk.find().tool("jfr"), "summary", recording], text=True
        )


@pytest.mark.parametrize("major", each_jdk(newest=25))
def test_a_forks_recordings_hold_no_flag_or_variable(benchwhy, project, major):
    flags = (
        "--jfr",
        "--benchmark",
        "Plain.both",
        "--java",
        installed_jdks()[major].home,
        "--build-java",
        jdk.find().home,
    )
    options = ("--warmup", "0", "--measure", "0.3", "--", "-jvmArgsAppend", "-Da=MADEUP1 -XX:OnError=MADEUP2")
    done = benchwhy(project, "profile", *flags, *options, env={"JAVA_TOOL_OPTIONS": "-Db=MADEUP3", "C": "MADEUP4"})
    assert done.status == 0, done.out + done.err
    check_recordings(done.folder, 2)


@pytest.mark.parametrize("major", each_jdk(newest=25))
def test_a_commands_recordings_and_gc_log_hold_no_secret(benchwhy, repository, major):
    (repository.folder / "Idle.java").write_text(IDLE)
    command = f"java -Da=MADEUP1 -XX:OnError=MADEUP2 -XX:HeapDumpPath={SECRET} Idle MADEUP3"
    use_script(repository, "", f'command = "{command}"\n[build]\ncommand = "javac Idle.java"')
    flags = ("--mode", "all", "--java", installed_jdks()[major].home, *["--jfr"] * (major > 8))
    done = benchwhy(repository, "profile", *flags, env={"JAVA_TOOL_OPTIONS": "-Db=MADEUP4", "API_TOKEN": SECRET})
    assert done.status == 0, done.out + done.err
    check_recordings(done.folder, 4 + (major > 8))
    assert files_with(SECRET, done.folder) == []


def test_the_crash_report_of_a_commands_jvm_leaves_the_cache(benchwhy, repository, tmp_path):
    (repository.folder / "Full.java").write_text(
        "class Full { public static void main(String[] a) { System.out.println(new long[1 << 28].length); } }"
    )
    use_script(
        repository, "", 'command = "java -Xmx64m -XX:+CrashOnOutOfMemoryError -XX:-CreateCoredumpOnCrash Full.java"'
    )
    variables = {"JAVA_TOOL_OPTIONS": f"-Dapi.token={SECRET}", "BENCHWHY_CACHE": os.fspath(tmp_path / "cache")}
    done = benchwhy(repository, "run", env=variables)
    assert "-Dapi.token=***" in (done.folder / "logs/program-1-crash.log").read_text()
    assert files_with(SECRET, done.folder, tmp_path / "cache") == []
