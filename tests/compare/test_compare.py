"""`oilproof compare` and its fixture, on libraries that are right and that are not."""

import re
from pathlib import Path

import pytest

from oilproof import native
from oilproof.equivalence import implementation, vinegar
from oilproof.equivalence.compare import STAGES, compare
from oilproof.vectors import check

ROOT = Path(__file__).parents[2]
SET = "uov-r3-Ip-classic"
TOYS = ["toy-uov", "toy-rainbow", "toy-mqsign-lr", "toy-circulant"]
FEW = "--examples", 10, "--signatures", 8


def stages(report):
    return {stage["name"]: stage for stage in report["stages"]}


def test_a_right_library_passes_every_stage(run, zoo):
    report = run(SET, zoo(SET), "--guard-pages", *FEW)
    assert report["findings"] == [] and report["seeded"]
    assert [name for name, stage in stages(report).items() if stage["ran"]] == list(STAGES)
    assert not Path("findings").exists()


@pytest.mark.parametrize("toy", TOYS)
def test_our_library_is_a_peer_under_the_prefix_of_the_set(run, toy):
    report = run(toy, native.library_path(), *FEW)
    assert report["findings"] == [] and report["seeded"]


def test_a_prefix_chooses_among_interfaces(run, cli):
    options = "--stage", "suite", "--prefix"
    assert run("toy-uov", native.library_path(), *options, "oilproof_toy_rainbow")["findings"]
    outcome = cli("compare", "toy-uov", "--with", native.library_path(), *options, "oilproof_")
    assert outcome.refused("--prefix")


@pytest.fixture
def unseeded(zoo, tmp_path):
    """A library that keeps its `randombytes` to itself. The bytes are the same on every run."""
    source = tmp_path / "own.c"
    source.write_text(
        "#include <stdlib.h>\n"
        '__attribute__((visibility("hidden")))\n'
        "int randombytes(char *out, size_t n) { while (n--) *out++ = rand(); return 0; }"
    )
    return zoo(SET, source)


def test_a_library_with_its_own_randomness_is_still_tested(run, unseeded, monkeypatch):
    report = run(SET, unseeded, *FEW)
    assert report["findings"] == [] and not report["seeded"]
    assert stages(report)["suite"]["skipped"] > 3
    monkeypatch.setenv("ZOO", "singular-unnoticed")
    assert run(SET, unseeded, "--stage", "suite")["findings"]


def test_the_audit_finds_what_no_verifier_can(run, cli, unseeded, monkeypatch):
    monkeypatch.setenv("ZOO", "vinegar-cached")
    [finding] = run(SET, unseeded, *FEW)["findings"]
    assert finding["stage"] == "audit" and "8 of 8 signatures share vinegar" in finding["summary"]
    pk, signatures = finding["files"]
    assert cli("audit", SET, "--pk", pk, "--sigs", signatures).status == 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("vinegar-short", "zeroed: 56 of the 74"),
        ("vinegar-doubled", "repeated from other places: 37 of the 74"),
        ("vinegar-7-bits", "stuck bits, at position 7: 74 of the 74"),
        ("vinegar-xorshift", "as from a linear generator"),
    ],
)
def test_weak_vinegar_is_a_finding(run, cli, unseeded, monkeypatch, fault, words):
    monkeypatch.setenv("ZOO", fault)
    [finding] = run(SET, unseeded, "--stage", "audit", "--signatures", 500)["findings"]
    assert words in finding["summary"] and "gives away the key" in finding["summary"]
    pk, signatures = finding["files"]
    assert cli("audit", SET, "--pk", pk, "--sigs", signatures).status == 1


def test_the_audit_says_what_it_lacks(run, unseeded, monkeypatch):
    monkeypatch.setattr(vinegar, "SIGNING_SECONDS", 0)
    audit = stages(run(SET, unseeded, "--stage", "audit"))["audit"]
    assert audit["ran"] == 64 and "1 of 6 tests" in audit["note"] and "4030" in audit["note"]


