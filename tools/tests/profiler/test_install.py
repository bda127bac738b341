"""Installing async-profiler: the release from a loopback server, and the makers' jars through real Maven."""

import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchwhy.builds import artifacts
from benchwhy.config import settings
from benchwhy.model.errors import UserError
from benchwhy.profiler import distribution, install
from benchwhy.system import download

FILES = {"release/lib/libasyncProfiler.so": b"library", "release/bin/jfrconv": b"converter"}
ARCHIVE = "async-profiler-4.5-linux-x64.tar.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        fault = server.faults.pop(0) if server.faults else 200
        self.send_response(200 if fault == "cut" else fault)
        self.send_header("Location", "/moved")
        self.send_header("Content-Length", str(len(server.body)))
        self.end_headers()
        self.wfile.write(server.body[:20] if fault == "cut" else server.body)

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.paths, self.faults = f"http://127.0.0.1:{self.server_port}", [], []
        self._monkeypatch = monkeypatch
        self.offer(FILES)

    def offer(self, files):
        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w:gz") as archive:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        self.body = data.getvalue()
        self._monkeypatch.setitem(artifacts.SHA256, ARCHIVE, hashlib.sha256(self.body).hexdigest())


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCHWHY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(distribution, "archive_name", lambda: ARCHIVE)
    with Mirror(monkeypatch) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def obtain(mirror, tmp_path):
    return lambda source="release", url=mirror.url: install.obtain(settings.open_project(tmp_path), source, url)


def left_behind(tmp_path):
    return [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]


@pytest.mark.parametrize("faults", [[], [302], [503, 503], ["cut"], [302, "cut", 429]], ids=str)
def test_a_passing_fault_is_overcome(mirror, obtain, faults):
    mirror.faults = list(faults)
    found = obtain()
    assert (found.library.read_bytes(), found.converter.read_bytes()) == (b"library", b"converter")
    assert (len(mirror.paths), mirror.paths[0]) == (len(faults) + 1, f"/{ARCHIVE}")


@pytest.mark.parametrize(
    ("fault", "requests", "message"),
    [(503, 4, "answered 503"), (404, 1, "answered 404"), ("cut", 4, "Cannot download")],
)
def test_a_lasting_fault_is_named(mirror, obtain, tmp_path, fault, requests, message):
    mirror.faults = [fault] * 9
    with pytest.raises(UserError, match=message):
        obtain()
    assert (len(mirror.paths), left_behind(tmp_path)) == (requests, [])


def test_a_wrong_hash_is_final(mirror, obtain, tmp_path):
    mirror.body += b"!"
    with pytest.raises(UserError, match="Checksum mismatch"):
        obtain()
    assert (len(mirror.paths), left_behind(tmp_path)) == (1, [])


@pytest.mark.parametrize("name", ["../../escaped", "{}/escaped"])
def test_an_entry_that_escapes_its_folder_is_not_written(mirror, obtain, tmp_path, name):
    mirror.offer({**FILES, name.format(tmp_path): b"x"})
    assert obtain().library.read_bytes() == b"library"
    assert list(tmp_path.rglob("escaped")) == []


def test_two_installs_at_once_download_once(mirror, obtain):
    with ThreadPoolExecutor(2) as pool:
        libraries = list(pool.map(lambda _: obtain().library.read_bytes(), range(2)))
    assert (libraries, len(mirror.paths)) == ([b"library"] * 2, 1)


def test_the_proxy_variable_is_used(mirror, obtain, monkeypatch):
    monkeypatch.setenv("http_proxy", mirror.url)
    obtain(url="http://mirror.invalid/files/")
    assert mirror.paths == [f"http://mirror.invalid/files/{ARCHIVE}"]


def test_a_mirrors_password_is_not_shown(mirror, obtain):
    mirror.faults = [401]
    with pytest.raises(UserError, match="401") as caught:
        obtain(url=mirror.url.replace("//", "//me:secret@"))
    assert "secret" not in str(caught.value)


@pytest.mark.usefixtures("git_and_sh")
def test_auto_turns_to_the_release_when_maven_fails(obtain, monkeypatch):
    monkeypatch.setattr(artifacts, "find_maven", lambda _: "false")
    assert obtain("auto").library.read_bytes() == b"library"


def test_auto_takes_the_users_own_copy_first(mirror, obtain, monkeypatch, tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    monkeypatch.setenv("ASYNC_PROFILER_HOME", str(tmp_path / "release"))
    assert (obtain("auto").converter, mirror.paths) == (tmp_path / "release/bin/jfrconv", [])


@pytest.mark.live
def test_a_wrong_hash_from_maven_does_not_lead_to_the_release(mirror, obtain, monkeypatch, tmp_path):
    monkeypatch.setitem(artifacts.SHA256, "async-profiler-4.5.jar", "0" * 64)
    with pytest.raises(UserError, match="Checksum mismatch"):
        obtain("auto")
    assert (mirror.paths, left_behind(tmp_path)) == ([], [])
