"""Align a head with one frame. All memory is taken at construction, and the work runs without the GIL."""

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport hypot
from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memcpy, memset

from ._head cimport UNITS, Head, HeadState
from .coarse cimport CostMaps, coarse_pass
from .fine cimport Matches, fine_pass, measure_fit
from .layout cimport LANDMARKS, PARAMETERS, RIGID, Layout, Model, aim, lay_out, move
from .maps cimport inverse_lengths
from .picture cimport PIXELS, Picture, halve, local_contrast
from .rotation cimport rotate_back, turn_between
from .search cimport Search
from .vectors cimport clamp, sqrtf
from .warp cimport CANVAS, Frame, Lens, VirtualCamera, WarpBuffers, warp

cdef enum:
    COARSE_MARGIN_PX = 18
    FINE_MARGIN_PX = 10
    FINE_PASSES = 2

# A pass that moves the landmarks further than this is repeated.
cdef float REWARP_PX = 1.5
cdef float REMATCH_PX = 0.5


cdef _store(array, float* target):
    cdef const float[::1] values = array.ravel()
    memcpy(target, &values[0], values.shape[0] * sizeof(float))


cdef class Aligner:
    """Trusts the shapes of the codebook's arrays: `Codebook` checks them."""

    cdef object arrays  # keeps alive what `model` points to
    cdef Model model
    cdef Lens lens
    cdef Frame frame
    cdef HeadState head, expected
    cdef VirtualCamera view
    cdef Layout layout
    cdef WarpBuffers buffers
    cdef float[4][CANVAS * CANVAS] planes
    cdef Picture luma
    cdef float[UNITS] unit_reach_mm
    cdef CostMaps maps
    cdef Matches matches
    cdef Search search
    cdef float[PARAMETERS] prior_offsets, prior_deviations

    def __init__(self, codebook, camera, tuning):
        cdef const int8_t[:, :, :, :, ::1] atoms = codebook.atoms
        cdef const uint8_t[:, :, ::1] visibility = codebook.visibility
        cdef const int8_t[:, :, ::1] negatives = codebook.negatives
        cdef const float[:, :, :, :, ::1] factors = codebook.square_factors()
        self.model.tuning = vars(tuning)
        self.arrays = atoms, visibility, negatives, factors
        self.model.atoms[0], self.model.atoms[1] = &atoms[0, 0, 0, 0, 0], &atoms[1, 0, 0, 0, 0]
        self.model.visibility, self.model.negatives = &visibility[0, 0, 0], &negatives[0, 0, 0]
        self.model.factors = &factors[0, 0, 0, 0, 0]
        self.model.pitch_count, self.model.yaw_count = visibility.shape[0], visibility.shape[1]
        self.model.mm_per_px, self.model.step_deg = codebook.mm_per_px, codebook.step_deg
        _store(codebook.points_mm.T, self.model.points_mm[0])
        _store(codebook.doubt_mm.T, self.model.doubt_mm[0])
        _store(codebook.units_mm.transpose(0, 2, 1), self.model.units_mm[0][0])
        _store(abs(codebook.units_mm).max(axis=(1, 2)).clip(1), self.unit_reach_mm)
        self.model.pivot_mm[0], self.model.pivot_mm[1], self.model.pivot_mm[2] = codebook.pivot_mm
        self.lens.fx, self.lens.fy, self.lens.cx, self.lens.cy = camera.intrinsics_px
        self.lens.distorted = any(camera.distortion)
        for i, coefficient in enumerate(camera.distortion[:8]):
            self.lens.k[i] = coefficient

    def align(self, frame, Head head not None, int coarse_passes):
        """Move `head` from where it is expected to where `frame` shows it, and return the fit, from 0 to 1."""
        cdef Py_buffer buffer
        cdef float fit
        PyObject_GetBuffer(frame, &buffer, PyBUF_RECORDS_RO)
        try:
            if buffer.format[0] != b"B" or not (buffer.ndim == 2 or buffer.ndim == 3 and buffer.shape[2] in (1, 3)):
                raise ValueError("a frame must be uint8, grey or BGR")
            self.frame = Frame(
                <const uint8_t*>buffer.buf, buffer.shape[1], buffer.shape[0],
                buffer.shape[2] if buffer.ndim == 3 else 1,
                buffer.strides[0], buffer.strides[1], buffer.strides[2] if buffer.ndim == 3 else 0)
            with nogil:
                self.head = self.expected = head.state
                fit = self._align(coarse_passes)
                head.state = self.head
        finally:
            PyBuffer_Release(&buffer)
        return fit

    def remember(self):
        """Accept the last alignment: what it saw will help to match the next frame."""
        cdef float keep = self.model.tuning.recent_memory, gain
        cdef Py_ssize_t i, p
        for i in range(LANDMARKS):
            gain = 1 - keep if self.matches.sought[i] else 0
            for p in range(PIXELS):
                self.model.recent[i][p] = keep * self.model.recent[i][p] + gain * self.matches.seen[i][p]

    def forget(self):
        memset(self.model.recent, 0, sizeof(self.model.recent))

    @property
    def landmark_fits(self):
        """For each landmark of the last alignment, its visibility and its fit."""
        return [(self.layout.visibility[i], self.matches.fits[i]) for i in range(LANDMARKS)]

    @property
    def view_deg(self):
        """Yaw and pitch of the last alignment, relative to the line of sight."""
        return self.layout.yaw_deg, self.layout.pitch_deg

    cdef float _align(self, int coarse_passes) noexcept nogil:
        cdef Picture half = Picture(&self.planes[1][0], 0, 0), contrast = Picture(&self.planes[2][0], 0, 0)
        cdef float* inverse_length = self.planes[3]
        cdef float[PARAMETERS] change
        cdef bint stale = True
        cdef int _pass
        for _pass in range(coarse_passes):
            if not self._look(COARSE_MARGIN_PX):
                return 0
            halve(&self.luma, &half)
            local_contrast(&half, &contrast)
            inverse_lengths(&contrast, inverse_length)
            self._prepare(self.model.tuning.coarse_expression_prior_mm)
            coarse_pass(
                &self.model, &self.layout, &contrast, inverse_length, self.prior_offsets, self.prior_deviations,
                &self.maps, &self.search, change)
            move(&self.model, &self.view, change, &self.head)
            stale = self._travel_px(change) > REWARP_PX
            if not stale:
                break
            lay_out(&self.model, &self.head, &self.view, &self.layout)
        if stale and not self._look(FINE_MARGIN_PX):
            return 0
        local_contrast(&self.luma, &contrast)
        inverse_lengths(&contrast, inverse_length)
        for _pass in range(FINE_PASSES):
            self._prepare(self.model.tuning.expression_prior_mm)
            fine_pass(
                &self.model, &self.layout, &contrast, inverse_length, self.prior_offsets, self.prior_deviations,
                &self.matches, &self.search, change)
            move(&self.model, &self.view, change, &self.head)
            if self._travel_px(change) < REMATCH_PX:
                break
        return measure_fit(&self.layout, &contrast, change, &self.matches)

    cdef bint _look(self, int margin_px) noexcept nogil:
        """Warp the box around the visible landmarks."""
        cdef float[2] low, high
        cdef Py_ssize_t[2] size
        cdef Py_ssize_t axis, i
        cdef float value
        if not aim(&self.model, &self.head, &self.view):
            return False
        lay_out(&self.model, &self.head, &self.view, &self.layout)
        for axis in range(2):
            low[axis] = high[axis] = 0
            for i in range(LANDMARKS):
                if self.layout.visibility[i] >= 0.05:
                    value = clamp(self.layout.points_px[axis][i], -CANVAS // 2, CANVAS // 2)
                    low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
            low[axis] = 2 * (<int>(margin_px + 2 - low[axis]) // 2)  # even, so that both levels keep their phase
            size[axis] = min((<Py_ssize_t>(low[axis] + high[axis]) + margin_px + 8) // 8 * 8, CANVAS)
        self.view.cx, self.view.cy = low[0], low[1]
        self.luma = Picture(&self.planes[0][0], size[0], size[1])
        return warp(&self.frame, &self.lens, &self.view, &self.buffers, &self.luma)

    cdef void _prepare(self, float expression_prior_mm) noexcept nogil:
        """Lay the landmarks out for a pass, and pull weakly to the expected pose and to a neutral face."""
        cdef double[3] vector, in_view
        cdef double size
        cdef Py_ssize_t i
        lay_out(&self.model, &self.head, &self.view, &self.layout)
        turn_between(self.expected.quaternion, self.head.quaternion, vector)
        rotate_back(self.view.camera_from_view, vector, in_view)
        for i in range(3):
            self.prior_offsets[i], self.prior_deviations[i] = in_view[i], self.model.tuning.turn_prior_rad
            vector[i] = self.head.position_mm[i] - self.expected.position_mm[i]
        rotate_back(self.view.camera_from_view, vector, in_view)
        for i in range(3):
            self.prior_offsets[3 + i], self.prior_deviations[3 + i] = 0, 50
        self.prior_offsets[5] = in_view[2]
        self.prior_deviations[5] = self.model.tuning.distance_prior * self.view.focal_px * self.model.mm_per_px
        for i in range(UNITS):
            # Stiff near zero, so that a neutral face lends all its landmarks to the pose; slack once it has moved.
            size = hypot(
                expression_prior_mm / self.unit_reach_mm[i], self.model.tuning.expression_slack * self.head.expression[i])
            self.prior_offsets[RIGID + i], self.prior_deviations[RIGID + i] = self.head.expression[i], size

    cdef float _travel_px(self, const float* change) noexcept nogil:
        """Root mean square of how far `change` moves the visible landmarks."""
        cdef float total = 0, weight = 1e-3, du, dv
        cdef Py_ssize_t i, j
        for i in range(LANDMARKS):
            du = dv = 0
            for j in range(PARAMETERS):
                du += change[j] * self.layout.motion_px[j][i]
                dv += change[j] * self.layout.motion_px[j][LANDMARKS + i]
            total += self.layout.visibility[i] * (du * du + dv * dv)
            weight += self.layout.visibility[i]
        return sqrtf(total / weight)
