# The coarse pass: a cost map around every landmark, and a simplex that only looks the maps up.

from sizes cimport LANDMARKS, PARAMETERS, PATCH, PIXELS

from .atoms cimport expected_patch
from .layout cimport Layout
from .maps cimport MAP, correlate
from .model cimport Model
from .picture cimport Picture, blend_many, holds_patch
from .search cimport (
    PRIOR_ROWS, ROWS, Search, coordinate, found_change, prior_energy, search_half, set_priors, values_at, whiten,
)
from .vectors cimport clamp, positive

cdef enum:
    CHOSEN = 24  # coarse patches overlap so much that more landmarks would say the same again
    U = PRIOR_ROWS
    V = PRIOR_ROWS + CHOSEN


cdef struct CostMaps:
    float[CHOSEN][MAP * MAP] costs


cdef inline float _map_energy(const float* step, void* context) noexcept nogil:
    cdef const Search* search = <Search*>context
    cdef const float* costs = (<const CostMaps*>search.data).costs[0]
    cdef float[ROWS] values
    cdef float[CHOSEN] across, down, blended
    cdef int[CHOSEN] offsets
    cdef float u, v, total = 0
    cdef int i
    values_at(search, step, CHOSEN, values)
    for i in range(CHOSEN):
        u, v = clamp(values[U + i], 0, MAP - 1.001), clamp(values[V + i], 0, MAP - 1.001)
        offsets[i], across[i], down[i] = (i * MAP + <int>v) * MAP + <int>u, u - <int>u, v - <int>v
    blend_many(costs, MAP, offsets, across, down, CHOSEN, blended)
    for i in range(CHOSEN):
        total += blended[i]
    return total + prior_energy(values)


cdef inline float _coarse_px(float fine_px) noexcept nogil:
    return <float>0.5 * fine_px - <float>0.25


cdef inline void _choose(
    const Model* model, const Layout* layout, const Picture* contrast, Py_ssize_t* chosen, float* weights,
) noexcept nogil:
    """Pick landmarks at even steps of their summed worth. One that is picked again gains weight instead."""
    cdef float[LANDMARKS] worth
    cdef float total = 1e-3, reached = 0
    cdef Py_ssize_t i, picks, count = 0, taken = 0
    for i in range(LANDMARKS):
        worth[i] = layout.visibility[i] * (1 - model.distrust[i]) * holds_patch(
            contrast, _coarse_px(layout.points_px[0][i]), _coarse_px(layout.points_px[1][i]), 0.5 * MAP)
        total += worth[i]
    for i in range(CHOSEN):
        chosen[i], weights[i] = 0, 0
    for i in range(LANDMARKS):
        reached += worth[i] * CHOSEN / total
        picks = <Py_ssize_t>clamp(reached + <float>0.5, 0, CHOSEN) - taken
        if picks > 0:
            chosen[count], weights[count] = i, 2 * picks * total / CHOSEN
            count, taken = count + 1, taken + picks


cdef inline void coarse_pass(
    const Model* model, const Layout* layout, const Picture* contrast, const float* energies,
    const float* prior_offsets, const float* prior_deviations, CostMaps* maps, Search* search, float* change,
) noexcept nogil:
    """Find the `change` of the parameters. `contrast` has half the resolution that `layout` is given in."""
    cdef float[PIXELS] patch
    cdef float[MAP * MAP] scores, common
    cdef float[CHOSEN] weights
    cdef Py_ssize_t[CHOSEN] chosen
    cdef float[PARAMETERS] offsets
    cdef Py_ssize_t i, j, left, top, best = 0
    cdef float u, v, score, weight
    _choose(model, layout, contrast, chosen, weights)
    for j in range(MAP * MAP):
        common[j] = 0
    for i in range(CHOSEN):
        weight = weights[i]
        if not weight:
            search.values[U + i] = search.values[V + i] = 0
            for j in range(MAP * MAP):
                maps.costs[i][j] = 0
            continue
        u = _coarse_px(layout.points_px[0][chosen[i]]) - <float>0.5 * (PATCH - 1)
        v = _coarse_px(layout.points_px[1][chosen[i]]) - <float>0.5 * (PATCH - 1)
        left, top = <Py_ssize_t>u - (MAP // 2 - 1), <Py_ssize_t>v - (MAP // 2 - 1)
        search.values[U + i], search.values[V + i] = u - left, v - top
        expected_patch(model, layout, 1, chosen[i], patch)
        correlate(contrast, energies, patch, left, top, MAP, scores)
        for j in range(MAP * MAP):
            score = positive(scores[j])
            # Convex, so that a good match outweighs several poor ones and a covered landmark pulls nowhere.
            maps.costs[i][j] = -weight * score * score * (<float>1 + score)
            common[j] += maps.costs[i][j]

    # Start at the best shift of all landmarks together: a simplex alone would stop in the nearest dip.
    for j in range(MAP * MAP):
        best = j if common[j] < common[best] else best
    for j in range(PARAMETERS):
        offsets[j] = 0
    offsets[3] = 2 * model.mm_per_px * (best % MAP - 0.5 * (MAP - 1))
    offsets[4] = 2 * model.mm_per_px * (best // MAP - 0.5 * (MAP - 1))
    for j in range(PARAMETERS):
        for i in range(CHOSEN):
            search.slopes[coordinate(j)][U + i] = <float>0.5 * layout.motion_px[j][chosen[i]]
            search.slopes[coordinate(j)][V + i] = <float>0.5 * layout.motion_px[j][LANDMARKS + chosen[i]]
    for i in range(U, V + CHOSEN):
        search.values[i] += offsets[3] * search.slopes[coordinate(3)][i] + offsets[4] * search.slopes[coordinate(4)][i]
    for j in range(PARAMETERS):
        change[j] = prior_offsets[j] + offsets[j]
    set_priors(search, change, prior_deviations)
    search.data = maps
    whiten(search, weights, CHOSEN, False)
    search_half(search, CHOSEN, _map_energy, True, 3, 0.1, model.tuning.coarse_evaluations)
    search_half(search, CHOSEN, _map_energy, False, 1.5, 0.1, model.tuning.coarse_evaluations // 4)
    found_change(search, change)
    change[3] += offsets[3]
    change[4] += offsets[4]
