"""The values that cross the seams. Nothing here imports from the rest of the product."""
