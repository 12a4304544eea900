"""What the opt-in shell runs in: a sandbox and a scratch folder."""
