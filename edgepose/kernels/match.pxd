# Locate one landmark to a fraction of a pixel: cost map, L1 reconstruction, then the map's slope and curvature.

from libc.stdint cimport int8_t

from .atoms cimport blend, expected_patch, interpolate
from .l1 cimport L1State, iterate_l1
from .layout cimport Layout
from .maps cimport MAP, correlate
from .model cimport ATOM_SCALE, ATOMS, CORNERS, LANDMARKS, NEGATIVES, Model
from .picture cimport PATCH, PIXELS, Picture, sample_block
from .vectors cimport centre, clamp, dot, normalise, peak_offset, positive

cdef enum:
    REACH = 2  # pixels that a landmark is sought from where the head puts it
    MATCH_MARGIN = 5  # how far past its patch `match` reads


cdef struct Match:
    float u
    float v
    float score  # normalised correlation with the reconstruction
    float uu  # inverse covariance of (u, v)
    float uv
    float vv
    float[PIXELS] reconstruction
    float[PIXELS] target  # with the learned atom added
    float[PIXELS] weights  # of its pixels
    float share  # of the weight that went to positive atoms


cdef inline void _find_peak(
    const Picture* contrast, const float* inverse_length, const float* patch, float* left, float* top,
) noexcept nogil:
    cdef float[(2 * REACH + 1) * MAP] scores
    cdef Py_ssize_t column = <Py_ssize_t>(left[0] + <float>0.5) - REACH - 1
    cdef Py_ssize_t row = <Py_ssize_t>(top[0] + <float>0.5) - REACH
    cdef Py_ssize_t x, y, best = REACH * MAP + REACH + 1
    cdef float du, dv, value, highest = -2
    correlate(contrast, inverse_length, patch, column, row, 2 * REACH + 1, scores)
    for y in range(2 * REACH + 1):
        for x in range(1, 2 * REACH + 2):
            du, dv = column + x - left[0], row + y - top[0]
            # Along an edge every place matches, so prefer the nearest.
            value = scores[y * MAP + x] - <float>0.02 * (du * du + dv * dv)
            best = y * MAP + x if value > highest else best
            highest = max(highest, value)
    left[0] = column + best % MAP + peak_offset(scores[best - 1], scores[best], scores[best + 1])
    top[0] = row + best // MAP
    if 0 < best // MAP < 2 * REACH:
        top[0] += peak_offset(scores[best - MAP], scores[best], scores[best + MAP])


cdef inline float _reconstruct(
    const Model* model, const Layout* layout, Py_ssize_t landmark, const float* observed, float* reconstruction,
    float* error,
) noexcept nogil:
    """Explain `observed` by the codebook. Adds the positive atoms' part, and returns their share of the weight."""
    cdef float[ATOMS * PIXELS] atoms
    cdef float[ATOMS] coefficients, coefficient_duals
    cdef float[PIXELS] error_duals
    cdef float[2 * PIXELS + 2 * ATOMS] scratch
    cdef const int8_t* atom
    cdef Py_ssize_t k, p
    cdef float own = 0, total = 1e-3
    for k in range(ATOMS):
        if k < CORNERS:
            atom = model.atoms[0] + (layout.views[k] * LANDMARKS + landmark) * PIXELS
        else:
            atom = model.negatives + (landmark * NEGATIVES + k - CORNERS) * PIXELS
        for p in range(PIXELS):
            atoms[k * PIXELS + p] = <float>(1.0 / ATOM_SCALE) * atom[p]
        coefficients[k] = layout.view_weights[k] if k < CORNERS else <float>0
        coefficient_duals[k] = 0
    for p in range(PIXELS):
        error[p] = error_duals[p] = 0
    iterate_l1(
        atoms, model.factors + (layout.cell * LANDMARKS + landmark) * ATOMS * ATOMS, observed, ATOMS, PIXELS,
        model.tuning.l1_threshold, False, model.tuning.l1_iterations,
        L1State(&coefficients[0], &coefficient_duals[0], error, &error_duals[0], &scratch[0]))
    for p in range(PIXELS):
        reconstruction[p] *= <float>0.3  # something to match even if the codebook explains nothing
    for k in range(ATOMS):
        total += coefficients[k]
    for k in range(CORNERS):
        own += coefficients[k]
        for p in range(PIXELS):
            reconstruction[p] += coefficients[k] * atoms[k * PIXELS + p]
    normalise(reconstruction, PIXELS)
    return own / total


