"""What surescore raises and warns with."""


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the cause, the place and the mend."""


class SurescoreWarning(UserWarning):
    """A result was returned, but part of it is undefined."""
