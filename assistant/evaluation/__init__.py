"""Scoring the configured model on labelled requests."""
