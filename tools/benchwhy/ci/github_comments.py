"""The one comment on a GitHub pull request, written through gh."""

from benchwhy.model.errors import UserError
from benchwhy.system import cache, processes

_ISSUES = "repos/{owner}/{repo}/issues"


def put(number: int, marker: str, text: str) -> bool:
    """Write the comment that begins with a marker, and tell whether it was there before."""
    # Anyone could begin a comment with the marker. The token of a workflow or of an app is no user, and posts as a bot.
    user = _gh("user", "--jq", ".id")
    author = f".user.id == {int(user.out)}" if user.status == 0 else '.user.type == "Bot"'
    query = f'.[] | select({author} and (.body | startswith("{marker}"))) | .id'
    ids = _api(f"{_ISSUES}/{number}/comments", "--paginate", "--jq", query).split()
    with cache.scratch() as scratch:
        (scratch / "body").write_text(f"{marker}\n{text}", encoding="utf-8")
        path, method = (f"{_ISSUES}/comments/{ids[-1]}", "PATCH") if ids else (f"{_ISSUES}/{number}/comments", "POST")
        _api(path, "--method", method, "--field", f"body=@{scratch / 'body'}", "--silent")
    return bool(ids)


def _api(*arguments: str) -> str:
    if (result := _gh(*arguments)).status != 0:
        raise UserError("gh cannot comment. GH_TOKEN needs `pull-requests: write`.\n{output}", output=result.err[:1000])
    return result.out


def _gh(*arguments: str) -> processes.Completed:
    return processes.capture([processes.require("gh"), "api", *arguments])
