"""The build of the aligner that suits this processor."""

import platform
from typing import TYPE_CHECKING

import cv2

_AVX2, _FMA = 11, 12  # OpenCV's feature numbers, which its Python module does not name

if not TYPE_CHECKING and platform.machine() == "x86_64" and all(map(cv2.checkHardwareSupport, (_AVX2, _FMA))):
    from ._align_avx2 import Aligner
else:
    from ._align import Aligner

__all__ = ["Aligner"]
