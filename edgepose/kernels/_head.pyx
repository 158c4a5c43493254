"""The tracked parameters, held where the kernels can reach them without conversion."""

from libc.math cimport M_PI, acos

from sizes cimport SIZES_CHECKSUM, UNITS

from .rotation cimport make_unit, rotate, to_matrix, turn

BUILT_FOR = SIZES_CHECKSUM


cdef class Head:
    """A head's rotation, position and expression in the camera's optical frame."""

    def __init__(self, quaternion=(0, 0, 0, 1), position_mm=(0, 0, 600), expression=(0,) * UNITS):
        self.state.quaternion = tuple(quaternion)
        self.state.position_mm = tuple(position_mm)
        self.state.expression = tuple(expression)

    def assign(self, Head other not None):
        self.state = other.state

    def copy(self):
        cdef Head other = Head.__new__(Head)
        other.state = self.state
        return other

    def offset(self, turn_rad, shift_mm):
        """A copy, turned in its own frame and shifted in the camera's."""
        cdef Head other = self.copy()
        cdef double[3] own_rad = turn_rad, shift = shift_mm, rotvec
        cdef double[9] m
        cdef Py_ssize_t i
        to_matrix(self.state.quaternion, m)
        rotate(m, own_rad, rotvec)
        turn(other.state.quaternion, rotvec)
        for i in range(3):
            other.state.position_mm[i] += shift[i]
        return other

    def match_sign(self, Head other not None):
        """Of the two quaternions of this rotation take the one nearer to `other`'s, so that a stream never flips."""
        cdef double* q = self.state.quaternion
        cdef double* p = other.state.quaternion
        if q[0] * p[0] + q[1] * p[1] + q[2] * p[2] + q[3] * p[3] < 0:
            q[0], q[1], q[2], q[3] = -q[0], -q[1], -q[2], -q[3]

    @property
    def quaternion(self):
        cdef double* q = self.state.quaternion
        return q[0], q[1], q[2], q[3]

    @property
    def position_mm(self):
        cdef double* p = self.state.position_mm
        return p[0], p[1], p[2]

    @property
    def off_camera_deg(self):
        """The angle between where the nose points and the direction to the camera."""
        cdef double[9] m
        cdef double[3] sight = self.state.position_mm
        to_matrix(self.state.quaternion, m)
        make_unit(sight)
        return acos(min(max(m[2] * sight[0] + m[5] * sight[1] + m[8] * sight[2], -1.0), 1.0)) * 180 / M_PI

    @property
    def expression(self):
        return tuple(self.state.expression)
