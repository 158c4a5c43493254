"""A head's parameters, and the kernels that carry them through time."""

from ._head import Head, angles_deg
from ._motion import Predictor, Smoother

__all__ = ["Head", "Predictor", "Smoother", "angles_deg"]
