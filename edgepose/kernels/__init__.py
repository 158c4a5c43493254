"""The compiled loops. They run without bounds checks, so each has a Python front that checks shapes."""

from ..core.sizes import SIZES
from ._head import BUILT_FOR

if SIZES["SIZES_CHECKSUM"] != BUILT_FOR:
    raise ImportError("the kernels were compiled for other sizes than core/sizes.py has: run `make install`")
