"""Fetching ASM on a machine that has only sbt."""

import shutil

import pytest

from benchwhy.builds import artifacts
from benchwhy.config import settings
from dev.scratch import ROOT
from tests.support.toolchains import need_programs


@pytest.mark.live
def test_sbt_fetches_asm_where_there_is_no_maven_or_gradle(tmp_path, monkeypatch):
    need_programs("sbt")
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **rest: None if name in {"mvn", "gradle"} else which(name, **rest)
    )
    [properties] = ROOT.glob("examples/*/project/build.properties")
    jars = artifacts.fetch_asm(tmp_path, settings.open_project(properties.parents[1]))
    assert [jar.name for jar in jars] == [f"{name}-{artifacts.ASM_VERSION}.jar" for name in ("asm", "asm-tree")]
    assert sorted(tmp_path.iterdir()) == sorted(jars)
