"""The home folder, its settings and its secrets."""
