"""Refs and working trees, on real git repositories."""

import os
import shutil
from pathlib import Path

import pytest

from benchwhy.builds import resolution as sides
from benchwhy.builds import source
from benchwhy.config.refs import Ref
from benchwhy.git.repositories import Repository
from benchwhy.model.errors import UserError
from dev.scratch import Scratch


def exported(found, folder):
    found.export(folder)
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_working_tree_has_edits_and_new_files_but_no_build_output(repository, tmp_path):
    files = {"file.txt": "two", "新 file.txt": "new", "pom.xml": "", ".gitignore": "*.log"}
    for name, text in {**files, "a.log": "", "target/A.class": ""}.items():
        (repository.folder / name).parent.mkdir(exist_ok=True)
        (repository.folder / name).write_text(text)
    assert exported(source.working_tree(repository.folder, tmp_path / "snapshot"), tmp_path / "out") == files


def test_the_users_tree_index_and_branch_are_never_written(repository, tmp_path, monkeypatch):
    first = repository.git("rev-parse", "HEAD")
    repository.edit({"file.txt": {"one": "staged"}})
    repository.git("add", ".")
    repository.edit({"file.txt": {"staged": "edited"}})
    monkeypatch.setenv("GIT_INDEX_FILE", str(repository.folder / ".git/index"))
    before = everything_in(repository.folder)
    assert exported(source.at_commit(repository.folder, "main", first), tmp_path / "a") == {"file.txt": "one\n"}
    assert exported(source.working_tree(repository.folder, tmp_path / "s"), tmp_path / "b") == {"file.txt": "edited\n"}
    assert everything_in(repository.folder) == before


def test_equal_files_are_one_build_whatever_the_commit(repository, tmp_path):
    first, second = repository.git("rev-parse", "HEAD"), repository.commit("Nothing")
    contents = {source.at_commit(repository.folder, "it", commit).content for commit in (first, second)}
    assert contents == {source.working_tree(repository.folder, tmp_path / "clean").content}
    repository.edit({"file.txt": {"one": "two"}})
    assert source.working_tree(repository.folder, tmp_path / "edited").content not in contents


def before_and_after_commit(repository, tmp_path):
    before = source.working_tree(repository.folder, tmp_path / "snapshot")
    return before, source.at_commit(repository.folder, "it", repository.commit("Keep the edits"))


def test_an_edited_tree_has_the_content_of_the_commit_that_is_made_from_it(repository, tmp_path):
    folder = repository.folder
    for name, text in {
        ".gitattributes": "*.bat eol=crlf",
        "gone": "",
        "moved": "",
        "run.sh": "",
        "was-file": "",
    }.items():
        (folder / name).write_text(text)
    repository.commit("Add files")
    repository.edit({"file.txt": {"one": "two"}})
    repository.git("mv", "moved", "新 name")
    (folder / "gone").unlink()
    (folder / "was-file").unlink()
    (folder / "was-file").mkdir()
    (folder / "was-file/new.bat").write_bytes(b"one\r\n")
    (folder / "run.sh").chmod(0o700)
    (folder / "link").symlink_to("was-file")
    before, after = before_and_after_commit(repository, tmp_path)
    assert before.snapshot
    assert before.content == after.content


@pytest.mark.parametrize(
    ("setting", "data", "mode"), [("autocrlf=input", b"two\r\n", 0o644), ("fileMode=false", b"two", 0o755)]
)
def test_a_commit_that_would_give_other_files_has_other_content(repository, tmp_path, setting, data, mode):
    repository.git("config", *f"core.{setting}".split("="))
    (repository.folder / "file.txt").write_bytes(data)
    (repository.folder / "file.txt").chmod(mode)
    before, after = before_and_after_commit(repository, tmp_path)
    assert before.content != after.content


@pytest.mark.parametrize("state", ["moved on", "not initialised", "edited"])
def test_a_commit_has_the_content_of_the_working_tree_unless_it_lacks_a_submodules_edits(repository, tmp_path, state):
    library = Scratch.copy_of(tmp_path / "seed", tmp_path / "library")
    repository.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.folder, "inner")
    repository.commit("Add a submodule")
    (repository.folder / "file.txt").write_text("two")
    (repository.folder / "inner/file.txt").write_text("three")
    if state == "moved on":
        Scratch(repository.folder / "inner").commit("Change")
    elif state == "not initialised":
        repository.git("submodule", "--quiet", "deinit", "--force", "--all")
    before, after = before_and_after_commit(repository, tmp_path)
    assert (before.content == after.content) == (state != "edited")
    before.export(tmp_path / "out")
    assert (tmp_path / "out/inner").is_dir()


