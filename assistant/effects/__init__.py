"""The effects that need no more than the vault and the ledger. Others stand with their feature."""
