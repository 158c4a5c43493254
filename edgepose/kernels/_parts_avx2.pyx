"""The parts again, for x86 processors with AVX2 and FMA."""

include "_parts.pyx"