@pytest.mark.usefixtures("git_and_sh")
def test_a_folder_outside_git_can_be_measured(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/a").write_text("x")
    found = source.working_tree(tmp_path / "plain", tmp_path / "snapshot")
    assert (found.commit, found.project, exported(found, tmp_path / "out")) == (None, Path(), {"a": "x"})


@pytest.fixture
def shallow_clone(repository, tmp_path):
    repository.branch("feature", {"file.txt": {"one": "two"}})
    repository.git("update-ref", "refs/pull/7/head", repository.branch("other", {"file.txt": {"one": "three"}}))
    repository.commit("Move on")
    repository.git("clone", "--quiet", "--depth=1", "--branch=feature", repository.folder.as_uri(), tmp_path / "clone")
    return Scratch(tmp_path / "clone")


@pytest.mark.parametrize(("ref", "theirs"), [("main", "main"), ("origin/main", "main"), ("HEAD~1", "feature~1")])
def test_what_a_ci_checkout_leaves_out_is_fetched(repository, shallow_clone, ref, theirs):
    assert Repository(shallow_clone.folder).commit(ref) == repository.git("rev-parse", theirs)


def test_the_default_base_is_where_the_branch_began(repository, shallow_clone):
    head = shallow_clone.git("rev-parse", "HEAD")
    assert Repository(shallow_clone.folder).merge_base(head) == repository.git("rev-parse", "main~1")


def test_a_pull_request_is_fetched_without_a_new_ref(repository, shallow_clone):
    refs = shallow_clone.git("show-ref")
    assert Repository(shallow_clone.folder).pull_request(7) == repository.git("rev-parse", "other")
    assert shallow_clone.git("show-ref") == refs
    with pytest.raises(UserError, match="no pull request 8"):
        Repository(shallow_clone.folder).pull_request(8)


def test_a_detached_head_has_a_default_base_too(repository, shallow_clone):
    shallow_clone.git("switch", "--quiet", "--detach")
    head = source.working_tree(shallow_clone.folder, shallow_clone.folder / "unused")
    assert Repository(shallow_clone.folder).merge_base(head.commit) == repository.git("rev-parse", "main~1")


def test_each_commit_gets_its_own_version_of_a_submodule(repository, tmp_path):
    library = Scratch.copy_of(tmp_path / "seed", tmp_path / "library")
    repository.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.folder, "inner")
    first, inner = repository.commit("Add a submodule"), Scratch(repository.folder / "inner")
    inner.edit({"file.txt": {"one": "two"}})
    inner.commit("Change")
    second = repository.commit("Update the submodule")
    inner.edit({"file.txt": {"two": "edited"}})
    sources = [source.at_commit(repository.folder, "it", commit) for commit in (first, second)]
    sources.append(source.working_tree(repository.folder, tmp_path / "snapshot"))
    found = [exported(each, tmp_path / str(at))["inner/file.txt"] for at, each in enumerate(sources)]
    assert found == ["one\n", "two\n", "edited\n"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_the_index_hides_is_measured(repository, tmp_path, flag):
    repository.git("update-index", flag, "file.txt")
    repository.edit({"file.txt": {"one": "two"}})
    assert exported(source.working_tree(repository.folder, tmp_path / "s"), tmp_path / "out") == {"file.txt": "two\n"}


def test_an_edit_in_a_submodule_that_git_ignores_is_measured(repository, tmp_path):
    library = Scratch.copy_of(tmp_path / "seed", tmp_path / "library")
    repository.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.folder, "inner")
    repository.git("config", "--file", ".gitmodules", "submodule.inner.ignore", "all")
    repository.commit("Add a submodule")
    assert source.working_tree(repository.folder, tmp_path / "clean").snapshot is None
    repository.edit({"inner/file.txt": {"one": "two"}})
    assert exported(source.working_tree(repository.folder, tmp_path / "s"), tmp_path / "o")["inner/file.txt"] == "two\n"


def test_line_ends_that_a_checkout_converts_are_no_edit(repository, tmp_path):
    (repository.folder / ".gitattributes").write_text("*.txt eol=crlf\n")
    (repository.folder / "file.txt").write_bytes(b"one\r\n")
    repository.commit("Convert line ends")
    assert source.working_tree(repository.folder, tmp_path / "s").snapshot is None


