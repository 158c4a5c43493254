"""Compile the kernels. Everything else about the package is in pyproject.toml."""

import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Reordering sums lets the compiler vectorise them. NaN and infinity keep their meaning: the bounds guards rely on it.
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math", "-fno-signed-zeros", "-fassociative-math"]
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True, "auto_pickle": False}

sys.path.insert(0, str(Path(__file__).parent))
from edgepose.core.sizes import SIZES  # noqa: E402

header = Path("build/include/sizes.pxd")
text = "cdef enum:\n" + "".join(f"    {name} = {value}\n" for name, value in SIZES.items())
if not header.exists() or header.read_text() != text:  # a new date would compile everything again
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text(text)

extensions = []
for source in sorted(Path("edgepose/kernels").glob("*.pyx")):
    wide = source.stem.endswith("_avx2")
    if not wide or sysconfig.get_platform().endswith("x86_64"):
        flags = [*FLAGS, "-mavx2", "-mfma"] if wide else FLAGS
        extensions.append(Extension(f"edgepose.kernels.{source.stem}", [str(source)], extra_compile_args=flags))

modules = cythonize(
    extensions, compiler_directives=DIRECTIVES, build_dir="build/cython", include_path=["build/include"]
)
setup(ext_modules=modules, options={"build_ext": {"parallel": True}})
