import os
import sys

import pytest

from tests.support import api_server

# The workflows measure for as long as it takes. A project's settings cannot shorten a warm-up, so this does.
_COMMAND = """#!/bin/sh
eval "flags=\\$FLAGS_$1"
exec "{python}" -m benchwhy "$@" $flags
"""


@pytest.fixture
def api():
    return api_server.Api()


@pytest.fixture
def installed(api, tmp_path):
    """The variables of a runner that has benchwhy and reaches the API. FLAGS_compare adds flags to that task."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/benchwhy").write_text(_COMMAND.format(python=sys.executable))
    (tmp_path / "bin/benchwhy").chmod(0o755)
    with api_server.serving(api) as env:
        yield env | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
