"""The builds of the hottest kernels that suit this processor."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import cv2

_AVX2, _FMA = 11, 12  # OpenCV's feature numbers, which its Python module does not name
# setup.py decides which targets have these builds.
WIDE = all(map(cv2.checkHardwareSupport, (_AVX2, _FMA))) and find_spec("._align_avx2", __package__) is not None

if WIDE and not TYPE_CHECKING:
    from ._align_avx2 import Aligner
    from ._depths_avx2 import DepthEquations
    from ._parts_avx2 import Eye, Part
    from ._views_avx2 import run_views
else:
    from ._align import Aligner
    from ._depths import DepthEquations
    from ._parts import Eye, Part
    from ._views import run_views

__all__ = ["WIDE", "Aligner", "DepthEquations", "Eye", "Part", "run_views"]
