"""Finding out, from a real mail of the owner's, how their mail can be proven."""

import secrets

import mail
from assistant.channels.mailbox.account import (
    account_of,
    request_address,
    translated_errors,
    trust_of,
)
from assistant.channels.mailbox.greeting import code_in, new_subject
from assistant.config.settings import Mail
from assistant.setup.draft import Draft
from assistant.setup.prompts import confirm, is_sent
from assistant.setup.terminal import tell, waiting

_WAIT_SECONDS = 15


def set_up_proof(draft: Draft, provider: mail.Provider | None) -> None:
    tell("\nAnyone can forge a sender. A test mail shows how yours can be told from a forgery.")
    if raw := _await_mail(draft, _mail(draft).address):
        _learn_server(draft, raw, provider)
        if _is_proven(draft, raw) or _offer_secret_address(draft):
            return
    trust = trust_of(_mail(draft), draft.secrets)
    if not (trust.authserv_id or trust.secret):
        tell("For now, mail without a valid DKIM signature will be refused.")
        tell("To finish this, run `assistant setup mail` again.")


def _learn_server(draft: Draft, raw: bytes, provider: mail.Provider | None) -> None:
    """The verdict on top could be one that the owner's own server added on the way out."""
    found = mail.learn_authserv_id(raw)
    if not found or not (found.isascii() and found.isprintable()):
        return
    if provider:
        is_ours = provider.writes(found)
    elif found != _mail(draft).authserv_id and _is_signed(draft, raw):
        return  # An unknown server may let forged verdicts through, and there is no need of it.
    else:
        question = f"{found} vouched for it. Is that the server of the assistant's mailbox?"
        is_ours = found == _mail(draft).authserv_id or confirm(question, default=True)
    if is_ours:
        draft.set("mail", authserv_id=found)


def _is_signed(draft: Draft, raw: bytes) -> bool:
    try:
        return mail.prove(raw, trust_of(_mail(draft), draft.secrets)).method == "dkim"
    except mail.MailError:
        return False


def _is_proven(draft: Draft, raw: bytes) -> bool:
    try:
        verdict = mail.prove(raw, trust_of(_mail(draft), draft.secrets))
    except mail.MailError as error:
        tell(f"The mail could not be checked. {error}")
        return False
    tell(verdict.reason)
    if verdict.proven and not verdict.addressed_to_us:
        tell(f"Requests must have {_mail(draft).address} in To or Cc, which this mail has not.")
    return verdict.proven


def _offer_secret_address(draft: Draft) -> bool:
    tell("A secret address can stand in for proof: only you would know it.")
    if not confirm("Use one?", default=True):
        return False
    if not draft.secrets.get("MAIL_PLUS_SECRET"):
        draft.new_secrets["MAIL_PLUS_SECRET"] = secrets.token_hex(10)
    address = request_address(_mail(draft), draft.secrets)
    tell("Not every provider delivers such addresses, so try it.")
    raw = _await_mail(draft, address)
    if raw and not _is_proven(draft, raw):
        draft.new_secrets.pop("MAIL_PLUS_SECRET", None)
        return False
    tell(f"Save {address} as a contact, and send every request there.")
    return True


def _await_mail(draft: Draft, address: str) -> bytes | None:
    """Only the owner sees the code, so no stranger's mail can be taken for theirs."""
    subject, owners = new_subject(), _mail(draft).owners
    account = account_of(_mail(draft), draft.secrets)
    with translated_errors(), mail.Mailbox(account) as box:
        cursor = box.uidnext - 1
    tell(f"Send a mail\n  from     {owners[0]}\n  to       {address}\n  subject  {subject}")
    while is_sent():
        with waiting("Looking for it"), translated_errors(), mail.Mailbox(account) as box:
            while not (found := _with_code(box, cursor, subject)) and box.wait(_WAIT_SECONDS):
                pass
            for uid, sender in found.items():
                cursor = uid
                if sender.casefold() in map(str.casefold, owners):
                    box.mark_seen(uid)
                    return box.fetch(uid)
                tell(f"It came from {sender!a}, which is not among the addresses you gave.")
        if not found:
            tell("It has not arrived. Check the subject, and the mailbox's spam folder.")
    return None


def _with_code(box: mail.Mailbox, cursor: int, subject: str) -> dict[int, str]:
    """The senders by UID."""
    labels = {uid: mail.label(box.headers(uid) or b"") for uid in box.uids_after(cursor)}
    code = code_in(subject)
    return {uid: label.sender for uid, label in labels.items() if code_in(label.subject) == code}


def _mail(draft: Draft) -> Mail:
    settings = draft.settings.mail
    assert settings
    return settings
