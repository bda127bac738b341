"""What is taken for a secret, and what is not."""

import sys

import pytest

import made
from benchwhy import privacy, store

SECRET = "hunter2hunter2"


@pytest.fixture(autouse=True)
def read_the_environment_again():
    privacy._secrets.cache_clear()  # noqa: SLF001
    yield
    privacy._secrets.cache_clear()  # noqa: SLF001


@pytest.mark.parametrize(
    "text",
    [
        "API_TOKEN={}",
        "--head-env=JAVA_OPTS=-Dapi.token={}",
        "url=jdbc:postgresql://db/x?password={}&ssl=true",
        "-Drepo.url=https://host/m?access_token={}",
        "https://user:{}@host/repo.git",
        "AWS_SECRET_ACCESS_KEY=/{}",
    ],
)
def test_a_secret_is_hidden_where_it_is_given_and_wherever_it_turns_up(monkeypatch, text):
    monkeypatch.setattr(sys, "argv", ["benchwhy", text.format(SECRET)])
    assert privacy.hide(text.format(SECRET)).replace("/***", "***") == text.replace("user:", "").format("***").replace(
        "/***", "***"
    )
    assert "user" in text or SECRET not in privacy.hide(f"It said /{SECRET}.")


@pytest.mark.parametrize(
    "text", ["sort_key=customer_id", "token=true", "tokenizer=whitespace", f"SSH_AUTH_SOCK={__file__}"]
)
def test_what_is_no_secret(text):
    assert privacy.hide(text) == text


def test_a_folder_has_no_secret_in_its_name_and_is_not_taken_for_a_log(tmp_path):
    name = store.folder_name(made.case("A.run", [], params={"token": SECRET, "file": "alice29.txt"}), 0)
    assert name == "1-run-token=_-file=alice29.txt"
    (tmp_path / name).mkdir()
    (tmp_path / name / "fork.log").write_bytes(f"password={SECRET}\n".encode() + b"\xff")
    privacy.hide_in_logs(tmp_path)
    assert (tmp_path / name / "fork.log").read_bytes() == b"password=***\n\xff"


def test_a_log_with_a_new_token_on_every_line():
    log = "".join(f"granted token={number:012} to=client\n" for number in range(200_000))
    assert set(privacy.hide(log).splitlines()) == {"granted token=*** to=client"}
