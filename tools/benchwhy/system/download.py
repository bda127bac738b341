"""Fetching a file over HTTP."""

from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from benchwhy.model.errors import MachineError

FIRST_PAUSE_SECONDS = 0.5
_ATTEMPTS = 4
_TIMEOUT_SECONDS = 20
_LARGEST_BYTES = 50 << 20
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}


class UnreachableError(MachineError):
    """A source did not deliver, so another may be tried."""


def fetch(url: str, target: Path, console: Console) -> None:
    """Stream a file to disk, and try again after a transient fault."""
    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=stop_after_attempt(_ATTEMPTS),
        wait=wait_exponential(multiplier=FIRST_PAUSE_SECONDS),
        reraise=True,
    )
    try:
        public_url = httpx.URL(url).copy_with(userinfo=b"")
        # Content encoding would change the bytes that are hashed.
        client = httpx.Client(follow_redirects=True, timeout=_TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"})
    except (ValueError, OSError, httpx.InvalidURL) as error:
        raise UnreachableError(
            "Check the mirror's URL, the proxy variables and SSL_CERT_FILE: {error}", error=error
        ) from error
    try:
        with client:
            retrying(_stream, client, url, target, console)
    except httpx.HTTPStatusError as error:
        raise UnreachableError("{url} answered {status}.", url=public_url, status=error.response.status_code) from error
    except httpx.HTTPError as error:
        raise UnreachableError("Cannot download {url}: {error}", url=public_url, error=error) from error


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in _TRANSIENT_STATUSES
    return isinstance(error, httpx.TransportError) and not isinstance(error, httpx.UnsupportedProtocol)


def _stream(client: httpx.Client, url: str, target: Path, console: Console) -> None:
    bar = Progress(
        BarColumn(), DownloadColumn(), TransferSpeedColumn(), console=console, disable=not console.is_terminal
    )
    with client.stream("GET", url) as response, target.open("wb") as file, bar:
        response.raise_for_status()
        task = bar.add_task("", total=int(response.headers.get("Content-Length", 0)) or None)
        for chunk in response.iter_raw():
            bar.advance(task, file.write(chunk))
            if file.tell() > _LARGEST_BYTES:
                raise UnreachableError(
                    "The server sent more than {size} MB, so it is not the file that was asked for.",
                    size=_LARGEST_BYTES >> 20,
                )
