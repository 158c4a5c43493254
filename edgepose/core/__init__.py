"""Plain values that every layer shares. This file imports nothing, so that a client loads only what it uses."""
