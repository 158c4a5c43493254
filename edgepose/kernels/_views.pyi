from ..core.arrays import Floats, Integers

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
