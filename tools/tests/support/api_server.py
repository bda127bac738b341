"""The few answers of GitHub's and GitLab's APIs that the workflows ask for, from a server of the test's own."""

import json
import re
import socketserver
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

BOT, PERSON = {"id": 1, "type": "Bot"}, {"id": 2, "type": "User"}


class Api:
    """One repository. The token `person` is a user's, and any other is a workflow's."""

    def __init__(self):
        self.pulls, self.comments, self.artifacts = {}, {}, []

    def answer(self, method, url, token, body):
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


@contextmanager
def serving(api):
    """Yield the variables that lead gh, through a socket file, and GitLab's client, on loopback, to an API."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            token = self.headers.get("Authorization") or self.headers.get("PRIVATE-TOKEN")
            status, answer = api.answer(self.command, self.path, token, body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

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
