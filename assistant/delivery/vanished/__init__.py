"""Noticing that what requests made has vanished from the vault, and putting it back if asked to."""
