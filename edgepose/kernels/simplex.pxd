# The downhill simplex of Nelder and Mead (1965).

from sizes cimport PARAMETERS

cdef enum:
    MAX_DIMENSIONS = PARAMETERS

ctypedef float (*Energy)(const float* point, void* context) noexcept nogil


cdef inline void _along(
    const float* centroid, const float* worst, float reach, Py_ssize_t dimensions, float* out,
) noexcept nogil:
    cdef Py_ssize_t d
    for d in range(dimensions):
        out[d] = centroid[d] + reach * (centroid[d] - worst[d])


cdef inline Py_ssize_t descend(
    Energy energy, void* context, float* point, Py_ssize_t dimensions, float step, float tolerance,
    Py_ssize_t max_evaluations,
) noexcept nogil:
    """Move `point` downhill until the vertices' energies agree within `tolerance`. Returns the evaluations made.

    The step in progress is finished, so the cap can be passed by up to `dimensions` + 1.
    """
    cdef float[MAX_DIMENSIONS + 1][MAX_DIMENSIONS] vertices
    cdef float[MAX_DIMENSIONS + 1] energies
    cdef float[MAX_DIMENSIONS] centroid, mirrored, trial
    cdef const float* accepted
    cdef Py_ssize_t v, d, best, worst, evaluations = dimensions + 1
    cdef float second_worst, value, trial_value
    if min(max_evaluations, dimensions) < 1:
        return 0
    for v in range(dimensions + 1):
        for d in range(dimensions):
            vertices[v][d] = point[d] + (step if v == d + 1 else <float>0)
        energies[v] = energy(vertices[v], context)
    while True:
        best = worst = 0
        for v in range(1, dimensions + 1):
            best = v if energies[v] < energies[best] else best
            worst = v if energies[v] > energies[worst] else worst
        if evaluations >= max_evaluations or not energies[worst] - energies[best] > tolerance:
            break
        second_worst = energies[best]
        for d in range(dimensions):
            centroid[d] = -vertices[worst][d]
        for v in range(dimensions + 1):
            second_worst = energies[v] if v != worst and energies[v] > second_worst else second_worst
            for d in range(dimensions):
                centroid[d] += vertices[v][d]
        for d in range(dimensions):
            centroid[d] /= dimensions

        _along(centroid, vertices[worst], 1, dimensions, mirrored)
        accepted, value = mirrored, energy(mirrored, context)
        evaluations += 1
        if value < energies[best]:
            _along(centroid, vertices[worst], 2, dimensions, trial)
            trial_value = energy(trial, context)
            evaluations += 1
            if trial_value < value:
                accepted, value = trial, trial_value
        elif not value < second_worst:
            _along(centroid, vertices[worst], 0.5 if value < energies[worst] else -0.5, dimensions, trial)
            trial_value = energy(trial, context)
            evaluations += 1
            if not trial_value < min(energies[worst], value):
                for v in range(dimensions + 1):
                    if v != best:
                        _along(vertices[best], vertices[v], -0.5, dimensions, vertices[v])
                        energies[v] = energy(vertices[v], context)
                evaluations += dimensions
                continue
            accepted, value = trial, trial_value
        for d in range(dimensions):
            vertices[worst][d] = accepted[d]
        energies[worst] = value
    for d in range(dimensions):
        point[d] = vertices[best][d]
    return evaluations
