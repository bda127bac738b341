"""What a build takes from the user's Maven repository, and what it leaves there. Maven and Gradle are real."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

from benchwhy.builds.maven import local_repository
from benchwhy.builds.tools import maven
from tests.support import projects
from tests.support.toolchains import need_programs, with_maven

_PROJECT = "<project><modelVersion>4.0.0</modelVersion>{}</project>"
_DATA = "<groupId>org.example.data</groupId><artifactId>data</artifactId><version>{}</version>"
_INSTALL = "org.apache.maven.plugins:maven-install-plugin:3.1.2:install-file"
_COPY = f"{maven.DEPENDENCY_PLUGIN}:copy-dependencies"


@pytest.fixture
def users(tmp_path, monkeypatch):
    """A repository that stands for the user's. Its files are new, so that no test can write to the real ones."""
    folder = tmp_path / "m2"
    shutil.copytree(local_repository.user_repository(tmp_path), folder)
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={folder} {os.environ['MAVEN_OPTS']}")
    return folder


def publish(repository, version, text):
    folder = repository / "org/example/data/data" / version
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"data-{version}.pom").write_text(_PROJECT.format(_DATA.format(version)))
    with zipfile.ZipFile(folder / f"data-{version}.jar", "w") as jar:
        jar.writestr("data.txt", text)
    return folder / f"data-{version}.jar"


def data_in(jar):
    with zipfile.ZipFile(jar) as archive:
        return archive.read("data.txt").decode()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def use_command(repository, command):
    (repository.folder / "benchwhy.toml").write_text(f"[build]\ncommand = '{command}'\n[harness]\ncommand = 'true'\n")


def built(benchwhy, project, **options):
    done = benchwhy(project, "build", **options)
    assert done.status == 0, done.err
    return Path(done.out.strip())


def test_a_shaded_snapshot_is_reused_until_it_is_replaced(benchwhy, users, tmp_path):
    project = projects.make("classifier", tmp_path / "project")
    dependency = f"<dependency>{_DATA.format('1-SNAPSHOT')}</dependency>"
    project.edit({"pom.xml": {"<dependencies>": f"<dependencies>{dependency}"}})
    publish(users, "1-SNAPSHOT", "old")
    first = built(benchwhy, project)
    assert data_in(first) == "old"
    assert built(benchwhy, project) == first
    publish(users, "1-SNAPSHOT", "newer")
    assert data_in(built(benchwhy, project)) == "newer"


def test_a_range_gets_a_version_that_was_published_since(benchwhy, users, repository, tmp_path):
    remote = tmp_path / "remote"
    (repository.folder / "pom.xml").write_text(
        _PROJECT.format(
            "<groupId>org.example</groupId><artifactId>user</artifactId><version>1</version>"
            f"<dependencies><dependency>{_DATA.format('[1,9)')}</dependency></dependencies>"
            f"<repositories><repository><id>team</id><url>{remote.as_uri()}</url></repository></repositories>"
        )
    )
    use_command(repository, f"mvn -B -q {_COPY} -Dmdep.stripVersion -DoutputDirectory=.")
    for version in ("1", "2"):
        versions = f"<versioning><versions><version>{version}</version></versions></versioning>"
        (publish(remote, version, version).parents[1] / "maven-metadata.xml").write_text(
            f"<metadata>{versions}</metadata>"
        )
        assert data_in(built(benchwhy, repository) / "data.jar") == version
        assert data_in(users / f"org/example/data/data/{version}/data-{version}.jar") == version


@pytest.mark.parametrize(("version", "prefix"), [(None, ""), ("3.9.11", "installed"), ("4.0.0-rc-5", "installed")])
def test_an_install_reads_the_users_artifact_and_leaves_it_alone(
    benchwhy, repository, tmp_path, request, version, prefix
):
    env = {"PATH": with_maven(version, tmp_path)} if version else {}
    users = request.getfixturevalue("users")
    publish(users / prefix, "1", "the user's")
    shutil.copy(publish(tmp_path / "vendor", "1", "vendored"), repository.folder / "vendored.jar")
    split = "-Daether.enhancedLocalRepository.split -Daether.lrm.enhanced.split" if prefix else ""
    copy = f"mvn -B -q {split} {maven.DEPENDENCY_PLUGIN}:copy -Dartifact=org.example.data:data:1 -DoutputDirectory="
    install = f"{_INSTALL} -Dfile=vendored.jar -DgroupId=org.example.data -DartifactId=data -Dversion=1 -Dpackaging=jar"
    use_command(repository, f"{copy}before && mvn -B -q {split} {install} && {copy}after")
    before = contents(users)
    tree = built(benchwhy, repository, env=env)
    assert [data_in(tree / f"{name}/data-1.jar") for name in ("before", "after")] == ["the user's", "vendored"]
    after = contents(users)
    assert [file for file in before if after.get(file) != before[file]] == []
    assert [file for file in after.keys() - before.keys() if "org/example" in str(file)] == []


def test_gradle_reads_the_users_artifact_and_publishes_elsewhere(benchwhy, repository, tmp_path):
    need_programs("gradle")
    users = tmp_path / "m2"
    jar = publish(users, "1", "the user's")
    (jar.parents[1] / "maven-metadata-local.xml").write_text("<metadata/>")
    (repository.folder / "settings.gradle").write_text("rootProject.name = 'data'\n")
    (repository.folder / "build.gradle").write_text(
        "plugins { id 'java'; id 'maven-publish' }\ngroup = 'org.example.data'\nversion = '1'\n"
        "publishing { publications { all(MavenPublication) { from components.java } } }\n"
        "repositories { mavenLocal() }\n"
        "tasks.register('take', Copy) { from new File(repositories[0].url); include '**/*.jar'; into 'taken' }\n"
    )
    use_command(repository, "gradle -q take publishToMavenLocal")
    choice = f"-Dmaven.repo.local={users}"
    tree = built(benchwhy, repository, env={"MAVEN_OPTS": choice, "GRADLE_OPTS": choice})
    assert data_in(tree / "taken" / jar.relative_to(users)) == "the user's"
    assert data_in(jar) == "the user's"


@pytest.mark.nightly
def test_gradle_builds_a_snapshot_again_and_reuses_releases(benchwhy, tmp_path):
    need_programs("gradle")
    project = projects.make("gradle-plugin", tmp_path / "project")
    assert built(benchwhy, project) == built(benchwhy, project)
    with (project.folder / "bench/build.gradle").open("a") as script:
        print(f"repositories {{ maven {{ url = '{(tmp_path / 'remote').as_uri()}' }} }}", file=script)
        print("dependencies { jmh 'org.example.data:data:1-SNAPSHOT' }", file=script)
    publish(tmp_path / "remote", "1-SNAPSHOT", "old")
    assert built(benchwhy, project) != built(benchwhy, project)
