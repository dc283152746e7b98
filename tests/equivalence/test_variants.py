"""Cryptol and Sage agree on every kind of real set, shrunk to toy sizes, in every way to sign."""

from dataclasses import replace

import pytest

from oilproof.drbg import Drbg
from oilproof.equivalence import implementation
from oilproof.parameters import find, schemes

REAL = [s for s in schemes() if s.status != "toy" and s.family != "circulant"]


def shrunk(scheme):
    """Its format, variant, field and hash, with layers that every solver takes."""
    return replace(scheme, vinegar=6, oil=(4,) * len(scheme.oil))


def kinds(*keys):
    """The first real set with each combination of these attributes."""
    found = {}
    for scheme in REAL:
        found.setdefault(
            (scheme.format, len(scheme.oil), *(getattr(scheme, k) for k in keys)), scheme
        )
    return list(found.values())


def agree(scheme, ways):
    cryptol, sage = (implementation(scheme, name) for name in ("cryptol", "sage"))
    seed, message = bytes(range(48)), b"a message"
    pk, sk = cryptol.keygen(Drbg(seed))
    assert (pk, sk) == sage.keygen(Drbg(seed))
    for way in ways:
        signature = cryptol.sign(sk, message, Drbg(seed), *way)
        assert signature == sage.sign(sk, message, Drbg(seed), *way), way
    assert cryptol.verify(pk, message, signature)
    assert not cryptol.verify(pk, b"another message", signature)


@pytest.mark.parametrize(
    "name", ["uov-r2-Ip-pkc-skc", "uov-slk-I", "rainbow-I-circumzenithal", "mqsign-rr-1"]
)
def test_one_way_in_variants_that_have_no_toy_set(name):
    agree(shrunk(find(name)), [("bmi1", True)])


@pytest.mark.sweep
@pytest.mark.parametrize("real", kinds("variant"), ids=lambda scheme: scheme.name)
def test_every_variant(real):
    scheme = shrunk(real)
    assert len(scheme.solvers) == 3
    agree(scheme, [(solver, ahead) for solver in scheme.solvers for ahead in (False, True)])


@pytest.mark.sweep
@pytest.mark.parametrize(
    "real",
    [s for s in kinds("field", "hash", "salt_bytes") if s not in kinds("variant")],
    ids=lambda scheme: scheme.name,
)
def test_every_other_field_and_hash(real):
    agree(shrunk(real), [("gauss", False), ("bmi1", True)])


@pytest.mark.sweep
@pytest.mark.parametrize("real", [s for s in kinds("field") if s.q == 256], ids=lambda s: s.name)
def test_odd_sizes(real):
    oil = (2,) if real.format == "mqsign" else (3, 1)[: len(real.oil)]
    agree(replace(real, vinegar=5, oil=oil), [("gauss", False), ("gauss", True)])
