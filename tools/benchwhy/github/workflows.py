"""The workflow files, from templates/. Their delimiters are [[ ]] and [% %], since GitHub's expressions use Jinja's."""

import json
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jinja2

from benchwhy.git import repositories
from benchwhy.profiler.profile_job import MODES

ACTION = ".github/actions/benchwhy"
_WORKFLOWS = ("scheduled", "pull-request", "diagnostics")
_PINS = {
    "checkout": "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    "setup_java": "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0",
    "setup_python": "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    "upload": "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
    "download": "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
}


@dataclass(frozen=True)
class Setup:
    """The templates' variables. pip installs benchwhy from `source`. `project` and `action` are repository folders."""

    source: str = ""
    project: str = "."
    is_jmh: bool = True
    build_java: str = ""
    action: str = ACTION


def render(setup: Setup) -> dict[Path, str]:
    """Return the text of each file, by its path in the repository."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        block_start_string="[%",
        block_end_string="%]",
        variable_start_string="[[",
        variable_end_string="]]",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = json.dumps
    environment.globals |= {**_PINS, **asdict(setup), "modes": MODES, "uses": f"./{setup.action}"}
    paths = {"action": Path(setup.action, "action.yml")}
    paths |= {name: Path(f".github/workflows/benchwhy-{name}.yml") for name in _WORKFLOWS}
    return {path: environment.get_template(f"{name}.yml.jinja").render() for name, path in paths.items()}


def own_source() -> str:
    """Return how pip can get this very benchwhy, if it came from a repository that others can reach (PEP 610)."""
    origin = json.loads(metadata.distribution("benchwhy").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    folder = Path(unquote(urlsplit(url).path))
    clone = repositories.containing(folder) if "dir_info" in origin and folder.is_dir() else None
    if clone and clone.root == folder.resolve():
        url, commit = clone.ask("remote", "get-url", "origin") or "", clone.local("refs/remotes/origin/HEAD")
    # A URL with a user in it may hold a token.
    return f"git+{url}@{commit}" if commit and url.startswith("https://") and "@" not in url else ""
