# Average a region of a frame in square blocks. This is the only code that reads a frame, and it reads in the order
# of memory, so a mirrored, turned or RGB view costs no more than a packed picture.

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport llabs

from .picture cimport Picture

cdef extern from * nogil:
    """
    #if defined(__GNUC__) || defined(__clang__)
        #define edgepose_prefetch(address) __builtin_prefetch(address)
    #elif defined(_M_X64)
        #include <xmmintrin.h>
        #define edgepose_prefetch(address) _mm_prefetch((const char*)(address), _MM_HINT_T0)
    #else
        #define edgepose_prefetch(address) ((void)(address))
    #endif
    """
    void prefetch "edgepose_prefetch"(const void*)

cdef enum:
    LINES_AHEAD = 12
    CACHE_LINE = 64
    MAX_PIXEL_BYTES = 8
    MAX_BLOCK = 512  # also the pixels of a line that are summed at a time
    BLUE = 2  # sixteenths of luma, so that the sums fit 16 bits
    GREEN = 9
    RED = 5


cdef struct Frame:
    const uint8_t* pixels
    Py_ssize_t[2] size  # across, then down
    Py_ssize_t[2] strides
    Py_ssize_t channel_stride  # 0 for grey


cdef struct Blocks:
    Py_ssize_t side
    Py_ssize_t[2] first  # counted in blocks
    Py_ssize_t[2] count


cdef struct Walk:  # through a line of blocks
    Py_ssize_t side
    Py_ssize_t pixel_stride  # not negative
    Py_ssize_t channel_stride
    Py_ssize_t lines  # two or three of a large block's lines average away enough noise
    Py_ssize_t line_stride
    Py_ssize_t ahead  # from a line to one that will soon be read


cdef inline Frame frame_of(array) except *:
    """It is valid for as long as the caller holds `array`."""
    cdef Py_buffer buffer
    cdef Frame frame
    PyObject_GetBuffer(array, &buffer, PyBUF_RECORDS_RO)
    try:
        if buffer.format[0] != b"B" or not (buffer.ndim == 2 or buffer.ndim == 3 and buffer.shape[2] in (1, 3)):
            raise ValueError("a frame must be uint8, grey or BGR")
        frame.pixels = <const uint8_t*>buffer.buf
        frame.size, frame.strides = [buffer.shape[1], buffer.shape[0]], [buffer.strides[1], buffer.strides[0]]
        frame.channel_stride = buffer.strides[2] if buffer.ndim == 3 and buffer.shape[2] == 3 else 0
    finally:
        PyBuffer_Release(&buffer)
    return frame


cdef inline void _sum_lines(const uint8_t* first, const Walk* walk, Py_ssize_t count, uint16_t* sums) noexcept nogil:
    cdef const uint8_t* second = first + walk.line_stride
    cdef const uint8_t* third = second + walk.line_stride
    cdef Py_ssize_t line, x
    # A new frame is not in the cache, and its lines are too short for the processor to foresee.
    for line in range(walk.lines):
        for x in range(count // CACHE_LINE + 2):
            prefetch(first + walk.ahead + line * walk.line_stride + x * CACHE_LINE)
    if walk.lines == 1:
        for x in range(count):
            sums[x] = first[x]
    elif walk.lines == 2:
        for x in range(count):
            sums[x] = first[x] + second[x]
    else:
        for x in range(count):
            sums[x] = first[x] + second[x] + third[x]


cdef inline void _sum_blocks(
    const uint16_t* luma, Py_ssize_t stride, Py_ssize_t side, Py_ssize_t count, int* out,
) noexcept nogil:
    cdef Py_ssize_t i, x
    cdef int total
    for i in range(count):
        total = 0
        for x in range(side):
            total += luma[(i * side + x) * stride]
        out[i] = total


cdef inline void _sum_strip(const uint8_t* source, const Walk* walk, Py_ssize_t count, int* out) noexcept nogil:
    """Sixteen times the luma in `count` blocks, of which the first has its blue or grey byte at `source`."""
    cdef uint16_t[MAX_BLOCK * MAX_PIXEL_BYTES] sums, luma
    cdef Py_ssize_t stride = walk.pixel_stride, step = walk.channel_stride, pixels = count * walk.side, x, line
    cdef Py_ssize_t blue = max(-2 * step, 0)
    cdef const uint8_t* pixel
    if stride <= MAX_PIXEL_BYTES and 2 * llabs(step) < stride:
        # As if a pixel began at every byte: that wastes some arithmetic, and saves sorting the bytes into channels.
        _sum_lines(source - blue, walk, (pixels - 1) * stride + 2 * llabs(step) + 1, sums)
        for x in range((pixels - 1) * stride + 1):
            luma[x] = BLUE * sums[blue + x] + GREEN * sums[blue + step + x] + RED * sums[blue + 2 * step + x]
    else:
        for x in range(pixels):
            luma[x] = 0
            for line in range(walk.lines):
                pixel = source + x * stride + line * walk.line_stride
                luma[x] += BLUE * pixel[0] + GREEN * pixel[step] + RED * pixel[2 * step]
        stride = 1
    # Constant sides let the compiler unroll the common cases.
    if walk.side == 1:
        _sum_blocks(luma, stride, 1, count, out)
    elif walk.side == 2:
        _sum_blocks(luma, stride, 2, count, out)
    elif walk.side == 3:
        _sum_blocks(luma, stride, 3, count, out)
    else:
        _sum_blocks(luma, stride, walk.side, count, out)


cdef inline void shrink(const Frame* frame, const Blocks* blocks, Picture* out, float* origin_px) noexcept nogil:
    """Fill `out` with the blocks' mean luma. `origin_px` gets the place in the frame of its first pixel."""
    cdef int[MAX_BLOCK] sums
    cdef Py_ssize_t along = llabs(frame.strides[0]) > llabs(frame.strides[1]), over = 1 - along
    cdef Py_ssize_t side = blocks.side, skip = max(side // 2, 1), count = blocks.count[along]
    cdef Py_ssize_t block_stride = side * frame.strides[over], in_strip = MAX_BLOCK // side
    cdef Walk walk = Walk(
        side, llabs(frame.strides[along]), frame.channel_stride, side // skip, skip * frame.strides[over],
        LINES_AHEAD // (side // skip) * block_stride)
    out.width, out.height = blocks.count[0], blocks.count[1]
    origin_px[along] = side * blocks.first[along] + <float>0.5 * (side - 1)
    origin_px[over] = side * blocks.first[over] + <float>0.5 * (walk.lines - 1) * skip + skip // 2

    cdef const uint8_t* source = frame.pixels + blocks.first[over] * block_stride + skip // 2 * frame.strides[over]
    cdef Py_ssize_t[2] out_strides = [1, out.width]
    cdef Py_ssize_t out_stride = out_strides[along], _line, strip, done, i
    cdef float* target = out.pixels
    source += side * blocks.first[along] * frame.strides[along]
    if frame.strides[along] < 0:
        source += (side * count - 1) * frame.strides[along]
        target, out_stride = target + (count - 1) * out_stride, -out_stride
    cdef float scale = <float>1 / ((BLUE + GREEN + RED) * walk.lines * side)
    for _line in range(blocks.count[over]):
        for strip in range((count - 1) // in_strip + 1):
            done = strip * in_strip
            _sum_strip(source + done * side * walk.pixel_stride, &walk, min(in_strip, count - done), sums)
            for i in range(min(in_strip, count - done)):
                target[(done + i) * out_stride] = scale * sums[i]
        source, target = source + block_stride, target + out_strides[over]
