"""Reading a response without letting it fill the memory."""

import zlib

import httpx

from assistant.web.errors import WebError

MAX_BYTES = 10_000_000
HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; VaultAssistant)", "Accept-Encoding": "gzip"}

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def read_body(response: httpx.Response) -> bytes:
    """Unpacks by itself, because httpx would unpack a chunk whole, however large it gets."""
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        _check_size(len(data))
    encoding = response.headers.get("Content-Encoding", "").strip().lower()
    return bytes(data) if encoding in ("", "identity") else _unpacked(bytes(data))


def _unpacked(packed: bytes) -> bytes:
    try:
        data = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(packed, MAX_BYTES + 1)
    except zlib.error:
        raise WebError("The page is compressed in a way that cannot be read.") from None
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise WebError(f"The page is over the limit of {MAX_BYTES // 1_000_000} MB.")
