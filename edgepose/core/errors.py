"""The error for input that a user can put right."""


class InputError(ValueError):
    """Its message is one line that names the cause and the remedy; the commands print it without a traceback."""
