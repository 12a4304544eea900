"""What runs in the child process. This file imports nothing, so the daemon can name the package."""
