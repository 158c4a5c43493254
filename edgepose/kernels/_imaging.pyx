"""Python entry points for view synthesis: a rasteriser, and the tracker's own filters. `imaging` checks shapes."""

from libc.math cimport INFINITY

from .model cimport ATOM_SCALE, ATOMS, CORNERS, LANDMARKS, NEGATIVES, PROBE_COLUMNS, PROBE_ROWS
from .picture cimport MAX_SIDE, PATCH, Picture, halve, holds_patch, local_contrast, sample_block
from .vectors cimport clamp

PATCH_SIDE, LARGEST_SIDE = PATCH, MAX_SIDE
STORED_ATOM_SCALE = ATOM_SCALE
PROBE_GRID = PROBE_ROWS, PROBE_COLUMNS
LANDMARK_COUNT, ATOM_COUNT, POSITIVE_COUNT, NEGATIVE_COUNT = LANDMARKS, ATOMS, CORNERS, NEGATIVES


cdef inline Picture _wrap(const float[:, ::1] array) noexcept nogil:
    return Picture(<float*>&array[0, 0], array.shape[1], array.shape[0])


def run_halve(const float[:, ::1] source, float[:, ::1] out):
    cdef Picture picture = _wrap(source), result = _wrap(out)
    halve(&picture, &result)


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
    """`vertices` holds column, row and depth. `out` has one plane for each attribute."""
    cdef Py_ssize_t height = depth.shape[0], width = depth.shape[1], t, row, column, k, left, right, top, bottom
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef float area, wb, wc, wa, z
    depth[:, :] = INFINITY
    with nogil:
        for t in range(triangles.shape[0]):
            a, b, c = &vertices[triangles[t, 0], 0], &vertices[triangles[t, 1], 0], &vertices[triangles[t, 2], 0]
            area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
            if not abs(area) > 1e-6:
                continue
            area = 1 / area
            left = <Py_ssize_t>clamp(min(a[0], b[0], c[0]) + <float>0.999, 0, width)
            right = <Py_ssize_t>clamp(max(a[0], b[0], c[0]) + 1, 0, width)
            top = <Py_ssize_t>clamp(min(a[1], b[1], c[1]) + <float>0.999, 0, height)
            bottom = <Py_ssize_t>clamp(max(a[1], b[1], c[1]) + 1, 0, height)
            for row in range(top, bottom):
                for column in range(left, right):
                    wb = ((column - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (row - a[1])) * area
                    wc = ((b[0] - a[0]) * (row - a[1]) - (column - a[0]) * (b[1] - a[1])) * area
                    wa = 1 - wb - wc
                    z = wa * a[2] + wb * b[2] + wc * c[2]
                    if min(wa, wb, wc) > -1e-4 and z < depth[row, column]:
                        depth[row, column] = z
                        for k in range(attributes.shape[1]):
                            out[k, row, column] = (
                                wa * attributes[triangles[t, 0], k] + wb * attributes[triangles[t, 1], k]
                                + wc * attributes[triangles[t, 2], k])
