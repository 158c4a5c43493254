"""Compile the aligner for plain x86-64, AVX2 and plain armv8-a, and check from the disassembly that each is vectorised.

It needs Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross. It says nothing about speed.
"""

import re
import runpy
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
# The tools' prefix, the flags, and what packed arithmetic looks like.
BUILDS = {
    "SSE2": ("", ["-march=x86-64"], r"\t(add|sub|mul|div|sqrt|min|max)ps |\tp(add|mul|max)"),
    "AVX2": ("", ["-mavx2", "-mfma"], r"\tv(p?(add|sub|mul|div|sqrt|min|max)|fn?m(add|sub)).*%ymm"),
    "NEON": ("aarch64-linux-gnu-", ["-march=armv8-a"], r"\t[fsu]?(add|sub|mul|div|sqrt|ml[as]|min|max).*\.(4s|8h)"),
}


def kernel_functions(source):
    """For each line of Cython's C, the kernel file and function that it came from."""
    places, place = [None], None
    for line in source.read_text().split("\n"):
        if found := re.search(r'/\* "(?:.*/)?([^"/]+)":(\d+)', line):
            path, place = ROOT / "edgepose/kernels" / found[1], None
            if path.exists():
                above = "\n".join(path.read_text().split("\n")[: int(found[2])])
                place = found[1], ["", *re.findall(r"def [^(=\n]*?(\w+)\(", above)][-1]
        places.append(place)
    return places


def packed_counts(source, flags, prefix, target, pattern):
    """How many packed instructions each kernel function has."""
    with tempfile.NamedTemporaryFile(suffix=".o") as binary:
        include = f"-I{sysconfig.get_path('include')}"
        subprocess.run([f"{prefix}gcc", "-c", *flags, *target, "-g1", include, source, "-o", binary.name], check=True)
        listing = subprocess.check_output([f"{prefix}objdump", "-dl", "--no-show-raw-insn", binary.name], text=True)
    if not re.search("\t(prefetch|prfm)", listing):
        raise SystemExit("the compiler has removed the prefetches")
    if "-mavx2" not in target and "%ymm" in listing:
        raise SystemExit("the plain build has AVX instructions")
    places, counts, place = kernel_functions(source), Counter(), None
    for line in listing.split("\n"):
        if found := re.match(rf".*{source.name}:(\d+)", line):
            place = places[int(found[1])]
        elif place and re.search(pattern, line):
            counts[place] += 1
    return counts


setup = runpy.run_path(str(ROOT / "setup.py"))
source = next(Path(each.sources[0]) for each in setup["extensions"]() if each.name.endswith("._align"))
counts = {name: packed_counts(source, setup["FLAGS"], *build) for name, build in BUILDS.items()}
print(f"{'packed instructions':30}" + "".join(f"{name:>6}" for name in BUILDS))
for file in sorted({file for file, _ in counts["AVX2"]}):
    print(
        f"{file:30}"
        + "".join(f"{sum(count for place, count in found.items() if place[0] == file):6}" for found in counts.values())
    )
missing = sorted(place for place, count in counts["AVX2"].items() if count > 20 and place not in counts["NEON"])
for file, function in missing:
    print(f"packed with AVX2 and not with NEON: {function} in {file}")
sys.exit(bool(missing))
