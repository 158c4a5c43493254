"""The compiled loops. They run without bounds checks, so each has a Python front that checks shapes."""
