"""HTTP calls whose errors quote no address: those of httpx do, and ours are secret."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from calendars.pushing import PushError

if TYPE_CHECKING:
    from httpx import Response

Call = Callable[..., "Response"]
"""Takes a method, a path, `tolerate=` with the error statuses to return, and httpx's options."""


@contextmanager
def connected(url: str, **options: Any) -> Iterator[Call]:
    import httpx

    host = urlsplit(url).hostname

    def call(method: str, path: str, tolerate: tuple[int, ...] = (), **more: Any) -> "Response":
        response = client.request(method, f"{url.rstrip('/')}/{path}", **more)
        if response.is_success or response.status_code in tolerate:
            return response
        meaning = httpx.codes.get_reason_phrase(response.status_code)
        raise PushError(f"{host} answered {method} with {response.status_code} {meaning}.")

    try:
        with httpx.Client(timeout=30, **options) as client:
            yield call
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise PushError(f"{host} gave no answer ({type(error).__name__}).") from None
