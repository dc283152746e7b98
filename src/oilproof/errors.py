"""The failures that every part shares. Each message is one line that names the cause."""


class OilproofError(Exception):
    """The question could not be asked. The command line prints the message and exits 2."""


class UnknownScheme(OilproofError):
    """No parameter set has this name."""


class BadInput(OilproofError):
    """A key, file or argument is malformed, or has the wrong size."""


class TooLarge(BadInput):
    """An input passes a stated limit."""


class Unsupported(OilproofError):
    """This parameter set or this CPU does not allow what was asked."""


class MissingTool(OilproofError):
    """A program or library that the work needs is not installed."""


class SigningFailed(OilproofError):
    """No try gave an invertible system: the secret key is degenerate."""
