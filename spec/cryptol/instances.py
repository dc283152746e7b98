"""The module that gives a scheme's specification the sizes, field and hashes of one set.

>>> print(instance("toy-uov"))
module Instance = UOV::Specification where
...
type v = 6
type m = 4
...
"""

from oilproof.errors import Unsupported
from oilproof.parameters import FIELD_BITS, Scheme, find

# For each hash of the table: the bytes of a digest, and its Cryptol.
_HASHES = {
    "sha256": (32, "SHA256"),
    "sha384": (48, "SHA384"),
    "sha512": (64, "SHA512"),
    "shake256": (64, "\\x -> take (Keccak::SHAKE256 x)"),
}
DIGEST_BYTES = {name: length for name, (length, _) in _HASHES.items()}

_TEXT = """module {name} = {module} where

import Fields
import {products}
import Primitives::AES
import Primitives::SHA2
import Primitives::SHAKE as Keccak

{types}

{product}

{primitives}
"""

_QUICK = "table = images {field}\nproducts = quick table"
_MARKED = "products = marked`{{{bits}}}"


def specification(scheme: Scheme) -> tuple[str, dict[str, int]]:
    """The module that specifies a set, and its sizes under that module's names."""
    sizes = (scheme.vinegar, *scheme.oil)
    module, names = {
        ("uov", 1): ("UOV::Specification", "v m"),
        ("rainbow", 1): ("UOV::Paper", "v o"),
        ("rainbow", 2): ("Rainbow::Specification", "v1 o1 o2"),
        ("mqsign", 1): ("MQSign::Specification", "v o"),
    }.get((scheme.format, len(scheme.oil)), ("", ""))
    if not module:
        raise Unsupported(f"{scheme.name} has only the Cryptol of its kernels")
    return module, dict(zip(names.split(), sizes, strict=True), bits=FIELD_BITS[scheme.field])


def instance(scheme: str | Scheme, name: str = "Instance", marked: bool = False) -> str:
    """The text of the module. If `marked`, its matrix product is the provers' marker."""
    scheme = find(scheme)
    module, types = specification(scheme)
    primitives = {} if scheme.format == "mqsign" else {"SHAKE256": "Keccak::SHAKE256"}
    if scheme.format == "uov":
        primitives["AES128_CTR"] = "AES_CTR`{1}"
    else:
        types["digest"], primitives["H"] = _HASHES[scheme.hash]
        primitives["AES256_CTR"] = "AES_CTR`{2}"
    field = scheme.field.replace("-", "_")
    return _TEXT.format(
        name=name,
        module=module,
        types="\n".join(f"type {key} = {size}" for key, size in types.items()),
        products="model::links::Products" if marked else "Products",
        product=(_MARKED if marked else _QUICK).format(field=field, bits=types["bits"]),
        primitives="\n".join(f"{key} = {meaning}" for key, meaning in primitives.items()),
    )
