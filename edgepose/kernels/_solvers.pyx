"""Python entry points of the two solvers. `solvers` checks the arguments."""

from libc.math cimport NAN

from sizes cimport ATOMS, PIXELS

from .l1 cimport L1State, factorize, iterate_l1
from .simplex cimport MAX_DIMENSIONS, descend

SIMPLEX_DIMENSIONS = MAX_DIMENSIONS


def run_factorize(const float[:, :, ::1] vectors, float[:, :, ::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(vectors.shape[0]):
            if vectors.shape[1] == ATOMS and vectors.shape[2] == PIXELS:  # constant sizes, for enrolment on a device
                factorize(&vectors[i, 0, 0], ATOMS, PIXELS, &out[i, 0, 0])
            else:
                factorize(&vectors[i, 0, 0], vectors.shape[1], vectors.shape[2], &out[i, 0, 0])


def run_l1(
    const float[:, :, ::1] atoms, const float[:, :, ::1] factors, const float[:, ::1] targets, float threshold,
    bint signed_, Py_ssize_t iterations, float[:, :, ::1] coefficients, float[:, :, ::1] errors, float[::1] scratch,
):
    """Index 0 of `coefficients` and of `errors` holds each problem's solution, index 1 its duals."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(atoms.shape[0]):
            iterate_l1(
                &atoms[i, 0, 0], &factors[i, 0, 0], &targets[i, 0], atoms.shape[1], atoms.shape[2], threshold, signed_,
                iterations,
                L1State(
                    &coefficients[0, i, 0], &coefficients[1, i, 0], &errors[0, i, 0], &errors[1, i, 0], &scratch[0]))


cdef class _Callback:
    cdef object function, error
    cdef Py_ssize_t dimensions


cdef float _call(const float* point, void* context) noexcept with gil:
    cdef _Callback callback = <_Callback>context
    if callback.error is None:
        try:
            return callback.function([point[d] for d in range(callback.dimensions)])
        except BaseException as error:
            callback.error = error
    return NAN


def run_simplex(function, float[::1] point, float step, float tolerance, Py_ssize_t max_evaluations):
    cdef _Callback callback = _Callback()
    callback.function, callback.dimensions = function, point.shape[0]
    evaluations = descend(_call, <void*>callback, &point[0], point.shape[0], step, tolerance, max_evaluations)
    if callback.error is not None:
        raise callback.error
    return evaluations
