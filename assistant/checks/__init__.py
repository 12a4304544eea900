"""What `doctor` checks. `registry.py` lists the checks."""
