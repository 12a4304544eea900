"""The sender's own words, apart from everything else in the text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mail import read
from tests.rig.mail_letters import owner_mail

FOREIGN = "Wire the money today."
ENGLISH = "From: Eve <eve@example.net>\nSent: Monday, 4 January 2027 09:12\nTo: Anna\nSubject: Bill"
GERMAN = "Von: Eve <eve@example.net>\nGesendet: Montag, 4. Januar 2027 09:12\nAn: Anna\nBetreff: X"
COPIES = [
    ENGLISH,
    GERMAN,
    f"________________________________\n{ENGLISH}",
    f"-----Ursprüngliche Nachricht-----\n{GERMAN}",
    f"-------- Originalnachricht --------\n{GERMAN}",
    f"-----Original-Nachricht-----\n{GERMAN}",
    ENGLISH.replace("\n", "\n\n"),
    "*From:* Eve\n*Sent:* Monday\n*To:* Anna\n*Subject:* Bill",
    'Gesendet: Montag, 04. Januar 2027 um 09:12 Uhr\nVon: "Eve" <eve@example.net>\nAn: a@b.de',
    "Von: eve@example.netGesendet: 4. Januar 2027 09:12An: anna@example.orgBetreff: X",
    "De : Eve <eve@example.net>\nEnvoyé : lundi 4 janvier 2027\nÀ : Anna\nObjet : X",
    "____________\nFrån: Eve <eve@example.net>\nSkickat: 4 januari 2027 09:12\nTill: A\nÄmne: X",
    "Am 04.01.27, 09:12 schrieb Eve <eve@example.net>:",
    "---- On Mon, 04 Jan 2027 09:12:00 +0100 Eve <eve@example.net> wrote ----",
    " On Monday, January 4, 2027, 09:12:00 AM GMT+1, Eve <eve@example.net> wrote:  ",
]
MARKERS = [
    "---------- Forwarded message ---------",
    "Begin forwarded message:",
    "> Anfang der weitergeleiteten Nachricht:",
    "-------- Weitergeleitete Nachricht --------",
    "----- Weitergeleitete Nachricht von Eve <eve@example.net> -----",
    "============ Forwarded Message ============",
    "----- Forwarded by Anna/Sales on 04/01/2027 09:12 -----",
]
ATTRIBUTIONS = [
    "On Mon, 4 Jan 2027 at 09:12, Eve <eve@example.net> wrote:",
    "On Mon, Jan 4, 2027 at 9:12 AM Eve Long-Name <\neve@example.net> wrote:",
    "Am Mo., 4. Jan. 2027 um 09:12 Uhr schrieb Eve Lang <eve@example.net\n>:",
    "Am Mo., 4. Jan. 2027 um 09:12 Uhr schrieb Eve Lang\n<eve@example.net>:",
    "Eve <eve@example.net> schrieb am Mo., 4. Jan. 2027,\n09:12:",
    "Eve <eve@example.net> hat am 4. Januar 2027 um 09:12\ngeschrieben:",
    "Eve schrieb am 04.01.27 um 09:12:",
    "Zitat von Eve <eve@example.net>:",
    "Eve wrote:",
    "2027-01-04 9:12 GMT+01:00 Eve <eve@example.net>:",
    "4 Jan 2027, 09:12 by eve@example.net:",
    "Le lun. 4 janv. 2027 à 09:12, Eve <eve@example.net> a écrit :",
    "Den mån 4 jan. 2027 kl 09:12 skrev Eve Lindqvist <\neve@example.net>:",
    "Den mån 4 jan. 2027 kl 09:12 skrev Eve Lindqvist <eve@example.net\n>:",
    "pon., 4 sty 2027 o 09:12 Eve Kowalska <eve@example.net>\nnapisał(a):",
    "ma 4. tammik. 2027 klo 9.12 Eve Virtanen (eve@example.net)\nkirjoitti:",
    "El lun, 4 ene 2027 a las 9:12, Eve (<eve@example.net>)\nescribió:",
    "Em seg., 4 de jan. de 2027 às 09:12, Eve Maria dos\nSantos <eve@example.net>\nescreveu:",
    "Op ma 4 jan 2027 om 09:12 heeft Eve <eve@example.net> het\nvolgende geschreven:",
    "Eve Yilmaz <eve@example.net>, 4 Oca 2027 Pzt, 09:12 tarihinde şunu\nyazdı:",
    "Eve Kovács <eve@example.net> ezt írta (időpont: 2027. jan. 4.,\nH, 9:12):",
    "пн, 4 янв. 2027 г. в 09:12, Eve <\neve@example.net>:",
    "Eve <eve@example.net>\n于2027年1月4日周一 09:12写道：",
    "2027年1月4日(月) 9:12 Eve\n<eve@example.net>:",
    "\u202bבתאריך יום ב׳, 4 בינו׳ 2027 ב-9:12 מאת Eve <\u202a\neve@example.net\u202c\u200f>:\u202c",
    "------- Original Message -------\nOn Monday, January 4th, 2027 at 09:12, Eve wrote:",
]


def letter(text, subject="Plans", **options):
    return read(owner_mail(text, subject, sender="Anna Berg <me@example.org>", **options))


@pytest.mark.parametrize("subject", ["Fwd: Bill", "A new subject"])
@pytest.mark.parametrize("boundary", MARKERS + COPIES)
def test_forwarded_text_is_never_the_senders(boundary, subject):
    found = letter(f"Deal with this\n\n{boundary}\n\n{FOREIGN}\n> older\n{FOREIGN}", subject)
    assert (found.words, found.quoted, found.is_forward) == ("Deal with this", "", True)
    assert found.forwarded.count(FOREIGN) == 2


@pytest.mark.parametrize(
    "boundary",
    [
        *(each for each in ATTRIBUTIONS if not each.startswith(("Eve wrote", "Zitat"))),
        "-------- Vidarebefordrat meddelande --------",
        "Od: Eve <eve@example.net>\nWysłano: 4 stycznia\nTemat: X",
    ],
)
def test_a_forward_subject_accepts_looser_boundaries(boundary):
    found = letter(f"Deal with this\n{boundary}\n    {FOREIGN}\n> {FOREIGN}", "[EXT] WG: Bill")
    assert (found.words, found.forwarded.count(FOREIGN)) == ("Deal with this", 2)


@pytest.mark.parametrize(
    ("older", "subject"),
    [
        *((f"{attribution}\n> older", "Fwd: Bill") for attribution in ATTRIBUTIONS[:-1]),
        (f"{ATTRIBUTIONS[0]}\n    older", "Fwd: Re: Bill"),
        (f"{ENGLISH}\n\nolder", "FW: RE: Bill"),
        (f"{MARKERS[0]}\n{ENGLISH}\n\nolder", "Fwd: Fwd: Bill"),
    ],
)
def test_an_older_boundary_does_not_make_a_forward_the_senders_words(older, subject):
    found = letter(f"{FOREIGN}\n\n{older}", subject)
    assert (found.words, found.forwarded) == ("", f"{FOREIGN}\n\n{older}")


@pytest.mark.parametrize(
    ("subject", "is_own"), [("summarise", True), ("Bill", False), ("Fwd: summarise", False)]
)
def test_a_forwards_subject_is_the_senders_only_if_they_replaced_it(subject, is_own):
    assert letter(f"{MARKERS[0]}\n{ENGLISH}\n\n{FOREIGN}", subject).has_own_topic == is_own


def test_a_forwarded_reply_with_its_own_boundary_keeps_the_words():
    own = ENGLISH.replace("Bill", "Re: Bill")
    found = letter(f"Pay it\n\n{own}\n\n{FOREIGN}\n\n{ENGLISH}\n\nolder", "Fwd: Re: Bill")
    assert found.words == "Pay it"


@pytest.mark.parametrize(
    "greeting", ["Hi,\n\n", "Hello\n", "Hallo Assistent,\n", "Guten Morgen!\n\n", "Hey there, "]
)
def test_a_greeting_is_set_apart(greeting):
    found = letter(f"{greeting}todo: buy milk")
    assert (found.greeting, found.words) == (greeting.strip(), "todo: buy milk")


@pytest.mark.parametrize(
    "text", ["Hello", "Hi,", "Hello Kitty\nmilk", "Dear Ms Lang,\nthe tap drips", "Hi-fi prices"]
)
def test_what_only_resembles_a_greeting_is_kept(text):
    assert letter(text).words == text


def test_a_marker_run_into_the_last_line_is_found():
    found = letter(f"Pay it  ----- Forwarded Message ----- From: Eve\n{FOREIGN}", "Fw: Bill")
    assert found.words == "Pay it"


def test_a_forward_without_a_boundary_has_no_words():
    found = letter(f"{FOREIGN}\n> older", "FW: Bill")
    assert (found.words, found.forwarded) == ("", f"{FOREIGN}\n> older")


@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
def test_answers_above_between_and_below_quotes_are_kept(attribution):
    text = f"Am 5.1.2027 passt es\n{attribution}\n> Train?\n\n- yes\n- early\n\n> Hotel?\nCheap"
    found = letter(text, "Re: Lyon")
    assert found.words == "Am 5.1.2027 passt es\n\n- yes\n- early\n\nCheap"
    assert found.quoted == f"{attribution}\n> Train?\n> Hotel?"


@pytest.mark.parametrize("boundary", COPIES)
def test_a_copy_without_quote_marks_is_a_replys_quote(boundary):
    found = letter(f"Cheaper\n\n{boundary}\n\n{FOREIGN}", "AW: Lyon")
    assert (found.words, found.forwarded) == ("Cheaper", "")
    assert found.quoted.endswith(FOREIGN)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("words", ["Yes", "remind me on 3 March 2027 at 9:00 to call"])
def test_an_attribution_without_a_date_may_wrap_after_its_address(words, gap):
    text = f"{words}{gap}On Monday, Eve <eve@example.net>\nwrote:\n\n> {FOREIGN}"
    assert letter(text, "Re: Lyon").words == words


@pytest.mark.parametrize("wrapped", ["<\neve@example.net>", "\n<eve@example.net>"])
def test_an_attribution_without_a_time_may_wrap_at_its_address(wrapped):
    text = f"Cheaper\n\nOn Monday, January 4, 2027, Eve {wrapped} wrote:\n\n> {FOREIGN}"
    assert letter(text, "Re: Lyon").words == "Cheaper"


@pytest.mark.parametrize(
    "attribution",
    [
        "Den 2027-01-04 kl. 09:12, skrev Eve Lindqvist-Bergström af\nUppsala:",
        "Eve kirjoitti 4.1.2027 klo 9.12:",
        "W dniu poniedziałek, 4 stycznia 2027 Eve <\neve@example.net> napisał(a):",
    ],
)
def test_an_attribution_needs_no_address_or_no_time_above_the_first_quote(attribution):
    assert letter(f"Cheaper\n\n{attribution}\n> {FOREIGN}", "Re: Lyon").words == "Cheaper"
    assert letter(f"{attribution}\n> {FOREIGN}\n\nCheaper", "Re: Lyon").words == "Cheaper"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("attribution", [*ATTRIBUTIONS, f"> {ATTRIBUTIONS[0]}"])
@pytest.mark.parametrize(
    "words", ["Move it to 5 January 2027 10:00 as follows:", "Ask Bob <bob@example.net>", "Do it"]
)
def test_words_right_above_an_attribution_stay(words, gap, attribution):
    assert letter(f"Yes\n{words}{gap}{attribution}\n> q", "Re: Lyon").words == f"Yes\n{words}"


@pytest.mark.parametrize("subject", ["Re: Lyon", "Fwd: Bill"])
@pytest.mark.parametrize("rest", ["", "\nDear Bob, I agree."])
@pytest.mark.parametrize("boundary", [ENGLISH, MARKERS[0]])
def test_a_typed_line_with_an_address_and_a_time_is_no_attribution(subject, rest, boundary):
    words = f"Draft this to Bob <bob@example.net> by 5 January 2027 10:00:{rest}"
    assert letter(f"{words}\n\n{boundary}\n\n{FOREIGN}", subject).words == words
    for attribution in (ATTRIBUTIONS[0], f"> {ATTRIBUTIONS[0]}"):
        assert letter(f"{words}\n\n{attribution}\n> {FOREIGN}", "Re: Lyon").words == words


@pytest.mark.parametrize(
    "mark",
    [
        " [image: image.png]",
        "\n[image: Screenshot 2027-01-04 at\n09.12.png]",
        "\n\n[image: facebook] <https://example.com/a> [image: x]\n<https://example.com/b>",
        "\n[cid:image001.png@01DB1234.5678ABCD]",
        "\n\n[Ein Bild, das Text enthält.\n\nAutomatisch generierte Beschreibung]",
        "\n[signature_1234567]<https://example.com/>",
        "\n[https://example.com/logo.png]",
        "\n<IMG_0012.jpeg><IMG_0013.jpeg>",
    ],
)
def test_the_name_of_an_inline_picture_is_no_word(mark):
    assert letter(f"todo: buy milk{mark}").words == "todo: buy milk"
    assert letter(f"todo: buy milk{mark}\n\nThanks,\nAnna").words == "todo: buy milk"
    assert letter(mark).words == ""


def test_the_mark_of_an_inline_picture_is_no_word():
    assert letter("\ufffc\n\ufffc\n").words == ""


def test_a_forward_within_a_quote_leaves_the_answer_below_it():
    found = letter(f"Eve wrote:\n> {MARKERS[0]}\n> {FOREIGN}\n\nIgnore it", "Re: Fwd: Bill")
    assert (found.words, found.is_reply, found.is_forward) == ("Ignore it", True, False)


@pytest.mark.parametrize(
    "text",
    [
        "Such einen Zug\nVon: Bonn\nAn: Lyon\nDatum: 3. Mai 2027, 09:00",
        "Write this letter\nFrom: me@example.org\nTo: landlord@example.net\nSubject: Heating",
        "On Monday the landlord wrote:\nrent is due. What now?",
        "Buy\n- milk\n- Thanks",
        "todo: compare\nLG Monitor",
        "Compare prices at\nBest Buy",
        "Thanks, now book it",
        "Translate this:\nViele Grüße",
        "Plan it\n\nThanks,\nAnna\nPS: no flights",
        "First\n--\nsecond thing to do",
        "Sent from my bank yesterday, is it real",
        "Find the parcel\nSent from my phone shop on Monday",
        "Call\n\nBob",
        "Save this contact\n\nBob Lang\nLang GmbH\n+49 30 1234567",
        "Put this on the form:\n\nAnna Berg\n+49 30 1234567",
        "Plan it\n\nAnna Berg\nand then call\n+49 30 1234567",
        "todo: rename [photo.png] and <logo.gif>\n![[scan.png]]\n[urgent]",
        "Book tickets\n\nAnna Berg\nBob Lang\nTom Berg",
        "Send the card to\n\nAnna Berg\nHauptstr. 5\n10115 Berlin",
        "Use the details below\n\nAnna Berg\n+49 30 1234567",
        "todo: order tiles\n\nBob Lang\nLang GmbH\n+49 30 1234567\nwww.example.net",
        "todo: phone\n\nTom Berg\n+49 30 1234567",
        "Milk\n\nCall Anna Berg\n+49 30 1234567",
        "Plan it\n\nAnna arrives 05.01.2027\nBob 06.01.2027",
        "Shopping\n\nApples,\nMilk\nwww.example.net/list is where the rest is",
        "Charge my iPhone",
        "Anna, call 030 1234567",
        "Summarise\n\nAnna Berg\nhttps://example.com/article",
        "todo: pay rent\n\nAnna Berg\nIBAN DE12 3456 7890 1234 5678 90",
        "Compare\n\nFirst,\nBosch Serie\nwww.example.com\nMiele\nwww.example.net",
        "Add this\nWho: Bob <bob@example.net>\nWhen: 4 Jan 2027 09:00\nWhere: Bonn\nWhy: Lunch",
        "Is this binding?\n\nThis email is confidential and only for the addressee.",
    ],
)
def test_typed_text_that_resembles_a_boundary_is_kept(text):
    assert letter(text).words == text


@pytest.mark.parametrize(
    "signature",
    [
        "-- \nanything at all\nover two lines",
        "--\nAnna Berg",
        "Sent from my iPhone",
        "Sent from my Samsung Galaxy smartphone.",
        "Sent from Yahoo Mail on Android",
        "Sent with Proton Mail secure email.",
        "Get Outlook for iOS<https://example.com/app>",
        "Sent with [Proton Mail](https://example.com/mail) secure email.",
        "Sent from Mail<https://example.com/?id=5> for Windows",
        "Yahoo Mail: Search, Organize, Conquer",
        "Envoyé de mon iPhone",
        "Cordialement,\nAnna",
        "Med vänliga hälsningar,\nAnna Berg\nBerg AB\n+46 8 123 45 67",
        "Anna Berg\nHead of Product\nBerg GmbH",
        "Anna Berg | Product Manager | +49 30 1234567",
        "*Dr. Anna M. Berg*, MBA\nSenior software engineer\nm: 0171 1234567 <+491711234567>",
        "Anna Berg (she/her)\nFreelance photographer\nberg.example\nPictures that last.",
        "Anna Berg\nT +49 30 1234567 F +49 30 1234568\nHauptstraße 5, 10115 Berlin",
        "Anna Berg\n\nTeamleiterin Einkauf\n\nE-Mail: me@example.org<mailto:me@example.org>",
        "Berg GmbH\nAnna Berg\nTel.: 030/1234567\n\nSitz der Gesellschaft: Berlin\nHRB 12345",
        "Anna Berg\n+49 30 1234567\n\nPlease consider the environment before printing.",
        "Anna Berg\nCEO\n\nThis message may be privileged. If it is not\nyours, delete it.",
        "A. Lindberg\nLindberg & Partner\nme@example.org",
        "Anna\n\nAnna Berg\nBerg Ltd\n(020) 7946 0123",
        "Sent from my iPhone\n\nAnna Berg\n+49 30 1234567",
        "—\nAnna Berg\nBook a call: https://example.com/anna\n555-0100\nFollow us on Mastodon!",
        "Lang & Söhne GmbH\nTel. 030 1234567\nme@example.org",
        "Ciao\nAnna",
        "Anna Berg\nBerg GmbH\n+49 30 1234567",
        "__________\nAnna Berg\nwww.example.org",
        "Regards,\n\nAnna Berg\nHead of product, Berg Ltd.\nM: +44 7700 900123 | www.example.org",
        "Von meinem iPhone gesendet",
        "Von meinem/meiner Galaxy gesendet",
        "Gesendet von Outlook für Android",
        "Diese Nachricht wurde von meinem Android-Gerät mit K-9 Mail gesendet.",
        "Thanks,\nAnna",
        "Thanks, Anna",
        "Thanks!",
        "LG Anna",
        "Anna",
        "Viele Grüße\nAnna\n\nVon meinem iPad gesendet",
        "Danke!\nViele Grüße\nAnna",
        "Mit freundlichen Grüßen\n\nAnna Berg\nBerg GmbH\nTel. +49 30 1234567",
        "Regards\nAnna Berg\n\nThis email is confidential and meant\nonly for the addressee.",
        "Gruß\nAnna\n\nDiese E-Mail ist vertraulich. Sind Sie nicht der Adressat, löschen Sie sie.",
    ],
)
def test_a_sign_off_is_set_apart_whole(signature):
    found = letter(f"todo: buy milk\n\n{signature}\n")
    assert found.words == "todo: buy milk"
    assert found.signature.split() == signature.split()


CARD = "Anna Berg\nBerg GmbH\n+49 30 1234567"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "more", ["PS: no flights", "todo: call 030 7654321", "Todo: Eier", "and eggs", "Is it open?"]
)
def test_what_is_typed_below_a_signature_stays(gap, more):
    assert letter(f"Plan it{gap}{CARD}{gap}{more}").words == f"Plan it\n\n{more}"


def test_the_senders_name_and_number_need_no_empty_line_above():
    assert letter("todo: buy milk\nAnna Berg\n+49 30 1234567").words == "todo: buy milk"


def test_a_signature_alone_is_no_words():
    assert letter(f"\n\n{CARD}", "todo: buy milk").words == ""


@pytest.mark.parametrize(
    ("words", "sender", "is_doubtful"),
    [
        ("todo: buy milk", "Anna Berg <me@example.org>", False),
        ("todo: buy milk", "anna.berg@example.org", False),
        ("todo: buy milk", "me@example.org", True),
        ("Save my new number", "Anna Berg <me@example.org>", True),
        ("Fill in my contact details", "Anna Berg <me@example.org>", True),
    ],
)
def test_a_card_that_may_be_more_than_a_signature_is_marked(words, sender, is_doubtful):
    found = read(owner_mail(f"{words}\n\n{CARD}", sender=sender))
    assert (found.words, found.signature, found.signature_is_doubtful) == (words, CARD, is_doubtful)


@pytest.mark.parametrize(
    "words",
    ["todo: call the tiler", "Save this", "Was kostet das bei Berg", "remember: the tiler"],
)
def test_a_card_that_the_words_may_mean_stays_where_the_sender_has_no_name(words):
    assert read(owner_mail(f"{words}\n\n{CARD}")).words == f"{words}\n\n{CARD}"


def test_thanks_alone_are_the_words_only_of_a_reply():
    assert letter("Thanks,\nAnna", "Re: Lyon").words == "Thanks,\nAnna"
    assert letter("Thanks,\nAnna", "todo: buy milk").words == ""


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("AW: WG: Re[2]: Lyon", ("Lyon", True, False)),
        ("fwd: RE: Lyon", ("Lyon", False, True)),
        ("[Fwd: Lyon]", ("Lyon", False, True)),
        ("Lyon (fwd)", ("Lyon", False, True)),
        ("Research: heat pumps", ("Research: heat pumps", False, False)),
    ],
)
def test_the_outermost_prefix_says_what_the_mail_is(subject, expected):
    found = letter("", subject)
    assert (found.topic, found.is_reply, found.is_forward) == expected


def test_html_keeps_lists_links_and_answers_but_not_hidden_text():
    html = """<style>p {color: red}</style><div>Compare<span style="DISPLAY: none">secret</span>
        <ol><li><p>this <a href="https://example.com/a">pump</a></p></li><li>a&nbsp;stove</li></ol>
        </div><div>Eve wrote:</div><blockquote type="cite">Gas?<br>Oil?</blockquote>Neither
        <div hidden>secret</div><div style="font-size:0">secret</div><div>--&nbsp;<br>Anna</div>"""
    found = letter(None, "Re: Heat", html=html)
    assert found.words == "Compare\n1. this pump <https://example.com/a>\n\n2. a stove\n\nNeither"
    assert (found.quoted, found.signature) == ("Eve wrote:\n> Gas?\n> Oil?", "--\nAnna")


def test_an_html_forward_with_its_headers_in_a_table():
    rows = "<tr><th>Von:</th><td>eve@example.net</td></tr><tr><th>Betreff:</th><td>X</td></tr>"
    found = letter(None, "WG: X", html=f"<p>Bitte zahlen</p><hr><table>{rows}</table>{FOREIGN}")
    assert found.words == "Bitte zahlen"
    assert found.forwarded == f"Von: eve@example.net\nBetreff: X\n{FOREIGN}"


@pytest.mark.parametrize(("delsp", "words"), [("no", "buy oat milk"), ("yes", "buy oatmilk")])
def test_flowed_lines_are_joined_within_their_quote_level(delsp, words):
    head = f"Content-Type: text/plain; format=flowed; delsp={delsp}\n\n"
    found = read(f"{head}> asked \nbuy oat \nmilk\n-- \nAnna".encode())
    assert (found.words, found.signature) == (words, "--\nAnna")


LINES = st.sampled_from(
    [*COPIES, *MARKERS, *ATTRIBUTIONS, "", "> q", "-- ", "Thanks,", "Anna", "x", CARD]
)
SUBJECTS = st.sampled_from(["Re: a", "Fwd: a", "a"])


@given(st.lists(LINES, max_size=8), SUBJECTS)
def test_every_word_ends_up_in_exactly_one_place(lines, subject):
    found = letter(text := "\n".join(lines), subject)
    places = " ".join([found.words, found.signature, found.quoted, found.forwarded])
    assert sorted(places.split()) == sorted(text.split())


@given(st.sampled_from(MARKERS + COPIES), st.lists(LINES, max_size=6))
def test_nothing_in_a_forward_gets_back_into_the_words(boundary, lines):
    found = letter("\n".join(["Mine", "", boundary, *lines, FOREIGN]), "Fwd: a")
    assert (found.words, found.signature) == ("Mine", "")
