"""The workflow files, from templates/. Their delimiters are [[ ]] and [% %], since GitHub's expressions use Jinja's."""

import json
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jinja2

from benchwhy.git import repositories
from benchwhy.profiler.profile_job import MODES

SYSTEMS = ("github", "gitlab")
ACTION = ".github/actions/benchwhy"
GITLAB_FILE = Path(".gitlab/benchwhy/benchwhy.yml")
# For the builds and the installation, beside a job's budget.
_MARGIN_MINUTES = 105
_PINS = {
    "checkout": "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    "setup_java": "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0",
    "setup_python": "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    "setup_sbt": "sbt/setup-sbt@6444f4c8111de4b9059c3975def104b03cfaa5f0 # v1.5.2",
    "cache_action": "actions/cache/VERB@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5",
    "upload": "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
    "download": "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
}


@dataclass(frozen=True)
class Wanted:
    """Which files to write: the check for a CI system, and what else was asked for."""

    system: str = "github"
    is_advisory: bool = False
    has_nightly: bool = False
    has_diagnostics: bool = False


@dataclass(frozen=True)
class Setup:
    """The templates' variables. pip installs benchwhy from `source`. `project` and `action` are repository folders.

    `tools` are the project's build tools, and `image` is the container in which GitLab runs them.
    """

    source: str = ""
    project: str = "."
    java: str = "17"
    build_java: str = ""
    tools: list[str] = field(default_factory=list)
    budget_minutes: int = 15
    nightly_shards: int = 1
    has_submodules: bool = False
    image: str = "maven:3-eclipse-temurin-17"
    action: str = ACTION


def render(setup: Setup, wanted: Wanted) -> dict[Path, str]:
    """Return the text of each of a CI system's files, by its path in the repository."""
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
    environment.globals |= {**_PINS, **asdict(setup), **asdict(wanted), "modes": MODES, "uses": f"./{setup.action}"}
    environment.globals["timeout_minutes"] = setup.budget_minutes + _MARGIN_MINUTES
    templates = {path: f"{wanted.system}/{name}.yml.jinja" for name, path in _paths(setup, wanted).items()}
    return {path: environment.get_template(template).render() for path, template in templates.items()}


def settings_file(setup: Setup, system: str) -> Path:
    """Return the file that has the JDK and the source, and on which the others rely."""
    return GITLAB_FILE.with_name("common.yml") if system == "gitlab" else Path(setup.action, "action.yml")


def _paths(setup: Setup, wanted: Wanted) -> dict[str, Path]:
    """Return the path of each wanted file, by the name of its template."""
    shared = settings_file(setup, wanted.system)
    extras = {"scheduled": wanted.has_nightly, "diagnostics": wanted.has_diagnostics}
    names = [name for name, is_wanted in extras.items() if is_wanted]
    if wanted.system == "gitlab":
        others = {name: GITLAB_FILE.with_name(f"{name}.yml") for name in (GITLAB_FILE.stem, "comparison", *names)}
    else:
        others = {name: Path(f".github/workflows/benchwhy-{name}.yml") for name in ("pull-request", "comment", *names)}
    return {shared.stem: shared, **others}


def own_source() -> str:
    """Return how pip can get this very benchwhy, if it came from a repository over HTTPS (PEP 610)."""
    origin = json.loads(metadata.distribution("benchwhy").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    folder = Path(unquote(urlsplit(url).path))
    clone = repositories.containing(folder) if "dir_info" in origin and folder.is_dir() else None
    if clone and clone.root == folder.resolve():
        url, commit = clone.ask("remote", "get-url", "origin") or "", clone.local("refs/remotes/origin/HEAD")
    # A URL with a user in it may hold a token.
    return f"git+{url}@{commit}" if commit and url.startswith("https://") and "@" not in url else ""
