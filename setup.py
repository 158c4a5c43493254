"""Compile the kernels. Everything else about the package is in pyproject.toml."""

import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Reordering sums lets the compiler vectorise them. NaN and infinity keep their meaning: the bounds guards rely on it.
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math", "-fno-signed-zeros", "-fassociative-math"]
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True, "auto_pickle": False}

extensions = []
for source in sorted(Path("edgepose/kernels").glob("*.pyx")):
    wide = source.stem.endswith("_avx2")
    if not wide or sysconfig.get_platform().endswith("x86_64"):
        flags = [*FLAGS, "-mavx2", "-mfma"] if wide else FLAGS
        extensions.append(Extension(f"edgepose.kernels.{source.stem}", [str(source)], extra_compile_args=flags))

setup(ext_modules=cythonize(extensions, compiler_directives=DIRECTIVES, build_dir="build/cython"))
