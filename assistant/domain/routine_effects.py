"""Effects on routines."""

from typing import Literal

from assistant.domain.value import Value


class PutRoutine(Value):
    kind: Literal["put_routine"] = "put_routine"


class StaySilent(Value):
    kind: Literal["stay_silent"] = "stay_silent"


class SetAway(Value):
    kind: Literal["set_away"] = "set_away"
