"""`sign` writes no signature that would give the key away."""

from pathlib import Path

import pytest

from oilproof.parameters import find

SEED, OTHER = "5e" * 48, "07" * 48
FILES = ("--sk", "sk", "--msg", "msg", "--sig", "sig")
FORMS = [
    *("uov-r3-Ip-classic", "uov-r3-Ip-pkc", "uov-r3-Ip-pkc-skc", "uov-slk-I", "mqsign-rr-1"),
    *("rainbow-I-classic", "rainbow-I-circumzenithal", "rainbow-I-compressed", "toy-circulant"),
]


@pytest.fixture
def keygen(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("msg").write_bytes(b"text")

    def run(name):
        assert cli("keygen", name, "--pk", "pk", "--sk", "sk", "--seed", SEED).status == 0
        return Path("sk").read_bytes()

    return run


def phases(name):
    return [()] if find(name).family == "circulant" else [(), ("--precompute",)]


@pytest.mark.parametrize("name", FORMS)
def test_the_seed_that_made_the_key(cli, keygen, name):
    keygen(name)
    for phase in phases(name):
        outcome = cli("sign", name, *FILES, *phase, "--seed", "0x" + SEED.upper())
        assert outcome.refused("this seed made the key") and not Path("sig").exists()
    assert cli("sign", name, *FILES, "--seed", OTHER).status == 0


@pytest.mark.parametrize(
    ("name", "impl"), [*((name, "portable") for name in FORMS), ("toy-uov", "sage")]
)
def test_a_damaged_key(cli, keygen, name, impl):
    sk = keygen(name)
    damaged = [bytes(32) + sk[32:]]
    if not find(name).seeded_secret_key:
        damaged.append(sk[:40] + bytes([sk[40] ^ 4]) + sk[41:])
    for key, phase in zip(damaged, reversed(phases(name) * 2), strict=False):
        Path("sk").write_bytes(key)
        assert cli("sign", name, *FILES, *phase, "--impl", impl).refused("sk:", "damaged")
        assert not Path("sig").exists()
