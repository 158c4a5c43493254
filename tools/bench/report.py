"""Time `edgepose report` over a fleet's recording: python -m tools.bench.report [EVENTS [FOLDER]].

The recording, table and page stay in FOLDER, if one is given.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from edgepose.formats.message import SCHEMA, to_json
from tools.rig.parts import program

DEVICES, DAYS, START_UNIX_TIME = 20, 90, 1_788_220_800


def lines(rng: random.Random) -> Iterator[str]:
    """As `edgepose listen --record` writes them, but in no order of time, and with one in a hundred repeated."""
    numbers = count(1)
    for track in count(1):
        device = rng.randrange(DEVICES)
        t = 86400 * rng.randrange(DAYS) + 3600 * rng.triangular(6, 21, 15)
        dwell_s, looks = 1 + rng.lognormvariate(2, 1), rng.choice([0, 0, 1, 1, 2])
        events = [("arrived", 0.0, 0.0)]
        for look in range(looks):
            began_s, look_s = dwell_s * (look + 0.1) / looks, dwell_s * rng.uniform(0.1, 0.8) / looks
            events += [("looking", began_s, 0.0), ("looked_away", began_s + look_s, look_s)]
        for name, after_s, duration_s in [*events, ("left", dwell_s + 3, dwell_s)]:
            run = f"{device:012x}"
            record = {"schema": SCHEMA, "run": run, "t": t + after_s, "event": name, "track": track}
            record |= {"duration_s": round(duration_s, 3), "id": f"{run}-{next(numbers)}"}
            record |= {"unix_time": round(START_UNIX_TIME + t + after_s, 3), "type": "event"}
            yield from [to_json(record | {"device": f"kiosk-{device:02}"}) + "\n"] * (1 + (rng.random() < 0.01))


def measure(events: int, folder: Path) -> None:
    with (folder / "visits.jsonl").open("w") as file:
        file.writelines(islice(lines(random.Random(0)), events))
    flags = "--timezone", "Europe/Berlin", "--csv", "visits.csv", "--html", "visits.html"
    began = time.perf_counter()
    table = subprocess.check_output([program("edgepose"), "report", "visits.jsonl", *flags], cwd=folder, text=True)
    wall_s, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{events:,} events, {int(table.splitlines()[-1].split()[1]):,} visits: {wall_s:.1f} s, "
        f"{used.ru_utime + used.ru_stime:.1f} s of processor time, {used.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(sys.argv[2] if sys.argv[2:] else scratch))
