"""The mailbox: owner mail in, answers and notices out."""
