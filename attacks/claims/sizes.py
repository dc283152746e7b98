"""The claims on the sizes of tokens, keys and signatures.

Sizes come from `parameters`, which the known answers of each scheme confirm.
"""

from dataclasses import replace
from math import ceil, log2

from oilproof.attacks.claims.evidence import Observations, control, corrected, stated
from oilproof.attacks.claims.lab import LEVELS, Lab
from oilproof.attacks.victim import Victim
from oilproof.parameters import Scheme, find, triangle

KILOBYTE = 1024

# Shim, Lee and Koo, Table 6: bytes of a token.
UOV_TOKENS = (2256, 5402, 9504)
RAINBOW_TOKENS = (2152, 4792, 5648)

# MQ-Sign, Table 7: bytes of the public key, secret key and signature. Table 9: of a token.
MQSIGN = {
    "mqsign-rr-1": (328505, 276649, 150),
    "mqsign-rr-3": (1238825, 1044385, 216),
    "mqsign-rr-5": (2893025, 2436769, 276),
    "mqsign-lr-1": (328441, 160881, 150),
    "mqsign-lr-3": (1238761, 601249, 216),
    "mqsign-lr-5": (2892961, 1400113, 276),
}
MQSIGN_TOKENS = {"mqsign-lr-1": 2266, "mqsign-lr-3": 5400, "mqsign-lr-5": 9492}

# Rainbow, Tables 2 to 4: kB of the public and secret key; bits of the hash and signature.
RAINBOW_KEYS = {
    "classic": ((157.8, 101.2), (861.4, 611.3), (1885.4, 1375.7)),
    "circumzenithal": ((58.8, 101.2), (258.4, 611.3), (523.6, 1375.7)),
    "compressed": ((58.8, 0.06), (258.4, 0.06), (523.6, 0.06)),
}
RAINBOW_BITS = ((256, 528), (576, 1312), (768, 1696))

# Circulant UOV, Table 4: the plain UOV (o, v) beside each set, and the kB of both secret keys.
CIRCULANT_KEYS = {
    "circulant-80": ((33, 66), 96.5, 53.9),
    "circulant-100": ((41, 82), 181.7, 99.6),
    "circulant-128": ((52, 104), 364.9, 196.5),
}
# Its Table 7: bits of a signature.
CIRCULANT_SIGNATURES = {"circulant-80": 495, "circulant-128": 568}


def token_elements(scheme: Scheme) -> int:
    """The vinegar, the constants, layer 1's inverse, and layer 2's terms in all the oil."""
    first = scheme.oil[0]
    return scheme.vinegar + scheme.o + first**2 + (scheme.o - first) * scheme.o


def tokens(lab: Lab) -> Observations:
    for name in ("uov-slk-I", "rainbow-I-classic"):
        yield from _real_token(lab, lab.victim(name), "gauss")
    for level, uov_bytes, rainbow_bytes in zip(LEVELS, UOV_TOKENS, RAINBOW_TOKENS, strict=True):
        uov, rainbow = find(f"uov-slk-{level}"), find(f"rainbow-{level}-classic")
        for scheme, printed in ((uov, uov_bytes), (rainbow, rainbow_bytes)):
            size = scheme.packed(token_elements(scheme))
            yield stated(
                f"{scheme.name}: {size:,} bytes; Table 6 has {printed:,}",
                size <= printed,
                scheme,
                size=size,
                printed=printed,
            )
        o1, o2 = rainbow.oil
        formula = 2 * rainbow.vinegar + o1**2 + (o2 + 1) * o2
        yield stated(
            f"{rainbow.name}: Table 7's formula gives {formula:,}",
            formula == rainbow_bytes,
            rainbow,
            formula=formula,
        )


def mqsign_tokens(lab: Lab) -> Observations:
    yield from _real_token(lab, lab.victim("mqsign-lr-1"), "bmi1")
    for name, printed in MQSIGN_TOKENS.items():
        size = token_elements(find(name)) + find(name).salt_bytes
        yield stated(
            f"{name}: {size:,} bytes with the salt; Table 9 has {printed:,}",
            size == printed,
            size=size,
            printed=printed,
        )


