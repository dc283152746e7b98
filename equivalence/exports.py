"""Which file a library's name stands for, and which of its symbols play each role."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from oilproof import files
from oilproof.equivalence import liboqs
from oilproof.errors import BadInput
from oilproof.libraries import check_loadable
from oilproof.parameters import Scheme

# A role's symbol ends in its name, and is part of this operation.
OPERATION = {
    "keypair": "keygen",
    "sign": "sign",
    "signature": "sign",
    "open": "verify",
    "verify": "verify",
}
WHOLE, _DETACHED = {"keypair", "sign", "open"}, {"keypair", "signature", "verify"}


def library_named(target: str | Path | Sequence[str]) -> Path | None:
    """The library that --with names, as a file or as the dynamic linker knows it; else None."""
    if not isinstance(target, str | Path):
        return None
    if os.path.isfile(target):
        return Path(target).absolute() if _is_library(Path(target)) else None
    return _installed(str(target)) if re.fullmatch(r"[\w.+-]+\.so[.\d]*", str(target)) else None


def _installed(name: str) -> Path:
    """As `ldd` does, the dynamic linker lists what it would load, and runs none of it."""
    trace = os.environ | {"LD_PRELOAD": name, "LD_TRACE_LOADED_OBJECTS": "1"}
    listed = subprocess.run([sys.executable, "-V"], env=trace, capture_output=True).stdout
    if found := re.search(rf"\s{re.escape(name)} => (.*) \(0x", os.fsdecode(listed)):
        return Path(found[1]).absolute()
    raise BadInput(f"{name} is neither in this folder nor where the dynamic linker looks")


def _is_library(path: Path) -> bool:
    """By its name, or because it exports a role and names no loader, as a program would."""
    if ".so" in path.suffixes:
        return True
    with files.reading(path) as stream:
        try:
            elf = ELFFile(stream)
            return bool(_stems(_symbols(elf)[0])) and not any(elf.iter_segments("PT_INTERP"))
        except ELFError:
            return False


def dynamic_symbols(path: Path) -> tuple[set[str], set[str]]:
    """The names that the library defines, and those that it imports."""
    check_loadable(path)
    with files.reading(path) as stream:
        try:
            return _symbols(ELFFile(stream))
        except ELFError as error:
            raise BadInput(f"{path} is not an ELF shared library: {error}") from None


def _symbols(elf: ELFFile) -> tuple[set[str], set[str]]:
    defined: set[str] = set()
    imported: set[str] = set()
    for section in elf.iter_sections("SHT_DYNSYM"):
        for symbol in section.iter_symbols():
            (imported if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)
    return defined, imported


def _stems(defined: set[str]) -> dict[str, dict[str, str]]:
    """The symbol of each role, for each start of a name. `crypto_sign` is its own stem's `sign`."""
    stems = {n.removesuffix(role) for n in defined for role in OPERATION if n.endswith(role)}
    return {
        stem: {
            role: name
            for role in OPERATION
            for name in [stem.removesuffix("_")] * (role == "sign") + [stem + role]
            if name in defined
        }
        for stem in sorted(stems | {f"{n}_" for n in defined if n.endswith("crypto_sign")})
    }


def interface(scheme: Scheme, defined: set[str], prefix: str | None) -> dict[str, str]:
    """The symbol for each role. Among several prefixes, the one that names the set is taken.

    Any library has some name that ends in `open` or `verify`. So a part of the interface counts
    only under NIST's own names, or under exactly the prefix that is given.
    """
    stems = {s: roles for s, roles in _stems(defined).items() if s.startswith(prefix or "")}
    found = [stem for stem, roles in stems.items() if roles.keys() >= WHOLE]
    if not found and defined >= {liboqs.NEW, *liboqs.SYMBOLS.values()}:
        return liboqs.SYMBOLS
    found = found or [
        stem
        for stem, roles in stems.items()
        if roles.keys() >= _DETACHED or stem.endswith("crypto_sign_") or stem == prefix
    ]
    if not found:
        raise BadInput(
            f"the library exports no {prefix or ''}*keypair with a sign and an open beside it, "
            f"no crypto_sign function and no {liboqs.NEW}: give the exact --prefix of what it has"
        )
    ending = _letters(prefix or scheme.name)
    named = [stem for stem in found if _letters(stem).removesuffix("cryptosign").endswith(ending)]
    if len(chosen := named or found) > 1:
        raise BadInput(
            f"the library holds {len(chosen)} interfaces: choose one with --prefix, "
            f"such as {', '.join(chosen[:3])}"
        )
    return stems[chosen[0]]


def _letters(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
