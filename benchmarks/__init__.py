"""The real product, measured from outside. docs/measurements.md has the figures."""
