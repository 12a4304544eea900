"""The money for one run of Claude Code, which reports its cost only when it ends."""

from dataclasses import replace

from assistant.config.settings import Model, Price
from assistant.ledger.spend import Charge
from assistant.worker.claude.events import Report
from assistant.worker.folder import OpenBill, RunFolder
from assistant.worker.money.prices import worst_charge
from assistant.worker.money.purse import Purse, Reservation
from assistant.worker.run import Run

# The purse reserves by the token: the longest reply that fits under every cap. To have it reserve
# all the money that is left, we ask for a reply worth the whole request cap at this made-up price.
_DOLLARS_PER_TOKEN = 1e-4


class Bill:
    def __init__(self, run: Run, folder: RunFolder, model: Model, reservation: Reservation) -> None:
        self.dollars = reservation.max_tokens * _DOLLARS_PER_TOKEN
        self._run = run
        self._folder = folder
        self._model = model
        self._reservation = reservation
        self._most = Charge(0, 0, 0)

    @classmethod
    async def open(cls, run: Run, folder: RunFolder, model: Model) -> "Bill":
        """Reserves all that is left of the request's cap. Raises Trouble if nothing is."""
        tokens = max(round(run.settings.budget.per_request / _DOLLARS_PER_TOKEN), 1)
        price = Price(input=0, output=_DOLLARS_PER_TOKEN * 1e6)
        whole = replace(model, price=price, max_tokens=tokens)
        return cls(run, folder, model, await Purse(run).reserve(whole, 0))

    def expect_call(self, input_tokens: int) -> None:
        """Each call waits for us, so we know the most that a run that dies can have cost."""
        listed = replace(self._model, provider="anthropic")
        call, before = worst_charge(listed, input_tokens, listed.max_tokens), self._most
        dollars = self.dollars if call.dollars is None else (before.dollars or 0) + call.dollars
        self._most = Charge(before.input_tokens + input_tokens, 0, min(dollars, self.dollars))
        self._folder.save_open_bill(OpenBill(reservation=self._reservation.id, most=self._most))

    def settle(self, report: Report | None) -> None:
        """Without a report, at the most that it can have cost."""
        self._folder.take_open_bill()
        real = self._most
        if report:
            real = Charge(report.usage.all_input, report.usage.output_tokens, report.total_cost_usd)
        self._run.ledger.spend.settle(self._reservation.id, real)

    def release(self) -> None:
        self._folder.take_open_bill()
        self._run.ledger.spend.release(self._reservation.id)


def settle_cut_off(run: Run, folder: RunFolder) -> None:
    """Settles a bill that a killed attempt left open. Unsettled, it counts as the whole cap."""
    if bill := folder.take_open_bill():
        run.ledger.spend.settle(bill.reservation, bill.most)
