"""Synthesize a textured mesh's views at the resolution of the atoms, and cut the landmarks' patches from them."""

from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from sizes cimport PATCH, PIXELS, VIEW_SIDE

from .picture cimport Picture, halve, holds_patch, local_contrast, sample_block, sample_many, sample_patch
from .raster cimport rasterise
from .vectors cimport clamp, positive

cdef enum:
    SIDE = VIEW_SIDE
    AREA = SIDE * SIDE
    SPREAD = 4  # pixels that the skin is continued past its edge


cdef struct Scratch:
    float[3][AREA] planes  # texture column and row, and quality
    float[AREA] depth
    float[AREA] luma
    float[AREA] contrast
    float[2][AREA] sums
    float[2][AREA] halves


cdef inline void _box_sum(const float* source, float* out) noexcept nogil:
    cdef float[SIDE + 2 * SPREAD] line
    cdef Py_ssize_t row, x, k
    cdef float total
    memset(line, 0, sizeof(line))
    for row in range(SIDE):
        for x in range(SIDE):
            line[SPREAD + x] = 0
        for k in range(max(row - SPREAD, 0), min(row + SPREAD + 1, SIDE)):
            for x in range(SIDE):
                line[SPREAD + x] += source[k * SIDE + x]
        for x in range(SIDE):
            total = 0
            for k in range(2 * SPREAD + 1):
                total += line[x + k]
            out[row * SIDE + x] = total


cdef inline void _shade(const Picture* texture, Scratch* scratch) noexcept nogil:
    cdef float* quality = scratch.planes[2]
    cdef float around
    cdef Py_ssize_t p, row, first, last
    for row in range(SIDE):
        first, last = row * SIDE, (row + 1) * SIDE
        memset(&scratch.luma[first], 0, SIDE * sizeof(float))
        while first < last and quality[first] == 0:
            first += 1
        while first < last and quality[last - 1] == 0:
            last -= 1
        sample_many(texture, &scratch.planes[0][first], &scratch.planes[1][first], last - first, &scratch.luma[first])
    for p in range(AREA):
        quality[p] = positive(quality[p])
        scratch.luma[p] *= quality[p]
    # Continue the skin outward: an edge against an empty backdrop would be the strongest feature in its patch.
    _box_sum(scratch.luma, scratch.sums[0])
    _box_sum(quality, scratch.sums[1])
    for p in range(AREA):
        around = (scratch.sums[0][p] + <float>8) / (scratch.sums[1][p] + <float>0.08)
        scratch.luma[p] = (scratch.luma[p] + <float>0.02 * around) / (quality[p] + <float>0.02)


cdef inline void _cut(
    const Picture* luma, const float* quality, const float* centres, Py_ssize_t count, float scale, Scratch* scratch,
    float* patches,
) noexcept nogil:
    cdef Picture contrast = Picture(&scratch.contrast[0], 0, 0)
    cdef Py_ssize_t i
    cdef float u, v
    local_contrast(luma, &contrast)
    for i in range(luma.width * luma.height):
        scratch.contrast[i] *= quality[i]
    for i in range(count):
        u = (centres[3 * i] + <float>0.5) * scale - <float>0.5
        v = (centres[3 * i + 1] + <float>0.5) * scale - <float>0.5
        if holds_patch(&contrast, u, v, 0):
            sample_patch(&contrast, u, v, patches + i * PIXELS)


def run_views(
    const float[:, :, ::1] vertices, const int[:, ::1] triangles, const float[:, ::1] attributes,
    const float[:, ::1] texture_pixels, const float[:, :, ::1] centres, float[:, :, :, ::1] patches,
    float[:, :, ::1] surroundings, float[:, :, :, ::1] pictures,
):
    """`vertices` and `centres` are projected for each view. See `imaging.synthesize_views` for the results."""
    cdef Scratch* scratch = <Scratch*>malloc(sizeof(Scratch))
    if scratch == NULL:
        raise MemoryError
    cdef Picture texture = Picture(<float*>&texture_pixels[0, 0], texture_pixels.shape[1], texture_pixels.shape[0])
    cdef Picture depth = Picture(&scratch.depth[0], SIDE, SIDE), luma = Picture(&scratch.luma[0], SIDE, SIDE)
    cdef Picture quality = Picture(&scratch.planes[2][0], SIDE, SIDE)
    cdef Picture half_luma = Picture(&scratch.halves[0][0], 0, 0), half_quality = Picture(&scratch.halves[1][0], 0, 0)
    cdef float[PIXELS] block
    cdef Py_ssize_t view, i, p, count = centres.shape[1]
    cdef float u, v
    with nogil:
        for view in range(vertices.shape[0]):
            memset(quality.pixels, 0, AREA * sizeof(float))
            rasterise(
                &vertices[view, 0, 0], &triangles[0, 0], triangles.shape[0], &attributes[0, 0], 3, &depth,
                scratch.planes[0], AREA, 1)
            _shade(&texture, scratch)
            if view < pictures.shape[0]:
                memcpy(&pictures[view, 0, 0, 0], luma.pixels, AREA * sizeof(float))
                memcpy(&pictures[view, 1, 0, 0], quality.pixels, AREA * sizeof(float))
            halve(&luma, &half_luma)
            halve(&quality, &half_quality)
            _cut(&luma, quality.pixels, &centres[view, 0, 0], count, 1, scratch, &patches[0, view, 0, 0])
            _cut(&half_luma, half_quality.pixels, &centres[view, 0, 0], count, 0.5, scratch, &patches[1, view, 0, 0])
            for i in range(count):
                u, v = centres[view, i, 0], centres[view, i, 1]
                if holds_patch(&quality, u, v, 0):
                    sample_block(&quality, u - <float>0.5 * (PATCH - 1), v - <float>0.5 * (PATCH - 1), PATCH, block)
                    for p in range(PIXELS):
                        surroundings[view, i, 0] += block[p] / PIXELS
                    p = <int>(v + <float>0.5) * SIDE + <int>(u + <float>0.5)
                    surroundings[view, i, 1] = clamp(centres[view, i, 2] - scratch.depth[p], 0, 1000)
    free(scratch)
