# Find an iris in an eye's picture: the circle with the strongest dark-to-light edge between the lids.

from libc.math cimport M_PI, cos, lround, sin

from sizes cimport EYE_COLUMNS, EYE_ROWS

from .vectors cimport clamp, positive, sqrtf

cdef enum:
    RADIUS = 6  # pixels
    RIM = 32  # points on the circle
    ACROSS = 16  # places that are tried
    DOWN = 7
    MARGIN = RADIUS + 1
    EYE_PIXELS = EYE_COLUMNS * EYE_ROWS


cdef struct Iris:
    float[2] centre_px
    float contrast  # of its sides, as a share of the eye's luma; it needs no lids


cdef inline void iris_rim(float* cosines, float* sines, int* offsets) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(RIM):
        cosines[k], sines[k] = cos(2 * M_PI * k / RIM), sin(2 * M_PI * k / RIM)
        offsets[k] = lround(6.2 * sines[k]) * EYE_COLUMNS + lround(6.2 * cosines[k])


cdef inline float _peak(float before, float middle, float after) noexcept nogil:
    return clamp(<float>0.5 * (after - before) / max(2 * middle - before - after, <float>1e-6), -0.5, 0.5)


cdef inline Iris find_iris(
    const float* luma, const float* upper_px, const float* lower_px, const float* expected_px, const float* pull,
    const float* cosines, const float* sines, const int* offsets,
) noexcept nogil:
    """The lids are a row for each column. A place loses `pull` for each squared pixel from the expected one."""
    cdef float[EYE_PIXELS] open_, across, open_across, open_down
    cdef float[DOWN][ACROSS] scores
    cdef float[ACROSS] edge, shown, sides, aside, contrasts
    cdef float area = 1, total = 0, squares = 0, share, side
    cdef Py_ssize_t x, y, k, at, best = 0
    cdef float row
    cdef Iris iris
    for y in range(1, EYE_ROWS - 1):
        row = y
        for x in range(EYE_COLUMNS):
            at = y * EYE_COLUMNS + x
            share = clamp(<float>0.6 * min(row - upper_px[x], lower_px[x] - row) + <float>0.5, 0, 1)
            open_[at], across[at] = share, luma[at + 1] - luma[at - 1]
            open_across[at] = share * across[at]
            open_down[at] = share * (luma[at + EYE_COLUMNS] - luma[at - EYE_COLUMNS])
            area, total, squares = area + share, total + share * luma[at], squares + share * luma[at] * luma[at]
    cdef float spread = sqrtf(max(squares / area - (total / area) ** 2, 0)) + 2
    cdef int left = <int>clamp(expected_px[0] - ACROSS // 2 + 1, MARGIN, EYE_COLUMNS - MARGIN - ACROSS)
    cdef int top = <int>clamp(expected_px[1] - DOWN // 2 + <float>0.5, MARGIN, EYE_ROWS - MARGIN - DOWN)
    for x in range(ACROSS):
        aside[x], contrasts[x] = (left + x - expected_px[0]) ** 2, 0
    for y in range(DOWN):
        for x in range(ACROSS):
            edge[x] = shown[x] = sides[x] = 0
        for k in range(RIM):
            at = (top + y) * EYE_COLUMNS + left + offsets[k]
            share, side = <float>0.5 * sines[k], cosines[k] * (abs(cosines[k]) > <float>0.8)  # lids pass for its top
            for x in range(ACROSS):
                edge[x] += cosines[k] * open_across[at + x] + share * open_down[at + x]
                shown[x] += open_[at + x]
                sides[x] += side * across[at + x]
        share = pull[1] * (top + y - expected_px[1]) ** 2
        for x in range(ACROSS):
            scores[y][x] = edge[x] / (spread * sqrtf(RIM * (shown[x] + <float>5))) - pull[0] * aside[x] - share
            contrasts[x] = sides[x] if sides[x] > contrasts[x] else contrasts[x]
    iris.contrast, share = 0, scores[0][0]
    for x in range(ACROSS):
        iris.contrast = max(iris.contrast, contrasts[x] / (1 + pull[0] * positive(aside[x] - 9)))
    for k in range(DOWN * ACROSS):
        if (&scores[0][0])[k] > share:
            best, share = k, (&scores[0][0])[k]
    y, x = best // ACROSS, best % ACROSS
    iris.centre_px = [left + x, top + y]
    if 0 < x < ACROSS - 1:
        iris.centre_px[0] += _peak(scores[y][x - 1], scores[y][x], scores[y][x + 1])
    if 0 < y < DOWN - 1:
        iris.centre_px[1] += _peak(scores[y - 1][x], scores[y][x], scores[y + 1][x])
    return iris
