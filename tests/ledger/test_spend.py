from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from assistant.ledger import Ledger
from assistant.ledger.spend import Amount, Charge, Tally

NOW = datetime(2027, 1, 11, 8, tzinfo=UTC)
DAY = timedelta(days=1)
MOST = Charge(1000, 8000, 0.5)


@pytest.fixture
def spend(tmp_path):
    ledger = Ledger(tmp_path / "ledger.sqlite")
    yield ledger.spend
    ledger.close()


def test_a_reservation_is_settled_at_the_real_cost(spend):
    reservation = spend.reserve("k7mq", 1, NOW, "model", MOST)
    assert spend.of_round("k7mq", 1) == Tally(spent=Amount(), reserved=Amount(0.5))
    spend.settle(reservation, Charge(900, 50, 0.125))
    assert spend.of_round("k7mq", 1) == Tally(spent=Amount(0.125), reserved=Amount())


def test_a_released_reservation_was_no_call(spend):
    spend.release(spend.reserve("k7mq", 1, NOW, "model", MOST))
    assert spend.of("k7mq") is None


def test_lost_and_abandoned_calls_count_in_full(spend):
    spend.lose(spend.reserve("a2aa", 1, NOW, "model", MOST))
    spend.reserve("b2bb", 1, NOW, "model", MOST)
    spend.reserve("c2cc", 1, NOW, "model", MOST)
    spend.abandon("b2bb")
    assert spend.of_period(NOW, NOW + DAY) == Tally(spent=Amount(1.0), reserved=Amount(0.5))


def test_only_unpriced_calls_count_as_tokens(spend):
    spend.reserve("k7mq", 1, NOW, "hosted", MOST)
    spend.reserve("k7mq", 1, NOW, "local", Charge(100, 20, None))
    assert spend.of_round("k7mq", 1).reserved == Amount(dollars=0.5, tokens=120)


def test_rounds_and_periods_are_kept_apart(spend):
    spend.reserve("k7mq", 1, NOW, "model", MOST)
    spend.reserve("k7mq", 2, NOW + DAY, "model", MOST)
    assert spend.of_round("k7mq", 2).reserved.dollars == 0.5
    assert spend.between(NOW, NOW + DAY) == 0.5
    assert spend.of("k7mq") == 1.0


def test_a_restored_ledger_takes_over_each_later_call_once(spend, tmp_path):
    call = Charge(900, 50, 0.125)
    with closing(Ledger(tmp_path / "later.sqlite")) as later:
        for ledger in (spend, later.spend):
            ledger.settle(ledger.reserve("a2aa", 1, NOW, "model", MOST), call)
        spend.reserve("b2bb", 1, NOW, "model", MOST)
        for _ in range(3):  # as `eval` books them, all at one moment
            later.spend.settle(later.spend.reserve("b2bb", 1, NOW, "model", MOST), call)
        spend.take_over(tmp_path / "later.sqlite")
    assert spend.of_period(NOW, NOW + DAY) == Tally(spent=Amount(0.5), reserved=Amount())
