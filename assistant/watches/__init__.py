"""Watches: code looks for a change, and only then does a model judge the condition."""
