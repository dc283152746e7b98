"""keygen, sign, verify and kat, as a user runs them."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from oilproof import parameters

SEED = bytes(range(48)).hex()
SET = "uov-r3-Is-pkc"
KEYGEN = ("keygen", SET, "--pk", "pk", "--sk", "sk")
SIGN = ("sign", SET, "--sk", "sk", "--msg", "msg", "--sig", "sig")
VERIFY = ("verify", SET, "--pk", "pk", "--msg", "msg", "--sig", "sig")


def of(name, command):
    return (command[0], name, *command[2:])


def contents():
    return {name: Path(name).read_bytes() for name in os.listdir()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("msg").write_bytes(b"a message\r\n\xff")


@pytest.fixture
def signed(cli):
    for command in (KEYGEN, SIGN):
        outcome = cli(*command)
        assert (outcome.status, outcome.out, outcome.err) == (0, "", "")


@pytest.mark.parametrize("name", [s.name for s in parameters.schemes() if s.status == "toy"])
def test_sage_and_c_write_the_same_files(cli, name):
    written = []
    for impl in ("portable", "SAGE"):
        assert cli(*of(name, KEYGEN), "--seed", SEED, "--impl", impl, "--force").status == 0
        assert cli(*of(name, SIGN), "--seed", "ff" * 48, "--impl", impl).status == 0
        assert cli(*of(name, VERIFY), "--impl", impl).out == "valid\n"
        written.append(contents())
    assert written[0] == written[1]


@pytest.mark.parametrize("flags", [("--solver", "bmi1"), ("--solver", "BMI2", "--precompute")])
def test_every_way_of_signing_verifies(cli, signed, flags):
    assert cli(*SIGN, *flags).status == 0
    assert json.loads(cli(*VERIFY, "--json").out)["valid"] is True


@pytest.mark.parametrize("size", [0, 3_000_001])
def test_the_whole_message_is_signed(cli, signed, size):
    Path("msg").write_bytes(bytes(size))
    assert cli(*SIGN).status == cli(*VERIFY).status == 0
    Path("msg").write_bytes(bytes(size + 1))
    outcome = cli(*VERIFY)
    assert (outcome.status, outcome.out) == (1, "invalid\n")


@pytest.mark.parametrize("change", [lambda s: b"", lambda s: s[:-1], lambda s: s + b"\n"])
def test_a_signature_of_the_wrong_length_is_invalid(cli, signed, change):
    Path("sig").write_bytes(change(Path("sig").read_bytes()))
    outcome = cli(*VERIFY)
    assert outcome.status == 1 and "has 96 bytes" in outcome.out


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda s: s + b"\n", "not 97 (it ends in a newline"),
        (lambda s: s + b"\r\n", "not 98 (it ends in a newline"),
        (lambda s: s * 3, "not 288"),
        (lambda s: b"\xef\xbb\xbf" + s[:-1].replace(b"\r", b"r") + b".", "byte order mark"),
    ],
)
def test_the_size_found_and_its_cause_are_named(cli, signed, change, words):
    Path("sig").write_bytes(change(Path("sig").read_bytes()))
    outcome = cli(*VERIFY)
    assert outcome.status == 1 and words in outcome.out
    assert words in json.loads(cli(*VERIFY, "--json").out)["reason"]


def test_a_newline_after_a_key_is_named(cli, signed):
    for name, command in (("pk", VERIFY), ("sk", SIGN)):
        Path(name).write_bytes(Path(name).read_bytes() + b"\n")
        assert cli(*command).refused("ends in a newline")


def test_endless_input_is_not_read_to_its_end(cli, signed):
    assert cli(*VERIFY, "--sig", "/dev/zero").status == 1
    assert cli(*VERIFY, "--pk", "/dev/zero").refused("limit")


def test_a_key_of_the_wrong_size_names_the_set_it_would_fit(cli, signed):
    assert cli(*of("uov-r3-Ip-pkc", VERIFY)).refused("pk: a public key", SET)
    assert cli(*of("uov-r3-Ip-pkc", SIGN)).refused("sk: a secret key", SET)


def test_a_degenerate_key_is_an_error_and_writes_nothing(cli):
    Path("sk").write_bytes(bytes(parameters.find(SET).secret_key_bytes))
    assert cli(*SIGN).refused("degenerate")
    assert not Path("sig").exists()


def test_a_secret_key_is_private_and_overwritten_only_on_request(cli, signed):
    before = contents()
    assert cli(*KEYGEN).refused("sk exists", "--force")
    assert contents() == before
    assert cli(*KEYGEN, "--force").status == 0
    assert contents()["sk"] != before["sk"]
    assert Path("sk").stat().st_mode & 0o777 == 0o600


def test_a_secret_key_is_not_lost_to_a_slip_in_another_option(cli, signed):
    Path("older").write_bytes(Path("sk").read_bytes())
    before = contents()
    assert cli(*KEYGEN, "--pk", "older", "--sk", "new").refused("older exists", "--force")
    assert cli(*SIGN, "--sig", "older").refused("older exists")
    assert contents() == before
    assert cli(*KEYGEN, "--pk", "older", "--sk", "new", "--force").status == 0


def test_swapped_files_are_recognised(cli, signed):
    assert cli(*SIGN, "--sk", "pk").refused("the size of its public key")
    assert cli(*VERIFY, "--pk", "sk").refused("the size of its secret key")


def test_an_empty_file_is_not_a_secret_key(cli):
    Path("sk").touch()
    assert cli(*KEYGEN).status == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ((*KEYGEN, "--force", "--pk", "absent/pk"), "cannot write absent/pk"),
        ((*KEYGEN, "--force", "--sk", "absent/sk"), "cannot write absent/sk"),
        ((*KEYGEN, "--force", "--pk", "."), "directory"),
        ((*KEYGEN, "--force", "--pk", "./sk"), "same file"),
        ((*SIGN, "--sig", "sk"), "same file"),
        ((*SIGN, "--sig", "msg"), "same file"),
        ((*SIGN, "--msg", "absent"), "cannot read absent"),
        ((*SIGN, "--seed", "00"), "96 hexadecimal digits"),
        ((*SIGN, "--seed", "g" * 96), "not a hexadecimal digit"),
        ((*SIGN, "--solver", "cramer"), "bmi2"),
        ((*SIGN, "--impl", "neon"), "portable"),
        ((*SIGN, "--library", "msg"), "msg"),
        (of("circulant-80", (*SIGN, "--solver", "bmi1")), "polynomial"),
        ((*VERIFY, "--sig", "absent"), "cannot read absent"),
        (("kat", SET, "--count", "0"), "--count"),
    ],
)
def test_a_refusal_changes_no_file(cli, signed, command, cause):
    before = contents()
    assert cli(*command).refused(cause)
    assert contents() == before


def test_a_seed_may_be_typed_loosely_and_signing_with_one_warns(cli, signed):
    assert "reveal the secret key" in cli(*SIGN, "--seed", SEED).err
    first = contents()
    assert cli(*SIGN, "--seed", f" 0x{SEED[:48].upper()} {SEED[48:]}\r\n").status == 0
    assert contents() == first


@pytest.mark.parametrize("name", ["rainbow-I-classic", "circulant-80"])
def test_a_key_of_a_broken_set_comes_with_a_warning(cli, name):
    outcome = cli(*of(name, KEYGEN))
    assert outcome.status == 0 and f"{name} is broken" in outcome.err


def test_kat_prints_the_published_first_record(cli):
    header, record, end = cli("kat", "uov-r2-Ip-pkc-skc", "--count", 1).out.split("\n\n")
    assert (header, end) == ("# OV(256,112,44)-pkc-skc", "")
    # nistkat-sha256 of the UOV team's implementation.
    assert (
        hashlib.sha256(f"{record}\n".encode()).hexdigest()
        == "a8fde119b67a50134d0b71560ead36b6ce00909962d6f5532d4797959d9977b0"
    )


def test_kat_has_a_hundred_records_which_follow_the_seed(cli):
    usual = cli("kat", "toy-uov").out
    assert usual.count("count = ") == 100
    assert cli("kat", "toy-uov", "--seed", SEED).out == usual
    assert cli("kat", "toy-uov", "--seed", "ff" * 48).out != usual
