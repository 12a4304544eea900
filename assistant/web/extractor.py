"""trafilatura, imported without its complaint that it could not fetch through SOCKS."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura

__all__ = ["trafilatura"]
