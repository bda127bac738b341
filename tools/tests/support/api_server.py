"""The few answers of GitHub's and GitLab's APIs that the workflows ask for, from a server of the test's own."""

import io
import json
import re
import socketserver
import tempfile
import threading
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

BOT, PERSON = {"id": 1, "type": "Bot"}, {"id": 2, "type": "User"}


class Api:
    """One repository. The token `person` is a user's, and any other is a workflow's."""

    def __init__(self):
        self.pulls, self.comments, self.artifacts = {}, {}, []
        # Each pull request's changes of labels, GitLab's pipelines, and the zip file of each artifact or job.
        self.label_events, self.pipelines, self.archives = {}, [], {}
        self._seconds = count(1_800_000_000)

    def now(self):
        """Return a time that is later than any before."""
        return datetime.fromtimestamp(next(self._seconds), UTC).strftime("%FT%TZ")

    def set_labels(self, number, names):
        """Give and take labels, and record that in the words of both APIs."""
        pull = self.pulls.setdefault(number, {})
        old = {label["name"] for label in pull.get("labels", [])}
        events = self.label_events.setdefault(number, [])
        for name in sorted(old ^ set(names)):
            event, action = ("unlabeled", "remove") if name in old else ("labeled", "add")
            change = {"event": event, "action": action, "label": {"name": name}}
            events.append({"id": len(events), "created_at": self.now(), **change})
        pull["labels"] = [{"name": name} for name in names]

    def add_artifact(self, name, folder, workflow_run):
        """Store a folder as GitHub does, whose later artifacts need not have higher numbers."""
        number = 1000 - len(self.artifacts)
        self.archives[number] = _zipped(folder, folder)
        self.artifacts.append(
            {"id": number, "name": name, "expired": False, "created_at": self.now(), "workflow_run": workflow_run}
        )

    def add_pipeline(self, checkout):
        """Store a finished pipeline of GitLab, with the report in a checkout. Its child and job share its number."""
        number = len(self.pipelines) + 1
        self.archives[number] = _zipped(checkout / ".benchwhy/report", checkout)
        self.pipelines.append({"id": number, "project_id": 1, "created_at": self.now()})

    def _earlier_work(self, path):
        if match := re.search(r"/(\d+)/(events|resource_label_events)$", path):
            return 200, self.label_events.get(int(match[1]), [])
        if match := re.search(r"/(\d+)/(zip|artifacts)$", path):
            archive = self.archives.get(int(match[1]))
            return (200, archive) if archive else (404, {"message": "Not Found"})
        if path.endswith("/pipelines"):
            return 200, self.pipelines
        if match := re.search(r"/pipelines/(\d+)/bridges$", path):
            return 200, [{"name": "benchwhy", "downstream_pipeline": {"id": int(match[1])}}]
        if match := re.search(r"/pipelines/(\d+)/jobs$", path):
            ended = self.pipelines[int(match[1]) - 1]["created_at"]
            return 200, [{"id": int(match[1]), "name": "benchwhy-verdict", "status": "failed", "finished_at": ended}]
        return None

    def answer(self, method, url, token, body):
        if "revoked" in token:
            return 401, {"message": "Bad credentials"}
        return self._earlier_work(urlsplit(url).path) or self._pulls_and_comments(method, url, token, body)

    def _pulls_and_comments(self, method, url, token, body):
        path, query, author = urlsplit(url).path, parse_qs(urlsplit(url).query), PERSON if "person" in token else BOT
        if path.endswith("/user"):
            return (200, PERSON) if author is PERSON else (403, {"message": "Resource not accessible by integration"})
        if match := re.search(r"/pulls(?:/(\d+))?$", path):
            return 200, self.pulls[int(match[1])] if match[1] else list(self.pulls.values())
        if path.endswith("/actions/artifacts"):
            return 200, {"artifacts": [each for each in self.artifacts if [each["name"]] == query["name"]]}
        if match := re.search(r"/(\d+)/(comments|notes)$", path):
            comments = self.comments.setdefault(int(match[1]), [])
            if method == "POST":
                number = 100 + sum(map(len, self.comments.values()))
                comments.append({"id": number, "user": author, "author": author, **body})
            return 200, comments
        number = int(path.rpartition("/")[2])
        [comment] = [each for comments in self.comments.values() for each in comments if each["id"] == number]
        comment.update(body if comment["user"] == author else {})
        return 200 if comment["user"] == author else 403, comment


def _zipped(folder, root):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in Path(folder).rglob("*"):
            archive.write(file, file.relative_to(root))
    return content.getvalue()


@contextmanager
def serving(api):
    """Yield the variables that lead gh, through a socket file, and GitLab's client, on loopback, to an API."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            token = self.headers.get("Authorization") or self.headers.get("PRIVATE-TOKEN")
            status, answer = api.answer(self.command, self.path, token, body)
            self.send_response(status)
            is_archive = isinstance(answer, bytes)
            self.send_header("Content-Type", "application/zip" if is_archive else "application/json")
            self.end_headers()
            self.wfile.write(answer if is_archive else json.dumps(answer).encode())

        do_GET = do_POST = do_PATCH = do_PUT = respond  # noqa: N815

        def log_message(self, *_):
            pass

    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "config.yml").write_text(f"version: 1\nhttp_unix_socket: {folder}/api\n")
        servers = [socketserver.UnixStreamServer(f"{folder}/api", Handler), HTTPServer(("127.0.0.1", 0), Handler)]
        for server in servers:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        env = {
            "GH_CONFIG_DIR": folder,
            "GH_REPO": "team/project",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "false",
        }
        yield env | {"CI_API_V4_URL": f"http://127.0.0.1:{servers[1].server_port}/api/v4", "NO_PROXY": "127.0.0.1"}
        for server in servers:
            server.shutdown()
            server.server_close()
