"""The face model, the networks, view synthesis and codebooks. Needs nothing beyond the device install."""
