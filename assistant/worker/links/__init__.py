"""Keeping a model from composing an address that someone will open."""
