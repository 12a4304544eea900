"""The notes that a new vault starts with."""
