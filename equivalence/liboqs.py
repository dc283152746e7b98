"""One algorithm of liboqs, as the detached functions of NIST's interface."""

import ctypes
from collections.abc import Callable
from ctypes import c_char_p, c_size_t, c_void_p

from oilproof import parameters
from oilproof.errors import BadInput
from oilproof.parameters import Scheme

NEW = "OQS_SIG_new"
SYMBOLS = {"keypair": "OQS_SIG_keypair", "signature": "OQS_SIG_sign", "verify": "OQS_SIG_verify"}

# The name under which `take_generator` looks for ours.
GENERATOR = "oilproof_oqs_randombytes"


class _Algorithm(ctypes.Structure):
    """The start of an OQS_SIG. Releases differ in the flags, and in all that follows the sizes."""

    _fields_ = [
        ("name", c_char_p),
        ("version", c_char_p),
        ("level_and_flags", ctypes.c_uint64),
        ("sizes", c_size_t * 3),
    ]


def algorithm(scheme: Scheme) -> str:
    """liboqs's name for a set. Two rounds of UOV share each name.

    >>> [algorithm(parameters.find(name)) for name in ("uov-r3-V-classic", "rainbow-V-classic")]
    ['OV-V', 'Rainbow-V-Classic']
    """
    if scheme.name.startswith(("uov-r2-", "uov-r3-")):
        return f"OV-{scheme.name.split('-', 2)[2].removesuffix('-classic')}"
    if scheme.name.startswith("rainbow-"):
        return f"Rainbow-{scheme.name.split('-')[1]}-{scheme.variant.title()}"
    raise BadInput(f"liboqs has no name for {scheme.name}: if yours does, give it with --prefix")


def functions(
    library: ctypes.CDLL, scheme: Scheme, name: str | None
) -> dict[str, Callable[..., int]]:
    """A function for each role of `SYMBOLS`, with its arguments in NIST's order."""
    name, new = name or algorithm(scheme), library[NEW]
    if hasattr(library, "OQS_init"):
        library.OQS_init()
    new.restype = ctypes.POINTER(_Algorithm)
    if not (handle := new(name.encode(errors="replace"))):
        raise BadInput(f"this build of liboqs has no {name}")
    if (sizes := tuple(handle.contents.sizes)) != _sizes(scheme):
        fits = ", ".join(each.name for each in parameters.schemes() if _sizes(each) == sizes)
        raise BadInput(
            f"{name} of this liboqs has the sizes of {fits or 'no set that we know'}: "
            f"keys of {sizes[0]} and {sizes[1]} bytes, and signatures of {sizes[2]}"
        )

    def bound(role: str, order: tuple[int, ...]) -> Callable[..., int]:
        function = library[SYMBOLS[role]]
        return lambda *given: int(function(handle, *(c_void_p(given[k]) for k in order)))

    orders = {"keypair": (0, 1), "signature": (0, 1, 2, 3, 4), "verify": (2, 3, 0, 1, 4)}
    return {role: bound(role, order) for role, order in orders.items()}


def take_generator(library: ctypes.CDLL) -> None:
    """liboqs binds its own `OQS_randombytes` as it is linked, and offers a hook instead."""
    if hook := getattr(library, "OQS_randombytes_custom_algorithm", None):
        hook(ctypes.CDLL(None)[GENERATOR])


def _sizes(scheme: Scheme) -> tuple[int, int, int]:
    return scheme.public_key_bytes, scheme.secret_key_bytes, scheme.signature_bytes
