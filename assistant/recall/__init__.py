"""The search index. It is disposable: the vault and the ledger are the truth."""
