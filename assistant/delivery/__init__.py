"""The only writer: the gate, the outbox's effects, the log, and closing a request."""
