# Float pictures of a face, and the filters that live frames and synthesized views share.

from libc.string cimport memcpy

from sizes cimport PATCH, PIXELS

from .vectors cimport centre, clamp, normalise

cdef enum:
    MAX_SIDE = 256


cdef struct Picture:
    float* pixels  # rows are packed
    Py_ssize_t width
    Py_ssize_t height


cdef inline const float* _row(const Picture* picture, Py_ssize_t row) noexcept nogil:
    return picture.pixels + min(max(row, 0), picture.height - 1) * picture.width


cdef inline void halve(const Picture* source, Picture* out) noexcept nogil:
    """Halve with a 1 3 3 1 filter: `out` pixel u is centred on `source` 2u + 0.5."""
    cdef float[MAX_SIDE + 2] line
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef const float* d
    cdef float* target
    cdef Py_ssize_t row, x, width = source.width
    out.width, out.height = width // 2, source.height // 2
    for row in range(out.height):
        a, b = _row(source, 2 * row - 1), _row(source, 2 * row)
        c, d = _row(source, 2 * row + 1), _row(source, 2 * row + 2)
        for x in range(width):
            line[x + 1] = a[x] + d[x] + <float>3 * (b[x] + c[x])
        line[0], line[width + 1] = line[1], line[width]
        target = out.pixels + row * out.width
        for x in range(width // 2):
            target[x] = (line[2 * x] + line[2 * x + 3] + <float>3 * (line[2 * x + 1] + line[2 * x + 2])) / <float>64


cdef inline float _binomial(float middle, float first, float second, float third) noexcept nogil:
    return (<float>20 * middle + <float>15 * first + <float>6 * second + third) / <float>64


cdef inline void local_contrast(const Picture* luma, Picture* out) noexcept nogil:
    """Each pixel's contrast with its surroundings, which a change of light leaves nearly alone.

    The ratio is half of log(luma + 20) - log(blurred + 20) to third order; the 20 keeps noise down in the dark.
    """
    cdef float[MAX_SIDE + 6] line
    cdef const float* rows[7]
    cdef float* target
    cdef Py_ssize_t row, x, width = luma.width
    cdef float blurred
    out.width, out.height = width, luma.height
    for row in range(luma.height):
        for x in range(7):
            rows[x] = _row(luma, row + x - 3)
        for x in range(width):
            line[x + 3] = _binomial(
                rows[3][x], rows[2][x] + rows[4][x], rows[1][x] + rows[5][x], rows[0][x] + rows[6][x])
        for x in range(3):
            line[x], line[width + 3 + x] = line[3], line[width + 2]
        target = out.pixels + row * width
        for x in range(width):
            blurred = _binomial(
                line[x + 3], line[x + 2] + line[x + 4], line[x + 1] + line[x + 5], line[x] + line[x + 6])
            target[x] = (rows[3][x] - blurred) / (rows[3][x] + blurred + <float>40)


cdef inline bint holds_patch(const Picture* picture, float u, float v, float margin) noexcept nogil:
    """Whether a patch centred on (u, v) can be sampled after moving by up to `margin` pixels. False for NaN."""
    margin += <float>0.5 * (PATCH - 1)
    return margin <= u < picture.width - 1 - margin and margin <= v < picture.height - 1 - margin


cdef inline void blend_many(
    const float* pixels, int width, const int* offsets, const float* across, const float* down, Py_ssize_t count,
    float* out,
) noexcept nogil:
    """Interpolate in up to MAX_SIDE 2x2 blocks, given by their first pixels. Only the first loop is not vectorised."""
    cdef float[2 * MAX_SIDE] above, below
    cdef float upper, lower
    cdef Py_ssize_t i
    for i in range(count):
        memcpy(&above[2 * i], pixels + offsets[i], 2 * sizeof(float))
        memcpy(&below[2 * i], pixels + offsets[i] + width, 2 * sizeof(float))
    for i in range(count):
        upper = above[2 * i] + across[i] * (above[2 * i + 1] - above[2 * i])
        lower = below[2 * i] + across[i] * (below[2 * i + 1] - below[2 * i])
        out[i] = upper + down[i] * (lower - upper)


cdef inline void sample_many(
    const Picture* picture, const float* us, const float* vs, Py_ssize_t count, float* out,
) noexcept nogil:
    """Interpolate up to MAX_SIDE pixels; past the edge, the edge's."""
    cdef int[MAX_SIDE] offsets
    cdef float[MAX_SIDE] across, down
    cdef float u, v, last_u = picture.width - <float>1.001, last_v = picture.height - <float>1.001
    cdef int width = picture.width
    cdef Py_ssize_t i
    for i in range(count):
        u, v = clamp(us[i], 0, last_u), clamp(vs[i], 0, last_v)
        offsets[i], across[i], down[i] = <int>v * width + <int>u, u - <int>u, v - <int>v
    blend_many(picture.pixels, width, offsets, across, down, count, out)


cdef inline void sample_block(
    const Picture* picture, float left, float top, Py_ssize_t rows, float* out,
) noexcept nogil:
    """Interpolate `rows` rows of PATCH pixels."""
    cdef Py_ssize_t column = <Py_ssize_t>left, first = <Py_ssize_t>top, width = picture.width, row, x
    cdef float right = left - column, down = top - first
    cdef const float* source = picture.pixels + first * width + column
    cdef float[(PATCH + 3) * PATCH] across
    for row in range(rows + 1):
        for x in range(PATCH):
            across[row * PATCH + x] = source[x] + right * (source[x + 1] - source[x])
        source += width
    for x in range(rows * PATCH):
        out[x] = across[x] + down * (across[x + PATCH] - across[x])


cdef inline float sample_patch(const Picture* picture, float u, float v, float* patch) noexcept nogil:
    """The patch centred on (u, v), with zero mean and unit length. Returns the factor that scaled it."""
    sample_block(picture, u - <float>0.5 * (PATCH - 1), v - <float>0.5 * (PATCH - 1), PATCH, patch)
    centre(patch, PIXELS)
    return normalise(patch, PIXELS)
