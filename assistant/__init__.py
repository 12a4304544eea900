"""A self-hosted assistant for an Obsidian vault and a mailbox."""
