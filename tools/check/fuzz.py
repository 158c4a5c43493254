"""Fuzz the loaders and the kernels, with the kernels built under AddressSanitizer and gcc's checks of indices.

python -m tools.check.fuzz [--seconds 60] [--seed 0] [--plain] [TARGET ...]
"""

import argparse
import faulthandler
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parents[2]
# An index check catches what stays inside the aligner's one big allocation, which AddressSanitizer cannot see.
SANITIZERS = "-fsanitize=address,bounds,float-cast-overflow,integer-divide-by-zero -fno-sanitize-recover=all"


def rerun_sanitized(folder):
    """In a copy of the tree, so that the checkout keeps its fast kernels."""
    for name in ("edgepose", "tools"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.so"))
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    (folder.parent / "shared").symlink_to(ROOT.parent / "shared")
    building = {**os.environ, "CFLAGS": SANITIZERS, "LDFLAGS": SANITIZERS}
    command = [sys.executable, "setup.py", "build_ext", "--inplace", f"-j{os.cpu_count()}"]
    subprocess.run(command, cwd=folder, env=building, check=True, capture_output=True)
    # The C++ library too, or the sanitizer cannot follow OpenCV's exceptions.
    libraries = [subprocess.getoutput(f"gcc -print-file-name={name}") for name in ("libasan.so", "libstdc++.so")]
    running = {"LD_PRELOAD": " ".join(libraries), "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    trail = folder / "trail"
    command = [sys.executable, "-m", "tools.check.fuzz", "--plain", f"--trail={trail}", *sys.argv[1:]]
    if status := subprocess.run(command, cwd=folder, env=os.environ | running).returncode:
        print("the last input:", trail.read_text() if trail.exists() else "none")
    return status


def fuzz(flags, folder):
    from edgepose.kernels import _align
    from tools.check.fuzz_targets import TARGETS, Samples, attempt

    print("kernels under AddressSanitizer:", b"__asan_" in Path(_align.__file__).read_bytes())
    samples, faults = Samples(folder), set()
    for name in flags.targets or TARGETS:
        deadline, taken = time.monotonic() + flags.seconds, 0
        for tried, seed in enumerate(count(flags.seed)):
            if time.monotonic() > deadline:
                print(f"{name}: {tried} inputs, of which {taken} were taken", flush=True)
                break
            flags.trail.write_text(f"{name}, seed {seed}")
            faulthandler.dump_traceback_later(120, exit=True)
            try:
                taken += attempt(name, seed, samples)
            except Exception as error:
                place = traceback.format_tb(error.__traceback__)[-3:]
                if (fault := (type(error), place[-1])) not in faults:
                    faults.add(fault)
                    print(f"FAULT in {name}, seed {seed}: {error!r:.300}\n{''.join(place)}", flush=True)
    return bool(faults)


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("targets", nargs="*")
parser.add_argument("--seconds", type=float, default=60, help="for each target")
parser.add_argument("--seed", type=int, default=0, help="the first")
parser.add_argument("--plain", action="store_true", help="use the kernels as they are built")
parser.add_argument("--trail", type=Path, default=os.devnull, help="a file that names each input, in case it crashes")
flags = parser.parse_args()
logging.disable(logging.INFO)
with tempfile.TemporaryDirectory() as scratch:
    (folder := Path(scratch, "tree")).mkdir()
    sys.exit(fuzz(flags, folder) if flags.plain else rerun_sanitized(folder))
