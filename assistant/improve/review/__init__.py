"""The review, as far as it needs no model."""
