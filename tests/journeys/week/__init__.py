"""A week of one owner's life, in one home and vault. `stage.py` says how scenes are played."""

import pytest

pytest.register_assert_rewrite(*(f"{__name__}.{name}" for name in ("notes", "letters", "errands")))
