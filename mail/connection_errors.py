"""The failures to connect and to log in that IMAP and SMTP share, in words that hold no secret."""

import base64
import re
import ssl

from mail.account import Account, Server
from mail.errors import LoginRefused, TemporaryError

_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4}){2,}(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?")


def unreachable(server: Server, error: Exception) -> TemporaryError:
    """Even a bad certificate is temporary: a login portal or an unset clock causes one."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return TemporaryError(
            f"The certificate of {server} is not trusted: {error.verify_message.rstrip('.')}.",
            "Check the host name and this machine's clock; a private certificate needs ca_file.",
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return TemporaryError(
            f"TLS with {server} failed: {error.reason}.",
            "Check whether this port wants tls or starttls.",
        )
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return TemporaryError(
            f"{server} did not answer in time.",
            "Check the network, and whether this port wants tls or starttls.",
        )
    reason = getattr(error, "strerror", None) or "it was closed"
    return TemporaryError(
        f"The connection to {server} failed: {reason}.", "Check the network, the host and the port."
    )


def no_starttls(server: Server) -> TemporaryError:
    return TemporaryError(
        f"{server} does not offer STARTTLS, so no password was sent.",
        "Check the port, or use the server's tls port.",
    )


def login_refused(account: Account, server: Server, answer: str) -> LoginRefused:
    fix = "Check the user name and password; many providers want an app password."
    if account.token_command:
        fix = "Check the user name, and authorise the token command again."
    said = _BASE64.sub(lambda word: "…" if _is_login(word[0], account) else word[0], answer)
    said = said.replace(account.password, "…") if len(account.password) > 5 else said
    return LoginRefused(f"{server} refused the login of {account.username}: {said}", fix)


def _is_login(word: str, account: Account) -> bool:
    """A server may quote the line that it refused, which holds the password or token in base64."""
    sent = base64.b64decode(word)
    return any(known and known.encode() in sent for known in (account.username, account.password))
