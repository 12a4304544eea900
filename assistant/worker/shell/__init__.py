"""The opt-in shell: a sandbox, a scratch folder, and the tool that uses them."""
