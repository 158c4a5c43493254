# Locate one landmark to a fraction of a pixel: cost map, L1 reconstruction, then the map's slope and curvature.

from libc.stdint cimport int8_t
from libc.string cimport memcpy

from sizes cimport ATOMS, ATOM_SCALE, CORNERS, LANDMARKS, NEGATIVES, PATCH, PIXELS

from .atoms cimport expected_patch, with_recent
from .l1 cimport L1State, iterate_l1
from .layout cimport Layout
from .maps cimport MAP, correlate
from .model cimport Model
from .picture cimport Picture, sample_block
from .vectors cimport centre, clamp, dot, normalise, peak_offset, positive

cdef enum:
    REACH = 2  # pixels that a landmark is sought from where the head puts it
    MATCH_MARGIN = 5  # how far past its patch `match` reads
    GROUP = 8


cdef struct Match:
    float u
    float v
    float uu  # inverse covariance of (u, v)
    float uv
    float vv
    float[PIXELS] reconstruction
    float[PIXELS] target  # with the last frame's patch blended in
    float[PIXELS] weights  # of its pixels
    float error  # the squared length of the L1 solve's error term
    float share  # of the weight that went to positive atoms


cdef struct Sample:
    float[PIXELS] patch  # of unit length
    float[PIXELS] slope_u  # over two pixels, before scaling
    float[PIXELS] slope_v
    float left
    float top
    float scale


cdef inline void _find_peak(
    const Picture* contrast, const float* energies, const float* patch, float* left, float* top,
) noexcept nogil:
    cdef float[(2 * REACH + 1) * MAP] scores
    cdef Py_ssize_t column = <Py_ssize_t>(left[0] + <float>0.5) - REACH - 1
    cdef Py_ssize_t row = <Py_ssize_t>(top[0] + <float>0.5) - REACH
    cdef int i, key, best = 0
    cdef float du, dv, value, from_u = column - left[0], from_v = row - top[0]
    correlate(contrast, energies, patch, column, row, 2 * REACH + 1, scores)
    for i in range((2 * REACH + 1) * MAP):
        du, dv = from_u + i % MAP, from_v + i // MAP
        # Along an edge every place matches, so prefer the nearest.
        value = clamp(scores[i] - <float>0.02 * (du * du + dv * dv), -2, 2)
        key = <int>(value * <float>1e6 + <float>3e6) * 64 + i  # a maximum vectorises; a search for its place does not
        best = max(best, key if (0 < i % MAP) & (i % MAP <= 2 * REACH + 1) else 0)
    best %= 64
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


cdef inline void _sample(const Picture* contrast, Sample* out) noexcept nogil:
    cdef float[(PATCH + 2) * PATCH] tall
    cdef float[PIXELS] behind
    cdef Py_ssize_t p
    sample_block(contrast, out.left, out.top - 1, PATCH + 2, tall)
    sample_block(contrast, out.left - 1, out.top, PATCH, behind)
    sample_block(contrast, out.left + 1, out.top, PATCH, out.slope_u)
    for p in range(PIXELS):
        out.patch[p] = tall[PATCH + p]
        out.slope_u[p], out.slope_v[p] = out.slope_u[p] - behind[p], tall[2 * PATCH + p] - tall[p]


cdef inline void _explain(
    const Model* model, const Layout* layout, Py_ssize_t landmark, const float* observed, Match* out,
) noexcept nogil:
    cdef float[PIXELS] error
    cdef float sharpness = <float>1 / (model.tuning.occlusion_error * model.tuning.occlusion_error)
    cdef Py_ssize_t p
    out.share = _reconstruct(model, layout, landmark, observed, out.reconstruction, error)
    out.error = dot(error, error, PIXELS)
    for p in range(PIXELS):  # the error term marks covered pixels
        out.weights[p] = <float>1 / (<float>1 + sharpness * error[p] * error[p])


