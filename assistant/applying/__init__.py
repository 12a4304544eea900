"""What applying any effect takes: its handler's base, the journalled writer, and undo."""
