import subprocess
import sys
from pathlib import Path


def test_the_short_soak():
    """In a process of its own, which can have a mount namespace."""
    command = [sys.executable, "-m", "tests.proof.soak", "20", "--batch", "4"]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "20 requests" in done.stdout
