"""From an outcome to the vault: the gate, applying effects, the log, and closing a request.

It also follows the to-do list, and merges its conflict copies.
"""
