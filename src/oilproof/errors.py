"""The failures that every part shares. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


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


@contextmanager
def located(place: str) -> Iterator[None]:
    """Starts the message of any bad input with its place, such as a row of a file."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
