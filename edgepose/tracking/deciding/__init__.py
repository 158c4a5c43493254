"""Evidence in, states out. No pixels here, and time is passed in."""
