"""A damaged secret key signs nothing: a signature under it can give the sound key away."""

import pytest

from oilproof.drbg import Drbg
from oilproof.native import Native
from oilproof.native.binding import ffi, load
from oilproof.parameters import SEED_BYTES, find, schemes
from oilproof.secret_keys import CraftedKey, DamagedKey

SMALL = [scheme for scheme in schemes() if scheme.level <= 1 and scheme.name != "circulant-128"]
WHOLE = [scheme.name for scheme in SMALL if not scheme.seeded_secret_key]
SEEDED = [scheme.name for scheme in SMALL if scheme.seeded_secret_key]


def opened(name):
    native = Native(name)
    return native, *native.keygen(Drbg(bytes(48)))


def flipped(key, byte, bit=0):
    return key[:byte] + bytes([key[byte] ^ 1 << bit]) + key[byte + 1 :]


def refused_everywhere(native, sk):
    uses = [native.check_secret_key, native.prepare_secret_key, lambda sk: native.sign(sk, b"")]
    if native.token_bytes:
        uses += [native.pool, lambda sk: native.sign(sk, b"", precompute=True)]
    for use in uses:
        with pytest.raises(DamagedKey, match="damaged"):
            use(sk)


def central_map(scheme):
    start = SEED_BYTES + scheme.packed(scheme.map_elements)
    return range(
        start, min(start + scheme.packed(scheme.central_elements), scheme.secret_key_bytes)
    )


@pytest.mark.parametrize("scheme", schemes(), ids=lambda scheme: scheme.name)
def test_a_sound_key_passes_and_so_does_its_prepared_form(scheme):
    native, _, sk = opened(scheme)
    native.prepared().check_secret_key(native.prepare_secret_key(sk))


@pytest.mark.parametrize("name", [scheme.name for scheme in SMALL if scheme.status == "toy"])
def test_every_flipped_bit_of_a_toy_key_is_seen(name):
    native, _, sk = opened(name)
    for bit in range(8 * len(sk)):
        with pytest.raises(DamagedKey):
            native.check_secret_key(flipped(sk, *divmod(bit, 8)))


@pytest.mark.parametrize("name", WHOLE)
def test_a_flip_in_any_region_is_seen(name):
    native, _, sk = opened(name)
    central = central_map(native.scheme)
    end = central.start if native.scheme.variant == "circumzenithal" else len(sk)
    edges = {0, SEED_BYTES - 1, SEED_BYTES, central.start - 1, central.start, central.stop - 1}
    places = edges | {central.stop, end - 2, end - 1, *range(0, end, end // 7)}
    for byte in sorted(place for place in places if place < end):
        with pytest.raises(DamagedKey):
            native.check_secret_key(flipped(sk, byte, byte % 8))
    refused_everywhere(native, flipped(sk, end - 1))


@pytest.mark.parametrize("name", WHOLE + SEEDED)
def test_a_wiped_part_is_seen(name):
    native, _, sk = opened(name)
    refused_everywhere(native, bytes(SEED_BYTES) + sk[SEED_BYTES:])
    for wiped in (
        bytes(len(sk)),
        b"\xff" * len(sk),
        sk[:5] + b"\xde\xad\xbe\xef" * 4 + sk[21:],
        sk[:-16] + bytes(16),
    ):
        with pytest.raises(DamagedKey):
            native.check_secret_key(wiped)


@pytest.mark.parametrize("name", ["toy-uov", "toy-rainbow", "toy-mqsign-lr", "uov-slk-I"])
def test_the_c_checks_a_key_for_a_pool_and_for_preparing(name):
    (native, _, sk), lib = opened(name), load()
    pool, prepared = ffi.new("oilproof_pool **"), ffi.new("uint8_t[]", b"\1" * len(sk))
    damaged = flipped(sk, len(sk) // 2), len(sk)
    assert lib.oilproof_pool_new(pool, native.config(), 1, *damaged) == lib.OILPROOF_BAD_KEY
    assert (
        lib.oilproof_prepare_secret_key(native.config(), prepared, *damaged) == lib.OILPROOF_BAD_KEY
    )
    assert not pool[0] and not any(prepared)


@pytest.mark.parametrize("name", ["rainbow-I-circumzenithal", "rainbow-I-compressed"])
def test_what_rainbow_hides_from_the_check_the_public_key_shows(name):
    native, pk, sk = opened(name)
    place = 0 if native.scheme.seeded_secret_key else central_map(native.scheme).start
    messages = [bytes([k]) for k in range(8)]
    signed = [(message, native.sign(flipped(sk, place), message)) for message in messages]
    for (message, signature), valid in zip(signed, native.verify_many(pk, signed), strict=True):
        assert valid == (signature == native.sign(sk, message))
    assert not all(native.verify_many(pk, signed))


def test_a_key_is_checked_once_and_again_if_it_changes(monkeypatch):
    native, (_, _, sk) = Native("toy-uov"), opened("toy-uov")
    check, checked = native.check_secret_key, []
    monkeypatch.setattr(native, "check_secret_key", lambda sk: checked.append(1) or check(sk))
    changing = bytearray(sk)
    for key in (sk, sk, changing, memoryview(sk), changing):
        native.sign(key, b"", precompute=len(checked) > 0)
    assert len(checked) == 1
    changing[50] ^= 1
    for _ in range(2):
        with pytest.raises(DamagedKey):
            native.sign(changing, b"")


def test_a_crafted_key_signs_once_and_leaves_no_pass_behind():
    native, _, sk = opened("toy-uov")
    changed = flipped(sk, SEED_BYTES)
    assert len(native.sign(CraftedKey(changed), b"")) == find("toy-uov").signature_bytes
    refused_everywhere(native, changed)
