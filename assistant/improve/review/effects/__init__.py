"""Effects that lead to a review, or come of one."""
