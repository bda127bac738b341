"""Storing a run, and reading it back."""

import pytest

from benchwhy.model.errors import UserError
from benchwhy.store import run_store


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [("run.json", b"benchwhy/1", b"benchwhy/9", "Upgrade"), ("case-2.json", b"}", b"", "case-2.json is not as")],
)
def test_a_run_that_cannot_be_read_says_why(mixed, tmp_path, file, old, new, message):
    run_store.save(tmp_path, mixed)
    path = tmp_path / "raw" / file
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(UserError, match=message):
        run_store.load(tmp_path)


def test_a_run_is_stored_whole(mixed, tmp_path):
    run_store.save(tmp_path, mixed)
    assert run_store.load(tmp_path) == mixed
