import email.policy
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mail import (
    Attachment,
    Draft,
    LoginRefused,
    PermanentError,
    Server,
    TemporaryError,
    check_smtp,
    compose,
    read,
    robot,
    send,
)
from tests.rig.mail_servers import ASSISTANT, OWNER, PASSWORD, SmtpServer, account_for

DRAFT = Draft(
    sender=ASSISTANT,
    recipient=OWNER,
    subject="Grüße",
    text="Erledigt.\n.\nBis später",
    message_id="<1@example.org>",
    date=datetime(2027, 1, 11, 8, tzinfo=UTC),
)


@pytest.fixture(scope="module")
def server():
    with SmtpServer() as running:
        yield running


def parsed(**changes):
    return email.message_from_bytes(compose(replace(DRAFT, **changes)), policy=email.policy.default)


def send_draft(account, recipient=OWNER):
    send(account, compose(DRAFT), sender=ASSISTANT, recipient=recipient)


def printing(text):
    return (sys.executable, "-c", f"print({text!r})")


@pytest.mark.parametrize(("security", "mechanism"), [("tls", "PLAIN"), ("starttls", "LOGIN")])
def test_mail_goes_unchanged_to_the_envelope_recipient_only(security, mechanism):
    with SmtpServer(security, password="größer€", mechanisms=(mechanism,)) as server:
        send_draft(account_for(server), "other@example.org")
        with pytest.raises(TemporaryError, match="not trusted"):
            send_draft(account_for(server, ca_file=None))
    [received] = server.received
    assert (received.sender, received.recipients) == (ASSISTANT, ["other@example.org"])
    assert received.raw == compose(DRAFT)


@pytest.mark.parametrize(
    ("at", "reply", "error"),
    [
        ("AUTH", "454 4.7.0 Busy", TemporaryError),
        ("AUTH", f"535 5.7.8 {PASSWORD} is wrong", LoginRefused),
        ("MAIL", "421 4.3.2 Closing", TemporaryError),
        ("MAIL", "530 5.7.0 Log in first", LoginRefused),
        ("RCPT", "450 4.2.0 Greylisted", TemporaryError),
        ("RCPT", "550 5.1.1 No such user", PermanentError),
        ("DATA", "451 4.3.0 Later", TemporaryError),
        ("DATA", "550 5.4.5 Daily limit reached", TemporaryError),
        ("DATA", "552 5.3.4 Too big", PermanentError),
    ],
)
def test_refusals_are_told_apart(server, at, reply, error):
    server.refuse(reply, at)
    with pytest.raises(error, match=reply[:9]) as refusal:
        send_draft(account_for(server))
    assert PASSWORD not in str(refusal.value)


def test_a_silent_or_absent_server_is_temporary():
    with SmtpServer() as server:
        server.proxy.freeze()
        with pytest.raises(TemporaryError, match="in time"):
            check_smtp(account_for(server, timeout=0.2))
        server.stop()
        with pytest.raises(TemporaryError, match="refused"):
            check_smtp(account_for(server))


def test_the_wrong_kind_of_tls_is_named(server):
    with pytest.raises(TemporaryError, match="tls or starttls"):
        check_smtp(replace(account_for(server), smtp=Server(server.host, server.port, "tls")))


def test_a_token_command_replaces_the_password(server):
    before = len(server.received)
    send_draft(account_for(server, password="", token_command=printing(PASSWORD)))
    assert len(server.received) == before + 1


@pytest.mark.parametrize(
    ("changes", "error", "said"),
    [
        ({"token_command": printing("sesame")}, LoginRefused, "authorise"),
        ({"token_command": printing("open sesame")}, LoginRefused, "single token"),
        ({"token_command": (sys.executable, "-c", "exit('sesame')")}, TemporaryError, "exit code"),
        ({"token_command": ("/no/such/program", "sesame")}, LoginRefused, "cannot start"),
        ({"password": ""}, LoginRefused, "no password"),
        ({"ca_file": "/no/such.pem"}, LoginRefused, "such.pem"),
    ],
)
def test_broken_settings_are_named_without_secrets(server, changes, error, said):
    with pytest.raises(error, match=said) as failure:
        check_smtp(account_for(server, **changes))
    assert "sesame" not in str(failure.value)


def test_an_address_cannot_carry_more(server):
    sly = f"{OWNER}\r\nBcc: eve@example.net"
    with pytest.raises(PermanentError, match="not a mail address"):
        compose(replace(DRAFT, recipient=sly))
    with pytest.raises(PermanentError, match="not a mail address"):
        send_draft(account_for(server), sly)


def test_a_reply_threads_under_one_re_with_plain_ids():
    parent = f"<{'x' * 200}@example.org>"
    earlier = tuple(f"<{n}@example.org>" for n in range(40))
    draft = replace(DRAFT, subject="AW: re: Lyon", in_reply_to=parent, references=earlier)
    letter = read(compose(draft))
    assert f"In-Reply-To: {parent}\r\n".encode() in compose(draft)
    assert letter.subject == "Re: Lyon"
    assert letter.references == (earlier[0], *earlier[-18:], parent)


def test_text_html_and_files_arrive_and_robots_keep_off():
    event = Attachment("Zahnärztin.ics", "text/calendar", "SUMMARY:Zähne\r\n".encode())
    raw = compose(replace(DRAFT, html="<p>Erledigt</p>", attachments=(event,)))
    letter = read(raw)
    assert raw.isascii()
    assert (letter.words, letter.date, letter.attachments) == (DRAFT.text, DRAFT.date, (event,))
    assert parsed(html="<p>Erledigt</p>").get_body(("html",)).get_content() == "<p>Erledigt</p>\r\n"
    assert robot(raw) == "It was sent automatically."


def test_text_that_looks_encoded_stays_text():
    subject = "=?utf-8?q?a=0D=0ABcc:_eve@example.net?="
    assert parsed(subject=subject)["subject"] == subject


@given(st.lists(st.text() | st.sampled_from(["\r\nBcc: e@x.org", "\n\n", "=?utf-8?q?=0AX:y?="])))
def test_no_value_adds_a_header(pieces):
    text = "s" + "".join(pieces)
    message = parsed(
        subject=text,
        sender_name=text,
        references=(text, "<0@example.org>"),
        attachments=(Attachment(text, text, b"content"),),
    )
    harmless = parsed(references=("<0@x>",), attachments=(Attachment("a", "a/b", b""),))
    assert message.keys() == harmless.keys()
    assert [address.addr_spec for address in message["from"].addresses] == [ASSISTANT]
    assert [part.get_payload(decode=True) for part in message.iter_attachments()] == [b"content"]
