from ..arrays import Floats, Integers

PATCH_SIDE: int
PROBE_GRID: tuple[int, int]
STORED_ATOM_SCALE: int
LARGEST_SIDE: int
LANDMARK_COUNT: int
ATOM_COUNT: int
POSITIVE_COUNT: int
NEGATIVE_COUNT: int

def run_contrast(source: Floats, out: Floats) -> None: ...
def run_patches(source: Floats, centres: Floats, out: Floats) -> None: ...
def run_rasteriser(vertices: Floats, triangles: Integers, attributes: Floats, depth: Floats, out: Floats) -> None: ...
