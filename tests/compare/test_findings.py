"""One fault hides no other: how failures are grouped, saved, listed as known and interrupted."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from oilproof.equivalence import implementation
from oilproof.equivalence.compare import compare
from oilproof.equivalence.findings import Known
from oilproof.equivalence.report import Report
from oilproof.errors import Unsupported
from oilproof.vectors import check
from oilproof.vectors.interface import Hang

ADAPTER = Path(__file__).parents[2] / "equivalence" / "adapters" / "verify_only.py"
LONGER = [
    "accepted: WrongLength: one zero byte too long",
    "accepted: WrongLength: 64 bytes too long",
]


def verifier(*statements):
    """The adapter for a verifier, with these statements before each verdict."""
    *head, verdict = ADAPTER.read_text().splitlines()
    Path("peer.py").write_text("\n".join([*head, *(f"    {s}" for s in statements), verdict]))
    return shlex.join([sys.executable, "peer.py"])


@pytest.fixture
def sloppy():
    return verifier("sig = sig[:21]", "if len(sig) < 2: raise IndexError(f'only {len(sig)} bytes')")


def toy(**methods):
    right = implementation("toy-uov")
    given = {name: getattr(right, name) for name in ("scheme", "keygen", "sign", "verify")}
    changed = {
        name: lambda *arguments, method=method, **how: method(right, *arguments)
        for name, method in methods.items()
    }
    return SimpleNamespace(**given | changed)


def test_an_error_does_not_hide_an_acceptance(run, cli, sloppy):
    accepted, crashed = run("toy-uov", sloppy, "--stage", "suite")["findings"]
    assert (accepted["outcome"], accepted["names"]) == ("accepted", LONGER)
    assert crashed["count"] == 2 and "IndexError: only 0 bytes" in crashed["summary"]
    assert crashed["said"].startswith("Traceback")
    for finding in (accepted, crashed):
        [again] = run("toy-uov", sloppy, "--replay", *finding["files"])["findings"]
        assert again["names"] == finding["names"]
        assert cli("vectors", "check", *finding["files"]).status == 0


def test_known_failures_keep_the_run_green_until_there_is_a_new_one(cli, sloppy):
    command = "compare", "toy-uov", "--with", sloppy, "--stage", "suite", "--known", "known"
    lines = ["# ours", "crashed: *", f"  {LONGER[0].upper()}  # mend it", "hung: Basic: gone"]
    Path("known").write_text("\r\n".join(lines), "utf-16")
    outcome = cli(*command)
    assert outcome.status == 1 and outcome.err == f"oilproof: found: {LONGER[1]}\n"
    assert f"known: {LONGER[0]}\n" in outcome.out and "not seen: hung: Basic: gone" in outcome.out
    Path("known").write_text("\n".join([*lines, LONGER[1]]))
    outcome = cli(*command)
    assert outcome.status == 0 and outcome.out.endswith("toy-uov: no new findings\n")
    for line in ("*", "WrongLength: no bytes"):
        Path("known").write_text(f"crashed: *\n{line}")
        assert cli(*command).refused("known: line 2")


def test_the_printed_names_are_a_list_of_known_failures():
    peer = toy(verify=lambda *_: False)
    findings = compare(peer, examples=20, signatures=4).findings
    lines = [line for finding in findings for line in finding.lines([])[1:]]
    Path("known").write_text("\n".join(lines))
    report = Report("toy-uov", Known(Path("known")))
    assert not compare(peer, examples=20, signatures=4, report=report).findings and report.known


def test_errors_on_every_forgery_do_not_end_the_run():
    def verify(right, pk, message, signature):
        if not right.verify(pk, message, signature[:21]):
            raise ValueError(f"a bad signature of {len(message)} bytes")
        return True

    accepted, error = compare(toy(verify=verify), examples=30, signatures=4).findings
    assert [*accepted.failures][:2] == LONGER and len(error.failures) > 10
    assert "ValueError('a bad signature of 3 bytes')" in error.summary


def test_hypothesis_goes_on_after_a_failure():
    peer = toy(
        sign=lambda right, sk, message, rng: right.sign(sk, message[:21], rng),
        verify=lambda *_: True,
    )
    report = compare(peer, stages=["hypothesis"])
    assert [finding.first.outcome for finding in report.findings][-2:] == ["accepted", "differs"]


def hanging(right, pk, message, signature):
    if not right.verify(pk, message, signature):
        raise Hang("the peer hung")
    return True


def test_a_hang_costs_the_tests_like_it_and_three_end_the_run():
    def verify(right, pk, message, signature):
        return hanging(right, pk, message, signature) if len(signature) != 21 else True

    report = compare(toy(verify=verify), stages=["suite"])
    assert report.complete and {f.first.outcome for f in report.findings} == {"accepted", "hung"}
    assert report.stages[0].reasons["a test with the same flags hung"] == 6
    report = compare(toy(verify=hanging))
    assert len(report.findings) == 3 and not report.complete
    Path("known").write_text("hung: *")
    with pytest.raises(Unsupported, match="keeps hanging"):
        compare(toy(verify=hanging), report=Report("toy-uov", Known(Path("known"))))


@pytest.mark.parametrize("stage", ["exchange", "audit"])
def test_a_failure_outside_the_suite_is_saved_as_a_vector(stage, tmp_path):
    def sign(right, sk, message, rng):
        if message != b"oilproof":
            raise MemoryError
        return right.sign(sk, message, rng)

    [[path, *_]] = compare(toy(sign=sign), stages=[stage]).save(tmp_path)
    assert check.check(path, implementation).difference is None
    [finding] = compare(toy(sign=sign), stages=["suite", "exchange"], vectors=[path]).findings
    assert "MemoryError" in finding.summary
    assert not compare(toy(), stages=["suite", "exchange"], vectors=[path]).findings


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_what_was_found(number):
    stop = f"import os, time; os.kill(int(os.environ['HARNESS']), {number:d}); time.sleep(600)"
    peer = verifier(f"if len(sig) > 22: {stop}", "sig = sig[:21]")
    command = [sys.executable, "-m", "oilproof", "compare", "toy-uov", "--with", peer, "--json"]
    done = subprocess.run(
        ["sh", "-c", f"HARNESS=$$ exec {shlex.join(command)}"],
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    report = json.loads(done.stdout)
    assert done.returncode == 128 + number and not report["complete"]
    [finding] = report["findings"]
    assert finding["names"] == LONGER[:1] and Path(finding["files"][0]).exists()
    assert [stage["note"] for stage in report["stages"][:2]] == ["stopped early", "not run"]
