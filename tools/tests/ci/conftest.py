import os
import sys

import pytest

from tests.support import api_server
from tests.support.github_runner import GitHub
from tests.support.github_team import Team
from tests.support.gitlab_runner import GitLab
from tests.support.toolchains import need_programs

# A runner's Python. In its virtual environments pip does nothing, and benchwhy is the one under test.
_PYTHON = """#!/bin/sh
if [ "$3" = venv ]; then
  mkdir -p "$4/bin"
  printf '#!/bin/sh\\n' > "$4/bin/python"
  printf '#!/bin/sh\\nexec "%s" -m benchwhy "$@"\\n' "{python}" > "$4/bin/benchwhy"
  chmod +x "$4/bin/python" "$4/bin/benchwhy"
fi
"""


@pytest.fixture
def api():
    return api_server.Api()


@pytest.fixture
def installed(api, tmp_path):
    """The variables of a runner that installs benchwhy at once, and reaches the API."""
    (tmp_path / "bin").mkdir()
    for name in ("python3", *(f"python3.{minor}" for minor in range(11, 15))):
        (tmp_path / "bin" / name).write_text(_PYTHON.format(python=sys.executable))
        (tmp_path / "bin" / name).chmod(0o755)
    with api_server.serving(api) as env:
        yield env | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}


@pytest.fixture
def team(benchwhy, api, installed, tmp_path):
    need_programs("gh")
    return lambda clone: Team(clone, GitHub(tmp_path / "origin.git", tmp_path / "runs", api, installed), benchwhy)


@pytest.fixture
def adopted(team, command):
    """A project with the check on main, whose benchmarks are two small programs."""
    made = team(command)
    made.adopt()
    made.push("main")
    return made


@pytest.fixture
def gitlab(command, installed, tmp_path):
    return GitLab(command, tmp_path / "jobs", installed)
