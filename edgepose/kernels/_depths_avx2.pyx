"""The depth equations again, for x86 processors with AVX2 and FMA."""

include "_depths.pyx"
