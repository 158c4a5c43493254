"""The tracker. `measuring` turns pictures into evidence, `deciding` evidence into states, and `crowd` joins them."""
