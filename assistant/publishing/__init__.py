"""Getting the feeds to the phone."""
