"""Deciding who answers a request, and looking after the worker processes."""
