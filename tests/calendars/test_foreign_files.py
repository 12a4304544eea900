"""What calendar programs really write: zones by any name, links, and one UID for all."""

from datetime import UTC, datetime

import pytest

from calendars.importing import read_events
from tests.calendars.test_importing import EASTERN, HOME, block, calendar, entry


def in_utc(start, *parts):
    """The times of a series at noon on 1 February and on 1 July."""
    series = block("VEVENT", "UID:a", start, "RRULE:FREQ=MONTHLY;INTERVAL=5;COUNT=2")
    imported = read_events(calendar(*parts, series), HOME)
    found = imported.events[0].upcoming(datetime(2027, 1, 1, tzinfo=UTC), 3)
    return " ".join(f"{each.start.astimezone(UTC):%H:%M}" for each in found), imported.problems


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("UTC+05:30", "06:30 06:30"),
        ("GMT-0500", "17:00 17:00"),
        ("GMT+03:00", "09:00 09:00"),
        ("utc+3", "09:00 09:00"),
        ("GMT +1", "11:00 11:00"),
        ("+03:00", "09:00 09:00"),
        ("-0330", "15:30 15:30"),
        ("(UTC+10:00)", "02:00 02:00"),
        ("Etc/GMT+3", "15:00 15:00"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "17:00 16:00"),
        ("(GMT-08.00) Pacific Time (US & Canada)/Tijuana", "20:00 19:00"),
        ("Central Time (US & Canada)", "18:00 17:00"),
        ("Mountain Daylight Time", "19:00 18:00"),
        ("(UTC-07:00) Arizona", "19:00 19:00"),
        ("(UTC-06:00) Central America", "18:00 18:00"),
        ("(UTC-04:00) Atlantic Time (Canada)", "16:00 15:00"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern, Rom, Stockholm, Wien", "11:00 10:00"),
        ("(UTC+00:00) Dublin, Edinburgh, Lisbon, London", "12:00 11:00"),
        ("(UTC+10:00) Canberra, Melbourne, Sydney", "01:00 02:00"),
        ("(UTC+05:30) Chennai, Kolkata, Mumbai, New Delhi", "06:30 06:30"),
        ("(UTC) Coordinated Universal Time", "12:00 12:00"),
        ("GMT+05:30 (India)", "06:30 06:30"),
        ("Tokyo (UTC+9)", "03:00 03:00"),
        ("GMT Daylight Time", "12:00 11:00"),
        ("PDT", "20:00 19:00"),
    ],
)
@pytest.mark.parametrize("quote", ['"', ""])
def test_an_offset_or_a_label_gives_the_right_moments(name, times, quote):
    assert in_utc(f"DTSTART;TZID={quote}{name}{quote}:20270201T120000") == (times, [])


def test_a_zone_needs_no_earlier_offset():
    darwin = block("VTIMEZONE", "TZID:Top End", block("STANDARD", "TZOFFSETTO:+0930"))
    assert in_utc("DTSTART;TZID=Top End:20270201T120000", darwin) == ("02:30 02:30", [])
    eastern = "\r\n".join(line for line in EASTERN.split() if "OFFSETFROM" not in line)
    assert in_utc("DTSTART;TZID=Custom:20270201T120000", eastern) == ("17:00 16:00", [])


def test_an_end_without_a_zone_is_in_that_of_the_start():
    times = "DTSTART;TZID=Asia/Tokyo:20270201T120000 DTEND:20270201T130000 RDATE:20270202T120000"
    [event] = read_events(calendar(entry(times)), HOME).events
    assert [when.astimezone(UTC).hour for when in (event.start, event.end, *event.also)] == [
        3,
        4,
        3,
    ]


def test_floating_times_are_in_the_calendars_offset():
    assert in_utc("DTSTART:20270201T120000", "X-WR-TIMEZONE:UTC+05:30") == ("06:30 06:30", [])


