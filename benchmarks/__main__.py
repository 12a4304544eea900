"""Measures the running product against its targets, in about 15 minutes."""

import argparse
import sys

from benchmarks import report
from benchmarks.lab import open_lab
from benchmarks.subjects import SUBJECTS


def chosen_subjects() -> list[str]:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    known = ", ".join(SUBJECTS)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{known} (default: all)")
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in SUBJECTS]:
        parser.error(f"There is no {unknown[0]!r}. Choose from {known}.")
    if sys.platform != "linux":
        parser.error("It reads other processes' CPU clocks, and so needs Linux.")
    return [name for name in SUBJECTS if name in names or not names]


def main() -> int:
    names, machine, figures = chosen_subjects(), report.machine(), []
    with open_lab() as lab:
        for name in names:
            print(f"Measuring {name}.", file=sys.stderr)
            figures += SUBJECTS[name](lab)
        lab.rest()
    print(report.table(figures), machine, sep="\n\n")
    return int(any(figure.is_missed for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
