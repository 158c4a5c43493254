"""What the tracker carries from frame to frame: a prediction, and a filter for the published pose."""

from libc.math cimport M_PI

from ._head cimport UNITS, Head, HeadState
from .rotation cimport turn, turn_between

cdef double LONGEST_STEP_S = 0.25  # over a longer gap a velocity says nothing


cdef class Predictor:
    """Damped constant velocity."""

    cdef HeadState last
    cdef double last_t
    cdef double step_s  # over which the velocity was measured
    cdef double[3] turn_rad, shift_mm
    cdef double momentum

    def __init__(self, tuning):
        self.momentum = tuning.momentum

    def restart(self, Head head not None, double t):
        self.last, self.last_t, self.step_s = head.state, t, 0

    def observe(self, Head head not None, double t):
        cdef Py_ssize_t i
        turn_between(self.last.quaternion, head.state.quaternion, self.turn_rad)
        for i in range(3):
            self.shift_mm[i] = head.state.position_mm[i] - self.last.position_mm[i]
        self.last, self.last_t, self.step_s = head.state, t, t - self.last_t

    def predict(self, double t, Head out not None):
        cdef double[3] rotvec
        cdef double share
        cdef Py_ssize_t i
        out.state = self.last
        if 0 < self.step_s < LONGEST_STEP_S and 0 < t - self.last_t < LONGEST_STEP_S:
            share = self.momentum * min((t - self.last_t) / self.step_s, 2.0)
            for i in range(3):
                rotvec[i] = share * self.turn_rad[i]
                out.state.position_mm[i] += share * self.shift_mm[i]
            turn(out.state.quaternion, rotvec)


cdef inline double _gain(double cutoff_hz, double step_s) noexcept nogil:
    return 1 / (1 + 1 / (2 * M_PI * cutoff_hz * step_s))


cdef inline double _adapt(
    double* speed, const double* lag, Py_ssize_t count, double step_s, double rest_hz, double brisk,
) noexcept nogil:
    """Update the smoothed `speed`, and return the share of `lag` to make up."""
    cdef double total = 0, gain = _gain(4, step_s)
    cdef Py_ssize_t i
    for i in range(count):
        speed[i] += gain * (lag[i] / step_s - speed[i])
        total += speed[i] * speed[i]
    return _gain(rest_hz * (1 + total / (brisk * brisk)), step_s)


cdef class Smoother:
    """A low-pass filter whose cutoff rises with speed, after Casiez, Roussel and Vogel's 1 Euro filter.

    The cutoff rises with the square of the speed: noise at rest barely opens it, and real motion opens it fully.
    """

    cdef HeadState last
    cdef double last_t
    cdef double[3] turn_rad_s, shift_mm_s
    cdef double[UNITS] expression_s
    cdef double rest_hz, brisk_rad_s, brisk_mm_s

    def __init__(self, tuning):
        self.rest_hz, self.brisk_mm_s = tuning.rest_cutoff_hz, tuning.brisk_mm_s
        self.brisk_rad_s = tuning.brisk_deg_s * M_PI / 180

    def restart(self, Head head not None, double t):
        self.last, self.last_t = head.state, t
        self.turn_rad_s = (0, 0, 0)
        self.shift_mm_s = (0, 0, 0)
        self.expression_s = (0, 0, 0, 0, 0, 0)

    def smooth(self, Head head not None, double t, Head out not None):
        cdef double step_s = t - self.last_t, gain
        cdef double[3] lag
        cdef Py_ssize_t i
        if not 1e-6 < step_s < 1:
            self.restart(head, t)
            out.state = self.last
            return
        turn_between(self.last.quaternion, head.state.quaternion, lag)
        gain = _adapt(self.turn_rad_s, lag, 3, step_s, self.rest_hz, self.brisk_rad_s)
        for i in range(3):
            lag[i] *= gain
        turn(self.last.quaternion, lag)
        for i in range(3):
            lag[i] = head.state.position_mm[i] - self.last.position_mm[i]
        gain = _adapt(self.shift_mm_s, lag, 3, step_s, self.rest_hz, self.brisk_mm_s)
        for i in range(3):
            self.last.position_mm[i] += gain * lag[i]
        for i in range(UNITS):
            lag[0] = head.state.expression[i] - self.last.expression[i]
            self.last.expression[i] += lag[0] * _adapt(&self.expression_s[i], lag, 1, step_s, 3, 0.7)
        self.last_t, out.state = t, self.last
