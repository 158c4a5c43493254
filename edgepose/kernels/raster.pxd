# A depth-buffered rasteriser for small pictures.

from libc.math cimport INFINITY

from .picture cimport Picture
from .vectors cimport clamp


cdef inline void rasterise(
    const float* vertices, const int* triangles, Py_ssize_t triangle_count, const float* attributes,
    Py_ssize_t attribute_count, Picture* depth, float* planes,
) noexcept nogil:
    """Draw the front faces. `vertices` holds column, row and depth; `planes` has one picture for each attribute."""
    cdef Py_ssize_t width = depth.width, height = depth.height, t, row, column, k, left, right, top, bottom, pixel
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef const int* corners
    cdef float area, wb, wc, wa, z
    for pixel in range(width * height):
        depth.pixels[pixel] = INFINITY
    for t in range(triangle_count):
        corners = triangles + 3 * t
        a, b, c = vertices + 3 * corners[0], vertices + 3 * corners[1], vertices + 3 * corners[2]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
        if not area < -1e-6:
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
                z, pixel = wa * a[2] + wb * b[2] + wc * c[2], row * width + column
                if (min(wa, wb, wc) > -1e-4) & (z < depth.pixels[pixel]):
                    depth.pixels[pixel] = z
                    for k in range(attribute_count):
                        planes[k * width * height + pixel] = (
                            wa * attributes[corners[0] * attribute_count + k]
                            + wb * attributes[corners[1] * attribute_count + k]
                            + wc * attributes[corners[2] * attribute_count + k])
