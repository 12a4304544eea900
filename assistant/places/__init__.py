"""Whether the vault is there and ours, and where in it our notes and folders are."""
