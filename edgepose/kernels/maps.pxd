# Normalised correlation of a patch with its neighbourhood.

from .picture cimport MAX_SIDE, PATCH, Picture
from .vectors cimport sqrtf

cdef enum:
    MAP = 8  # shifts side by side, computed as one vector


cdef inline void inverse_lengths(const Picture* picture, float* out) noexcept nogil:
    """1 / the length of the patch whose top left pixel is at each place. Contrast has next to no mean to remove."""
    cdef float[MAX_SIDE] columns
    cdef const float* source
    cdef Py_ssize_t row, x, i, width = picture.width
    cdef float total
    for row in range(picture.height - PATCH + 1):
        source = picture.pixels + row * width
        for x in range(width):
            total = 0
            for i in range(PATCH):
                total += source[i * width + x] * source[i * width + x]
            columns[x] = total
        for x in range(width - PATCH + 1):
            total = 1e-5  # a blank patch matches nothing
            for i in range(PATCH):
                total += columns[x + i]
            out[row * width + x] = <float>1 / sqrtf(total)


cdef inline void correlate(
    const Picture* picture, const float* inverse_length, const float* patch, Py_ssize_t left, Py_ssize_t top,
    Py_ssize_t rows, float* out,
) noexcept nogil:
    """`rows` x MAP scores of the unit `patch`, for top left corners from (left, top) on."""
    cdef Py_ssize_t width = picture.width, shift, row, column, x
    cdef const float* source
    cdef float[MAP * MAP] totals
    cdef float total
    for x in range(rows * MAP):
        totals[x] = 0
    for row in range(PATCH):
        for shift in range(rows):
            source = picture.pixels + (top + shift + row) * width + left
            for x in range(MAP):
                total = 0
                for column in range(PATCH):
                    total += patch[row * PATCH + column] * source[column + x]
                totals[shift * MAP + x] += total
    for shift in range(rows):
        for x in range(MAP):
            out[shift * MAP + x] = totals[shift * MAP + x] * inverse_length[(top + shift) * width + left + x]
