"""Capabilities that not every owner wants. Their heavy parts load only when they are used."""
