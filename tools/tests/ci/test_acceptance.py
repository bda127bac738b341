"""What `report` lets pass: accepted cases, the report behind a label, and an undecided run."""

import pytest
from msgspec.structs import replace

from benchwhy.ci import accepted_report
from benchwhy.model.run import AcceptedCase, Shard
from benchwhy.runner import accepted_cases
from benchwhy.store import run_store
from tests.support import synthetic
from tests.support.toolchains import need_programs

_BRANCH = {"head_branch": "topic", "head_repository_id": 2}


def run_with(*slower):
    cases = [synthetic.case(name, synthetic.around(0.2 if name in slower else 0)) for name in ("A.run", "B.run")]
    return synthetic.run(*cases)


def stored(run, folder):
    run_store.save(folder, run)
    return folder


def names(case_ids):
    return [case.benchmark.removeprefix("a.b.") for case in case_ids or []]


def test_an_accepted_case_is_known_on_another_worker_and_not_on_another_jdk():
    later = run_with("A.run", "B.run")
    later.sides += [replace(side, java=java) for java in ("17.0.16", "21.0.1") for side in later.sides]
    later.cases = [synthetic.changed(later.cases[0], sides=sides) for sides in ([2, 3], [4, 5])]
    assert accepted_cases.among(later, run_with("A.run")) == [AcceptedCase.of(later.cases[0].spec)]


def test_report_stores_the_accepted_cases_and_carries_over_no_others(benchwhy, tmp_path):
    first = stored(run_with("A.run"), tmp_path / "first")
    later = stored(run_with("A.run", "B.run"), tmp_path / "later")
    assert benchwhy(tmp_path, "report", "--input", first, "--accept").status == 0
    assert names(run_store.load(first).accepted_cases) == ["A.run"]
    carried = benchwhy(tmp_path, "report", "--input", later, "--accept-from", first)
    assert names(run_store.load(later).accepted_cases) == ["A.run"]
    assert benchwhy(tmp_path, "report", "--input", first).status == 3
    assert not run_store.load(first).accepted
    assert benchwhy(tmp_path, "report", "--input", later, "--accept-from", tmp_path / "none").status == 2
    assert "Give one of them" in benchwhy(tmp_path, "report", "--input", later, "--accept", "--accept-label", "1").err
    assert carried.status == 3


def test_allow_undecided_is_stored_for_merged_shards_and_stays(benchwhy, tmp_path):
    for number in (1, 2):
        case = synthetic.case(f"Noisy.run{number}", synthetic.around(0.3, 0.4, count=4))
        stored(synthetic.run(case, shard=Shard(number, 2)), tmp_path / f"shards/{number}")
    merged = benchwhy(tmp_path, "report", "--input", "shards", "--allow-undecided", output=tmp_path / "merged")
    assert merged.status == 0
    assert benchwhy(tmp_path, "report", "--input", merged.folder).status == 0
    assert run_store.load(merged.folder).gate.allows_undecided
    alone = stored(synthetic.run(case), tmp_path / "alone")
    assert benchwhy(tmp_path, "report", "--input", alone, "--allow-undecided").status == 0
    assert run_store.load(alone).gate.allows_undecided


class Host:
    """Pull request 7 on GitHub or GitLab."""

    def __init__(self, name, api, folder):
        self.name, self.api, self._folder = name, api, folder
        api.pulls[7] = {"number": 7, "labels": [], "head": {"ref": "topic", "sha": "0" * 40, "repo": {"id": 2}}}

    def report(self, *slower, branch=_BRANCH):
        folder = self._folder / str(len(self.api.archives))
        if self.name == "github":
            stored(run_with(*slower), folder / "pull-7")
            self.api.add_artifact("benchwhy-report-7", folder, branch)
        else:
            stored(run_with(*slower), folder / ".benchwhy/report")
            self.api.add_pipeline(folder)

    def label(self, *, given=True):
        self.api.set_labels(7, [accepted_report.LABEL] if given else [])

    def accepted(self):
        run = accepted_report.find(7)
        return run and names(accepted_cases.among(run, run))


@pytest.fixture(params=["github", "gitlab"])
def host(request, api, installed, tmp_path, monkeypatch):
    if request.param == "github":
        need_programs("gh")
        variables = {"GH_TOKEN": "workflow"}
    else:
        variables = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_PROJECT_ID": "1", "BENCHWHY_GITLAB_TOKEN": "person"}
    for name, value in (installed | variables).items():
        monkeypatch.setenv(name, value)
    return Host(request.param, api, tmp_path)


@pytest.mark.live
def test_a_label_accepts_the_last_report_from_before_it_was_last_given(host):
    host.report("B.run")
    host.report("A.run")
    assert host.accepted() is None
    host.label()
    host.report("A.run", "B.run")
    assert host.accepted() == ["A.run"]
    host.label(given=False)
    assert host.accepted() is None
    host.label()
    assert host.accepted() == ["A.run", "B.run"]


@pytest.mark.live
def test_a_label_accepts_nothing_if_its_report_cannot_be_had(host, capsys, monkeypatch):
    host.label()
    host.report("A.run")
    assert host.accepted() is None
    assert "take the label off and give it again" in capsys.readouterr().err

    host.label(given=False)
    host.label()
    [number] = host.api.archives
    host.api.archives[number] = b"PK\x03\x04\x00"
    assert host.accepted() is None
    assert "damaged" in capsys.readouterr().err
    del host.api.archives[number]
    assert host.accepted() is None
    capsys.readouterr()

    monkeypatch.setenv("GH_TOKEN" if host.name == "github" else "BENCHWHY_GITLAB_TOKEN", "revoked")
    assert host.accepted() is None
    assert "cannot be checked" in capsys.readouterr().err


@pytest.mark.live
@pytest.mark.parametrize("host", ["github"], indirect=True)
def test_another_branchs_report_and_an_expired_one_accept_nothing(host):
    host.report("A.run")
    host.report("B.run", branch=_BRANCH | {"head_repository_id": 3})
    host.label()
    assert host.accepted() == ["A.run"]
    host.api.artifacts[0]["expired"] = True
    assert host.accepted() is None


@pytest.mark.parametrize("host", ["gitlab"], indirect=True)
def test_gitlabs_token_is_missed_only_with_the_label(host, capsys, monkeypatch):
    monkeypatch.delenv("BENCHWHY_GITLAB_TOKEN")
    assert host.accepted() is None
    assert not capsys.readouterr().err
    monkeypatch.setenv("CI_MERGE_REQUEST_LABELS", f"bug,{accepted_report.LABEL}")
    assert host.accepted() is None
    assert "BENCHWHY_GITLAB_TOKEN" in capsys.readouterr().err
