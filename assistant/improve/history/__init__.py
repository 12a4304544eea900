"""Instructions, skills and routines in a git repository outside the vault."""