cdef inline void match(
    const Model* model, const Layout* layout, Py_ssize_t landmark, const Picture* contrast,
    const float* inverse_length, bint again, Match* out,
) noexcept nogil:
    """Without `inverse_length`, the cost map is skipped. `again` keeps what the L1 solve found in the last pass."""
    cdef float[(PATCH + 2) * PATCH] tall
    cdef float[PIXELS] observed, error, slope_u, slope_v, behind
    cdef float left = layout.points_px[0][landmark] - <float>0.5 * (PATCH - 1)
    cdef float top = layout.points_px[1][landmark] - <float>0.5 * (PATCH - 1)
    cdef Py_ssize_t p
    if not again:
        expected_patch(model, layout, 0, landmark, out.reconstruction)
    if inverse_length != NULL:
        _find_peak(contrast, inverse_length, out.reconstruction, &left, &top)
    sample_block(contrast, left, top - 1, PATCH + 2, tall)
    sample_block(contrast, left - 1, top, PATCH, behind)
    sample_block(contrast, left + 1, top, PATCH, slope_u)
    for p in range(PIXELS):
        observed[p] = tall[PATCH + p]
    centre(observed, PIXELS)
    cdef float scale = <float>0.5 * normalise(observed, PIXELS)
    cdef float faintness = <float>0.04 * scale  # a patch this flat is mostly noise
    for p in range(PIXELS):
        slope_u[p], slope_v[p] = scale * (slope_u[p] - behind[p]), scale * (tall[2 * PATCH + p] - tall[p])
    cdef float sharpness = <float>1 / (model.tuning.occlusion_error * model.tuning.occlusion_error)
    if not again:
        out.share = _reconstruct(model, layout, landmark, observed, out.reconstruction, error)
        interpolate(model.learned, layout, landmark, behind)
        blend(out.reconstruction, model.tuning.learned_share, behind, out.target)
        for p in range(PIXELS):  # the error term marks covered pixels
            out.weights[p] = <float>1 / (<float>1 + sharpness * error[p] * error[p])
    cdef float score = positive(dot(out.target, observed, PIXELS))

    # Exact derivatives of the score: a parabola through the map is biased, because other pixels enter at each shift.
    cdef float along_u = dot(slope_u, observed, PIXELS), along_v = dot(slope_v, observed, PIXELS)
    cdef float uu = 0, uv = 0, vv = 0, pull_u = 0, pull_v = 0, weight, du, dv, rest
    for p in range(PIXELS):
        weight = out.weights[p]
        du, dv = slope_u[p] - along_u * observed[p], slope_v[p] - along_v * observed[p]
        rest = out.target[p] - score * observed[p]
        uu += weight * du * du
        uv += weight * du * dv
        vv += weight * dv * dv
        pull_u += weight * du * rest
        pull_v += weight * dv * rest
    cdef float damping = 0.008  # along an edge there is no curvature to divide by
    # Noise and the error weights overstate the curvature, so the step is stretched.
    scale = <float>1.4 / (score + <float>0.1) / ((uu + damping) * (vv + damping) - uv * uv)
    out.u = left + <float>0.5 * (PATCH - 1) + clamp(scale * ((vv + damping) * pull_u - uv * pull_v), -1, 1)
    out.v = top + <float>0.5 * (PATCH - 1) + clamp(scale * ((uu + damping) * pull_v - uv * pull_u), -1, 1)
    out.score = score
    weight = model.tuning.match_precision * score * score / (<float>1.05 - score * score + faintness * faintness)
    weight *= (1 - model.tuning.negative_weight * (1 - out.share)) * (1 - model.distrust[landmark])
    out.uu, out.uv, out.vv = weight * uu, weight * uv, weight * vv
