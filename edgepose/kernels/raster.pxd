# A depth-buffered rasteriser for small pictures.

from libc.math cimport INFINITY

from .picture cimport Picture
from .vectors cimport clamp


cdef inline void rasterise(
    const float* vertices, const int* triangles, Py_ssize_t triangle_count, const float* attributes,
    Py_ssize_t attribute_count, Picture* depth, float* out, Py_ssize_t attribute_step, Py_ssize_t pixel_step,
) noexcept nogil:
    """Draw the front faces. `vertices` holds column, row and depth; the steps give the layout of `out`."""
    cdef Py_ssize_t width = depth.width, height = depth.height, t, row, column, k, top, bottom, pixel
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef const int* corners
    cdef float area, wb, wc, z, low, high, b_across, c_across
    cdef float[3] starts, reach
    for pixel in range(width * height):
        depth.pixels[pixel] = INFINITY
    for t in range(triangle_count):
        corners = triangles + 3 * t
        a, b, c = vertices + 3 * corners[0], vertices + 3 * corners[1], vertices + 3 * corners[2]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
        top = <Py_ssize_t>clamp(min(a[1], b[1], c[1]) + <float>0.999, 0, height)
        bottom = <Py_ssize_t>clamp(max(a[1], b[1], c[1]) + 1, 0, height)
        if not (area < -1e-6) & (top < bottom):
            continue
        area = 1 / area
        b_across, c_across = (c[1] - a[1]) * area, (a[1] - b[1]) * area  # of the weights of b and c, along a row
        reach[0], reach[1], reach[2] = b_across, c_across, -b_across - c_across
        for k in range(3):
            reach[k] = -1 / (reach[k] if abs(reach[k]) > 1e-9 else <float>1e-9)
        for row in range(top, bottom):
            starts[0] = (a[0] - c[0]) * (row - a[1]) * area
            starts[1] = (b[0] - a[0]) * (row - a[1]) * area
            starts[2] = 1 - starts[0] - starts[1]
            low, high = 0, width - 1
            for k in range(3):
                # Where this weight reaches zero: a bound on the left if it grows along the row, else on the right.
                z = a[0] + (starts[k] + <float>1e-4) * reach[k]
                low, high = max(low, z if reach[k] < 0 else low), min(high, high if reach[k] < 0 else z)
            low, high = clamp(low + <float>0.9999, 0, width), clamp(high + 1, 0, width)
            for column in range(<Py_ssize_t>low, <Py_ssize_t>high):
                wb, wc = starts[0] + (column - a[0]) * b_across, starts[1] + (column - a[0]) * c_across
                z, pixel = a[2] + wb * (b[2] - a[2]) + wc * (c[2] - a[2]), row * width + column
                if z < depth.pixels[pixel]:
                    depth.pixels[pixel] = z
                    for k in range(attribute_count):
                        out[k * attribute_step + pixel * pixel_step] = (
                            (1 - wb - wc) * attributes[corners[0] * attribute_count + k]
                            + wb * attributes[corners[1] * attribute_count + k]
                            + wc * attributes[corners[2] * attribute_count + k])
