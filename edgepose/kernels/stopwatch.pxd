# Where the time of an alignment goes. Reading the clock costs so little that it is always on.

from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

cdef enum:
    READ
    WARP
    COARSE
    EXPRESSION
    MATCH
    FINE
    FIT
    STAGES


cdef struct Stopwatch:
    double[STAGES] spent_s
    double last_s


cdef inline void start(Stopwatch* watch) noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    watch.last_s = now.tv_sec + 1e-9 * now.tv_nsec


cdef inline void lap(Stopwatch* watch, Py_ssize_t ended_stage) noexcept nogil:
    cdef double began_s = watch.last_s
    start(watch)
    watch.spent_s[ended_stage] += watch.last_s - began_s
