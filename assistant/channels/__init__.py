"""Requests in, messages out."""
