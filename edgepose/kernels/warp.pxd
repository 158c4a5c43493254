# Resample the face region of a frame into a virtual camera. Nothing here touches the rest of the frame.

from .picture cimport Picture, sample_many
from .shrink cimport MAX_BLOCK, Blocks, Frame, shrink
from .stopwatch cimport READ, Stopwatch, lap
from .vectors cimport clamp, sqrtf

cdef enum:
    CANVAS = 144  # largest side of the virtual picture
    REDUCED = 360  # largest side of the frame's face region after averaging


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


cdef struct Mapping:  # from virtual pixels to those of a camera
    float[9] rays
    Lens lens


cdef inline Lens lens_of(camera) except *:
    cdef Lens lens
    lens.fx, lens.fy, lens.cx, lens.cy = camera.intrinsics_px
    lens.distorted = any(camera.distortion)
    for i in range(8):
        lens.k[i] = camera.distortion[i] if i < len(camera.distortion) else 0
    return lens


cdef inline Mapping mapping(const VirtualCamera* view, const Lens* lens) noexcept nogil:
    cdef Mapping out
    cdef const double* m
    cdef Py_ssize_t i
    for i in range(3):
        m = &view.camera_from_view[3 * i]
        out.rays[3 * i], out.rays[3 * i + 1] = m[0], m[1]
        out.rays[3 * i + 2] = view.focal_px * m[2] - view.cx * m[0] - view.cy * m[1]
    out.lens = lens[0]
    return out


cdef inline void trace(Mapping to, float* us, float* vs, Py_ssize_t count) noexcept nogil:
    """Replace virtual pixels by the camera's."""
    cdef const float* k = &to.lens.k[0]
    cdef float x, y, r2, scale
    cdef Py_ssize_t i
    for i in range(count):
        scale = <float>1 / (to.rays[6] * us[i] + to.rays[7] * vs[i] + to.rays[8])
        x = scale * (to.rays[0] * us[i] + to.rays[1] * vs[i] + to.rays[2])
        us[i], vs[i] = x, scale * (to.rays[3] * us[i] + to.rays[4] * vs[i] + to.rays[5])
    for i in range(count if to.lens.distorted else 0):
        x, y = us[i], vs[i]
        r2 = x * x + y * y
        scale = (<float>1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (<float>1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])))
        us[i] = x * scale + k[2] * (x + x) * y + k[3] * (r2 + (x + x) * x)
        vs[i] = y * scale + k[3] * (x + x) * y + k[2] * (r2 + (y + y) * y)
    for i in range(count):
        us[i], vs[i] = to.lens.fx * us[i] + to.lens.cx, to.lens.fy * vs[i] + to.lens.cy


cdef inline void _soften(Picture* picture, float side) noexcept nogil:
    """Filter in place, across and down, with the taps `side`, 1 - 2 `side` and `side`."""
    cdef float[REDUCED] above
    cdef float[REDUCED + 2] line
    cdef float middle = 1 - 2 * side
    cdef float* here
    cdef const float* below
    cdef Py_ssize_t width = picture.width, row, x
    for x in range(width):
        above[x] = picture.pixels[x]
    for row in range(picture.height):
        here = picture.pixels + row * width
        below = here + width if row + 1 < picture.height else here
        for x in range(width):
            line[x + 1] = middle * here[x] + side * (above[x] + below[x])
            above[x] = here[x]
        line[0], line[width + 1] = line[1], line[width]
        for x in range(width):
            here[x] = middle * line[x + 1] + side * (line[x] + line[x + 2])


cdef inline float _cover(const Frame* frame, Mapping to, const Picture* picture, Blocks* blocks) noexcept nogil:
    """Choose blocks of about one virtual pixel that cover the picture. Returns a virtual pixel's size in the frame."""
    cdef float[2][10] points  # a 3x3 grid, and the pixel beside its middle
    cdef float[2] low, high
    cdef Py_ssize_t axis, i
    for i in range(9):
        points[0][i], points[1][i] = i % 3 * (picture.width - 1) // 2, i // 3 * (picture.height - 1) // 2
    points[0][9], points[1][9] = points[0][4] + 1, points[1][4]
    trace(to, points[0], points[1], 10)
    cdef float size_px = sqrtf((points[0][9] - points[0][4]) ** 2 + (points[1][9] - points[1][4]) ** 2)
    blocks.side = <Py_ssize_t>clamp(size_px + <float>0.3, 1, MAX_BLOCK)
    for axis in range(2):
        low[axis], high[axis] = frame.size[axis] - 1, 0
        for i in range(9):
            points[axis][i] = clamp(points[axis][i], 0, frame.size[axis] - 1)
            low[axis], high[axis] = min(low[axis], points[axis][i]), max(high[axis], points[axis][i])
        blocks.side = max(blocks.side, <Py_ssize_t>((high[axis] - low[axis]) / (REDUCED - 4)) + 1)
    for axis in range(2):
        blocks.first[axis] = max(<Py_ssize_t>low[axis] // blocks.side - 1, 0)
        blocks.count[axis] = min(<Py_ssize_t>high[axis] // blocks.side + 2, frame.size[axis] // blocks.side)
        blocks.count[axis] -= blocks.first[axis]
    return size_px


cdef inline bint warp(const Frame* frame, Mapping to, float* scratch, Picture* out, Stopwatch* watch) noexcept nogil:
    """Fill `out`, whose size is set, with luma. False if the frame holds next to none of it."""
    cdef Blocks blocks
    cdef Picture reduced = Picture(scratch, 0, 0)
    cdef float[2] origin_px
    cdef float[CANVAS] us, vs
    cdef float size_px = _cover(frame, to, out, &blocks), scale = <float>1 / blocks.side
    cdef int row, x
    if min(blocks.count[0], blocks.count[1]) < 4 or blocks.side > MAX_BLOCK:
        return False
    shrink(frame, &blocks, &reduced, origin_px)  # sampling the frame itself would alias
    lap(watch, READ)
    # Bring the blur to about half a virtual pixel, whatever the block's size: aliasing shows as jitter.
    _soften(&reduced, clamp(0.2 * (size_px * scale) ** 2 - 0.08, 0, 0.3))
    to.lens.fx, to.lens.cx = scale * to.lens.fx, scale * (to.lens.cx - origin_px[0])
    to.lens.fy, to.lens.cy = scale * to.lens.fy, scale * (to.lens.cy - origin_px[1])
    for row in range(out.height):
        for x in range(<int>out.width):
            us[x], vs[x] = x, row
        trace(to, us, vs, out.width)
        sample_many(&reduced, us, vs, out.width, out.pixels + row * out.width)
    return True
