from dataclasses import replace
from datetime import date, time

import pytest

from assistant.core.results import AskOwner
from assistant.core.triage import capture
from assistant.features.times import phrases, places
from assistant.features.times.effects import SetTimes
from assistant.features.times.notes import read_times, with_times
from tests.rig.phrases import effect, locale, reason


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(phrases, "places_named", places.look_up)


@pytest.mark.parametrize(
    ("words", "digest_at", "start", "end"),
    [
        ("Digest at 6:30", "06:30", None, None),
        ("please move my DIGEST to 6.30 pm.", "18:30", None, None),
        ("Tagesübersicht um 6 Uhr", "06:00", None, None),
        ("digest at noon", "12:00", None, None),
        ("quiet from 21:00", None, "21:00", None),
        ("quiet from 9", None, "21:00", None),
        ("Quiet from midnight", None, "00:00", None),
        ("quiet until 8", None, None, "08:00"),
        ("quiet 21:00-06:30", None, "21:00", "06:30"),
        ("quiet hours from 10 to 7", None, "22:00", "07:00"),
        ("quiet 9-17", None, "09:00", "17:00"),
        ("Ruhe von 21 bis 6:30 Uhr", None, "21:00", "06:30"),
        ("keine Ruhezeit", None, "00:00", "00:00"),
        ("Digest um 6:30 und Ruhe ab 21 Uhr, bitte", "06:30", "21:00", None),
        ("Quiet from 9pm. Quiet until 8am!", None, "21:00", "08:00"),
    ],
)
def test_hours(words, digest_at, start, end):
    digest_at, start, end = (t and time.fromisoformat(t) for t in (digest_at, start, end))
    assert effect(words) == SetTimes(digest_at=digest_at, quiet_from=start, quiet_until=end)


@pytest.mark.parametrize(
    ("words", "zone", "first", "last"),
    [
        ("I'm in Lisbon until Sunday", "Europe/Lisbon", None, "01-17"),
        ("I'm in Lisbon until next Tuesday", "Europe/Lisbon", None, "01-19"),
        ("Ich bin bis nächsten Dienstag in Lissabon", "Europe/Lisbon", None, "01-19"),
        ("I'm in Lisbon till the 20th", "Europe/Lisbon", None, "01-20"),
        ("i am in new york till wednesday", "America/New_York", None, "01-20"),
        ("I’m in Portugal from Friday to the 20th.", "Europe/Lisbon", "01-15", "01-20"),
        ("I'll be in Tokyo from 15 to 20 March", "Asia/Tokyo", "03-15", "03-20"),
        ("I'm in Munich from 3 March until the 10th", "Europe/Berlin", "03-03", "03-10"),
        ("I'm in the UK from today to tomorrow", "Europe/London", None, "01-14"),
        ("I'm in Portland, Maine until Sunday", "America/New_York", None, "01-17"),
        ("I'm in Ghent, Belgium until Sunday", "Europe/Brussels", None, "01-17"),
        ("I'm in Tenerife, Spain until Sunday", "Atlantic/Canary", None, "01-17"),
        ("I'm in California until Sunday", "America/Los_Angeles", None, "01-17"),
        ("I'm in Asia/Makassar until Sunday", "Asia/Makassar", None, "01-17"),
        ("Ich bin bis Sonntag in Lissabon", "Europe/Lisbon", None, "01-17"),
        ("Bin in der Türkei bis zum 20.", "Europe/Istanbul", None, "01-20"),
        ("Von Freitag bis zum 20. Januar bin ich in Mailand", "Europe/Rome", "01-15", "01-20"),
        ("ich bin vom 15. bis 20.2. auf Madeira", "Atlantic/Madeira", "02-15", "02-20"),
        ("Ich bin in Peking bis zum 20. Digest um 6:30", "Asia/Shanghai", None, "01-20"),
    ],
)
def test_journeys(words, zone, first, last):
    journey = effect(words).journey
    first, last = (day and date.fromisoformat(f"2027-{day}") for day in (first, last))
    assert (journey.zone, journey.first, journey.last) == (zone, first, last)


