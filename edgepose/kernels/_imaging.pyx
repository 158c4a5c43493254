"""Python entry points for view synthesis: a rasteriser, and the tracker's own filters. `imaging` checks shapes."""

from sizes cimport PATCH

from .picture cimport MAX_SIDE, Picture, holds_patch, local_contrast, sample_block
from .raster cimport rasterise

LARGEST_SIDE = MAX_SIDE


cdef inline Picture _wrap(const float[:, ::1] array) noexcept nogil:
    return Picture(<float*>&array[0, 0], array.shape[1], array.shape[0])


def run_contrast(const float[:, ::1] source, float[:, ::1] out):
    cdef Picture picture = _wrap(source), result = _wrap(out)
    local_contrast(&picture, &result)


def run_patches(const float[:, ::1] source, const float[:, ::1] centres, float[:, ::1] out):
    cdef Picture picture = _wrap(source)
    cdef Py_ssize_t i
    for i in range(centres.shape[0]):
        if holds_patch(&picture, centres[i, 0], centres[i, 1], 0):
            sample_block(
                &picture, centres[i, 0] - 0.5 * (PATCH - 1), centres[i, 1] - 0.5 * (PATCH - 1), PATCH, &out[i, 0])


def run_rasteriser(
    const float[:, ::1] vertices, const int[:, ::1] triangles, const float[:, ::1] attributes,
    float[:, ::1] depth, float[:, :, ::1] out,
):
    """`vertices` holds column, row and depth. `out` is rows by columns by attributes."""
    cdef Picture picture = _wrap(depth)
    rasterise(
        &vertices[0, 0], &triangles[0, 0], triangles.shape[0], &attributes[0, 0], attributes.shape[1], &picture,
        &out[0, 0, 0], 1, attributes.shape[1])
