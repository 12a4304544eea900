"""One request from Inbox.md to the vault, through SmolLM2 under llama.cpp."""
