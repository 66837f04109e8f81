"""The error that users get as a few plain lines and exit status 2."""


class BadInputError(ValueError):
    """Its message names the key, file or line, the value, and what is allowed."""
