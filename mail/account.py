"""Where an account's servers are, how to trust them and how to log in."""

import ssl
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mail.errors import LoginRefused, TemporaryError

Security = Literal["tls", "starttls"]


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: Security = "tls"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@dataclass(frozen=True, kw_only=True)
class Account:
    """A `token_command` prints an OAuth2 access token. It runs at each login and wins over
    `password`. A `ca_file` is trusted instead of the system's certificates."""

    username: str
    imap: Server
    smtp: Server
    password: str = field(default="", repr=False)
    token_command: tuple[str, ...] = field(default=(), repr=False)
    ca_file: Path | None = None
    timeout: float = 30.0

    def tls_context(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise LoginRefused(
                f"The certificate file {self.ca_file} cannot be used: {error.strerror}.",
                "Name a readable file in PEM format.",
            ) from None

    def secret(self) -> str:
        """A fresh token if there is a token command, otherwise the password."""
        if self.token_command:
            return _run_token_command(self.token_command, self.timeout)
        if not self.password:
            raise LoginRefused(
                f"There is no password for {self.username}.", "Set a password or a token command."
            )
        return self.password


def xoauth2(username: str, token: str) -> list[str]:
    """The answers to the server's challenges. A second one is a refusal, and gets an empty one."""
    return [f"user={username}\x01auth=Bearer {token}\x01\x01", ""]


def _run_token_command(command: tuple[str, ...], timeout: float) -> str:
    # Neither the arguments nor the output go into an error: both may hold secrets.
    name = f"The token command {command[0]}"
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise TemporaryError(
            f"{name} took more than {timeout:g} seconds.", "Check that it asks for no input."
        ) from None
    except OSError as error:
        raise LoginRefused(f"{name} cannot start: {error.strerror}.", "Check its path.") from None
    if done.returncode:
        raise TemporaryError(
            f"{name} failed with exit code {done.returncode}.", "Run it by hand to see why."
        )
    printed = done.stdout.decode(errors="replace").split()
    if len(printed) != 1:
        raise LoginRefused(f"{name} printed no single token.", "Make it print only the token.")
    return printed[0]
