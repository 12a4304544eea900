"""Seeing what tmux panes are doing, and pressing a key that the owner has approved."""
