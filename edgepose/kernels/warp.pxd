# Resample the face region of a frame into a virtual camera. Nothing here touches the rest of the frame.

from libc.stdint cimport uint8_t, uint16_t

from .picture cimport Picture, sample_many
from .vectors cimport clamp, sqrtf

cdef extern from * nogil:
    void __builtin_prefetch(const void*)

cdef enum:
    ROWS_AHEAD = 4
    CACHE_LINE = 64
    CANVAS = 144  # largest side of the virtual picture
    REDUCED = 360  # largest side of the frame's face region after averaging
    STRIP = 1536  # bytes of a frame row that are summed at a time
    MAX_BLOCK = 512


cdef struct Frame:
    const uint8_t* pixels
    Py_ssize_t width
    Py_ssize_t height
    Py_ssize_t channels  # 1, or 3 for BGR
    Py_ssize_t row_stride
    Py_ssize_t column_stride
    Py_ssize_t channel_stride


cdef struct Lens:
    float fx
    float fy
    float cx
    float cy
    bint distorted
    float[8] k  # OpenCV's order: k1 k2 p1 p2 k3 k4 k5 k6


cdef struct VirtualCamera:
    double[9] camera_from_view
    double focal_px
    double cx
    double cy


cdef struct WarpBuffers:
    float[CANVAS * CANVAS] frame_x  # where each virtual pixel lies in the frame
    float[CANVAS * CANVAS] frame_y
    float[REDUCED * REDUCED] reduced


cdef inline void _trace(
    const VirtualCamera* view, const Lens* camera, Py_ssize_t width, Py_ssize_t height, WarpBuffers* buffers,
) noexcept nogil:
    cdef const double* m = &view.camera_from_view[0]
    cdef Lens lens = camera[0]
    cdef float[3] start, step
    cdef float x, y, r2, radial
    cdef Py_ssize_t row, i
    cdef int column
    for row in range(height):
        for i in range(3):
            step[i] = m[3 * i]
            start[i] = -view.cx * m[3 * i] + (row - view.cy) * m[3 * i + 1] + view.focal_px * m[3 * i + 2]
        for column in range(<int>width):
            r2 = <float>1 / (start[2] + column * step[2])
            buffers.frame_x[row * width + column] = (start[0] + column * step[0]) * r2
            buffers.frame_y[row * width + column] = (start[1] + column * step[1]) * r2
    if lens.distorted:
        for i in range(width * height):
            x, y = buffers.frame_x[i], buffers.frame_y[i]
            r2 = x * x + y * y
            radial = (<float>1 + r2 * (lens.k[0] + r2 * (lens.k[1] + r2 * lens.k[4]))) / (
                <float>1 + r2 * (lens.k[5] + r2 * (lens.k[6] + r2 * lens.k[7])))
            buffers.frame_x[i] = x * radial + lens.k[2] * (x + x) * y + lens.k[3] * (r2 + (x + x) * x)
            buffers.frame_y[i] = y * radial + lens.k[3] * (x + x) * y + lens.k[2] * (r2 + (y + y) * y)
    for i in range(width * height):
        buffers.frame_x[i] = lens.fx * buffers.frame_x[i] + lens.cx
        buffers.frame_y[i] = lens.fy * buffers.frame_y[i] + lens.cy


cdef inline void _sum_across(const float* line, Py_ssize_t block, Py_ssize_t count, float* out) noexcept nogil:
    cdef Py_ssize_t x, j
    cdef float total
    for x in range(count):
        total = 0
        for j in range(block):
            total += line[x * block + j]
        out[x] = total


