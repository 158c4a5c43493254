# min |x|1 + |e|1 subject to A x + e = y and, in the tracker, x >= 0 (Tran et al., equations 7 and 8), by ADMM.

from .vectors cimport clamp, dot


cdef struct L1State:
    float* coefficients  # x, one for each atom
    float* coefficient_duals
    float* error  # e, one for each pixel
    float* error_duals
    float* scratch  # 2 * pixels + 2 * atoms


cdef inline void invert(float* matrix, Py_ssize_t size) noexcept nogil:
    """In place, by Gauss-Jordan. The matrix must be positive definite, which needs no pivoting."""
    cdef Py_ssize_t i, j, k
    cdef float scale, pivot
    for k in range(size):
        pivot = 1 / matrix[k * size + k]
        for j in range(size):
            matrix[k * size + j] *= pivot
        matrix[k * size + k] = pivot
        for i in range(size):
            if i != k:
                scale = matrix[i * size + k]
                for j in range(size):
                    matrix[i * size + j] -= scale * matrix[k * size + j]
                matrix[i * size + k] = -scale * pivot


cdef inline void factorize(const float* vectors, Py_ssize_t count, Py_ssize_t length, float* out) noexcept nogil:
    """The inverse of I plus the Gram matrix of `vectors`."""
    cdef Py_ssize_t i, j
    for i in range(count):
        for j in range(i + 1):
            out[i * count + j] = out[j * count + i] = dot(vectors + i * length, vectors + j * length, length) + (i == j)
    invert(out, count)


cdef inline void _multiply(const float* matrix, const float* vector, Py_ssize_t size, float* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        out[i] = dot(matrix + i * size, vector, size)


cdef inline void _take_away(
    const float* atoms, const float* weights, Py_ssize_t atom_count, Py_ssize_t pixel_count, float* pixels,
) noexcept nogil:
    cdef Py_ssize_t k, p
    cdef float weight
    for k in range(atom_count):
        weight = weights[k]
        for p in range(pixel_count):
            pixels[p] -= weight * atoms[k * pixel_count + p]


cdef inline void iterate_l1(
    const float* atoms, const float* factor, const float* target, Py_ssize_t atom_count, Py_ssize_t pixel_count,
    float threshold, bint signed_, Py_ssize_t iterations, L1State state,
) noexcept nogil:
    """Advance `state`, which is zero for a cold start. `signed_` lets x be negative.

    `atoms` is A transposed. `factor` is the inverse of the smaller of I + A'A and I + AA', which is all that the
    projection onto [A I] w = y needs.
    """
    cdef float* pixels = state.scratch
    cdef float* pulled = pixels + pixel_count
    cdef float* feasible = pulled + max(atom_count, pixel_count)
    cdef Py_ssize_t _iteration, k, p
    cdef float value, lowest = -threshold if signed_ else <float>-1e30
    for _iteration in range(iterations):
        for p in range(pixel_count):
            pixels[p] = target[p] - state.error[p] + state.error_duals[p]
        if atom_count <= pixel_count:
            for k in range(atom_count):
                pulled[k] = dot(atoms + k * pixel_count, pixels, pixel_count)
            for k in range(atom_count):
                pulled[k] += state.coefficients[k] - state.coefficient_duals[k]
            _multiply(factor, pulled, atom_count, feasible)
            for p in range(pixel_count):
                pixels[p] = target[p] + state.error_duals[p]
            _take_away(atoms, feasible, atom_count, pixel_count, pixels)
        else:
            for k in range(atom_count):
                feasible[k] = state.coefficients[k] - state.coefficient_duals[k]
            _take_away(atoms, feasible, atom_count, pixel_count, pixels)
            _multiply(factor, pixels, pixel_count, pulled)
            for k in range(atom_count):
                feasible[k] += dot(atoms + k * pixel_count, pulled, pixel_count)
            for p in range(pixel_count):
                pixels[p] = state.error[p] + pulled[p]
        for p in range(pixel_count):
            state.error_duals[p] = clamp(pixels[p], -threshold, threshold)
            state.error[p] = pixels[p] - state.error_duals[p]
        for k in range(atom_count):
            value = feasible[k] + state.coefficient_duals[k]
            state.coefficient_duals[k] = clamp(value, lowest, threshold)
            state.coefficients[k] = value - state.coefficient_duals[k]
