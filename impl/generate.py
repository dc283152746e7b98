"""Writes the C that follows from data: limits, field tables, sets, back ends and NIST's headers.

The build runs it as `generate.py FOLDER`, and `make backends` as `generate.py --header`. Nothing
here is trusted: the provers check the field tables against the Cryptol, with the kernels that read
them.
"""

import re
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import cache, reduce
from itertools import accumulate
from operator import xor
from pathlib import Path
from typing import TYPE_CHECKING

from oilproof.errors import BadInput
from oilproof.parameters import BINARY_FIELDS, FIELD_ORDERS, Scheme, schemes

if TYPE_CHECKING:
    from oilproof.backends import Backend

HEADER = Path(__file__).parent / "include" / "oilproof.h"
_ENUMERATION = re.compile(r"(/\* `make backends` .*?\n).*?(/\* End of what `make backends`)", re.S)

Product = Callable[[int, int], int]

NIST_PROTOTYPES = """
#ifdef __cplusplus
extern "C" {
#endif

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk);
int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk);
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk);

#ifdef __cplusplus
}
#endif
"""


def polynomial(modulus: int) -> Product:
    """Multiplication in GF(2)[x] modulo a polynomial."""

    @cache
    def mul(a: int, b: int) -> int:
        total = 0
        for bit in range(modulus.bit_length() - 1):
            total ^= a * (b >> bit & 1)
            a = min(a << 1, a << 1 ^ modulus)
        return total

    return mul


def extension(base: Product, bits: int, norm: int) -> Product:
    """Multiplication in base[y] modulo y^2 + y + norm."""

    @cache
    def mul(a: int, b: int) -> int:
        (a1, a0), (b1, b0) = divmod(a, 1 << bits), divmod(b, 1 << bits)
        top = base(a1, b1)
        return base(a0, b0) ^ base(top, norm) | (base(a0, b1) ^ base(a1, b0) ^ top) << bits

    return mul


def on_nibbles(mul: Product) -> Product:
    """The action of a scalar of GF(16) on the two elements in a byte."""
    return lambda s, b: mul(s & 15, b & 15) | mul(s & 15, b >> 4) << 4


AES_MODULUS = 0x11B
GF16_TOWER = extension(polynomial(0b111), 2, 2)
ACTIONS = {
    "gf16": on_nibbles(polynomial(0x13)),
    "gf256": polynomial(AES_MODULUS),
    "gf16-tower": on_nibbles(GF16_TOWER),
    "gf256-tower": extension(GF16_TOWER, 4, 8),
}


def nibble_tables(linear: Callable[[int], int]) -> list[int]:
    """A linear map on bytes, as the two tables of `vpshufb`."""
    return [linear(k << shift) for shift in (0, 4) for k in range(16)]


def bit_matrix(linear: Callable[[int], int]) -> list[int]:
    """A linear map on bytes, as the matrix of `vgf2p8affineqb`."""
    return [sum((linear(1 << k) >> 7 - row & 1) << k for k in range(8)) for row in range(8)]


def field_tables(mul: Product) -> dict[str, list[list[int]]]:
    """One action's tables. kernels/fields.h says what each holds."""

    def by(s: int) -> Callable[[int], int]:
        return lambda b: mul(s, b)

    def image(k: int) -> list[int]:
        return nibble_tables(lambda s: mul(s, 1 << k))

    def matrix_row(row: int) -> list[int]:
        return bit_matrix(lambda s: bit_matrix(by(s))[row])

    return {
        "bits_basis": [[mul(1 << bit, 1 << k) for k in range(8)] * 2 for bit in range(8)],
        "nibbles_basis": [nibble_tables(by(1 << bit)) for bit in range(8)],
        "nibbles_low": [image(k)[:16] + image(k + 4)[:16] for k in range(4)],
        "nibbles_high": [image(k)[16:] + image(k + 4)[16:] for k in range(4)],
        "matrix_basis": [bit_matrix(by(1 << bit)) * 4 for bit in range(8)],
        "matrix_rows": [matrix_row(k) * 2 + matrix_row(k + 4) * 2 for k in range(4)],
    }


def inverses(mul: Product) -> list[list[int]]:
    inverse = [next((b for b in range(256) if mul(s, b) == 1), 0) for s in range(256)]
    return [inverse[start : start + 32] for start in range(0, 256, 32)]


def aes_maps(mul: Product) -> list[list[int]]:
    """The way back sends x to a root of the modulus of AES. GF(16) has none, and gets zeros."""
    for root in range(256):
        powers = list(accumulate([root] * 8, mul, initial=1))
        back = [reduce(xor, (p for k, p in enumerate(powers) if n >> k & 1), 0) for n in range(512)]
        if back[AES_MODULUS] == 0:
            return [bit_matrix(back.index), bit_matrix(back.__getitem__)]
    return [[0] * 8] * 2


def transposed(mul: Product) -> Product:
    return lambda s, b: mul(b, s)


