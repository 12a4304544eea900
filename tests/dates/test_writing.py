"""Dates count from when their words were written."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from assistant.base.clock import Clock
from assistant.core.triage import capture
from assistant.dates.writing import day_chosen
from assistant.features.todos.effects import AddTodo
from assistant.features.todos.phrases import jotted_todos
from tests.rig.phrases import BERLIN, effect, locale, stamp


def at(moment):
    return moment and datetime.fromisoformat(f"2041-{moment}").replace(tzinfo=BERLIN)


def clock(now="02-01 08:00", last_look="01-10 22:00"):
    made = Clock(BERLIN, at(now))
    made.last_look = at(last_look)
    return made


def shown(written):
    return [f"{moment:%m-%d %H:%M}" for moment in written if moment]


@pytest.mark.parametrize(
    ("saved", "is_last", "expected"),
    [
        ("01-11 09:00", True, ["01-11 09:00"]),
        ("01-20 09:00", False, ["01-20 09:00", "01-10 22:00"]),
        ("01-10 23:00", False, ["01-10 23:00"]),
        ("01-01 09:00", True, ["02-01 08:00", "01-01 09:00"]),
        ("02-01 09:00", True, ["02-01 08:00"]),
        ("03-01 09:00", True, ["02-01 08:00", "03-01 09:00"]),
    ],
)
def test_a_note_is_dated_by_its_stamp_as_far_as_that_can_be_believed(saved, is_last, expected):
    assert shown(clock().written_in_note(at(saved), is_last=is_last)) == expected


@pytest.mark.parametrize(
    ("sent", "received", "expected"),
    [
        ("01-11 09:00", "01-11 09:01", ["01-11 09:00"]),
        ("01-11 09:00", "01-13 18:00", ["01-11 09:00"]),
        ("01-25 09:00", "01-11 09:01", ["01-11 09:01"]),
        (None, "01-11 09:01", ["01-11 09:01"]),
        ("01-01 09:00", "01-20 09:00", ["01-20 09:00", "01-01 09:00"]),
    ],
)
def test_a_mail_is_dated_by_its_sender_unless_the_server_disagrees(sent, received, expected):
    assert shown(clock().written_in_message(at(sent), at(received))) == expected


def test_a_stamp_from_a_clock_that_was_reset_is_ignored():
    reset = datetime(1980, 1, 1, tzinfo=UTC)
    assert shown(clock().written_in_note(reset)) == ["02-01 08:00"]
    assert shown(clock().written_in_message(reset, at("01-11 09:00"))) == ["01-11 09:00"]


def test_a_server_outranks_our_clock_when_that_is_behind():
    ahead = datetime.now(UTC) + timedelta(days=20)
    assert Clock(BERLIN).written_in_message(ahead, ahead) == (ahead, None)


@pytest.mark.parametrize("minutes", [0, 45, 300])
def test_what_was_really_written_today_counts_from_a_clock_that_is_set(minutes):
    real = datetime.now(UTC) - timedelta(minutes=minutes)
    assert shown(clock().written_in_note(real, is_last=False)) == ["02-01 08:00"]
    assert shown(clock().written_in_message(real, real)) == ["02-01 08:00"]


def test_an_unknown_day_matters_only_to_a_date_that_depends_on_it():
    unsure = replace(locale("2027-01-20 09:00"), or_then=locale("2027-01-10 22:00").now)
    for words in ("remind me Friday to call", "event: Fair on 13 January", "todo: call tomorrow"):
        assert "not known when" in capture(words, unsure).reason
    assert stamp(capture("todo: call by 3 March", unsure)[0].due) == "2027-03-03"
    assert capture("remind me every Friday to call", unsure)[0].repeat == "FREQ=WEEKLY;BYDAY=FR"
    assert jotted_todos("call tomorrow", unsure) == (AddTodo(title="call tomorrow"),)


@pytest.mark.parametrize(
    ("words", "starts"),
    [
        ("remind me tomorrow at 9 to call", ["01-11 09:00", "01-12 09:00"]),
        ("erinnere mich morgen früh an den Müll", ["01-11 09:00", "01-12 09:00"]),
        ("event: Fair the day after tomorrow", ["01-12", "01-13"]),
        ("remind me tonight to lock up", ["01-11 20:00"]),
    ],
)
def test_in_the_small_hours_tomorrow_is_a_question(words, starts):
    late = locale("2027-01-11 00:20")
    days = capture(words, late).days
    assert [f"{day:%m-%d}" for day in days] == [start[:5] for start in starts]
    settled = (capture(words, replace(late, **each))[0] for each in days.values())
    assert [stamp(added.start)[5:] for added in settled] == starts


@pytest.mark.parametrize(
    ("now", "phrase", "start"),
    [
        ("00:20", "today at 9", "11 09:00"),
        ("00:20", "tonight at 8", "11 20:00"),
        ("00:20", "on Friday", "15 09:00"),
        ("05:00", "tomorrow", "12 09:00"),
        ("23:59", "tomorrow", "12 09:00"),
    ],
)
def test_other_words_and_hours_are_no_question(now, phrase, start):
    added = effect(f"remind me {phrase} to call", now=f"2027-01-11 {now}")
    assert stamp(added.start) == f"2027-01-{start}"


@pytest.mark.parametrize(
    ("answer", "day"),
    [("Today.", 11), ("heute", 11), ("Monday", 11), ("yes", 11), ("tomorrow", 12), ("no", None)],
)
def test_the_day_that_an_answer_names(answer, day):
    morning = locale("2027-01-11 07:00")
    chosen = day_chosen(answer, [morning.now.date()], morning)
    assert (chosen and chosen.day) == day


def test_a_snooze_and_a_todo_ask_about_tomorrow_too():
    for words in ("snooze until tomorrow", "todo: buy milk tomorrow"):
        assert len(capture(words, locale("2027-01-11 00:20")).days) == 2
