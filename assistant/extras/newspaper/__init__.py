"""Unread posts as an EPUB. The daemon loads only `delivered` and `naming`; the rest is heavy."""
