"""HTTP to a service that the settings name. httpx is loaded by the first call."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from assistant.domain.errors import AssistantError, Unavailable

if TYPE_CHECKING:
    import httpx


def post(url: str, **options: Any) -> tuple["httpx.Response", dict[str, Any]]:
    """The response and its JSON object, which is empty if the body is anything else."""
    with _reaching(url) as client:
        response = client.post(url, **options)
    try:
        answer = response.json()
    except ValueError:
        answer = None
    return response, answer if isinstance(answer, dict) else {}


def download(url: str, most_bytes: int, **options: Any) -> bytes:
    """Follows no redirect, so a token goes to this address alone."""
    content = bytearray()
    with _reaching(url) as client, client.stream("GET", url, **options) as response:
        if (status := response.status_code) != 200:
            kind = Unavailable if status == 429 or status >= 500 else AssistantError
            raise kind(f"Its download was answered with {status}.")
        for chunk in response.iter_bytes():
            content += chunk
            check_size(len(content), most_bytes)
    return bytes(content)


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise AssistantError(f"It is over the limit of {most_bytes // 2**20} MB.")


@contextmanager
def _reaching(url: str) -> Iterator["httpx.Client"]:
    """The errors of httpx quote addresses and headers, and so tokens: none is passed on."""
    import httpx

    try:
        yield _client()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = f"{urlsplit(url).hostname} gave no answer ({type(error).__name__})."
        raise Unavailable(cause, fix="Check the network.") from None


@cache
def _client() -> "httpx.Client":
    import httpx

    return httpx.Client(timeout=30)
