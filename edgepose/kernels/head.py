"""A head's parameters, and the kernels that carry them through time."""

from ..core.geometry import Placement, quaternion_of
from ._head import Head
from ._motion import Predictor, Smoother

__all__ = ["Head", "Predictor", "Smoother", "head_at"]


def head_at(placement: Placement) -> Head:
    return Head(quaternion_of(placement.rotation), placement.position_mm)
