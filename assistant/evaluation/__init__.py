"""`assistant eval`: how well a model does the work, on requests whose right outcome is known."""
