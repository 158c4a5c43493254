# Float vector helpers. Called with constant lengths, they inline to straight SIMD code.

cdef extern from "<math.h>" nogil:
    float sqrtf(float)
    float fabsf(float)


cdef inline float clamp(float value, float low, float high) noexcept nogil:
    """NaN becomes `low`, so the result is always safe to index with."""
    value = value if value > low else low
    return value if value < high else high


cdef inline float positive(float value) noexcept nogil:
    return value if value > 0 else <float>0


cdef inline float dot(const float* a, const float* b, Py_ssize_t count) noexcept nogil:
    cdef float total = 0
    cdef Py_ssize_t i
    for i in range(count):
        total += a[i] * b[i]
    return total


cdef inline void centre(float* values, Py_ssize_t count) noexcept nogil:
    cdef float mean = 0
    cdef Py_ssize_t i
    for i in range(count):
        mean += values[i]
    mean /= count
    for i in range(count):
        values[i] -= mean


cdef inline float normalise(float* values, Py_ssize_t count) noexcept nogil:
    """Scale to unit length; zeros stay zeros. Returns the factor."""
    cdef float factor = <float>1 / sqrtf(dot(values, values, count) + <float>1e-10)
    cdef Py_ssize_t i
    for i in range(count):
        values[i] *= factor
    return factor


cdef inline float peak_offset(float before, float middle, float after) noexcept nogil:
    """Where a parabola through three scores peaks."""
    return clamp(<float>0.5 * (after - before) / (positive(middle + middle - before - after) + <float>0.02), -0.5, 0.5)