def mqsign(lab: Lab) -> Observations:
    for name, (pk, sk, signature) in MQSIGN.items():
        scheme = find(name)
        yield stated(
            f"{name}: the public key has {scheme.public_key_bytes:,} bytes; Table 7 has {pk:,}",
            scheme.public_key_bytes == pk,
            public_key_bytes=scheme.public_key_bytes,
            pk=pk,
        )
        yield corrected(
            f"{name}: the difference is m(n + 1); secret key {scheme.secret_key_bytes:,} and "
            f"signature {scheme.signature_bytes}, as printed",
            (pk - scheme.m * (scheme.n + 1), sk, signature)
            == (scheme.public_key_bytes, scheme.secret_key_bytes, scheme.signature_bytes),
            secret_key_bytes=scheme.secret_key_bytes,
            signature_bytes=scheme.signature_bytes,
        )
    for level in (1, 3, 5):
        lr, rr = (find(f"mqsign-{variant}-{level}").secret_key_bytes for variant in ("lr", "rr"))
        saved = 1 - lr / rr
        yield stated(
            f"level {level}: LR saves {saved:.1%}; 1.1 says 37%",
            abs(saved - 0.37) < 0.01,
            saved=saved,
        )
        yield corrected(f"level {level}: 4.1 says 42%", abs(saved - 0.42) < 0.01)


def rainbow(lab: Lab) -> Observations:
    for variant, rows in RAINBOW_KEYS.items():
        for level, printed in zip(LEVELS, rows, strict=True):
            scheme = find(f"rainbow-{level}-{variant}")
            pk, sk = scheme.public_key_bytes / KILOBYTE, scheme.secret_key_bytes / KILOBYTE
            yield stated(
                f"{scheme.name}: keys of {pk:.2f} and {sk:.2f} kB; printed {printed}",
                abs(pk - printed[0]) < 0.1 and abs(sk - printed[1]) < 0.1,
                scheme,
                pk=pk,
                sk=sk,
            )
    for level, (digest, signature) in zip(LEVELS, RAINBOW_BITS, strict=True):
        scheme = find(f"rainbow-{level}-classic")
        bits, target = 8 * scheme.signature_bytes, 8 * scheme.packed(scheme.m)
        yield stated(f"level {level}: signatures of {bits:,} bits", bits == signature, bits=bits)
        yield stated(
            f"level {level}: a hash of {target} bits; printed {digest}",
            target == digest,
            target=target,
            digest=digest,
        )
    for role, oil in ((stated, (32, 36)), (corrected, (32, 48))):
        size = replace(find("rainbow-III-classic"), oil=oil).public_key_bytes / KILOBYTE
        printed_size = RAINBOW_KEYS["classic"][1][0]
        yield role(
            f"{(68, *oil)} has a public key of {size:.1f} kB; Table 2 has {printed_size}",
            abs(size - printed_size) < 0.1,
        )


def circulant_keys(lab: Lab) -> Observations:
    for name, ((o, v), plain_printed, printed) in CIRCULANT_KEYS.items():
        scheme, n = find(name), o + v
        plain = scheme.packed(o * (triangle(v) + o * v + n + 1) + n * (n + 1)) / KILOBYTE
        ours = scheme.secret_key_bytes / KILOBYTE
        yield stated(
            f"{name}: {ours:.1f} kB against {plain:.1f} saves {1 - ours / plain:.1%}; "
            f"Table 4 has {printed} and {plain_printed}",
            abs(1 - ours / plain - 0.45) < 0.02,
            ours=ours,
            plain=plain,
            printed=printed,
            plain_printed=plain_printed,
        )


def circulant_signatures(lab: Lab) -> Observations:
    for name, printed in CIRCULANT_SIGNATURES.items():
        scheme = find(name)
        bits, least = scheme.n * ceil(log2(scheme.q)), ceil(scheme.n * log2(scheme.q))
        yield stated(
            f"{name}: {scheme.n} elements take {bits} bits, and {least} packed at best; "
            f"Table 7 has {printed}",
            least <= printed <= bits,
            bits=bits,
            least=least,
            printed=printed,
        )


def _real_token(lab: Lab, victim: Victim, solver: str) -> Observations:
    scheme = victim.scheme
    token = victim.spec.sign_with(victim.key, victim.pk, b"", lab.rng, solver=solver).token
    parts = [token.vinegar, token.constants, *vars(token.factors).values()]
    if scheme.family == "rainbow":
        parts.append(token.matrix[scheme.oil[0] :])
    held = sum(len(part.list()) for part in parts)
    yield control(
        f"{scheme.name}: a signer's token holds {held:,} elements, as our formula says",
        held == token_elements(scheme),
        scheme,
        held=held,
    )
