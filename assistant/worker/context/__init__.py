"""What a model is told before it starts, chosen and bounded by code."""
