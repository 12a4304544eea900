"""Requests that no one is waiting for: the runs of routines and watches."""

ROUTINE, WATCH = BACKGROUND = ("routine", "watch")
"""Their channels."""
