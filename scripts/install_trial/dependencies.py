"""What a Pi would install: nothing that needs a compiler, and nothing under the GPL or AGPL."""

import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from scripts.install_trial.steps import run

# Up to glibc 2.36, which Raspberry Pi OS Bookworm has.
_PLATFORMS = ["manylinux2014_aarch64", *(f"manylinux_2_{n}_aarch64" for n in range(17, 37))]
_GPL = re.compile(r"\bA?GPL|GNU (Affero )?General Public")

Metadata = dict[str, Any]


def resolve_for_pi(pip: Path, wheel: Path, folder: Path) -> list[Metadata]:
    """A library that is published only as source counts if it built to pure Python here."""
    pure, report = folder / "pure", folder / "report.json"
    pure.mkdir()
    for file in wheel.parent.glob("*-none-any.whl"):
        shutil.copy(file, pure)
    run(
        *(pip, "install", "--dry-run", "--ignore-installed", "--report", report),
        *("--target", folder / "unused", "--only-binary", ":all:", "--find-links", pure),
        *(f"--platform={platform}" for platform in _PLATFORMS),
        wheel,
    )
    return [entry["metadata"] for entry in json.loads(report.read_bytes())["install"]]


def check_licences(packages: list[Metadata]) -> str:
    """Returns a tally of them."""
    licences = {package["name"]: _licence(package) for package in packages}
    if unfit := [f"{name} ({text or 'none'})" for name, text in licences.items() if _unfit(text)]:
        sys.exit(f"These licences do not fit the default install: {', '.join(unfit)}.")
    tally = ", ".join(f"{count} {name}" for name, count in Counter(licences.values()).most_common())
    return f"{len(packages)} packages: {tally}"


def _licence(package: Metadata) -> str:
    classifiers = (c for c in package.get("classifier", ()) if c.startswith("License ::"))
    return (
        package.get("license_expression")
        or " OR ".join(classifier.rpartition(" :: ")[2] for classifier in classifiers)
        or package.get("license", "").strip().partition("\n")[0]
    )


def _unfit(licence: str) -> bool:
    """Where there is a choice of licences, one that fits is enough."""
    choices = [licence] if " AND " in licence else licence.split(" OR ")
    return not licence or all(map(_GPL.search, choices))
