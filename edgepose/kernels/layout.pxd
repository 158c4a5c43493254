# Where a head puts its landmarks in the virtual camera, and how they move with each parameter.
#
# The parameters are rotation in radians and translation in millimetres along that camera's axes, then expression.

from libc.math cimport M_PI, asin, atan2
from libc.stdint cimport uint8_t

from sizes cimport CORNERS, LANDMARKS, PARAMETERS, RIGID, UNITS

from ._head cimport HeadState
from .model cimport Model
from .rotation cimport cross, make_unit, rotate, rotate_back, to_matrix, turn, turn_between
from .vectors cimport clamp, sqrtf
from .warp cimport VirtualCamera


cdef struct Layout:
    double[3] pivot_mm  # camera frame
    float[9] view_from_head
    float[3] pivot_in_view_mm
    double yaw_deg  # of the view: the rotation that is left once the camera has been aimed and set upright
    double pitch_deg
    Py_ssize_t cell
    Py_ssize_t missing_cell  # the first that was reached before its views were drawn, or -1
    Py_ssize_t nearest_view
    Py_ssize_t[CORNERS] views
    float[CORNERS] view_weights
    float[LANDMARKS] visibility
    float[2][LANDMARKS] points_px
    float[2][LANDMARKS] rays_px  # motion for a millimetre of depth
    float[PARAMETERS][2 * LANDMARKS] motion_px  # every u, then every v


cdef inline void _pivot(const Model* model, const HeadState* head, double* rotation, double* out) noexcept nogil:
    cdef Py_ssize_t i
    to_matrix(head.quaternion, rotation)
    rotate(rotation, model.pivot_mm, out)
    for i in range(3):
        out[i] += head.position_mm[i]


cdef inline bint aim(const Model* model, const HeadState* head, VirtualCamera* view) noexcept nogil:
    """Point the virtual camera at the face, upright and at the model's scale. False if no camera could see it."""
    cdef double[9] rotation
    cdef double[3] right, down, forward
    cdef Py_ssize_t i
    _pivot(model, head, rotation, forward)
    cdef double distance_mm = make_unit(forward)
    for i in range(3):
        down[i] = rotation[3 * i + 1]
    cross(down, forward, right)
    if not (make_unit(right) > 0.05 and 100 < distance_mm < 1e5 and forward[2] > 0.2):
        return False
    cross(forward, right, down)
    for i in range(3):
        view.camera_from_view[3 * i] = right[i]
        view.camera_from_view[3 * i + 1] = down[i]
        view.camera_from_view[3 * i + 2] = forward[i]
    view.focal_px, view.cx, view.cy = distance_mm / model.mm_per_px, 0, 0
    return True


