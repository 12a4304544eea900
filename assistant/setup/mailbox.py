"""The assistant's mailbox: its servers and its login."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

import mail
from assistant.channels.mailbox.account import account_of, translated_errors
from assistant.config.fields import Address, Port, Security
from assistant.domain.errors import AssistantError
from assistant.setup.draft import Draft
from assistant.setup.prompts import ask, ask_command, choose, confirm
from assistant.setup.sender_proof import set_up_proof
from assistant.setup.terminal import tell, waiting

PURPOSE = (
    "Send requests by mail and get the answers back.\n"
    "The assistant needs a mailbox of its own, apart from yours."
)

_LOGINS = {
    "password": "A password or an app password",
    "token": "A command that prints an OAuth2 token (XOAUTH2)",
}
_STARTTLS_PORTS = (25, 143, 587)


def _host(name: str) -> str:
    name.encode("idna")
    if "/" in name or " " in name or name.count(":") == 1:
        raise ValueError("give only the server's name, such as mail.example.org")
    return name


_Host = Annotated[str, AfterValidator(_host)]
_Addresses = Annotated[tuple[Address, ...], BeforeValidator(lambda text: text.split(","))]


def present(draft: Draft) -> str:
    return draft.settings.mail.address if draft.settings.mail else ""


def set_up(draft: Draft) -> None:
    old = dict(draft.document.unwrap().get("mail", {}))
    address = ask("The assistant's address", old.get("address"), Address)
    owners = ask("Your own address (several: with commas)", _joined(old), _Addresses)
    if address != old.get("address"):
        old = {}
    key = choose("Who hosts the assistant's mailbox", _hosts(), _usual_host(address, old))
    provider = mail.PROVIDERS.get(key)
    servers = _preset(provider, old) if provider else _ask_servers(address, old)
    if servers["imap_host"] != old.get("imap_host"):
        servers["authserv_id"] = None  # it was another server's
    draft.set("mail", address=address, owners=list(owners), **servers)
    _ask_login(draft, provider, old)
    _log_in(draft)
    set_up_proof(draft, provider)


def _joined(old: dict[str, Any]) -> str | None:
    return ", ".join(old.get("owners", ())) or None


def _hosts() -> dict[str, str]:
    return {key: each.name for key, each in mail.PROVIDERS.items()} | {"other": "Another server"}


def _usual_host(address: str, old: dict[str, Any]) -> str:
    for key, each in mail.PROVIDERS.items():
        is_set = (each.imap.host, each.imap.port) == (old.get("imap_host"), old.get("imap_port"))
        if is_set or (not old and each == mail.provider_for(address)):
            return key
    return "other"


def _preset(provider: mail.Provider, old: dict[str, Any]) -> dict[str, Any]:
    is_bridge = provider.imap.host == "127.0.0.1"
    kept = old if provider.imap.host == old.get("imap_host") else {}
    return {
        **_keys("imap", provider.imap),
        **_keys("smtp", provider.smtp),
        "username": kept.get("username"),
        "ca_file": _ask_certificate(kept) if is_bridge else kept.get("ca_file"),
    }


def _ask_servers(address: str, old: dict[str, Any]) -> dict[str, Any]:
    imap = _ask_server("imap", "for reading", 993, old)
    smtp = _ask_server("smtp", "for sending", 587, old)
    username = ask("User name", old.get("username", address))
    return {
        **_keys("imap", imap),
        **_keys("smtp", smtp),
        "username": None if username == address else username,
        "ca_file": _ask_certificate(old),
    }


def _ask_server(kind: str, purpose: str, usual_port: int, old: dict[str, Any]) -> mail.Server:
    host = ask(f"{kind.upper()} server, {purpose}", old.get(f"{kind}_host"), _Host)
    port = ask("Its port", old.get(f"{kind}_port", usual_port), Port)
    usual = "starttls" if port in _STARTTLS_PORTS else "tls"
    if port == old.get(f"{kind}_port"):
        usual = old.get(f"{kind}_security", usual)
    return mail.Server(host, port, ask("Its security, tls or starttls", usual, Security))


def _keys(kind: str, server: mail.Server) -> dict[str, object]:
    return {f"{kind}_{key}": getattr(server, key) for key in ("host", "port", "security")}


def _ask_certificate(old: dict[str, Any]) -> str | None:
    question = "Certificate file, if the server has a private one"
    answer = ask(question, old.get("ca_file", "none"))
    if answer == old.get("ca_file"):
        return str(answer)  # it may be relative to the settings
    return None if answer == "none" else str(Path(answer).expanduser().absolute())


def _ask_login(draft: Draft, provider: mail.Provider | None, old: dict[str, Any]) -> None:
    if provider:
        tell(f"{provider.name}: {provider.login_advice}")
    needs_token = old.get("token_command") or provider == mail.PROVIDERS["outlook"]
    if choose("How to log in", _LOGINS, "token" if needs_token else "password") == "token":
        draft.set("mail", token_command=ask_command(old.get("token_command")))
    else:
        draft.set("mail", token_command=None)
        draft.ask_secret("MAIL_PASSWORD", "Password")


def _log_in(draft: Draft) -> None:
    with translated_errors():
        while refusal := _try_login(draft):
            tell(draft.secrets.redact(str(refusal)))
            if not confirm("Type the password again?", default=True):
                raise AssistantError("The login was refused.")
            draft.ask_secret("MAIL_PASSWORD", "Password")
    tell("Both logins work.")


def _try_login(draft: Draft) -> mail.LoginRefused | None:
    """Returns a refusal that another password might mend, and raises any other error."""
    assert draft.settings.mail
    account = account_of(draft.settings.mail, draft.secrets)
    account.tls_context()
    try:
        with waiting("Logging in"), mail.Mailbox(account):
            mail.check_smtp(account)
    except mail.LoginRefused as refusal:
        if account.token_command:
            raise
        return refusal
    return None
