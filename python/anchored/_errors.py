"""The package's exception and warnings."""


class InputError(ValueError):
    """The call or its data is wrong. The message says how to mend it."""

    __module__ = "anchored"


class TrustWarning(UserWarning):
    """A result has a verdict or a status that is not one to rely on."""

    __module__ = "anchored"


class DataWarning(UserWarning):
    """Something in the data was assumed, left out, or deserves a look."""

    __module__ = "anchored"
