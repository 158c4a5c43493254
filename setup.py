"""Compile the kernels. Everything else about the package is in pyproject.toml."""

import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Reordering sums lets the compiler vectorise them. NaN and infinity keep their meaning: the bounds guards rely on it.
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math", "-fno-signed-zeros", "-fassociative-math"]
MSVC_FLAGS = ["/O2", "/fp:precise"]  # it cannot reorder sums without giving up NaN too
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True, "auto_pickle": False}


def compiler_flags(compiler: str, target: str, wide: bool) -> list[str]:
    if compiler == "msvc":
        return MSVC_FLAGS + ["/arch:AVX2"] * wide
    # One run of Apple's compiler may build for both processors.
    scope = ["-Xarch_x86_64"] * target.startswith("macosx")
    return FLAGS + [*scope, "-mavx2", *scope, "-mfma"] * wide


def kernel_sources(target: str) -> list[Path]:
    """`target` is what the build is for, which need not be the machine that it runs on."""
    x86 = target.endswith(("x86_64", "amd64", "universal2"))
    return [path for path in sorted(Path("edgepose/kernels").glob("*.pyx")) if x86 or not path.stem.endswith("_avx2")]


class BuildKernels(build_ext):
    def build_extension(self, extension: Extension) -> None:
        wide = extension.name.endswith("_avx2")
        extension.extra_compile_args = compiler_flags(self.compiler.compiler_type, self.plat_name, wide)
        super().build_extension(extension)


def write_sizes(header: Path) -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    from edgepose.core.sizes import SIZES

    text = "cdef enum:\n" + "".join(f"    {name} = {value}\n" for name, value in SIZES.items())
    if not header.exists() or header.read_text() != text:  # a new date would compile everything again
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text(text)


def extensions() -> list[Extension]:
    write_sizes(Path("build/include/sizes.pxd"))
    sources = kernel_sources(sysconfig.get_platform())
    modules = [Extension(f"edgepose.kernels.{source.stem}", [source.as_posix()]) for source in sources]
    return cythonize(modules, compiler_directives=DIRECTIVES, build_dir="build/cython", include_path=["build/include"])


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildKernels}, options={"build_ext": {"parallel": True}})
