"""Keep glibc from holding on to the memory of trackers that have been replaced. Other C libraries are left alone."""

import ctypes
import sys

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_LARGE_BYTES = 400_000


def share_one_heap() -> None:
    """Call before any thread starts. A thread's own heap would never be trimmed."""
    if _LIBC and hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)  # or frames and the networks' tensors fragment it


def trim_heap() -> None:
    if _LIBC and hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
