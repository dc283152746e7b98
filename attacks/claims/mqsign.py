"""MQ-Sign's claims on its keys: binding a signature to one, and their likeness to random maps."""

from oilproof.attacks.claims.evidence import Observations, Share, control, stated
from oilproof.attacks.claims.lab import Lab
from oilproof.attacks.forgery import accepted
from oilproof.attacks.victim import Victim
from oilproof.spec import Specification, derive
from oilproof.spec.algebra import random_matrix, times, vector
from oilproof.spec.keys import unitriangular


def binding(lab: Lab) -> Observations:
    for own, variants in (("lr", ("lr",)), ("rr", ("rro", "rrm", "rr"))):
        victim = lab.victim(f"mqsign-{own}-1")
        field, v, o = victim.spec.field, victim.scheme.vinegar, victim.scheme.o
        corner = random_matrix(field, v, o)
        P, T_inverse = victim.spec.public_map(victim.pk), unitriangular(field, [v, o], [-corner])
        related = derive(P, corner)
        for variant in variants:
            spec = Specification(f"mqsign-{variant}-1")
            scheme, pk, other = spec.scheme, spec.public_key(P), spec.public_key(related)
            trace = spec.sign_with(victim.key, pk, b"", lab.rng)
            original = spec.join(trace.signature, trace.salt)
            moved = spec.join(times(T_inverse, trace.signature), trace.salt)
            yield control(
                f"{scheme.name}: the original is valid", accepted(scheme, pk, b"", original), scheme
            )
            moves, hashed = accepted(scheme, other, b"", moved), scheme.key_hash_bytes
            yield stated(
                f"{scheme.name}, {'with' if hashed else 'without'} the hash: the related key "
                f"{'accepts' if moves else 'rejects'} the moved signature",
                moves == (not hashed),
                scheme,
            )
            if hashed:
                copied = other[: -hashed - 1] + pk[-hashed - 1 :]
                yield control(
                    f"{scheme.name}: it accepts it once it stores the first key's hash",
                    accepted(scheme, copied, b"", moved),
                    scheme,
                )


def randomness(lab: Lab) -> Observations:
    for variant in ("rr", "lr"):
        victim = lab.victim(f"mqsign-{variant}-1")
        scheme = victim.scheme
        periods = [d for d in range(1, scheme.m) if scheme.vinegar % d == 0]
        share = Share.of(_keeps_period(victim, d) for d in periods for _ in lab.trials(3))
        yield stated(
            f"{scheme.name}: a periodic input has a periodic value in {share.count}; a random "
            f"map's chance is at most {scheme.q}^-{scheme.m - periods[-1]} each",
            not share.successes,
            scheme,
            share,
        )


def _keeps_period(victim: Victim, period: int) -> bool:
    scheme, field = victim.scheme, victim.spec.field
    pattern = random_matrix(field, 1, period).list()
    if not any(pattern):
        return _keeps_period(victim, period)
    z = vector(field, pattern * (scheme.vinegar // period) + [0] * scheme.o)
    value = victim.spec.public_map(victim.pk)(z)
    return bool(value[period:] == value[:-period])