cdef inline void _average_strip(
    const Frame* frame, const uint8_t* corner, Py_ssize_t block, Py_ssize_t row_step, Py_ssize_t count, float* out,
) noexcept nogil:
    """Mean luma of `count` blocks side by side, from every `row_step`th of their rows."""
    cdef uint16_t[STRIP] sums
    cdef float[STRIP] line
    cdef Py_ssize_t columns = count * block, channels = frame.channels, rows = block // row_step, row, x, c
    cdef bint packed = frame.column_stride == channels and (channels == 1 or frame.channel_stride == 1)
    cdef const uint8_t* source
    cdef float scale = <float>1 / (rows * block)
    cdef float blue = <float>0.114 * scale, green = <float>0.587 * scale, red = <float>0.299 * scale
    for x in range(columns * channels):
        sums[x] = 0
    for row in range(rows):
        source = corner + (row * row_step + row_step // 2) * frame.row_stride
        if packed:
            for x in range(columns * channels):
                sums[x] += source[x]
        else:
            for c in range(channels):
                for x in range(columns):
                    sums[x * channels + c] += source[x * frame.column_stride + c * frame.channel_stride]
    if channels == 1:
        for x in range(columns):
            line[x] = scale * sums[x]
    else:
        for x in range(columns):
            line[x] = blue * sums[3 * x] + green * sums[3 * x + 1] + red * sums[3 * x + 2]
    # Constant sizes let the compiler vectorise the common cases.
    if block == 1:
        _sum_across(line, 1, count, out)
    elif block == 2:
        _sum_across(line, 2, count, out)
    elif block == 3:
        _sum_across(line, 3, count, out)
    else:
        _sum_across(line, block, count, out)


cdef inline void _fetch(
    const Frame* frame, const uint8_t* corner, Py_ssize_t block, Py_ssize_t row_step, Py_ssize_t count,
) noexcept nogil:
    """Ask for a row of blocks early. A new frame is not in the cache, and its rows are too short to be foreseen."""
    cdef Py_ssize_t row, line
    if 0 < frame.column_stride <= 4:
        for row in range(block // row_step):
            for line in range(count * block * frame.column_stride // CACHE_LINE + 2):
                __builtin_prefetch(corner + (row * row_step + row_step // 2) * frame.row_stride + line * CACHE_LINE)


cdef inline void _soften(float* pixels, Py_ssize_t width, Py_ssize_t height, float side) noexcept nogil:
    """Filter in place, across and down, with the taps `side`, 1 - 2 `side` and `side`."""
    cdef float[REDUCED] above
    cdef float[REDUCED + 2] line
    cdef float middle = 1 - 2 * side
    cdef float* here
    cdef const float* below
    cdef Py_ssize_t row, x
    for x in range(width):
        above[x] = pixels[x]
    for row in range(height):
        here = pixels + row * width
        below = here + width if row + 1 < height else here
        for x in range(width):
            line[x + 1] = middle * here[x] + side * (above[x] + below[x])
            above[x] = here[x]
        line[0], line[width + 1] = line[1], line[width]
        for x in range(width):
            here[x] = middle * line[x + 1] + side * (line[x] + line[x + 2])


cdef inline void _extent(
    const float* values, Py_ssize_t width, Py_ssize_t height, Py_ssize_t size, float* low, float* high,
) noexcept nogil:
    """The range of a smooth coordinate over the picture, from a 3x3 grid, within a frame side of `size`."""
    cdef Py_ssize_t i, j
    cdef float value
    low[0], high[0] = size - 1, 0
    for i in range(3):
        for j in range(3):
            value = clamp(values[i * (height - 1) // 2 * width + j * (width - 1) // 2], 0, size - 1)
            low[0], high[0] = min(low[0], value), max(high[0], value)


cdef inline bint warp(
    const Frame* frame, const Lens* lens, const VirtualCamera* view, WarpBuffers* buffers, Picture* out,
) noexcept nogil:
    """Fill `out`, whose size is set, with luma. False if the frame holds next to none of it."""
    cdef Py_ssize_t width = out.width, height = out.height, middle = height // 2 * width + width // 2
    cdef Py_ssize_t row, x, i
    cdef float left, right, top, bottom
    _trace(view, lens, width, height, buffers)
    _extent(buffers.frame_x, width, height, frame.width, &left, &right)
    _extent(buffers.frame_y, width, height, frame.height, &top, &bottom)

    # Average whole blocks of about one virtual pixel first, so that shrinking does not alias.
    cdef float dx = buffers.frame_x[middle + 1] - buffers.frame_x[middle]
    cdef float dy = buffers.frame_y[middle + 1] - buffers.frame_y[middle]
    cdef Py_ssize_t block = <Py_ssize_t>clamp(sqrtf(dx * dx + dy * dy) + <float>0.3, 1, MAX_BLOCK)
    block = max(block, <Py_ssize_t>(max(right - left, bottom - top) / (REDUCED - 4)) + 1)
    cdef Py_ssize_t first_column = max(<Py_ssize_t>left // block - 1, 0)
    cdef Py_ssize_t first_row = max(<Py_ssize_t>top // block - 1, 0)
    cdef Py_ssize_t columns = min(<Py_ssize_t>right // block + 2, frame.width // block) - first_column
    cdef Py_ssize_t rows = min(<Py_ssize_t>bottom // block + 2, frame.height // block) - first_row
    if columns < 4 or rows < 4 or block > MAX_BLOCK:
        return False
    cdef Py_ssize_t row_step = max(block // 2, 1)  # two or three rows of a large block average away enough noise
    cdef Py_ssize_t blocks_in_strip = STRIP // (3 * block)
    cdef const uint8_t* corner = frame.pixels
    corner += block * (first_row * frame.row_stride + first_column * frame.column_stride)
    for row in range(-ROWS_AHEAD, rows):
        if row + ROWS_AHEAD < rows:
            _fetch(frame, corner + block * (row + ROWS_AHEAD) * frame.row_stride, block, row_step, columns)
        x = 0 if row >= 0 else columns
        while x < columns:
            i = block * (row * frame.row_stride + x * frame.column_stride)
            _average_strip(
                frame, corner + i, block, row_step, min(blocks_in_strip, columns - x),
                &buffers.reduced[row * columns + x])
            x += blocks_in_strip
    # Bring the blur to about half a virtual pixel, whatever the block's size: aliasing shows as jitter.
    _soften(buffers.reduced, columns, rows, clamp(0.2 * (dx * dx + dy * dy) / (block * block) - 0.08, 0, 0.3))

    cdef float scale = <float>1 / block
    cdef float origin_x = first_column + <float>0.5 * (block - 1) * scale
    cdef float origin_y = first_row + (<float>0.5 * (block // row_step - 1) * row_step + row_step // 2) * scale
    cdef Picture reduced = Picture(&buffers.reduced[0], columns, rows)
    cdef float[CANVAS] us, vs
    for row in range(height):
        for x in range(width):
            us[x] = buffers.frame_x[row * width + x] * scale - origin_x
            vs[x] = buffers.frame_y[row * width + x] * scale - origin_y
        sample_many(&reduced, us, vs, width, out.pixels + row * width)
    return True
