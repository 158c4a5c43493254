"""Read the mouth, the brows and the eyes, each in a small picture that turns with the head."""

from libc.math cimport M_PI, sin

from sizes cimport EYE_COLUMNS, EYE_ROWS

from ._head cimport Head
from .iris cimport RIM, Iris, find_iris, iris_rim
from .picture cimport Picture, halve
from .recall cimport ATOM_PIXELS, MAX_LABELS, Lessons, learn, recall
from .rotation cimport make_unit, rotate, to_matrix
from .shrink cimport Frame, frame_of
from .stopwatch cimport Stopwatch
from .vectors cimport dot, normalise, sqrtf
from .warp cimport CANVAS, REDUCED, Lens, Mapping, lens_of, warp

cdef enum:
    LIDS = 3  # the first label that is a lid's

cdef double[3] CENTRE_MM = [1.0, -0.9, 7.0]  # of an eyeball, from the middle of its picture
cdef double EYEBALL_MM = 10  # from there to the iris
cdef float[REDUCED * REDUCED] _reduced  # shared, since the GIL is held
cdef float[RIM] _cosines, _sines
cdef int[RIM] _offsets
iris_rim(_cosines, _sines, _offsets)


cdef class Part:
    """A rectangle on the face, and what the networks have said of its looks so far."""

    cdef Lens lens
    cdef Lessons lessons
    cdef Picture luma
    cdef float[2 * ATOM_PIXELS] pixels
    cdef float[ATOM_PIXELS] window
    cdef float[MAX_LABELS] recalled
    cdef double[2] step_mm
    cdef double[9] camera_from_head
    cdef double[3] seen_mm  # its middle in the camera's frame
    cdef bint halved
    cdef public double[3] middle_mm  # in the head's
    cdef readonly float novelty, mean_luma

    def __init__(self, camera, int columns, int rows, step_mm, int label_count):
        cdef Py_ssize_t i
        self.halved = columns * rows > ATOM_PIXELS
        if not (4 <= min(columns, rows) and max(columns, rows) <= CANVAS and columns * rows <= 2 * ATOM_PIXELS):
            raise ValueError("a part's picture is too small or too large")
        if not 0 < label_count <= MAX_LABELS:
            raise ValueError(f"a part has 1 to {MAX_LABELS} labels")
        self.lens, self.luma = lens_of(camera), Picture(&self.pixels[0], columns, rows)
        self.step_mm[0], self.step_mm[1] = step_mm
        rows, columns = rows >> self.halved, columns >> self.halved
        self.lessons.pixel_count, self.lessons.label_count = rows * columns, label_count
        for i in range(rows * columns):
            self.window[i] = sin(M_PI * (i // columns + 1) / (rows + 1)) * sin(M_PI * (i % columns + 1) / (columns + 1))

    cdef bint _warp(self, frame, const double* offset_mm, const double* step_mm, Picture* out) except -1:
        cdef Frame source = frame_of(frame)
        cdef Mapping to
        cdef Stopwatch unread
        cdef const double* m
        cdef Py_ssize_t i
        cdef double left_mm = offset_mm[0] - 0.5 * step_mm[0] * (out.width - 1)
        cdef double top_mm = offset_mm[1] - 0.5 * step_mm[1] * (out.height - 1)
        for i in range(3):
            m = &self.camera_from_head[3 * i]
            to.rays[3 * i], to.rays[3 * i + 1] = step_mm[0] * m[0], step_mm[1] * m[1]
            to.rays[3 * i + 2] = self.seen_mm[i] + left_mm * m[0] + top_mm * m[1]
        to.lens = self.lens
        return warp(&source, to, _reduced, out, &unread)

    def look(self, frame, Head head not None):
        """Recall the labels for this frame. Returns whether the frame holds the part."""
        cdef double[2] centred = [0, 0]
        cdef float* atom = self.lessons.atoms[self.lessons.count]
        cdef Picture small = Picture(atom, 0, 0)
        cdef Py_ssize_t i, count = self.lessons.pixel_count
        cdef float mean = 0
        to_matrix(head.state.quaternion, self.camera_from_head)
        rotate(self.camera_from_head, self.middle_mm, self.seen_mm)
        for i in range(3):
            self.seen_mm[i] += head.state.position_mm[i]
        if not self._warp(frame, centred, self.step_mm, &self.luma):
            return False
        if self.halved:
            halve(&self.luma, &small)
        cdef const float* source = atom if self.halved else &self.pixels[0]
        for i in range(count):
            atom[i] = sqrtf(source[i]) * self.window[i]
        mean = dot(atom, self.window, count) / dot(self.window, self.window, count)
        for i in range(count):
            atom[i] -= mean * self.window[i]
        normalise(atom, count)
        self.mean_luma, self.novelty = mean * mean, recall(&self.lessons, self.recalled)
        return True

    def learn(self, const float[::1] labels):
        """What a network says of the last look."""
        if labels.shape[0] != self.lessons.label_count:
            raise ValueError(f"this part has {self.lessons.label_count} labels")
        learn(&self.lessons, &labels[0])
        self.novelty = recall(&self.lessons, self.recalled)

    def crop(self, frame, offset_mm, step_mm, float[:, ::1] out):
        """Another picture of the place of the last look. Both pairs are mirrored if the part is."""
        cdef Picture picture = Picture(&out[0, 0], out.shape[1], out.shape[0])
        cdef double sign = 1 if self.step_mm[0] > 0 else -1
        cdef double[2] offset = [sign * offset_mm[0], offset_mm[1]], step = [sign * step_mm[0], step_mm[1]]
        if not 2 <= min(picture.width, picture.height) <= max(picture.width, picture.height) <= CANVAS:
            raise ValueError(f"a crop's sides must be 2 to {CANVAS} pixels")
        self._warp(frame, offset, step, &picture)

    @property
    def labels(self):
        return [self.recalled[i] for i in range(self.lessons.label_count)]


cdef class Eye(Part):
    """Its columns run from the temple to the nose. Places are in millimetres from its middle.

    The labels are the gap between the lids, the iris's x and y, and each column's upper and then lower lid.
    """

    def __init__(self, camera, bint left):
        super().__init__(camera, EYE_COLUMNS, EYE_ROWS, (-1 if left else 1, 1), LIDS + 2 * EYE_COLUMNS)

    def read(self, float pull_across, float face_luma):
        """The fields of an `EyeReading`, for the last look. `pull_across` is how far the iris's label is trusted."""
        cdef float[2 * EYE_COLUMNS] lids_px
        cdef float[2] middle_px = [0.5 * (EYE_COLUMNS - 1), 0.5 * (EYE_ROWS - 1)]
        cdef float[2] expected_px = [middle_px[0] + self.recalled[1], middle_px[1] + self.recalled[2]]
        # Between close lids too little of the circle shows to place it up or down.
        cdef float narrowness = 9 / max(self.recalled[0], 1)
        cdef float[2] pull = [pull_across, 0.01 * narrowness * narrowness * narrowness * narrowness]
        cdef Py_ssize_t i
        for i in range(2 * EYE_COLUMNS):
            lids_px[i] = middle_px[1] + self.recalled[LIDS + i]
        cdef Iris iris = find_iris(
            self.pixels, lids_px, &lids_px[EYE_COLUMNS], expected_px, pull, _cosines, _sines, _offsets)
        cdef float x_mm = iris.centre_px[0] - middle_px[0], y_mm = iris.centre_px[1] - middle_px[1]
        contrast = iris.contrast / (10 * (self.mean_luma + 12))
        return self.recalled[0], (x_mm, y_mm), contrast, self.mean_luma / face_luma, self._gaze(x_mm, y_mm)

    cdef (double, double, double) _gaze(self, float x_mm, float y_mm) noexcept:
        """From the eyeball's centre to the iris, in the camera's frame. The picture gives its part across the sight."""
        cdef double[3] sight = self.seen_mm, way
        cdef double[3] from_centre_mm = [self.step_mm[0] * (x_mm - CENTRE_MM[0]), y_mm - CENTRE_MM[1], -CENTRE_MM[2]]
        cdef double along = 0, aside = 0
        cdef Py_ssize_t i
        make_unit(sight)
        rotate(self.camera_from_head, from_centre_mm, way)
        for i in range(3):
            along += way[i] * sight[i]
        for i in range(3):
            way[i] = (way[i] - along * sight[i]) / EYEBALL_MM
            aside += way[i] * way[i]
        along = sqrtf(max(1 - aside, 0.1))
        return way[0] - along * sight[0], way[1] - along * sight[1], way[2] - along * sight[2]
