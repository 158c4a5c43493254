# Where the time of an alignment goes. Reading the clock costs so little that it is always on.

from cpython.time cimport perf_counter_ns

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
    watch.last_s = 1e-9 * perf_counter_ns()


cdef inline void lap(Stopwatch* watch, Py_ssize_t ended_stage) noexcept nogil:
    cdef double began_s = watch.last_s
    start(watch)
    watch.spent_s[ended_stage] += watch.last_s - began_s
