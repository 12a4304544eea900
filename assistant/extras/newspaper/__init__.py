"""Unread posts as an EPUB. The daemon loads only `effects`, `delivered` and `naming`."""
