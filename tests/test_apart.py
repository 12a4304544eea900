"""What a short-lived process raises must reach the daemon as it was."""

import pytest

from assistant.apart import apart
from assistant.vault.store import UnreadableNote, Vault


def test_an_error_keeps_its_kind_and_its_words(tmp_path):
    (tmp_path / "Old.md").write_bytes(b"caf\xe9")
    with pytest.raises(UnreadableNote, match=r"^Old.md is not UTF-8 text. Save it as UTF-8.$"):
        apart(Vault(tmp_path).read, "Old.md")
