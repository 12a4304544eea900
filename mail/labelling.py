"""Naming a mail without reading it."""

from mail.cleaning import one_line
from mail.headers import split_mail
from mail.letter import Label
from mail.limits import MAX_HEADER_BYTES


def label(raw: bytes) -> Label:
    """Never raises, and looks at no more than the headers, which will do as `raw`."""
    headers, _ = split_mail(raw[:MAX_HEADER_BYTES])
    return Label(one_line(headers.sender().address), headers.text("subject"))
