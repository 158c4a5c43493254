"""View synthesis again, for x86 processors with AVX2 and FMA: setup.py gives this module other compiler flags."""

include "_views.pyx"
