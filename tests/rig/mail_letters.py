"""Mail as it lies in the assistant's mailbox, with the server's verdict or a DKIM signature."""

import base64
import email.policy
import email.utils
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from email.message import EmailMessage
from functools import cache

OWNER = "me@example.org"
ASSISTANT = "assistant@example.org"
AUTHSERV_ID = "mx.example.org"
PASSWORD = "correct-horse"
SIGNED_HEADERS = ("from", "to", "subject", "date", "message-id")


def owner_mail(
    text: str | None = "",
    subject: str = "A request",
    *,
    sender: str = OWNER,
    to: str = ASSISTANT,
    html: str | None = None,
    message_id: str | None = None,
    in_reply_to: str | None = None,
    date: datetime | None = None,
    attachments: Iterable[tuple[str, str, bytes]] = (),
    headers: Mapping[str, str] | None = None,
    authserv_id: str | None = AUTHSERV_ID,
) -> bytes:
    """Attachments are (name, media type, content). With `text=None` the mail is HTML only, and
    with `authserv_id=None` it carries no verdict."""
    message = EmailMessage(email.policy.SMTP.clone(max_line_length=998))
    fields = {
        "From": sender,
        "To": to,
        "Subject": subject,
        "Date": email.utils.format_datetime(date or datetime.now(UTC)),
        "Message-ID": message_id or email.utils.make_msgid(domain="example.org"),
        **({"In-Reply-To": in_reply_to, "References": in_reply_to} if in_reply_to else {}),
        **(headers or {}),
    }
    for name, value in fields.items():
        message[name] = value
    if text is None:
        message.set_content(html, subtype="html")
    else:
        message.set_content(text)
        if html:
            message.add_alternative(html, subtype="html")
    for name, media_type, content in attachments:
        maintype, subtype = media_type.split("/")
        message.add_attachment(content, maintype=maintype, subtype=subtype, filename=name)
    if not authserv_id:
        return message.as_bytes()
    domain = email.utils.parseaddr(sender)[1].rpartition("@")[2]
    verdict = f"{authserv_id}; dkim=pass header.d={domain}; dmarc=pass header.from={domain}"
    return f"Authentication-Results: {verdict}\r\n".encode() + message.as_bytes()


class DkimSigner:
    """Signs for one domain. Pass `dns` to `prove`; `asked` lists what it was asked for."""

    def __init__(self, domain: str = "example.org", algorithm: str = "rsa-sha256") -> None:
        self.domain = domain
        self.algorithm = algorithm
        self.asked: list[str] = []
        self._private_key, self._record = _key_pair(algorithm.partition("-")[0])

    def sign(self, raw: bytes, headers: Iterable[str] = SIGNED_HEADERS, **options: object) -> bytes:
        """`options` go to `dkim.sign`, such as `length=True`."""
        import dkim

        options.setdefault("canonicalize", (b"relaxed", b"relaxed"))
        signature = dkim.sign(
            raw,
            b"test",
            self.domain.encode(),
            self._private_key,
            signature_algorithm=self.algorithm.encode(),
            include_headers=[name.encode() for name in headers],
            **options,
        )
        return signature + raw

    def dns(self, name: str) -> str | None:
        self.asked.append(name)
        return self._record if name == f"test._domainkey.{self.domain}" else None


@cache
def _key_pair(kind: str) -> tuple[bytes, str]:
    """The private key as dkimpy takes it, and the TXT record of the public one."""
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

    if kind == "ed25519":
        curve_key = ed25519.Ed25519PrivateKey.generate()
        private = base64.b64encode(curve_key.private_bytes_raw())
        public = curve_key.public_key().public_bytes_raw()
    else:
        key = rsa.generate_private_key(65537, 2048)
        private = key.private_bytes(
            forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()
        )
        public = key.public_key().public_bytes(
            forms.Encoding.DER, forms.PublicFormat.SubjectPublicKeyInfo
        )
    return private, f"v=DKIM1; k={kind}; p={base64.b64encode(public).decode()}"
