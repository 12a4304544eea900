"""HTTP to a service that the settings name.

The daemon polls through this, so it uses urllib, which is much smaller than httpx, and loads even
that only with the first call.
"""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode, urlsplit

from assistant.domain.errors import AssistantError, Unavailable

if TYPE_CHECKING:
    from urllib.request import OpenerDirector

T = TypeVar("T")

TIMEOUT_SECONDS = 30
# Telegram hands a bot nothing larger.
MAX_BYTES = 20 * 2**20
_RETRIES = 3


@dataclass(frozen=True)
class Response:
    status: int
    content: bytes
    retry_after: int
    """Seconds, or 0 where the server named none."""

    def json(self) -> dict[str, Any]:
        """Empty if the body is anything but a JSON object."""
        try:
            answer = json.loads(self.content)
        except ValueError:
            return {}
        return answer if isinstance(answer, dict) else {}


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


def post(
    url: str,
    body: Mapping[str, object],
    *,
    token: str = "",
    as_form: bool = False,
    timeout: float = TIMEOUT_SECONDS,
) -> Response:
    content = urlencode(body) if as_form else json.dumps(body)
    kind = "x-www-form-urlencoded" if as_form else "json; charset=utf-8"
    return _exchange(url, content.encode(), {"Content-Type": f"application/{kind}"}, token, timeout)


def download(url: str, token: str = "") -> bytes:
    response = _exchange(url, None, {}, token, TIMEOUT_SECONDS)
    if response.status == 200:
        return response.content
    cause = f"Its download was answered with {response.status}."
    if response.status != 429 and response.status < 500:
        raise AssistantError(cause)
    raise Unavailable(cause, retry_after=response.retry_after)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise AssistantError(f"It is over the limit of {MAX_BYTES // 2**20} MB.")


def _exchange(
    url: str, body: bytes | None, headers: dict[str, str], token: str, timeout: float
) -> Response:
    """The library's errors quote addresses and headers, and so tokens: none is passed on."""
    from http.client import HTTPException, IncompleteRead, InvalidURL
    from urllib.request import Request

    if token:
        headers["Authorization"] = f"Bearer {token}"
    try:
        with _opener().open(Request(url, body, headers), timeout=timeout) as response:
            content = response.read(MAX_BYTES + 1)
            check_size(len(content))
            if response.length:
                raise IncompleteRead(b"")
            pause = response.headers.get("Retry-After", "")
            return Response(response.status, content, int(pause) if pause.isdecimal() else 0)
    except (InvalidURL, ValueError):
        fix = "Check the token in secrets.env for spaces and stray characters."
        raise Unavailable("The call could not be made.", fix=fix) from None
    except (OSError, HTTPException) as error:
        name = type(error.__context__ or error).__name__
        cause = f"{urlsplit(url).hostname} gave no answer ({name})."
        raise Unavailable(cause, fix="Check the network.") from None


@cache
def _opener() -> "OpenerDirector":
    """Follows no redirect, so that a token goes to one address alone, and raises for no status."""
    import ssl
    from urllib import request

    opener = request.OpenerDirector()
    secure = request.HTTPSHandler(context=ssl.create_default_context())
    for handler in request.ProxyHandler(), request.UnknownHandler(), request.HTTPHandler(), secure:
        opener.add_handler(handler)
    return opener
