"""Fetching from the web under the address rules, and reading what comes back."""
