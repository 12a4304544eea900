"""The phrases that name no request, and the questions that code answers."""

from datetime import date

import pytest

from assistant.core.triage import capture
from assistant.phrases.assent import verdict_of
from tests.rig.phrases import effect, locale, reason

VERDICTS = {
    "approve": "Yes|YES!|yes, go ahead|ok, do it|OK.|- go ahead|Yes please|Yes.\nThanks|👍|Ja"
    "|ja, mach das|Ja bitte|mach’s|Yes, go ahead and do it|yes go ahead with it|yes, that's fine"
    "|looks good|Perfect, go ahead|**yes**|“Yes”|Yes :)|Yes…|Ja, mach|Ja, passt|Ja, bitte machen",
    "reject": "no|No thanks|no, thank you.|don’t|Nein|nein danke|lieber nicht|mach das nicht"
    "|no, leave it|Nein, lass mal",
    "undo": "undo|Undo that.|no, undo that|please undo it|mach das rückgängig|Rückgängig machen"
    "|Can you undo that?|undo last|undo the last thing",
    None: "yes, but cheaper|yes no|no milk|yes?|> yes|- [x] yes|thanks|do it tomorrow|undo k7mq"
    "|yes\n  if it is free|ja, aber morgen|don't undo that|great|perfect, thanks|yes and no"
    "|undo that?|~~yes~~|yes and book it|",
}


@pytest.mark.parametrize("verdict", VERDICTS)
def test_only_the_whole_text_is_a_verdict(verdict):
    found = {words: verdict_of(words) for words in VERDICTS[verdict].split("|")}
    assert found == dict.fromkeys(found, verdict)


@pytest.mark.parametrize(
    ("words", "kind", "first", "last"),
    [
        ("What’s on tomorrow", "show_agenda", 14, 14),
        ("whats on today?", "show_agenda", 13, 13),
        ("WHAT IS ON THURSDAY?", "show_agenda", 14, 14),
        ("what's on my calendar for this week?", "show_agenda", 13, 17),
        ("what's on next week?", "show_agenda", 18, 24),
        ("what's on this weekend?", "show_agenda", 16, 17),
        ("what's on 20 January?", "show_agenda", 20, 20),
        ("what's on 2027-01-21", "show_agenda", 21, 21),
        ("Was steht morgen an?", "show_agenda", 14, 14),
        ("Anything on tomorrow?", "show_agenda", 14, 14),
        ("what's happening this weekend", "show_agenda", 16, 17),
        ("Welche Termine habe ich morgen?", "show_agenda", 14, 14),
        ("was ist am Freitag los?", "show_agenda", 15, 15),
        ("was steht nächste Woche an", "show_agenda", 18, 24),
        ("what's due this week?", "show_due", 13, 17),
        ("what's due by Friday", "show_due", 13, 15),
        ("Was ist diese Woche fällig?", "show_due", 13, 17),
        ("was ist morgen fällig", "show_due", 14, 14),
    ],
)
def test_the_days_of_a_question(words, kind, first, last):
    found = effect(words)
    assert (found.kind, found.first, found.last) == (
        kind,
        *(date(2027, 1, n) for n in (first, last)),
    )


@pytest.mark.parametrize(
    "words",
    [
        "what's on TV tomorrow?",
        "what's on tomorrow, and should I cycle?",
        "was ist eine Wärmepumpe?",
        "what's due to the plumber?",
        "help me move",
        "anything on heat pumps?",
        "undo knot",
        "approve plan",
        "cancel 4711",
        "undo that; buy milk",
    ],
)
def test_a_line_that_says_more_is_no_phrase(words):
    assert capture(words, locale()) is None


def test_tomorrow_in_the_small_hours_covers_both_readings():
    found = effect("what's on tomorrow?", now="2027-01-13 00:30")
    assert (found.first, found.last) == (date(2027, 1, 13), date(2027, 1, 14))


def test_semicolons_part_only_commands_and_questions():
    def kinds(words):
        return [each.kind for each in capture(words, locale())]

    assert kinds("Hilfe; worauf wartest du?; erledigt: Pass") == [
        "show_help",
        "show_waits",
        "tick_todo",
    ]
    assert kinds("todo: milk; what's overdue?") == ["add_todo", "show_due"]
    assert effect("todo: ask Tom; yes").title == "ask Tom; yes"
    assert "names no to-do" in reason("done:")