def test_a_commit_is_exported_with_its_own_attributes(repository, tmp_path):
    (repository.folder / "rows.csv").write_bytes(b"one\n")
    plain = repository.commit("Add rows")
    (repository.folder / ".gitattributes").write_text("*.csv eol=crlf\n")
    converted = repository.commit("Convert line ends")
    for commit, text in ((plain, b"one\n"), (converted, b"one\r\n")):
        source.at_commit(repository.folder, commit, commit).export(tmp_path / commit)
        assert (tmp_path / commit / "rows.csv").read_bytes() == text


def test_both_sides_get_what_a_sparse_checkout_leaves_out(repository, tmp_path):
    (repository.folder / "far").mkdir()
    (repository.folder / "far/away.txt").write_text("away")
    repository.commit("Add a folder")
    repository.git("sparse-checkout", "set", "near")
    assert source.working_tree(repository.folder, tmp_path / "clean").snapshot is None
    repository.edit({"file.txt": {"one": "two"}})
    files = exported(source.working_tree(repository.folder, tmp_path / "s"), tmp_path / "out")
    assert files == {"file.txt": "two\n", "far/away.txt": "away"}


@pytest.fixture
def into_a_release(repository):
    """Pull request 9 is for a release branch that has left main. Returns where it left that branch, and its head."""
    start = repository.git("rev-parse", repository.branch("release", {"file.txt": {"one": "release"}}))
    head = repository.git("commit-tree", "-p", start, "-m", "Mend a README", "release^{tree}")
    repository.git("update-ref", "refs/pull/9/head", head)
    repository.git(
        "update-ref", "refs/heads/release", repository.git("commit-tree", "-p", start, "-m", "On", "main^{tree}")
    )
    return start, head


def base_of_pull_request(clone, tmp_path):
    return sides.resolve(clone.folder, [Ref(), Ref(pull_request=9)], tmp_path)[0].commit


def test_a_pull_request_is_compared_with_its_own_target(repository, shallow_clone, into_a_release, tmp_path):
    start, head = into_a_release
    merge = repository.git("commit-tree", "-p", "release", "-p", head, "-m", "Merge", "release^{tree}")
    repository.git("update-ref", "refs/pull/9/merge", merge)
    assert base_of_pull_request(shallow_clone, tmp_path) == start


def test_without_a_trial_merge_gh_is_asked_and_then_the_user(
    repository, shallow_clone, into_a_release, tmp_path, monkeypatch
):
    start, head = into_a_release
    gh = tmp_path / "gh"
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    gh.write_text("#!/bin/sh\nexit 4\n")
    gh.chmod(0o755)
    with pytest.raises(UserError, match="Name it with --base"):
        base_of_pull_request(shallow_clone, tmp_path)
    gh.write_text(f"#!/bin/sh\necho {repository.git('rev-parse', 'release')} {head}\n")
    assert base_of_pull_request(shallow_clone, tmp_path) == start


def test_a_name_that_is_a_tag_and_a_branch_is_refused(repository, shallow_clone):
    repository.git("tag", "--annotate", "--message", "Release", "other", "main")
    for folder, ref in ((repository.folder, "other"), (repository.folder, "other~1"), (shallow_clone.folder, "other")):
        with pytest.raises(UserError, match="Write refs/tags/other or refs/heads/other"):
            Repository(folder).commit(ref)
    assert Repository(shallow_clone.folder).commit("refs/tags/other") == repository.git("rev-parse", "main")
    repository.git("tag", "--annotate", "--message", "Release", "feature", "refs/heads/feature")
    assert Repository(repository.folder).commit("feature") == repository.git("rev-parse", "refs/heads/feature")


def test_the_last_attempt_is_the_latest_working_tree_with_other_files(repository, tmp_path):
    scratches = (tmp_path / str(number) for number in range(9))

    def base_after(text, name="last"):
        (repository.folder / "file.txt").write_text(text)
        (scratch := next(scratches)).mkdir()
        base, _ = sides.resolve(repository.folder, [Ref(name), Ref()], scratch)
        shutil.rmtree(scratch)
        base.export(scratch)
        return (scratch / "file.txt").read_text()

    with pytest.raises(UserError, match="no earlier comparison"):
        base_after("first")
    committed = base_after("first", "main")
    assert [base_after(text) for text in ("second", "second", "third")] == ["first", "first", "second"]
    repository.git("tag", "last")
    assert base_after("fourth") == committed
