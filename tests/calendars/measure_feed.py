"""Times a feed of 5,000 events: `python -m tests.calendars.measure_feed`."""

import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from calendars import Event, zone
from calendars.feed import render

NOW = datetime(2027, 1, 11, 8, tzinfo=zone("Europe/Berlin"))


def rebuild(path, first_title):
    events = [
        Event(
            f"event-{number}",
            f"Meeting {number}" if number else first_title,
            NOW + timedelta(hours=number),
            repeat="FREQ=WEEKLY" if number % 100 == 99 else None,
            location="Room 4",
            modified=NOW,
        )
        for number in range(5000)
    ]
    previous = path.read_bytes() if path.exists() else None
    path.write_bytes(render("Measured", events, now=NOW, previous=previous))


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for step in ("from nothing", "one change", "another change", "a third change"):
            began = time.perf_counter()
            subprocess.run([sys.executable, "-m", __spec__.name, f"{folder}/ics", step], check=True)
            print(f"{step}: {time.perf_counter() - began:.2f} s in a fresh process")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        rebuild(Path(sys.argv[1]), sys.argv[2])
    else:
        measure()