@pytest.mark.parametrize(
    ("start", "parts", "taken"),
    [
        ("DTSTART;TZID=Atlantis", [], "Europe/Berlin"),
        ("DTSTART;TZID=Eastern Time (Australia)", [], "Europe/Berlin"),
        ("DTSTART;TZID=IST", [], "Europe/Berlin"),
        ("DTSTART;TZID=Atlantis GMT-3", [], "UTC-03:00, without summer time"),
        ("DTSTART", ["X-WR-TIMEZONE:Atlantis"], "Europe/Berlin"),
        ('DTSTART;TZID="(UTC+04:00) Berlin"', [], "UTC+04:00, without summer time"),
    ],
)
def test_a_guess_is_named_in_the_problems_and_in_the_event(start, parts, taken):
    imported = read_events(calendar(*parts, block("VEVENT", f"{start}:20270201T120000")), HOME)
    assert imported.problems == [imported.events[0].description]
    assert imported.problems[0].endswith(f"were read as {taken}.")


LINK = "https://meet.example.test/a?b=1"


@pytest.mark.parametrize(
    ("lines", "description"),
    [
        ([f"URL;VALUE=URI:{LINK}"], LINK),
        ([f"URL:<{LINK}>", f'CONFERENCE:"{LINK}2"'], f"{LINK}\n{LINK}2"),
        (["URL:www.example.test/a"], "www.example.test/a"),
        (["URL:mailto:ann@example.test"], "mailto:ann@example.test"),
        ([f"X-GOOGLE-CONFERENCE:{LINK}", f"URL:{LINK}", "DESCRIPTION:Hi"], f"Hi\n\n{LINK}"),
        ([f"CONFERENCE;FEATURE=VIDEO:{LINK}", "CONFERENCE:tel:+1,,2"], f"{LINK}\ntel:+1,,2"),
        ([f"URL:{LINK}", f"DESCRIPTION:Join <{LINK}>"], f"Join <{LINK}>"),
        ([f"URL:{LINK}", f"DESCRIPTION:{LINK}2"], f"{LINK}2\n\n{LINK}"),
        ([f"ATTACH:{LINK}", "ATTACH;ENCODING=BASE64:AAAA", "URL:obsidian://open"], LINK),
        (["COMMENT:Side door", "CONTACT:Ann\\, 123"], "Side door\nAnn, 123"),
        (
            [f"X-ALT-DESC:<p>Tea &amp; cake</p><a href='{LINK}'>Join</a>"],
            f"Tea & cake\nJoin {LINK}",
        ),
        (["DESCRIPTION;ENCODING=QUOTED-PRINTABLE:K=C3=A4=", "se"], "Käse"),
    ],
)
def test_links_and_other_words_go_into_the_description(lines, description):
    [event] = read_events(calendar(block("VEVENT", "DTSTART:20270201", *lines)), HOME).events
    assert event.description == description


def titled(title, day, more=""):
    return entry(f"DTSTART:202702{day:02} {more}").replace("Choir", title)


EARLY, LATE = "DTSTAMP:20270101T000000Z", "DTSTAMP:20270101T000001Z"


@pytest.mark.parametrize(
    ("entries", "kept"),
    [
        ([("A", 1), ("B", 2)], "A1 B2"),
        ([("A", 1), ("A", 2), ("A", 1)], "A1 A2"),
        ([("A", 1, LATE), ("A", 2, EARLY)], "A1"),
        ([("A", 1, EARLY), ("A", 2, EARLY), ("A", 3, LATE)], "A1 A2 A3"),
        ([("A", 1), ("B", 2), ("A", 3, "SEQUENCE:1")], "B2 A3"),
        ([("A", 1, "RRULE:FREQ=DAILY"), ("B", 2), ("A", 9, "RECURRENCE-ID:20270203")], "A1 B2 A9"),
    ],
)
def test_entries_with_one_uid_are_one_event_only_if_one_is_newer(entries, kept):
    imported = read_events(calendar(*(titled(*each) for each in entries)), HOME)
    assert " ".join(f"{event.title}{event.start.day}" for event in imported.events) == kept
    assert imported.problems == []


def test_an_entry_that_only_its_stamp_outdates_is_named():
    imported = read_events(calendar(titled("A", 1, EARLY), titled("B", 2, LATE)), HOME)
    assert imported.problems == ["'A' was left out. The newer 'B' has the same UID."]