@pytest.mark.parametrize(
    "words",
    ["away till the 20th", "bin bis zum 20. weg", "verreist bis 20.", "away until Wednesday"],
)
def test_an_absence_takes_the_same_days(words):
    assert effect(words).until == date(2027, 1, 20)


@pytest.mark.parametrize(
    "words",
    [
        "I'm in Lisbon until next Friday",
        "Bin bis nächsten Freitag in Lissabon",
        "I'm in Lisbon from next Thursday to next Friday",
        "away until next Friday",
    ],
)
def test_a_day_that_a_reminder_would_not_guess_gets_a_question(words):
    assert "Friday 15 January 2027 or Friday 22" in reason("remind me next Friday to pack")
    assert reason(words).endswith("mean Fri 15 Jan or Fri 22 Jan?")
    for day, fields in capture(words, locale()).days.items():
        [said] = capture(words, replace(locale(), **fields))
        assert day == (said.journey.last if isinstance(said, SetTimes) else said.until)


@pytest.mark.parametrize(
    "place", ["the USA", "Australien", "Xyzzy", "Valencia", "Cordoba", "Arrecife, Spain"]
)
def test_a_place_in_doubt_gets_a_question(place):
    assert isinstance(effect(f"I'm in {place} until Sunday"), AskOwner)
    for offered, zone in places.look_up(place.removeprefix("the "))[1]:
        assert effect(f"I'm in {offered} until Sunday").journey.zone == zone


def test_each_listed_place_lies_in_a_zone_of_the_database():
    assert places._ALSO_IN.keys() <= {zone.key for zone in places._zones()}


@pytest.mark.parametrize(
    "words",
    [
        "I'm in a meeting until 5",
        "I'm in a workshop until Friday",
        "I'm in the office until Friday",
        "I'm in bed until tomorrow",
        "Ich bin bis Freitag in Reha",
        "I'm in Lisbon until Sunday, where should I eat?x" * 9,
        "Digest the minutes by 6:30",
        "quiet hotel in Lisbon",
        "set the budget to 500",
    ],
)
def test_other_words_set_nothing(words):
    assert capture(words, locale()) is None


@pytest.mark.parametrize(
    ("words", "usual"),
    [
        ("Send my daily digest at 6:30", "digest at 6:30"),
        ("morning digest at 6:30", "digest at 6:30"),
        ("Daily digest at 6:30", "digest at 6:30"),
        ("send me the digest every day at 6:30", "digest at 6:30"),
        ("Digest täglich um 6:30", "digest at 6:30"),
        ("Zusammenfassung jeden Tag um 6:30", "digest at 6:30"),
        ("digest at 6:30 every morning", "digest at 6:30"),
        ("daily budget: 20 dollars", "set the daily budget to 20"),
        ("quiet after 9pm", "quiet from 21:00"),
        ("quiet between 21:00 and 7:00", "quiet 21:00-07:00"),
        ("Ruhe zwischen 21 und 7 Uhr", "quiet 21:00-07:00"),
    ],
)
def test_other_wordings_set_the_same(words, usual):
    assert effect(words) == effect(usual)


def test_what_cannot_hold_is_named():
    assert "no time of day" in effect("digest at 25:30").why
    assert "no time of day" in effect("I'm in Lisbon until Sunday. Quiet from 21:75.").why
    assert "within a year" in reason("I'm in Lisbon until 3 March 2031")
    assert "twice" in reason("Digest at 6. Digest at 7.")


def test_the_note_is_read_as_people_type_it_and_keeps_their_words():
    text = "\ufeff# Mine\r\n\r\n* digest at 6.30\r\n- Quiet 9pm - 7\r\n- whenever\r\n"
    times, unread = read_times(text)
    assert (times.hours.digest_at, times.hours.quiet) == (time(6, 30), (time(21), time(7)))
    assert unread == ["whenever"]
    assert with_times(text, times) == text
