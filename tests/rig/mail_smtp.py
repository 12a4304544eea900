"""aiosmtpd with TLS and login, which records what it accepts and refuses on cue."""

import email.policy
import logging
import threading
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from email.message import EmailMessage

from aiosmtpd.smtp import SMTP, AuthResult

from tests.rig.mail_letters import ASSISTANT, PASSWORD
from tests.rig.mail_network import HOST, Loop, ProxiedServer, server_context

logging.getLogger("mail.log").setLevel(logging.CRITICAL)  # aiosmtpd's logger


@dataclass(frozen=True)
class Received:
    sender: str
    recipients: list[str]
    raw: bytes

    @property
    def message(self) -> EmailMessage:
        return email.message_from_bytes(self.raw, policy=email.policy.default)


class SmtpServer(ProxiedServer):
    """It takes the password as an XOAUTH2 token too."""

    def __init__(
        self,
        security: str = "starttls",
        username: str = ASSISTANT,
        password: str = PASSWORD,
        mechanisms: tuple[str, ...] = ("PLAIN", "LOGIN", "XOAUTH2"),
    ) -> None:
        super().__init__(security, username, password)
        self.received: list[Received] = []
        self.on_accepted = lambda _: None
        """Called with each message. To hang up unanswered, it raises ConnectionAbortedError."""
        self._excluded = {"PLAIN", "LOGIN", "XOAUTH2"} - set(mechanisms)
        self._refusals: dict[str, list[str]] = defaultdict(list)
        self._arrival = threading.Condition()

    def refuse(self, reply: str, at: str = "DATA", times: int = 1) -> None:
        """Answer the next AUTH, MAIL, RCPT or DATA with `reply`, such as "451 Try later"."""
        self._refusals[at] += [reply] * times

    def wait_for(self, count: int, timeout: float = 30) -> list[Received]:
        with self._arrival:
            if not self._arrival.wait_for(lambda: len(self.received) >= count, timeout):
                raise TimeoutError(f"{len(self.received)} of {count} mails arrived")
            return list(self.received)

    def _launch(self, stack: ExitStack) -> None:
        loop = stack.enter_context(Loop())
        context, implicit = server_context(), self.security == "tls"

        def session() -> SMTP:
            return SMTP(
                self,
                hostname="localhost",
                tls_context=None if implicit else context,
                require_starttls=not implicit,
                auth_require_tls=not implicit,
                auth_exclude_mechanism=self._excluded,
                authenticator=self._authenticate,
                loop=loop.loop,
            )

        tls = context if implicit else None
        listener = loop.run(loop.loop.create_server(session, HOST, self._own_port, ssl=tls))
        stack.callback(loop.loop.call_soon_threadsafe, listener.close)

    def _refusal(self, at: str) -> str | None:
        return self._refusals[at].pop(0) if self._refusals[at] else None

    def _authenticate(self, _server, _session, _envelope, _mechanism, given) -> AuthResult:
        if reply := self._refusal("AUTH"):
            return AuthResult(success=False, handled=False, message=reply)
        expected = (self.username.encode(), self.password.encode())
        return AuthResult(success=(given.login, given.password) == expected, handled=False)

    async def auth_XOAUTH2(self, server: SMTP, _arguments: list[str]) -> AuthResult:
        expected = f"user={self.username}\x01auth=Bearer {self.password}\x01\x01".encode()
        if await server.challenge_auth("") == expected:
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False)

    async def handle_MAIL(self, _server, session, envelope, address, _options) -> str:
        if not session.authenticated:
            return "530 5.7.0 Log in first"
        if reply := self._refusal("MAIL"):
            return reply
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, _server, _session, envelope, address, _options) -> str:
        if reply := self._refusal("RCPT"):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, _session, envelope) -> str:
        if reply := self._refusal("DATA"):
            return reply
        with self._arrival:
            self.received.append(Received(envelope.mail_from, envelope.rcpt_tos, envelope.content))
            self._arrival.notify_all()
        try:
            self.on_accepted(self.received[-1])
        except ConnectionAbortedError:
            server.transport.abort()
        return "250 OK"
