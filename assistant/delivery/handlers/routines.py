"""Effects on routines."""

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.message import Receipt
from assistant.domain.routine_effects import PutRoutine, SetAway, StaySilent


class PutRoutineHandler(Handler[PutRoutine]):
    pass


class StaySilentHandler(Handler[StaySilent]):
    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        return "Nothing to report"

    def is_safe_if_tainted(self) -> bool:
        return True


class SetAwayHandler(Handler[SetAway]):
    pass
