"""Capabilities that are loaded only when they are used."""
