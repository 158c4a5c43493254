"""What the tracker carries from frame to frame: a prediction, and a filter for the published pose."""

from libc.math cimport M_PI

from ._head cimport Head, HeadState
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


cdef struct Channel:
    double rest_hz  # cutoff
    double brisk  # the speed that doubles it
    double[3] speed
    double[3] trend  # a slow drift, which is followed without lag


cdef inline void _filter(Channel* channel, double* lag, double step_s, double least_gain) noexcept nogil:
    """Turn `lag`, from the last output to the new value, into the step that the output takes."""
    cdef double total = 0, gain = _gain(4, step_s)
    cdef Py_ssize_t i
    for i in range(3):
        lag[i] -= channel.trend[i] * step_s
        channel.speed[i] += gain * (lag[i] / step_s - channel.speed[i])
        total += (channel.speed[i] / channel.brisk) ** 2
    gain = max(_gain(channel.rest_hz * (1 + total * total), step_s), least_gain)
    for i in range(3):
        total = channel.trend[i] * step_s + gain * lag[i]
        channel.trend[i] += gain * gain * (0.3 * (1 - gain) * lag[i] / step_s - channel.trend[i])
        lag[i] = total


cdef class Smoother:
    """A low-pass filter whose cutoff rises with speed, after Casiez, Roussel and Vogel's 1 Euro filter.

    Here it rises with the fourth power: noise at rest barely opens it, and real motion opens it fully.
    """

    cdef HeadState last
    cdef double last_t, first_t
    cdef Channel[2] channels  # rotation and position

    def __init__(self, tuning):
        self.channels[0].rest_hz = self.channels[1].rest_hz = tuning.rest_cutoff_hz
        self.channels[0].brisk, self.channels[1].brisk = tuning.brisk_deg_s * M_PI / 180, tuning.brisk_mm_s

    def restart(self, Head head not None, double t):
        cdef Py_ssize_t i, axis
        self.last, self.last_t, self.first_t = head.state, t, t
        for i in range(2):
            for axis in range(3):
                self.channels[i].speed[axis] = self.channels[i].trend[axis] = 0

    def smooth(self, Head head not None, double t, Head out not None):
        cdef double step_s = t - self.last_t
        cdef double least_gain = step_s / (t - self.first_t + step_s)  # the first frames are simply averaged
        cdef double[3] lag
        cdef Py_ssize_t i
        if not 1e-6 < step_s < 1:
            self.restart(head, t)
            out.state = self.last
            return
        turn_between(self.last.quaternion, head.state.quaternion, lag)
        _filter(&self.channels[0], lag, step_s, least_gain)
        turn(self.last.quaternion, lag)
        for i in range(3):
            lag[i] = head.state.position_mm[i] - self.last.position_mm[i]
        _filter(&self.channels[1], lag, step_s, least_gain)
        for i in range(3):
            self.last.position_mm[i] += lag[i]
        self.last_t, out.state = t, self.last
