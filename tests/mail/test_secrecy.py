import pytest

from mail import hide_secret, label, read, without_secret
from tests.rig.mail_letters import OWNER, owner_mail


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("To: a+sesame@x.org", "To: a@x.org"),
        ("A+SESAME@X.ORG", "A@X.ORG"),
        ("mailto:a%2Bsesame@x.org?subject=approve", "mailto:a@x.org?subject=approve"),
        ("> a+ses\n> ame@x.org", "> a@x.org"),
        ("buy sesame", "buy sesame"),
    ],
)
def test_the_secret_leaves_every_form_of_the_address(text, hidden):
    assert hide_secret(text, "Sesame") == hidden


def test_a_long_secret_goes_wherever_it_stands():
    assert hide_secret("it is k3v9q2m7x4w8!", "k3v9q2m7x4w8") == "it is !"


def test_text_attachments_lose_the_secret_and_binary_ones_keep_their_bytes():
    files = [
        ("a+sesame.ics", "application/ics", b"ATTENDEE:mailto:a+se\r\n same@x.org"),
        ("a.zip", "application/zip", b"PK\0+sesame"),
    ]
    letter = without_secret(read(owner_mail("Hi", attachments=files)), "sesame")
    assert [(each.name, each.content) for each in letter.attachments] == [
        ("a.ics", b"ATTENDEE:mailto:a@x.org"),
        ("a.zip", b"PK\0+sesame"),
    ]


def test_a_mail_that_cannot_be_read_still_has_a_label():
    head = owner_mail("", "Grüße").partition(b"\r\n\r\n")[0]
    found = label(head + b"\r\nX-Filler: x" * 100_000)
    assert (found.sender, found.subject) == (OWNER, "Grüße")
