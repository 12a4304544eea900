"""The guided `setup`. `registry.py` lists its parts."""
