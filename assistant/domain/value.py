"""The base of every value that is stored or passed between processes."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # Validators are built on first use, so the daemon pays only for the types it meets.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
