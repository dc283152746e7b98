"""Our own implementations, by the names that `--impl` takes. Each is imported when asked for."""

from pathlib import Path

from oilproof.backends import BACKENDS
from oilproof.errors import BadInput
from oilproof.parameters import Scheme, find
from oilproof.vectors.interface import Implementation

IMPLS = ("sage", "cryptol", *BACKENDS)


def implementation(
    scheme: str | Scheme, impl: str | None = None, library: str | Path | None = None
) -> Implementation:
    """The implementation of this name; by default the fastest back end that the CPU has.

    A set of the user's own is not in the C, and by default gets Sage. `library` is a build of our C
    library to use in place of the installed one.
    """
    scheme = find(scheme)
    name = impl.lower() if impl else None if scheme.built_in or library else "sage"
    if name is None or name in BACKENDS:
        from oilproof.native import Native

        return Native(scheme, name, Path(library) if library else None)
    if name not in IMPLS:
        raise BadInput(f"unknown implementation {name[:40]!r}: choose from {', '.join(IMPLS)}")
    if library:
        raise BadInput(f"--library names a build of the C library, which {name} does not use")
    if name == "sage":
        from oilproof.spec import Specification

        return Specification(scheme)
    from oilproof.equivalence.cryptol import CryptolImplementation

    return CryptolImplementation(scheme)
