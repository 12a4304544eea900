"""Routines: notes whose request is run on a schedule."""
