"""The errors that users get as a few plain lines."""


class BadInputError(ValueError):
    """Its message names the key, file or line, the value, and what is allowed. Exit status 2."""


class EveryRunFailedError(RuntimeError):
    """The runs' own errors are in the `runs` table. Exit status 1."""
