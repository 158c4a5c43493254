"""The tracker: no input or output here, and time is passed in."""
