"""The one error that bad input raises."""

OUT_OF_MEMORY = "This computer ran out of memory. Try fewer or shorter series."


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""
