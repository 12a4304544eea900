import pytest

from calendars import CalendarError, describe_rule, parse_rule


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("Daily", "FREQ=DAILY"),
        ("täglich", "FREQ=DAILY"),
        ("Jährlich", "FREQ=YEARLY"),
        ("every month", "FREQ=MONTHLY"),
        ("alle zwei Wochen", "FREQ=WEEKLY;INTERVAL=2"),
        ("every second Tuesday", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"),
        ("montags und freitags", "FREQ=WEEKLY;BYDAY=MO,FR"),
        ("jeden ersten Montag im Monat", "FREQ=MONTHLY;BYDAY=1MO"),
        ("last day of the month", "FREQ=MONTHLY;BYMONTHDAY=-1"),
        ("rrule:freq=weekly; byday=mo;", "FREQ=WEEKLY;BYDAY=MO"),
    ],
)
def test_words_become_rules(words, rule):
    assert parse_rule(words) == rule


@pytest.mark.parametrize(
    "words",
    [
        "every 8 hours",
        "every weekday",
        "every 2 weeks on Tuesday",
        "every week on Monday, Wednesday and Friday",
        "every month on the last Friday",
        "every 3 months on the 22nd day",
        "every day until 2027-06-30",
        "every year, 5 times",
    ],
)
def test_descriptions_read_back(words):
    assert describe_rule(parse_rule(words)) == words


def test_a_description_keeps_what_narrows_the_rule():
    rule = "FREQ=YEARLY;BYMONTH=5;BYDAY=SU;BYSETPOS=2;BYHOUR=9;BYMINUTE=0"
    assert describe_rule(rule) == "every year on Sunday in May at 09:00 (only the 2nd of these)"


@pytest.mark.parametrize(
    "words",
    [
        *("", "every", "every second", "every 0 days", "every minute", "daily except Sunday"),
        *("first Monday", "every last Friday", "2 times daily", "FREQ=SECONDLY"),
    ],
)
def test_half_understood_words_are_refused(words):
    with pytest.raises(CalendarError):
        parse_rule(words)
