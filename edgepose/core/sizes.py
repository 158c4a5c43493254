"""The sizes that Python and the kernels share. setup.py writes each into a header for Cython."""

import zlib

from .pose import Expression

UNITS = len(Expression._fields)  # animation units: one for each expression
JAW = Expression._fields.index("jaw_open")
RIGID = 6  # rotation, then translation
PARAMETERS = RIGID + UNITS

LANDMARKS = 64  # the first two are the eyes
PATCH = 8  # pixels a side: a row is one AVX2 vector or two NEON ones
PIXELS = PATCH**2
CORNERS = 4  # a cell of the view grid has a positive atom at each corner
NEGATIVES = 4
ATOMS = CORNERS + NEGATIVES
ATOM_SCALE = 200  # a unit-length patch is stored as int8 times this
PROBE_ROWS, PROBE_COLUMNS = 16, 8  # on the lips and chin
PROBES = PROBE_ROWS * PROBE_COLUMNS
VIEW_SIDE = 96  # pixels of a synthesized view
EYE_COLUMNS, EYE_ROWS = 40, 24  # an eye's picture, at 1 mm a pixel
LESSONS = 24  # that are kept for each part of a face

SIZES = {name: value for name, value in dict(globals()).items() if name.isupper()}
SIZES["SIZES_CHECKSUM"] = zlib.crc32(repr(SIZES).encode()) >> 1