cdef inline void _choose_views(const Model* model, const double* view_from_head, Layout* out) noexcept nogil:
    out.yaw_deg = atan2(view_from_head[6], view_from_head[8]) * 180 / M_PI
    out.pitch_deg = asin(clamp(view_from_head[7], -1, 1)) * 180 / M_PI
    cdef float x = clamp(out.yaw_deg / model.step_deg + 0.5 * (model.yaw_count - 1), 0, model.yaw_count - 1.001)
    cdef float y = clamp(out.pitch_deg / model.step_deg + 0.5 * (model.pitch_count - 1), 0, model.pitch_count - 1.001)
    cdef Py_ssize_t column = <Py_ssize_t>x, row = <Py_ssize_t>y, corner, i
    cdef const uint8_t* visibility
    cdef float weight
    x, y = x - column, y - row
    out.cell = row * (model.yaw_count - 1) + column
    if out.missing_cell < 0 and not model.ready[out.cell]:
        out.missing_cell = out.cell
    out.nearest_view = (row + (y > 0.5)) * model.yaw_count + column + (x > 0.5)
    for i in range(LANDMARKS):
        out.visibility[i] = 0
    for corner in range(CORNERS):
        out.views[corner] = (row + corner // 2) * model.yaw_count + column + corner % 2
        out.view_weights[corner] = (x if corner % 2 else 1 - x) * (y if corner // 2 else 1 - y)
        visibility, weight = model.visibility + out.views[corner] * LANDMARKS, out.view_weights[corner] / 255
        for i in range(LANDMARKS):
            out.visibility[i] += weight * visibility[i]


cdef inline void _carry(const float* m, const float* vectors, float* out) noexcept nogil:
    """Rotate [3][LANDMARKS] vectors."""
    cdef Py_ssize_t axis, i
    for axis in range(3):
        for i in range(LANDMARKS):
            out[axis * LANDMARKS + i] = (
                m[3 * axis] * vectors[i] + m[3 * axis + 1] * vectors[LANDMARKS + i]
                + m[3 * axis + 2] * vectors[2 * LANDMARKS + i])


cdef inline void _project_motion(
    const float* m, const float* vectors_mm, const float* x, const float* y, const float* gain, float* out_px,
) noexcept nogil:
    cdef float[3][LANDMARKS] moved
    cdef Py_ssize_t i
    _carry(m, vectors_mm, moved[0])
    for i in range(LANDMARKS):
        out_px[i] = gain[i] * (moved[0][i] - x[i] * moved[2][i])
        out_px[LANDMARKS + i] = gain[i] * (moved[1][i] - y[i] * moved[2][i])


cdef inline void lay_out(
    const Model* model, const HeadState* head, const VirtualCamera* view, Layout* out,
) noexcept nogil:
    cdef double[9] camera_from_head, view_from_head
    cdef double[3] pivot
    cdef float[9] m
    cdef float[3][LANDMARKS] shape, arm
    cdef float[LANDMARKS] x, y, gain
    cdef Py_ssize_t i, j, axis, unit
    cdef float value, focal = view.focal_px, cx = view.cx, cy = view.cy
    _pivot(model, head, camera_from_head, out.pivot_mm)
    rotate_back(view.camera_from_view, out.pivot_mm, pivot)
    for i in range(3):
        for j in range(3):
            view_from_head[3 * i + j] = (
                view.camera_from_view[i] * camera_from_head[j] + view.camera_from_view[3 + i] * camera_from_head[3 + j]
                + view.camera_from_view[6 + i] * camera_from_head[6 + j])
            m[3 * i + j] = out.view_from_head[3 * i + j] = view_from_head[3 * i + j]
        out.pivot_in_view_mm[i] = pivot[i]
    _choose_views(model, view_from_head, out)

    for axis in range(3):
        value = model.pivot_mm[axis]
        for i in range(LANDMARKS):
            shape[axis][i] = model.points_mm[axis][i] - value
        for unit in range(UNITS):
            value = head.expression[unit]
            for i in range(LANDMARKS):
                shape[axis][i] += value * model.units_mm[unit][axis][i]
    _carry(m, shape[0], arm[0])
    for i in range(LANDMARKS):
        value = <float>1 / (arm[2][i] + <float>pivot[2])
        x[i], y[i] = (arm[0][i] + <float>pivot[0]) * value, (arm[1][i] + <float>pivot[1]) * value
        gain[i] = focal * value
        out.points_px[0][i], out.points_px[1][i] = focal * x[i] + cx, focal * y[i] + cy
    for i in range(LANDMARKS):
        out.motion_px[0][i] = -gain[i] * x[i] * arm[1][i]
        out.motion_px[1][i] = gain[i] * (arm[2][i] + x[i] * arm[0][i])
        out.motion_px[2][i] = -gain[i] * arm[1][i]
        out.motion_px[3][i], out.motion_px[4][i], out.motion_px[5][i] = gain[i], 0, -gain[i] * x[i]
    for i in range(LANDMARKS):
        j = LANDMARKS + i
        out.motion_px[0][j] = -gain[i] * (arm[2][i] + y[i] * arm[1][i])
        out.motion_px[1][j] = gain[i] * y[i] * arm[0][i]
        out.motion_px[2][j] = gain[i] * arm[0][i]
        out.motion_px[3][j], out.motion_px[4][j], out.motion_px[5][j] = 0, gain[i], -gain[i] * y[i]
    for unit in range(UNITS):
        _project_motion(m, model.units_mm[unit][0], x, y, gain, out.motion_px[RIGID + unit])
    _project_motion(m, model.rays[0], x, y, gain, out.rays_px[0])


cdef inline void move(
    const Model* model, const VirtualCamera* view, const float* change, HeadState* head,
) noexcept nogil:
    """Apply a change of the PARAMETERS, rotating about the pivot."""
    cdef double[9] rotation
    cdef double[RIGID] rigid
    cdef double[3] vector, before, after
    cdef Py_ssize_t i
    for i in range(RIGID):
        rigid[i] = change[i]
    _pivot(model, head, rotation, before)
    rotate(view.camera_from_view, rigid, vector)
    turn(head.quaternion, vector)
    _pivot(model, head, rotation, after)
    rotate(view.camera_from_view, &rigid[3], vector)
    for i in range(3):
        head.position_mm[i] += vector[i] + before[i] - after[i]
    for i in range(UNITS):
        head.expression[i] = clamp(head.expression[i] + change[RIGID + i], -1.5, 1.5)


cdef inline void change_between(
    const Model* model, const VirtualCamera* view, const HeadState* start, const HeadState* end, float* change,
) noexcept nogil:
    """The inverse of `move`."""
    cdef double[9] rotation
    cdef double[RIGID] rigid
    cdef double[3] vector, before
    cdef Py_ssize_t i
    turn_between(start.quaternion, end.quaternion, vector)
    rotate_back(view.camera_from_view, vector, rigid)
    _pivot(model, start, rotation, before)
    _pivot(model, end, rotation, vector)
    for i in range(3):
        vector[i] -= before[i]
    rotate_back(view.camera_from_view, vector, &rigid[3])
    for i in range(RIGID):
        change[i] = rigid[i]
    for i in range(UNITS):
        change[RIGID + i] = end.expression[i] - start.expression[i]


cdef inline void motion_of(const Layout* layout, const float* change, float* out_px) noexcept nogil:
    """How far `change` moves the landmarks: every u, then every v."""
    cdef Py_ssize_t i, j
    cdef float total
    for i in range(2 * LANDMARKS):
        total = 0
        for j in range(PARAMETERS):
            total += change[j] * layout.motion_px[j][i]
        out_px[i] = total


cdef inline float travel_px(const Layout* layout, const float* change) noexcept nogil:
    """Root mean square of how far `change` moves the visible landmarks."""
    cdef float[2 * LANDMARKS] motion
    cdef float total = 0, weight = 1e-3
    cdef Py_ssize_t i
    motion_of(layout, change, motion)
    for i in range(LANDMARKS):
        total += layout.visibility[i] * (motion[i] * motion[i] + motion[LANDMARKS + i] * motion[LANDMARKS + i])
        weight += layout.visibility[i]
    return sqrtf(total / weight)
