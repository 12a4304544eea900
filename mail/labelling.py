"""Naming a mail without reading it."""

from mail.addresses import Address
from mail.charsets import one_line
from mail.headers import Headers, split_mail
from mail.letter import Label
from mail.limits import MAX_HEADER_BYTES


def label(raw: bytes) -> Label:
    """Never raises, and looks at no more than the headers, which will do as `raw`."""
    headers, _ = split_mail(raw[:MAX_HEADER_BYTES])
    return Label(one_line(claimed_sender(headers).address), headers.text("subject"))


def claimed_sender(headers: Headers) -> Address:
    return next(iter(headers.addresses("from")), Address("", ""))
