"""The pipeline that `init --ci gitlab` writes, played job by job."""

import os
import subprocess

import yaml

from benchwhy.store import run_store
from dev.scratch import report_in


def test_a_merge_request_is_planned_measured_judged_and_commented(benchwhy, command, api, installed):
    assert benchwhy(command, "init", "--ci", "gitlab").status == 0
    command.commit("Adopt benchwhy")
    folder = command.folder
    assert yaml.safe_load((folder / ".gitlab-ci.yml").read_text()) == {
        "include": [{"local": ".gitlab/benchwhy/benchwhy.yml"}]
    }
    jobs = {
        name: job
        for file in folder.glob(".gitlab/benchwhy/*")
        for name, job in yaml.safe_load(file.read_text()).items()
    }
    env = os.environ | installed | {"GITLAB_CI": "true", "CI_PROJECT_URL": "https://gitlab.example/team/project"}
    env |= {
        name: value.replace("$CI_PROJECT_DIR", str(folder)) for name, value in jobs[".benchwhy"]["variables"].items()
    }
    env |= {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": command.git("rev-parse", "main^"),
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "target",
        "CI_PROJECT_ID": "1",
    }
    command.git("remote", "add", "origin", folder)
    command.branch("target", {"benchwhy.toml": {"[harness]": "threshold = 10\n[harness]"}})

    def play(name, head, **variables):
        """Run a job's script, with the flags but without the installation that come before it."""
        script = "\n".join([jobs[".benchwhy"]["before_script"][1], *jobs[f"benchwhy-{name}"]["script"]])
        variables["CI_COMMIT_SHA"] = command.git("rev-parse", head)
        return subprocess.call(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=env | variables)

    def planned(head):
        subprocess.run(["rm", "-rf", folder / ".benchwhy"], check=True)
        assert play("plan", head) == 0
        return yaml.safe_load((folder / ".benchwhy/workers.yml").read_text())["benchwhy-measure"]

    assert planned("main^") == {"rules": [{"when": "never"}]}
    assert play("verdict", "main^") == 0
    assert planned("slower") == {"parallel": 1}
    # The measuring jobs keep to the commit that the plan took.
    target = command.git("rev-parse", "target")
    command.git("branch", "--force", "target", "main")
    assert play("measure", "slower", CI_NODE_INDEX="1", CI_NODE_TOTAL="1") == 0
    assert play("verdict", "slower", CI_MERGE_REQUEST_LABELS="not-benchwhy-accept") == 3
    run = run_store.load(folder / ".benchwhy/report")
    assert (run.settings_from, run.cases[0].allocation.threshold) == (target, 0.1)
    api.add_pipeline(folder)
    api.set_labels(7, ["bug", "benchwhy-accept"])
    (folder / ".benchwhy/report").rename(folder / ".benchwhy/refused")
    assert play("verdict", "slower", BENCHWHY_GITLAB_TOKEN="person") == 0
    assert report_in(folder / ".benchwhy/report")["accepted"] is True
    for _ in range(2):
        assert play("comment", "slower", BENCHWHY_GITLAB_TOKEN="person") == 0
    [comment] = api.comments[7]
    assert "2 slower" in comment["body"]
