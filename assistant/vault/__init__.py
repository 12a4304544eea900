"""Obsidian's formats and safe writes.

A note's text is its file decoded as UTF-8, with the byte-order mark and the line endings kept.
Editing functions go from text to text and leave every byte outside the edit as it was.
"""
