"""Splitting, Slack's escapes, and the HTTP underneath."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.base.errors import Unavailable
from assistant.channels.chat import split
from assistant.channels.slack.service import Api
from assistant.channels.slack.text import decode, encode
from assistant.channels.telegram.bot import Bot
from tests.rig.telegram import Telegram

TEXT = st.text("a &<>;\n🙂é", max_size=200)


@given(TEXT, st.integers(5, 40))
def test_parts_fit_and_lose_nothing(text, limit):
    parts = list(split(text, limit, encode))
    assert "".join(map(decode, parts)) == text
    assert all(len(part.encode("utf-16-le")) <= 2 * limit for part in parts)


def test_short_codes_become_emoji_only_where_slack_shows_one():
    emoji = {
        ":date: 2027-02-01 :repeat: :arrow_double_up:": "📅 2027-02-01 🔁 ⏫",
        ":+1::skin-tone-4::tada: done:100: :flag-at: :de:": "👍🏽🎉 done💯 🇦🇹 🇩🇪",
        "todo::date:2027-02-01 at 10:30:date:": "todo:📅2027-02-01 at 10:30📅",
        "<https://example.org/:date:>": "https://example.org/:date:",
    }
    plain = "10:30:45 1:100:5 a:b:c :our-logo: std::thread::spawn `:date:` ```\n:x:\n```"
    assert decode(" ".join([*emoji, plain])) == " ".join([*emoji.values(), plain])


@pytest.mark.parametrize("token", ["1:sec ret", "1:sec\nret", "1:secret…"])
def test_a_damaged_token_is_named_but_not_quoted(token):
    with Telegram() as server:
        for call in (
            lambda: Bot(server.url, token).call("getMe"),
            lambda: Api(server.url, f"{token}\n").call("auth.test"),
        ):
            with pytest.raises(Unavailable, match="stray characters") as raised:
                call()
            assert "1:sec" not in str(raised.value)
