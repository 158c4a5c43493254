# Unit quaternions (x, y, z, w) and row-major 3x3 matrices.

from libc.math cimport atan2, cos, sin, sqrt


cdef inline void turn(double* q, const double* rotvec) noexcept nogil:
    """Rotate `q` further by `rotvec` (radians), which is given in the frame that `q` maps to."""
    cdef double angle = sqrt(rotvec[0] * rotvec[0] + rotvec[1] * rotvec[1] + rotvec[2] * rotvec[2])
    cdef double s = sin(0.5 * angle) / angle if angle > 1e-9 else 0.5
    cdef double x = s * rotvec[0], y = s * rotvec[1], z = s * rotvec[2], w = cos(0.5 * angle)
    cdef double qx = w * q[0] + x * q[3] + y * q[2] - z * q[1]
    cdef double qy = w * q[1] + y * q[3] + z * q[0] - x * q[2]
    cdef double qz = w * q[2] + z * q[3] + x * q[1] - y * q[0]
    cdef double qw = w * q[3] - x * q[0] - y * q[1] - z * q[2]
    s = 1 / sqrt(qx * qx + qy * qy + qz * qz + qw * qw)
    q[0], q[1], q[2], q[3] = s * qx, s * qy, s * qz, s * qw


cdef inline double turn_between(const double* start, const double* end, double* rotvec) noexcept nogil:
    """The shortest `turn` from `start` to `end`. Returns its angle."""
    cdef double x = start[3] * end[0] - start[0] * end[3] + start[1] * end[2] - start[2] * end[1]
    cdef double y = start[3] * end[1] - start[1] * end[3] + start[2] * end[0] - start[0] * end[2]
    cdef double z = start[3] * end[2] - start[2] * end[3] + start[0] * end[1] - start[1] * end[0]
    cdef double w = start[3] * end[3] + start[0] * end[0] + start[1] * end[1] + start[2] * end[2]
    cdef double length = sqrt(x * x + y * y + z * z)
    cdef double angle = 2 * atan2(length, abs(w))
    cdef double s = angle / length if length > 1e-12 else 2
    if w < 0:
        s = -s
    rotvec[0], rotvec[1], rotvec[2] = s * x, s * y, s * z
    return angle


cdef inline void to_matrix(const double* q, double* m) noexcept nogil:
    cdef double x = q[0], y = q[1], z = q[2], w = q[3]
    m[0], m[1], m[2] = 1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)
    m[3], m[4], m[5] = 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)
    m[6], m[7], m[8] = 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)


cdef inline void rotate(const double* m, const double* v, double* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(3):
        out[i] = m[3 * i] * v[0] + m[3 * i + 1] * v[1] + m[3 * i + 2] * v[2]


cdef inline void rotate_back(const double* m, const double* v, double* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(3):
        out[i] = m[i] * v[0] + m[3 + i] * v[1] + m[6 + i] * v[2]


cdef inline void cross(const double* a, const double* b, double* out) noexcept nogil:
    out[0], out[1], out[2] = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


cdef inline double make_unit(double* v) noexcept nogil:
    """Returns the length that `v` had."""
    cdef double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2])
    v[0], v[1], v[2] = v[0] / length, v[1] / length, v[2] / length
    return length
