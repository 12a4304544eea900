"""Effects on routines."""

from assistant.delivery.handlers.base import Handler
from assistant.domain.routine_effects import PutRoutine, StaySilent, SetAway


class PutRoutineHandler(Handler[PutRoutine]):
    pass


class StaySilentHandler(Handler[StaySilent]):
    pass


class SetAwayHandler(Handler[SetAway]):
    pass