cdef inline void _locate(const Model* model, Py_ssize_t landmark, const Sample* seen, Match* out) noexcept nogil:
    """By exact derivatives of the score: a parabola through the map is biased, as other pixels enter at each shift."""
    cdef float score = positive(dot(out.target, seen.patch, PIXELS))
    cdef float along_u = dot(seen.slope_u, seen.patch, PIXELS), along_v = dot(seen.slope_v, seen.patch, PIXELS)
    cdef float uu = 0, uv = 0, vv = 0, pull_u = 0, pull_v = 0, weight, du, dv, rest, scale = <float>0.5 * seen.scale
    cdef float faintness = <float>0.04 * scale  # a patch this flat is mostly noise
    cdef Py_ssize_t p
    for p in range(PIXELS):
        weight = out.weights[p]
        du, dv = seen.slope_u[p] - along_u * seen.patch[p], seen.slope_v[p] - along_v * seen.patch[p]
        rest = out.target[p] - score * seen.patch[p]
        uu += weight * du * du
        uv += weight * du * dv
        vv += weight * dv * dv
        pull_u += weight * du * rest
        pull_v += weight * dv * rest
    uu, uv, vv = scale * scale * uu, scale * scale * uv, scale * scale * vv
    cdef float damping = 0.008  # along an edge there is no curvature to divide by
    # Noise and the error weights overstate the curvature, so the step is stretched.
    scale *= <float>1.4 / ((score + <float>0.1) * ((uu + damping) * (vv + damping) - uv * uv))
    out.u = seen.left + <float>0.5 * (PATCH - 1) + clamp(scale * ((vv + damping) * pull_u - uv * pull_v), -1, 1)
    out.v = seen.top + <float>0.5 * (PATCH - 1) + clamp(scale * ((uu + damping) * pull_v - uv * pull_u), -1, 1)
    weight = model.tuning.match_precision * score * score / (<float>1.05 - score * score + faintness * faintness)
    weight *= (1 - model.tuning.negative_weight * (1 - out.share)) * (1 - model.distrust[landmark])
    out.uu, out.uv, out.vv = weight * uu, weight * uv, weight * vv


cdef inline void match(
    const Model* model, const Layout* layout, const Py_ssize_t* landmarks, Py_ssize_t count, const Picture* contrast,
    const float* energies, bint again, Match* matches,
) noexcept nogil:
    """Without `energies`, the cost map is skipped. `again` keeps what the L1 solve found in the last pass.

    Each step ends in a sum that the next must wait for. Taking up to GROUP landmarks through it fills the waits.
    """
    cdef Sample[GROUP] seen
    cdef float[PIXELS] mixed
    cdef Py_ssize_t k, fresh = 0 if again else count
    for k in range(count):
        seen[k].left = layout.points_px[0][landmarks[k]] - <float>0.5 * (PATCH - 1)
        seen[k].top = layout.points_px[1][landmarks[k]] - <float>0.5 * (PATCH - 1)
    for k in range(fresh):
        expected_patch(model, layout, 0, landmarks[k], matches[landmarks[k]].reconstruction)
    for k in range(count if energies != NULL else 0):
        _find_peak(
            contrast, energies, with_recent(model, landmarks[k], matches[landmarks[k]].reconstruction, mixed),
            &seen[k].left, &seen[k].top)
    for k in range(count):
        _sample(contrast, &seen[k])
    for k in range(count):
        centre(seen[k].patch, PIXELS)
    for k in range(count):
        seen[k].scale = normalise(seen[k].patch, PIXELS)
    for k in range(fresh):
        _explain(model, layout, landmarks[k], seen[k].patch, &matches[landmarks[k]])
    for k in range(fresh):
        memcpy(
            matches[landmarks[k]].target, with_recent(model, landmarks[k], matches[landmarks[k]].reconstruction, mixed),
            sizeof(mixed))
    for k in range(count):
        _locate(model, landmarks[k], &seen[k], &matches[landmarks[k]])
