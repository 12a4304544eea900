"""Calling models: one call at a time, paid for in advance, down the list of fallbacks."""
