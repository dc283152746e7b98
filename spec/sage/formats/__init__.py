"""The byte formats of docs/formats.md: one thin module for each, on shared fields and layouts."""

from functools import cache

from oilproof.errors import TooLarge
from oilproof.parameters import Scheme
from oilproof.spec.formats.base import Format
from oilproof.spec.formats.circulant import CirculantFormat
from oilproof.spec.formats.mqsign import MqSignFormat
from oilproof.spec.formats.plain import PlainFormat
from oilproof.spec.formats.rainbow import RainbowFormat
from oilproof.spec.formats.uov import UovFormat

FORMATS: dict[str, type[Format]] = {
    "uov": UovFormat,
    "rainbow": RainbowFormat,
    "mqsign": MqSignFormat,
    "circulant": CirculantFormat,
    "plain": PlainFormat,
}

# Sage holds each of the m forms as a whole matrix. Level V has 6 million entries.
MOST_ENTRIES = 2**25


@cache
def format_of(scheme: Scheme) -> Format:
    """The byte format of a parameter set."""
    if scheme.o * scheme.n**2 > MOST_ENTRIES:
        raise TooLarge(
            f"{scheme.name} has {scheme.o} forms of side {scheme.n}, which pass Sage's limit of "
            f"{MOST_ENTRIES:,} entries"
        )
    return FORMATS[scheme.format](scheme)
