"""Keeping an evaluation under the owner's caps, and on the owner's bill."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from assistant.config.settings import Budget
from assistant.context import Context
from assistant.ledger.spend import EVALUATION, Charge, Tally, day_of, month_of

# Many times what a case needs. They bound a model that loops, and what is set aside at a time.
CASE_DOLLARS = 0.25
CASE_TOKENS = 50_000


@contextmanager
def paying(owner: Context, model: str, charges: Callable[[], list[Charge]]) -> Iterator[Budget]:
    """Yields the caps for one run, whose calls `charges` lists.

    The most it can cost is booked first, so a running assistant cannot spend the same money. It is
    booked as lost, not reserved: after a power cut, other calls would wait for it for ever.
    """
    spend, now, earlier = owner.ledger.spend, owner.clock.now(), len(charges())
    with owner.ledger.transaction():
        budget = _allowance(owner)
        most = (
            Charge(0, 0, min(budget.per_request, budget.per_day)),
            Charge(min(budget.tokens_per_request, budget.tokens_per_day), 0, None),
        )
        bookings = [spend.reserve(EVALUATION, 1, now, model, each) for each in most]
        for booking in bookings:
            spend.lose(booking)
    try:
        yield budget
    finally:
        with owner.ledger.transaction():
            for booking in bookings:
                spend.release(booking)
            for charge in charges()[earlier:]:
                spend.settle(spend.reserve(EVALUATION, 1, now, model, charge), charge)


def _allowance(owner: Context) -> Budget:
    caps, now = owner.settings.budget, owner.clock.now()
    day, month = (owner.ledger.spend.of_period(*period(now)) for period in (day_of, month_of))
    left = max(0, min(caps.per_day - _dollars(day), caps.per_month - _dollars(month)))
    return Budget(
        per_request=min(caps.per_request, CASE_DOLLARS),
        per_day=left,
        per_month=left,
        tokens_per_request=min(caps.tokens_per_request, CASE_TOKENS),
        tokens_per_day=max(0, int(caps.tokens_per_day - day.spent.tokens - day.reserved.tokens)),
    )


def _dollars(tally: Tally) -> float:
    return tally.spent.dollars + tally.reserved.dollars
