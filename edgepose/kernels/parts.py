"""The kernels that read a face's parts. They check their own arguments."""

from ._parts import Eye, Part

__all__ = ["Eye", "Part"]
