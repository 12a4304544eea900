"""Addresses and domains. Whatever might be read as an address is counted as one, so that a
header which two programs would understand differently never passes for a single sender."""

import re
from dataclasses import dataclass
from functools import lru_cache

from mail.errors import PermanentError
from mail.tokens import Token, split_at, tokenize

_PLAIN_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,128}@[\w.-]{1,255}", re.ASCII)


@dataclass(frozen=True)
class Address:
    """`name` is as it was written, and may hold encoded words."""

    name: str
    address: str


@lru_cache(maxsize=8)
def parse_addresses(value: str) -> tuple[Address, ...]:
    tokens = list(tokenize(value, "<>,;:"))
    return tuple(found for group in split_at(tokens, ",;:") for found in _addresses_in(group))


def fold(text: str) -> str:
    """Lower case for ASCII only: `str.lower` would turn the Kelvin sign into a k."""
    return text.encode(errors="replace").lower().decode()


def checked_address(text: str) -> str:
    """For a header or an envelope that we write. Raises PermanentError."""
    if not _PLAIN_ADDRESS.fullmatch(text) or "=?" in text:
        raise PermanentError(
            f"{text!r} is not a mail address.", "Write it as name@example.org, in ASCII."
        )
    return text


def domain_of(address: str) -> str:
    return fold(address.rpartition("@")[2])


def without_tag(address: str) -> str:
    """`name+tag@domain` becomes `name@domain`."""
    local, _, domain = fold(address).rpartition("@")
    return f"{local.partition('+')[0]}@{domain}"


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


def are_aligned(one: str, other: str) -> bool:
    """The same domain, or one below the other. Siblings would need the public suffix list."""
    return "." in one and "." in other and (is_within(one, other) or is_within(other, one))


def _addresses_in(group: list[Token]) -> list[Address]:
    outside, *bracketed = split_at(group, "<")
    name = "".join(token.text for token in outside).strip() if bracketed else ""
    candidates = []
    for tokens in bracketed:
        inside, *after = split_at(tokens, ">")
        candidates.append("".join(token.text for token in inside).strip())
        outside += [token for rest in after for token in [Token("space", " "), *rest]]
    for word in split_at(outside, ">"):
        candidates += _bare_addresses(word)
    return [Address(name, address) for address in dict.fromkeys(map(fold, candidates)) if address]


def _bare_addresses(tokens: list[Token]) -> list[str]:
    words: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "space":
            words.append([])
        else:
            words[-1].append(token)
    return [
        "".join(token.text for token in word)
        for word in words
        if any("@" in token.text and token.kind != "quoted" for token in word)
    ]
