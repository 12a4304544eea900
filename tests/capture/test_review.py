import pytest

from assistant.improve.review.listing import ShowRejections
from assistant.improve.review.ordering import Review
from tests.capture.support import effect


@pytest.mark.parametrize(
    ("words", "gives"),
    [
        ("Review yourself!", Review()),
        ("please review yourself: you ask too much.", Review(remark="you ask too much")),
        ("Überprüfe dich. Berichte sind zu lang", Review(remark="Berichte sind zu lang")),
        ("Show rejected changes", ShowRejections()),
        ("abgelehnte Änderungen", ShowRejections()),
    ],
)
def test_phrases(words, gives):
    assert effect(words) == gives
