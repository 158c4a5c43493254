"""Connections and wire formats that the outputs and the client share."""
