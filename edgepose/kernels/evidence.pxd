# What one aligned frame says about the landmarks' depths, whatever its own pose and expression were.

from sizes cimport LANDMARKS, PARAMETERS

from .fine cimport U, V, Matches, damping, set_rows
from .layout cimport Layout
from .model cimport Model
from .search cimport Search, set_priors, whiten

cdef enum:
    EVIDENCE_ROWS = PARAMETERS + 2


cdef inline void depth_evidence(
    const Model* model, const Layout* layout, const Matches* matches, const float* prior_offsets,
    const float* prior_deviations, Search* search, float* out,
) noexcept nogil:
    """Fill `out`, [EVIDENCE_ROWS][LANDMARKS]. `search` must be as the fine pass left it, and is used up.

    With B a row for each parameter, h the next and g the last, the frame's energy for a change d of the depths is
    d' (diag(h) - B'B) d + 2 g'd: the Schur complement that is left when the parameters are eliminated.
    """
    cdef float[LANDMARKS] weights
    cdef float[2][LANDMARKS] along
    cdef float sharpness = <float>1 / (model.tuning.outlier_sigmas * model.tuning.outlier_sigmas), u, v
    cdef Py_ssize_t i, j
    for i in range(LANDMARKS):
        u = damping(search.values[U + i], search.values[V + i], sharpness)
        weights[i] = u * u
    set_rows(model, layout, matches, False, search, along[0])
    set_priors(search, prior_offsets, prior_deviations)
    whiten(search, weights, LANDMARKS, True)
    for i in range(LANDMARKS):
        u, v = weights[i] * along[0][i], weights[i] * along[1][i]
        for j in range(PARAMETERS):
            out[j * LANDMARKS + i] = u * search.slopes[j][U + i] + v * search.slopes[j][V + i]
        out[PARAMETERS * LANDMARKS + i] = u * along[0][i] + v * along[1][i]
        out[(PARAMETERS + 1) * LANDMARKS + i] = u * search.values[U + i] + v * search.values[V + i]
