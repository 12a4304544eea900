import os
import shutil

import pytest

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap") and os.environ.get("CI") != "true", reason="needs bubblewrap"
)
