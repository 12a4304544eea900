"""Mail that is neither taken nor refused at once. The examiner runs in this process."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from assistant.channels.mailbox import receiving
from assistant.config.home import Home
from assistant.context import Context
from mail import prove
from tests.journeys.mail_support import answer_to, answered, letter, states, text_of
from tests.rig.mail_servers import DkimSigner
from tests.rig.model import ScriptedModel, say

STATUS = "Assistant/Status.md"


@pytest.fixture(autouse=True)
def _examined_here(monkeypatch):
    monkeypatch.setattr(receiving, "apart", lambda function, *arguments: function(*arguments))


def test_a_flood_waits_for_one_approval_even_if_its_intake_is_cut_off(
    owner, imap, smtp, monkeypatch
):
    def fail_at_the_third(function, raw, *arguments):
        if b"todo: third" in raw:
            raise OSError("The disk is full.")
        return function(raw, *arguments)

    monkeypatch.setattr(receiving, "MAX_AT_ONCE", 2)
    names = ["first", "second", "third"]
    for name in names:
        imap.deliver(letter(name, f"todo: {name}"))
    with monkeypatch.context() as broken, closing(Context.open(Home(owner.home), None)) as context:
        broken.setattr(receiving, "apart", fail_at_the_third)
        with pytest.raises(OSError, match="full"):
            receiver = receiving.MailReceiver(context, context.settings.mail, once=True)
            receiver.tend(context.clock.now())
    owner.run_here()

    held = owner.requests()
    assert [each["state"] for each in held] == ["waiting"] * 3
    assert f"approve {held[0]['id']}" in owner.read(STATUS)
    assert not owner.todos()

    imap.deliver(letter("yes", f"approve {held[0]['id']}"))
    owner.run_here()

    assert owner.titles() == names
    assert sorted(answered(smtp)) == [*names, "yes"]
    assert text_of(answer_to(smtp, "yes")).startswith("Queued 3 requests.")


def test_a_mail_that_waits_for_setup_is_told_so_once_and_answered_later(owner, imap, smtp):
    imap.deliver(letter("question", "How high is the Brocken?"))
    owner.run_here()
    owner.run_here()
    assert "Your request waits. It needs a model" in text_of(answer_to(smtp, "question"))

    with ScriptedModel(say("1,141 m.")) as model:
        owner.use_model(model)
        owner.run_here()
    assert answered(smtp) == ["question", "question"]
    assert text_of(smtp.received[-1].message).startswith("1,141 m.")


def test_a_signed_mail_waits_a_day_for_dns_and_holds_up_no_other(owner, imap, smtp, monkeypatch):
    def down(_name):
        raise OSError("timed out")

    signer, long_ago = DkimSigner(algorithm="ed25519-sha256"), datetime.now(UTC) - timedelta(days=2)
    imap.deliver(signer.sign(letter("stale", "todo: stale", authserv_id=None)), date=long_ago)
    imap.deliver(signer.sign(letter("signed", "todo: signed", authserv_id=None)))
    imap.deliver(letter("vouched", "todo: vouched"))
    monkeypatch.setattr("mail.prove", lambda raw, trust: prove(raw, trust, down))
    owner.run_here()

    assert states(owner) == {"todo: vouched": "done"}
    assert "DNS did not answer" in owner.read(STATUS)
    assert "waits to be checked" in owner.read(STATUS)

    monkeypatch.setattr("mail.prove", lambda raw, trust: prove(raw, trust, signer.dns))
    owner.run_here()

    assert answered(smtp) == ["vouched", "signed"]
    assert "waits to be checked" not in owner.read(STATUS)
    [refusal] = owner.status()["refused"]
    assert "could not be checked" in refusal["reason"]
