"""Argument parsing only. The work is in `service`, `commands` and `build`."""
