"""What `oilproof bench` reports and refuses. No test here depends on a time that was measured."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from oilproof.bench import Result, operations, papers, ratios
from oilproof.bench.timing import Case, exported, measure
from oilproof.errors import OilproofError
from oilproof.native import Native, backends, library_path


def report(cli, *arguments):
    outcome = cli("bench", *arguments, "--seconds", "0", "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


@pytest.fixture
def peers(tmp_path):
    """Our own library has NIST's interface, so it can be a peer."""
    (tmp_path / "toy-uov.so").symlink_to(library_path())
    (tmp_path / "mqsign-lr-1.so").symlink_to(library_path())
    return tmp_path


def test_each_operation_is_reported(cli):
    results = report(cli, "UOV-r2-ip-pkc-skc", "--impl", "portable")["results"]
    assert {(r["scheme"], r["impl"]) for r in results} == {("uov-r2-Ip-pkc-skc", "portable")}
    assert {r["operation"] for r in results} >= {
        *("keygen", "sign", "verify", "offline", "online", "sign-bmi1", "online-bmi2"),
        *("sign-prepared", "verify-prepared", "verify-batch", "read-public-key"),
    }
    assert all(r["quartiles"][0] <= r["cycles"] <= r["quartiles"][1] for r in results)
    assert {r["token_bytes"] for r in results if r["operation"] == "online"} == {
        16 + 68 + 44 + 44 * 44
    }


def test_a_peer_for_each_set(cli, peers):
    found = report(cli, "--with", peers / "{scheme}.so", "--chart", peers / "chart.svg")
    theirs = [(r["scheme"], r["operation"]) for r in found["results"] if r["impl"] == "peer"]
    assert theirs == [("mqsign-lr-1", each) for each in ("keygen", "sign", "verify")]
    assert [(r["scheme"], r["operation"]) for r in found["ratios"]] == theirs
    assert "mqsign-lr-1" in (peers / "chart.svg").read_text()
    table = cli("bench", "toy-uov", "--with", peers / "toy-uov.so", "--seconds", "0").out
    assert "geometric mean" in table and "a token has 37 bytes" in table


def test_a_ratio_is_the_peers_cycles_over_ours():
    rows = [("avx2", "sign", 10), ("peer", "sign", 40), ("avx2", "online", 1)]
    rows += [("avx2", "verify", 7), ("peer", "verify", 7)]
    found = ratios.ratios([Result("set", *row, (0, 0), 1) for row in rows])
    assert [(each.operation, each.ratio) for each in found] == [("sign", 4), ("verify", 1)]
    assert ratios.mean(found) == 2


def test_a_call_that_fails_gives_no_figure():
    native = Native("toy-uov")
    verify = exported(native.library, "oilproof_verify")
    with pytest.raises(OilproofError, match="verify of toy-uov failed"):
        measure([Case("toy-uov", "avx2", "verify", verify, [(native.config(), 0)])], 0)


def test_the_papers_tables():
    runs = papers.experiments(seconds=0)
    first_of_each = {run.func: run for run in reversed(runs)}.values()
    figures = {(f.table, f.subject, f.quantity): f for run in first_of_each for f in run()}
    assert {table for table, _, _ in figures} == {
        *(f"SLK {number}" for number in range(2, 7)),
        *("MQ-Sign 6", "MQ-Sign 9", "Circulant 4"),
    }
    assert round(figures["SLK 6", "uov-slk-I", "sign over online"].paper) == 17
    assert ("SLK 4", "side 46", "bmi2") not in figures


def test_refusals(cli, peers):
    assert cli("bench", "--with", peers / "toy-uov.so").refused("name the one set")
    assert cli("bench", "--with", peers / "no" / "{scheme}.so").refused("no set has a library")
    assert cli("bench", "toy-uov", "--with", peers / "none.so").refused("no such file")
    assert cli("bench", "toy-uov", "--chart", peers / "c.svg").refused("needs --with")
    assert cli("bench", "toy-uov", "--papers").refused("--papers")
    assert cli("bench", "toy-uov", "--seconds", "nan").refused("--seconds")
    assert cli("bench", "toy-uov", "--impl", "sage").refused("unknown back end")


LAZY_PEER = """
#include <oilproof_nist.h>
#include <string.h>
#define OURS(name) oilproof_toy_uov_crypto_##name
enum { SIG = OILPROOF_TOY_UOV_CRYPTO_BYTES };
typedef unsigned char byte;
typedef unsigned long long count;
int crypto_sign_keypair(byte *pk, byte *sk) { return FAULT == 1 ? 0 : OURS(sign_keypair)(pk, sk); }
int crypto_sign(byte *sm, count *smlen, const byte *m, count mlen, const byte *sk) {
    const int status = OURS(sign)(sm, smlen, m, mlen, sk);
    if (FAULT == 2) memset(sm + mlen, 0, SIG);
    return status;
}
int crypto_sign_open(byte *m, count *mlen, const byte *sm, count smlen, const byte *pk) {
    if (FAULT != 3 || smlen < SIG) return OURS(sign_open)(m, mlen, sm, smlen, pk);
    memmove(m, sm, *mlen = smlen - SIG);
    return 0;
}
"""


def lazy_peer(folder, fault):
    (folder / "liboilproof.so.0").symlink_to(library_path())
    headers = [f"-I{library_path().resolve().parents[1] / name}" for name in ("build", "include")]
    command = ["cc", "-shared", "-fPIC", f"-DFAULT={fault}", *headers, "-xc", "-", "-xnone"]
    link = [library_path(), f"-Wl,-rpath,{folder}", "-o", folder / "lazy.so"]
    subprocess.run([*command, *link], input=LAZY_PEER.encode(), check=True)
    return folder / "lazy.so"


@pytest.mark.parametrize("fault", [1, 2, 3], ids=["keygen", "sign", "verify"])
def test_a_peer_that_skips_its_work_is_not_timed(cli, tmp_path, fault):
    outcome = cli("bench", "toy-uov", "--with", lazy_peer(tmp_path, fault), "--seconds", "0")
    assert outcome.refused("does not implement toy-uov") and not outcome.out


def test_a_build_of_ours_runs_the_back_end_that_we_run(cli, tmp_path):
    other = shutil.copy(library_path(), tmp_path / "older.so")
    found = operations.cases(operations.Workload(Native("toy-uov", "portable")), Path(other))
    theirs = [case for case in found if case.impl == "peer"]
    assert len(theirs) == 3
    assert {case.arguments[0][0].backend for case in theirs} == {
        Native("toy-uov", "portable").config().backend
    }
    if len(backends()) > 1:
        line = ("bench", "toy-uov", "--impl", "portable", "--with", lazy_peer(tmp_path, 0))
        assert cli(*line).refused("calls a build of ours")
