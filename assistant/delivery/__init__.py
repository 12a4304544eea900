"""The only writer: the gate, applying effects, undo, and closing a request."""