@pytest.mark.sweep
def test_by_default_the_audit_takes_what_its_tests_need(run, unseeded, monkeypatch):
    monkeypatch.setattr(vinegar, "SIGNING_SECONDS", 10**6)
    report = run(SET, unseeded, "--stage", "audit")
    assert not report["findings"] and stages(report)["audit"]["note"].count("6 of 6 tests")


def test_a_crash_is_a_finding_that_can_be_replayed(run, cli, zoo, monkeypatch):
    monkeypatch.setenv("ZOO", "short-input")
    report = run(SET, zoo(SET), "--stage", "suite", "--out", "kept")
    [finding] = report["findings"]
    assert "crashed with signal" in finding["summary"] and finding["flags"] == ["WrongLength"]
    [saved] = finding["files"]
    assert cli("vectors", "check", saved).status == 0
    assert stages(run(SET, zoo(SET), "--replay", saved))["suite"]["failed"] == finding["count"]
    monkeypatch.delenv("ZOO")
    assert run(SET, zoo(SET), "--replay", saved)["findings"] == []


class Wrapped:
    def __init__(self, scheme):
        self.right = implementation(scheme)
        self.scheme, self.keygen, self.sign = self.right.scheme, self.right.keygen, self.right.sign
        self.verify = self.right.verify


def test_a_failure_is_shrunk_and_saved(tmp_path):
    peer = Wrapped("toy-circulant")
    peer.sign = lambda sk, message, rng, **how: peer.right.sign(sk, message[:21], rng, **how)
    [[path]] = compare(peer, stages=["hypothesis"]).save(tmp_path)
    [test] = check.load(path)["testGroups"][0]["tests"]
    assert (test["msg"], test["seed"]) == ("00" * 22, "00" * 48)
    assert check.check(path, implementation).difference is None
    assert check.check(path, lambda _: peer).difference.field == "sig"


def test_the_exchange_finds_keys_that_do_not_belong_together():
    peer = Wrapped("toy-mqsign-lr")
    peer.keygen = lambda rng: (peer.right.keygen(rng)[0], peer.right.keygen(rng)[1])
    [finding] = compare(peer, stages=["exchange"]).findings
    assert "do not belong together" in finding.summary


def test_bad_arguments_are_refused(cli, zoo, tmp_path):
    def outcome(target, *options):
        return cli("compare", SET, "--with", target, *options)

    (tmp_path / "text.so").write_text("not a library")
    other = ROOT / "vectors" / "suite" / "toy-uov.verify.json"
    assert outcome("text.so").refused("not an ELF")
    assert outcome("./absent.so").refused("absent.so")
    assert outcome("").refused("empty")
    assert outcome("'open").refused("split")
    assert outcome("false").refused("status 1")
    assert outcome("true", "--guard-pages").refused("shared library")
    assert outcome("true", "--timeout", "nan").refused("timeout")
    assert outcome(zoo(SET), "--stage", "all").refused("unknown stage")
    assert outcome(zoo(SET), "--replay", other).refused("is for toy-uov")


def test_the_fixture_of_the_manual(zoo, tmp_path, capfd):
    page = (ROOT / "docs" / "compare.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.S)[1]
    (tmp_path / "libmine.so").symlink_to(zoo(SET))
    (tmp_path / "test_mine.py").write_text(
        example + "\n\ndef test_faulty(oilproof_compare, monkeypatch):\n"
        "    monkeypatch.setenv('ZOO', 'last-equation')\n"
        f"    oilproof_compare('{SET}', 'libmine.so', stages=['suite'])\n"
    )
    assert pytest.main(["-q", "--import-mode=importlib", str(tmp_path)]) == 1
    printed = capfd.readouterr().out
    assert "1 failed, 1 passed" in printed and "equation 44 alone is false" in printed
