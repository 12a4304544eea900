"""Obsidian Headless as a supervised child."""
