"""Keeping the home: backups and pruning."""
