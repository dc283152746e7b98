"""Peers that do part of the job, as commands, libraries and objects, and a stand-in for liboqs."""

import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from oilproof.equivalence import implementation
from oilproof.equivalence.compare import compare

ADAPTER = Path(__file__).parents[2] / "equivalence" / "adapters" / "verify_only.py"
FEW = "--examples", 5, "--signatures", 4


def ran(report):
    return {stage["name"] for stage in report["stages"] if stage["ran"]}


@pytest.fixture
def parts(over_ours):
    return lambda scheme, *flags: over_ours("parts.c", f'-DSET="{scheme}"', *flags)


def test_fifteen_lines_make_a_verifier_a_peer(cli):
    assert len(ADAPTER.read_text().splitlines()) <= 15
    outcome = cli("compare", "toy-uov", "--with", shlex.join([sys.executable, str(ADAPTER)]), *FEW)
    assert outcome.status == 0 and "own randomness" not in outcome.out
    assert "skipped: exchange: 3, as it makes no keys" in outcome.out
    assert "skipped: audit: 4, as it does not sign" in outcome.out


@pytest.mark.parametrize("given", ["[]", '"verify"', '["verify", "open"]', "[[]]"])
def test_other_operations_are_refused(cli, given):
    hello = f"""read line; echo '{{"protocol": 1, "operations": {given}}}'"""
    outcome = cli("compare", "toy-uov", "--with", shlex.join(["sh", "-c", hello]))
    assert outcome.refused('"operations" must list')


def flipped(data):
    return bytes([data[0] ^ 1]) + data[1:]


@pytest.mark.parametrize(
    ("operations", "stages"),
    [
        ("keygen", {"suite", "exchange", "hypothesis"}),
        ("sign", {"suite", "hypothesis", "audit"}),
        ("verify", {"suite", "hypothesis"}),
        ("keygen sign", {"suite", "exchange", "hypothesis", "audit"}),
        ("keygen verify", {"suite", "exchange", "hypothesis"}),
        ("sign verify", {"suite", "hypothesis", "audit"}),
    ],
)
def test_each_subset_gets_its_tests_and_can_fail_them(operations, stages):
    right = implementation("toy-uov")
    wrong = {
        "keygen": lambda rng: tuple(map(flipped, right.keygen(rng))),
        "sign": lambda *given, **how: flipped(right.sign(*given, **how)),
        "verify": lambda *given: not right.verify(*given),
    }
    methods = {name: getattr(right, name) for name in operations.split()}
    report = compare(SimpleNamespace(scheme=right.scheme, **methods), examples=5, signatures=4)
    assert not report.findings and {stage.name for stage in report.stages if stage.ran} == stages
    for name in methods:
        peer = SimpleNamespace(scheme=right.scheme, **methods | {name: wrong[name]})
        names = [n for each in compare(peer, stages=["suite"]).findings for n in each.failures]
        assert any("Accumulated" in each for each in names) and len(names) > 1


def test_a_library_that_only_verifies(run, parts, monkeypatch):
    library = parts("toy-uov", "-DVERIFY")
    report = run("toy-uov", library, *FEW)
    assert report["operations"] == ["verify"] and not report["findings"]
    assert ran(report) == {"suite", "hypothesis", "memory"}
    monkeypatch.setenv("ZOO", "trailing bytes")
    [finding] = run("toy-uov", library, *FEW)["findings"]
    assert (finding["outcome"], finding["flags"]) == ("accepted", ["WrongLength"])


def test_a_library_that_only_signs_with_its_own_randomness(run, cli, parts):
    library = parts("toy-uov", "-DSIGNATURE")
    report = run("toy-uov", library, *FEW)
    assert not report["seeded"] and not report["findings"]
    assert ran(report) == {"suite", "hypothesis", "audit", "memory"}
    assert cli("compare", "toy-uov", "--with", library, "--stage", "exchange").refused("no keys")
    assert cli("bench", "toy-uov", "--with", library).refused("keypair, sign and open")
    assert cli("compare", "toy-uov", "--with", parts("toy-uov")).refused("--prefix")


def test_liboqs_is_found_as_it_is_installed(run, cli, parts, tmp_path, monkeypatch):
    (lib := tmp_path / "a lib").mkdir()
    (lib / "liboqs.so").symlink_to(parts("uov-r2-Ip-pkc", '-DNAME="OV-Ip-pkc"'))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(lib))
    report = run("uov-r2-Ip-pkc", "liboqs.so", "--stage", "suite")
    assert report["seeded"] and not report["findings"] and len(report["operations"]) == 3
    for name, words in (
        ("uov-r3-Ip-pkc", "OV-Ip-pkc of this liboqs has the sizes of uov-r2-Ip-pkc"),
        ("uov-r2-V-classic", "has no OV-V"),
        ("mqsign-lr-1", "--prefix"),
    ):
        assert cli("compare", name, "--with", "liboqs.so").refused(words)


def test_a_fault_behind_liboqs_is_found(run, parts, monkeypatch):
    monkeypatch.setenv("ZOO", "trailing bytes")
    report = run("toy-uov", parts("toy-uov", '-DNAME="Toy"'), "--prefix", "Toy", *FEW)
    assert [each["outcome"] for each in report["findings"]] == ["accepted"]
    assert len(ran(report)) == 5