def braces(items: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


def fields() -> Iterable[str]:
    own = [ACTIONS[field] for field in BINARY_FIELDS]
    more = [transposed(ACTIONS[field]) for field in BINARY_FIELDS if FIELD_ORDERS[field] == 16]
    tables = list(map(field_tables, own + more))
    by_name = {name: [each[name] for each in tables] for name in tables[0]}
    by_name |= {"inverse": list(map(inverses, own)), "aes_maps": list(map(aes_maps, own))}
    for name, each in by_name.items():
        yield f"#define OP_{name.upper()} " + braces(braces(map(braces, rows)) for rows in each)


def limits() -> Iterable[str]:
    for name, size in {
        "VARIABLES": "n",
        "VINEGAR": "vinegar",
        "OIL": "o",
        "SIGNATURE_BYTES": "signature_bytes",
    }.items():
        yield f"#define OP_MAX_{name} {max(getattr(scheme, size) for scheme in schemes())}"


def _rows() -> list["Backend"]:
    """Those of the table beside this file. The import reads a table too, and may refuse it."""
    from oilproof import backends

    table = Path(__file__).with_name(backends.TABLE.name)
    rows = list(backends.read(table).values())
    for row in rows:
        if not table.with_name(row.name).is_dir():
            raise BadInput(
                f"{table.name} has a row {row.name}, but no folder {row.name} is beside it"
            )
    return rows


def public_header() -> str:
    """The text of oilproof.h, with a name and a number for each back end."""
    names = {"FASTEST": 0} | {row.name.upper(): row.number for row in _rows()}
    members = ",\n".join(f"    OILPROOF_{name} = {number}" for name, number in names.items())
    declaration = f"typedef enum {{\n{members}\n}} oilproof_backend;\n"
    text, count = _ENUMERATION.subn(rf"\1{declaration}\2", HEADER.read_text())
    if count != 1:
        raise BadInput(f"{HEADER.name} has lost the two comments around oilproof_backend")
    return text


def listing(rows: Iterable["Backend"]) -> Iterable[str]:
    yield "#define OP_BACKENDS(X) \\"
    for row in rows:
        needs = [f'__builtin_cpu_supports("{feature}")' for feature in row.features]
        yield f"    X({row.name}, {row.number}, {' && '.join(needs) or 1}, {row.vector_bits}) \\"
    yield ""


def dispatch() -> Iterable[str]:
    rows = _rows()
    yield "#ifdef __x86_64__"
    yield from listing(rows)
    yield "#else"
    yield from listing(row for row in rows if not row.features)
    yield "#endif"
    for row in rows:
        yield f"#define OP_MULTIPLIER_BYTES_{row.name} {row.multiplier_bytes}"


def identifier(scheme: Scheme) -> str:
    return "oilproof_" + scheme.name.lower().replace("-", "_")


def prepared(scheme: Scheme) -> str:
    classic = scheme.prepared
    return f"&{identifier(classic)}" if classic else "NULL"


def sets() -> Iterable[str]:
    for scheme in schemes():
        info = braces(
            (f'"{scheme.name}"', f'"{scheme.status}"', scheme.public_key_bytes)
            + (scheme.secret_key_bytes, scheme.signature_bytes)
        )
        oil1, oil2 = (*scheme.oil, 0)[:2]
        field, rotating = list(FIELD_ORDERS).index(scheme.field), int(scheme.variant == "lr")
        members = {
            "info": info,
            "format": f"&op_{scheme.format}_format",
            "prepared": prepared(scheme),
            "sizes": braces((field, scheme.vinegar, oil1, oil2, rotating, scheme.lead, 0)),
            "minus": scheme.minus,
            "hash": f"OP_{scheme.hash.upper()}",
            "salt_bytes": scheme.salt_bytes,
            "key_hash_bytes": scheme.key_hash_bytes,
            "key_hash_skips": int(scheme.variant == "rrm"),
            "seeded_public_key": int(scheme.seeded_public_key),
            "seeded_secret_key": int(scheme.seeded_secret_key),
            "solvers": len(scheme.solvers),
        }
        row = ", ".join(f".{name} = {value}" for name, value in members.items())
        yield f"OP_SET({identifier(scheme)}, {row})"


def nist_constants(scheme: Scheme, prefix: str) -> Iterable[str]:
    yield f'#define {prefix}_ALGNAME "{scheme.algname}"'
    yield f"#define {prefix}_PUBLICKEYBYTES {scheme.public_key_bytes}"
    yield f"#define {prefix}_SECRETKEYBYTES {scheme.secret_key_bytes}"
    yield f"#define {prefix}_BYTES {scheme.signature_bytes}"


def nist_header() -> Iterable[str]:
    yield "/* NIST's crypto_sign interface for each set. oilproof.h describes it. */"
    yield "#ifndef OILPROOF_NIST_H\n#define OILPROOF_NIST_H\n\n#include <oilproof.h>"
    for scheme in schemes():
        yield f"\n/* Security status: {scheme.status}. */"
        yield from nist_constants(scheme, identifier(scheme).upper() + "_CRYPTO")
        yield f"OILPROOF_DECLARE_NIST({identifier(scheme)})"
    yield "\n#endif"


def api_header(scheme: Scheme) -> Iterable[str]:
    """It includes nothing, so that a copy of it can take the place of a submission's api.h."""
    guard = identifier(scheme).upper() + "_API_H"
    yield f"/* {scheme.name} under NIST's names. Link with -loilproof."
    yield f" * Security status: {scheme.status}. Each function returns 0, or -1 if it fails. */"
    yield f"#ifndef {guard}\n#define {guard}\n"
    yield from nist_constants(scheme, "CRYPTO")
    yield ""
    for name in ("crypto_sign_keypair", "crypto_sign", "crypto_sign_open"):
        yield f"#define {name} {identifier(scheme)}_{name}"
    yield NIST_PROTOTYPES
    yield "#endif"


def write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


def main(folder: Path) -> None:
    files = {"limits.inc": limits, "fields.inc": fields, "sets.inc": sets, "backends.inc": dispatch}
    for name, lines in (files | {"oilproof_nist.h": nist_header}).items():
        write(folder / name, lines())
    shutil.rmtree(folder / "nist", ignore_errors=True)
    for scheme in schemes():
        write(folder / "nist" / scheme.name / "api.h", api_header(scheme))


if __name__ == "__main__":
    try:
        if sys.argv[1] == "--header":
            HEADER.write_text(public_header())
        else:
            main(Path(sys.argv[1]))
    except BadInput as error:
        sys.exit(f"oilproof: {error}")
