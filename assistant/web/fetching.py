"""One GET under the address rules. No cookie, login or proxy is ever used."""

import asyncio
import ssl
from collections.abc import Collection, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import cache

import httpx
from w3lib.encoding import html_to_unicode

from assistant.web.body import HEADERS, read_body
from assistant.web.destinations import Resolver, look_up, permitted
from assistant.web.errors import WebError

DEADLINE_SECONDS = 30.0
MAX_REDIRECTS = 5
_CONNECT_SECONDS = 8


@dataclass(frozen=True)
class Download:
    url: str
    """After redirects."""
    media_type: str
    charset: str | None
    data: bytes

    def text(self) -> str:
        """Decoded as a browser would."""
        return html_to_unicode(f"charset={self.charset or ''}", self.data, url=self.url)[1]


async def fetch(
    url: str,
    allow_hosts: Collection[str] = (),
    *,
    seconds: float = DEADLINE_SECONDS,
    resolve: Resolver = look_up,
) -> Download:
    """Raises WebError. `seconds` covers everything, from the look-up to the last byte."""
    try:
        async with asyncio.timeout(seconds):
            return await _follow(httpx.URL(url), allow_hosts, resolve)
    except TimeoutError:
        raise WebError(f"The page did not finish within {seconds:g} seconds.") from None
    except (httpx.InvalidURL, ValueError):
        raise WebError("The address is not valid.") from None
    except (httpx.HTTPError, OSError) as error:
        raise WebError(f"The connection broke ({type(error).__name__}).") from None


async def _follow(url: httpx.URL, allow_hosts: Collection[str], resolve: Resolver) -> Download:
    for _ in range(MAX_REDIRECTS + 1):
        addresses = await permitted(url, allow_hosts, resolve)
        # A bare transport has no cookie jar, and a new one shares no connection between hosts.
        async with (
            httpx.AsyncHTTPTransport(verify=_tls()) as transport,
            aclosing(await _get(transport, url, addresses)) as response,
        ):
            if not response.has_redirect_location:
                return await _download(url, response)
            url = url.join(response.headers["Location"])
    raise WebError(f"The page redirects more than {MAX_REDIRECTS} times.")


async def _get(
    transport: httpx.AsyncHTTPTransport, url: httpx.URL, addresses: Sequence[str]
) -> httpx.Response:
    headers = {**HEADERS, "Accept": "*/*", "Host": url.netloc.decode()}
    extensions = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": _CONNECT_SECONDS}}
    reason = "The server cannot be reached."
    for address in addresses:
        pinned = url.copy_with(host=address)
        request = httpx.Request("GET", pinned, headers=headers, extensions=extensions)
        try:
            return await transport.handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                reason = "The server's certificate is not valid."
    raise WebError(reason)


async def _download(url: httpx.URL, response: httpx.Response) -> Download:
    if not response.is_success:
        raise WebError(f"The server answered with HTTP {response.status_code}.")
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Download(str(url), media_type, response.charset_encoding, await read_body(response))


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
