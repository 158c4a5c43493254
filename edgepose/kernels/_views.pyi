from ..arrays import Floats, Integers

VIEW_SIDE: int

def run_views(
    vertices: Floats,
    triangles: Integers,
    attributes: Floats,
    texture_pixels: Floats,
    centres: Floats,
    patches: Floats,
    surroundings: Floats,
    pictures: Floats,
) -> None: ...
