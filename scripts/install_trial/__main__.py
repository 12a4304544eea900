"""Installs the last commit from a wheel and from git, runs it, and resolves it for a Pi.

The lock file is not used: a stranger's pip takes the newest versions that pyproject.toml allows.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.install_trial import dependencies, usage
from scripts.install_trial.steps import run, step

CHECKOUT = Path(__file__).resolve().parents[2]


def parse_pythons() -> list[str]:
    parser = argparse.ArgumentParser(prog="scripts/try-install", description=__doc__)
    usual = ["python3.11", "python3.13"]
    parser.add_argument("python", nargs="*", default=usual, help=f"default: {' '.join(usual)}")
    names = parser.parse_args().python
    for name in names:
        if not shutil.which(name):
            parser.error(f"there is no {name}; name the interpreters by their paths")
    return [run(name, "-c", "import sys; print(sys.executable)").strip() for name in names]


def try_python(python: str, clone: Path, folder: Path) -> None:
    print(run(python, "--version").strip())
    wheels, from_wheel, from_git = folder / "wheels", folder / "wheel", folder / "git"
    with step("Build the wheel"):
        run(python, "-m", "venv", from_wheel)
        # Without that flag, Debian's pip cannot build a library that has only a setup.py.
        run(from_wheel / "bin/pip", "wheel", "--use-pep517", "--wheel-dir", wheels, clone)
        (wheel,) = wheels.glob("vault_assistant-*.whl")
    with step("Resolve for aarch64") as findings:
        findings.append(dependencies.resolve_for_pi(from_wheel / "bin/pip", wheel, folder))
    with step("Install the wheel"):
        run(from_wheel / "bin/pip", "install", "--no-index", "--find-links", wheels, wheel)
    with step("Read the licences") as findings:
        findings.append(dependencies.check_licences(from_wheel))
    with step("Use it"):
        usage.check(from_wheel, clone)
    with step("Install from git"):
        run(python, "-m", "venv", from_git)
        run(from_git / "bin/pip", "install", f"git+{clone.as_uri()}")
    with step("Use it"):
        usage.check(from_git, clone)


def main() -> None:
    pythons = parse_pythons()
    with tempfile.TemporaryDirectory(prefix="try-install-") as scratch:
        os.chdir(scratch)  # so that `python -m assistant` cannot find the checkout
        clone = Path(scratch, "clone")
        run("git", "clone", "--quiet", CHECKOUT, clone)
        for number, python in enumerate(pythons):
            try_python(python, clone, Path(scratch, str(number)))
    print("Every installation works.")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{error.stderr}")
