# The simplex search over all parameters, in coordinates where the energy is close to a round bowl.
#
# With H = L L' the curvature, a change of the parameters is inverse(L') z. Expression comes first in H, so the last
# six coordinates move the pose with the expression following, and the others move the expression alone. The two
# halves are independent near the minimum, and two small simplexes need far fewer evaluations than one large one.

from sizes cimport LANDMARKS, PARAMETERS, RIGID, UNITS

from .simplex cimport Energy, descend
from .vectors cimport dot, sqrtf

cdef enum:
    # The rows: one for the prior of each parameter, padded to whole vectors; every landmark's u; then every v.
    PRIOR_ROWS = (PARAMETERS + 7) // 8 * 8
    ROWS = PRIOR_ROWS + 2 * LANDMARKS


cdef struct Search:
    float[PARAMETERS][ROWS] slopes  # of each row's value, by parameter; by whitened coordinate after `whiten`
    float[ROWS] values  # at the present point
    float[PARAMETERS][PARAMETERS] lower  # L
    float[PARAMETERS] point
    bint rigid  # which half is being searched
    const void* data  # for the energy


cdef inline Py_ssize_t coordinate(Py_ssize_t parameter) noexcept nogil:
    return (parameter + PARAMETERS - RIGID) % PARAMETERS


cdef inline void set_priors(Search* search, const float* offsets, const float* deviations) noexcept nogil:
    """Pull each parameter, which is now `offsets` away from where it is expected, back."""
    cdef Py_ssize_t i, j
    for i in range(PARAMETERS):
        for j in range(PRIOR_ROWS):
            search.slopes[coordinate(i)][j] = 0
        search.slopes[coordinate(i)][i], search.values[i] = <float>1 / deviations[i], offsets[i] / deviations[i]


cdef inline void whiten(
    Search* search, const float* landmark_weights, Py_ssize_t landmarks, bint to_least_squares,
) noexcept nogil:
    """Change to whitened coordinates. `to_least_squares` starts at the minimum of the weighted squared values."""
    cdef float[ROWS] weights, weighted, column
    cdef float total
    cdef Py_ssize_t rows = PRIOR_ROWS + 2 * landmarks, i, j, r
    for r in range(PRIOR_ROWS):
        weights[r] = 1
    for r in range(landmarks):
        weights[PRIOR_ROWS + r] = weights[PRIOR_ROWS + landmarks + r] = landmark_weights[r]
    # Gram-Schmidt under the weights gives L and the whitened slopes together.
    for i in range(PARAMETERS):
        for r in range(rows):
            column[r] = search.slopes[i][r]
            weighted[r] = weights[r] * column[r]
        for j in range(i):
            total = search.lower[i][j] = dot(weighted, search.slopes[j], rows)
            for r in range(rows):
                column[r] -= total * search.slopes[j][r]
        for r in range(rows):
            weighted[r] = weights[r] * column[r]
        search.lower[i][i] = sqrtf(dot(weighted, column, rows))
        total = <float>1 / search.lower[i][i]
        for r in range(rows):
            search.slopes[i][r] = total * column[r]
        search.point[i] = -total * dot(weighted, search.values, rows) if to_least_squares else <float>0
    for i in range(PARAMETERS):
        total = search.point[i]
        for r in range(rows):
            search.values[r] += total * search.slopes[i][r]


cdef inline void _step(
    const Search* search, Py_ssize_t first, Py_ssize_t count, const float* step, Py_ssize_t landmarks, float* values,
) noexcept nogil:
    cdef const float* slopes = search.slopes[first]
    cdef Py_ssize_t d, r
    cdef float total
    for r in range(PRIOR_ROWS + 2 * landmarks):
        total = search.values[r]
        for d in range(count):
            total += step[d] * slopes[d * ROWS + r]
        values[r] = total


cdef inline void values_at(const Search* search, const float* step, Py_ssize_t landmarks, float* values) noexcept nogil:
    if search.rigid:
        _step(search, UNITS, RIGID, step, landmarks, values)
    else:
        _step(search, 0, UNITS, step, landmarks, values)


cdef inline float prior_energy(const float* values) noexcept nogil:
    return dot(values, values, PRIOR_ROWS)


cdef inline void search_half(
    Search* search, Py_ssize_t landmarks, Energy energy, bint rigid, float size, float tolerance,
    Py_ssize_t evaluations,
) noexcept nogil:
    cdef float[PARAMETERS] step
    cdef float[ROWS] values
    cdef Py_ssize_t i, first = UNITS if rigid else 0, count = RIGID if rigid else UNITS
    search.rigid = rigid
    for i in range(count):
        step[i] = 0
    descend(energy, search, step, count, size, tolerance, evaluations)
    values_at(search, step, landmarks, values)
    for i in range(PRIOR_ROWS + 2 * landmarks):
        search.values[i] = values[i]
    for i in range(count):
        search.point[first + i] += step[i]


cdef inline void found_change(const Search* search, float* change) noexcept nogil:
    """The change of the parameters that the search has arrived at."""
    cdef float[PARAMETERS] solved
    cdef Py_ssize_t i, j
    for i in range(PARAMETERS - 1, -1, -1):
        solved[i] = search.point[i]
        for j in range(i + 1, PARAMETERS):
            solved[i] -= search.lower[j][i] * solved[j]
        solved[i] /= search.lower[i][i]
    for i in range(PARAMETERS):
        change[i] = solved[coordinate(i)]
