"""HTTP to a service that the settings name. httpx is loaded by the first call."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from assistant.domain.errors import AssistantError, Unavailable

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

_RETRIES = 3


def patiently(call: Callable[[], T], seconds: float) -> T:
    """Sits out a rate limit of up to `seconds`. A longer one is raised."""
    for _ in range(_RETRIES):
        try:
            return call()
        except Unavailable as error:
            if not 0 < error.retry_after <= seconds:
                raise
            time.sleep(error.retry_after)
    return call()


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
    client = _client()
    import httpx

    try:
        yield client
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = f"{urlsplit(url).hostname} gave no answer ({type(error).__name__})."
        raise Unavailable(cause, fix="Check the network.") from None


@cache
def _client() -> "httpx.Client":
    # httpx would load its own command line, and with that rich, click and pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    import httpx

    return httpx.Client(timeout=30)
