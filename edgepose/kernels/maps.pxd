# Normalised correlation of a patch with its neighbourhood.

from sizes cimport PATCH

from .picture cimport Picture
from .vectors cimport sqrtf

cdef enum:
    MAP = 8  # shifts side by side, computed as one vector


cdef inline void patch_energies(const Picture* picture, float* out) noexcept nogil:
    """The squared length of the patch whose top left pixel is at each place. Contrast has next to no mean to remove.

    Each step adds a shifted copy of the whole picture to itself. Places too near the right edge get nonsense.
    """
    cdef Py_ssize_t width = picture.width, count = width * picture.height, i
    cdef const float* pixels = picture.pixels
    count -= width
    for i in range(count):
        out[i] = pixels[i] * pixels[i] + pixels[i + width] * pixels[i + width]
    count -= 6 * width
    for i in range(count):
        out[i] += out[i + 2 * width] + out[i + 4 * width] + out[i + 6 * width]
    for i in range(count - 1):
        out[i] += out[i + 1]
    for i in range(count - 7):
        out[i] += out[i + 2] + out[i + 4] + out[i + 6]


cdef inline void correlate(
    const Picture* picture, const float* energies, const float* patch, Py_ssize_t left, Py_ssize_t top,
    Py_ssize_t rows, float* out,
) noexcept nogil:
    """`rows` x MAP scores of the unit `patch`, for top left corners from (left, top) on."""
    cdef Py_ssize_t width = picture.width, shift, row, column, x
    cdef const float* source
    cdef float[MAP * MAP] totals, lengths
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
            lengths[shift * MAP + x] = energies[(top + shift) * width + left + x]
    for x in range(rows * MAP):
        out[x] = totals[x] / sqrtf(lengths[x] + <float>1e-5)  # a blank patch matches nothing
