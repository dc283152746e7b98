"""`oilproof prove`, as a user runs it."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest

from oilproof import tools
from oilproof.backends import BACKENDS
from oilproof.proofs import runner
from oilproof.proofs.binary import loaded
from oilproof.proofs.binary.image import Image
from oilproof.proofs.contracts import contracts
from oilproof.proofs.report import OPERATIONS
from oilproof.proofs.saw import prover as saw_prover

ONE = ("--kernel", "add", "--backend", "avx2", "--jobs", 1)


def test_every_contract_and_operation_of_every_back_end_is_proved(cli, library, tmp_path):
    outcome = cli("prove", "TOY-rainbow", "--jobs", 2, "--json", "--junit", tmp_path / "out.xml")
    report, listed = json.loads(outcome.out), contracts(["toy-rainbow"])
    assert outcome.status == 0 and report["library"] == str(library)
    assert {result["status"] for result in report["results"]} == {"proved"}
    entries = report["results"]
    assert sorted((e["backend"], e["kernel"], *e["sizes"].items()) for e in entries) == sorted(
        [*((c.backend, c.kernel, *c.sizes) for c in listed), *product(BACKENDS, OPERATIONS)]
    )
    sign = next(r for r in entries if (r["backend"], r["kernel"]) == ("gfni", "sign"))
    assert {"oilproof_sign", "oilproof_retry", "oilproof_gfni_search"} <= set(sign["symbols"])
    assert sign["calls"] and set(sign["calls"]) <= {c.name for c in listed if c.backend == "gfni"}
    assert "declared: whether a linear system is solvable steers a branch" in sign["scope"]
    complete = next(r for r in entries if (r["backend"], r["kernel"]) == ("avx2", "complete"))
    assert {"oilproof_avx2_complete", "oilproof_avx2_search"} <= set(complete["symbols"])
    assert len(ElementTree.parse(tmp_path / "out.xml").findall(".//testcase")) == len(entries)


def test_a_library_with_one_changed_instruction_is_not_proved(cli, library, executed, tmp_path):
    image, data = Image(library), bytearray(library.read_bytes())
    (spread,) = [c for c in contracts(["toy-mqsign-lr"], ["avx2"]) if c.kernel == "spread"]
    # Not one that clears a register: what that then keeps depends on the program that calls it.
    xors = (i for i in map(image.decode, executed(spread)) if str(i).startswith("vpxor"))
    xor = next(i for i in xors if i.op1_register != i.op2_register)
    data[data.index(0xEF, xor.ip + 2, xor.next_ip)] = 0xEB  # vpor
    (path := tmp_path / "changed.so").write_bytes(data)
    vector = ("--backend", "avx2", "--backend", "gfni", "--kernel", "spread", "--kernel", "sign")
    outcome = cli("prove", "toy-mqsign-lr", "--library", path, "--jobs", 1, *vector)
    assert outcome.status == 1 and "NOT PROVED" in outcome.out
    assert "refuted: toy-mqsign-lr avx2 spread(" in outcome.out
    assert outcome.out.count("\n    avx2 complete of toy-mqsign-lr") == 1
    assert outcome.out.count("\n    avx2 sign of toy-mqsign-lr") == 1
    assert "unknown: toy-mqsign-lr avx2 complete" not in outcome.out
    assert "gfni" not in outcome.out.partition("refuted:")[2].partition("NOT PROVED")[0]


def test_shards_share_out_every_task_once():
    def names(shard):
        return [task.name for task in runner.prepare(["toy-uov", "toy-rainbow"], shard=shard).tasks]

    assert sorted(names((1, 2)) + names((2, 2))) == sorted(names((1, 1)))


def test_an_operation_brings_its_kernels_and_states_its_limits(cli):
    outcome = cli("prove", "toy-uov", "--kernel", "verify_many", "--backend", "avx2", "--jobs", 1)
    assert outcome.status == 0 and " contracts and 1 operation; left out" in outcome.out
    assert "covered: batches of 0, 1, 2, 3, 7, 70, 257 items only (verify_many)" in outcome.out


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda data: b"", "not an intact ELF"),
        (lambda data: b"text\r\n", "not an intact ELF"),
        (lambda data: data[:100_000], "not an intact ELF"),
        (lambda data: data[:18] + b"\xb7" + data[19:], "for x86-64"),
    ],
)
def test_a_file_that_is_no_library_is_refused(cli, library, tmp_path, damage, cause):
    (path := tmp_path / "damaged.so").write_bytes(damage(library.read_bytes()))
    assert cli("prove", "toy-uov", "--library", path).refused("damaged.so", cause)


def test_a_stripped_library_is_proved_and_a_foreign_one_refused(cli, library, assemble, tmp_path):
    subprocess.run(["strip", library, "-o", tmp_path / "stripped.so"], check=True)
    assert cli("prove", "toy-uov", *ONE, "--library", tmp_path / "stripped.so").status == 0
    assert cli("prove", "toy-uov", "--library", assemble("ret")).refused("none of the kernels")


def test_kernels_and_back_ends_are_chosen_and_the_rest_counted(cli):
    line = ("prove", "toy-uov", "--kernel", "ADD", "--kernel", "spread", "--backend", "gfni")
    report, listed = json.loads(cli(*line, "--json").out), contracts(["toy-uov"])
    chosen = [c for c in listed if c.backend == "gfni" and c.kernel in ("add", "spread")]
    assert sorted(r["kernel"] for r in report["results"]) == sorted(c.kernel for c in chosen)
    assert report["holds"] and {r["backend"] for r in report["results"]} == {"gfni"}
    assert cli(*line).out.splitlines()[-1] == (
        f"proved for all inputs: {len(chosen)} contracts; "
        f"left out: {len(listed) + len(BACKENDS) * len(OPERATIONS) - len(chosen)} "
        "of other kernels or back ends"
    )


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["toy-uov", "--shard", "9/9"], "in other shards"),
        (["toy-circulant", "--backend", "portable"], "not covered"),
        (["toy-uov", "--kernel", "derive_layers"], "nothing of toy-uov"),
        (["toy-uov", "toy-circulant", *ONE], "nothing of toy-circulant"),
        (["--kernel", "gf31_sign", "--backend", "gfni"], "nothing was proved"),
    ],
)
def test_a_run_that_proves_nothing_of_a_set_does_not_hold(cli, arguments, cause, tmp_path):
    outcome = cli("prove", *arguments, "--json", "--junit", tmp_path / "out.xml")
    assert outcome.refused(cause) and json.loads(outcome.out)["holds"] is False
    assert ElementTree.parse(tmp_path / "out.xml").find(".//error") is not None


def test_a_set_that_saw_does_not_cover_does_not_hold(cli, monkeypatch):
    monkeypatch.setattr(saw_prover, "version", lambda: "a SAW that never runs")
    done = cli("prove", "uov-r3-V-classic", "--prover", "saw", "--backend", "portable")
    assert done.refused("nothing of uov-r3-V")


def test_a_check_that_cannot_be_made_is_named(cli, monkeypatch):
    monkeypatch.setattr(loaded, "possible", lambda: False)
    assert "load" in cli("prove", "toy-uov", *ONE).out.rpartition("left out:")[2]


def test_a_library_older_than_its_sources_is_refused(cli, library, tmp_path, monkeypatch):
    root = tools.checkout()
    for name in ("impl", "spec", "src"):
        shutil.copytree(root / name, tmp_path / name, symlinks=True)
    monkeypatch.setenv("OILPROOF_TOOLS", str(tools.directory()))
    monkeypatch.setattr(tools, "checkout", lambda: tmp_path)
    assert cli("prove", "toy-uov", *ONE).status == 0
    source = tmp_path / "impl" / "kernels" / "eliminate.c"
    dates = source.stat().st_atime_ns, source.stat().st_mtime_ns
    source.write_text(source.read_text().replace("end - top", "end - top - 1"))
    os.utime(source, ns=dates)
    assert cli("prove", "toy-uov", *ONE).refused("stale", "make library")
    assert cli("prove", "toy-uov", *ONE, "--library", library).refused("stale")


def running_with(marker):
    """The names of the processes whose environment holds this text."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if marker.encode() in (process / "environ").read_bytes():
                found.append((process / "comm").read_text(errors="replace").strip())
    return found


@pytest.mark.parametrize(
    "ending, status, jobs",
    [("SIGINT", 130, 2), ("SIGTERM", 143, 2), ("SIGKILL", -9, 2), ("SIGTERM", 143, 1)],
)
def test_a_run_that_is_stopped_leaves_no_process_and_no_file(
    ending, status, jobs, tmp_path, eventually
):
    line = ["prove", "uov-r3-III-classic", "--jobs", str(jobs), "--junit", "out.xml"]
    line += ["--kernel", "derive", "--kernel", "complete"]
    run = subprocess.Popen(
        [sys.executable, "-m", "oilproof", *line],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert eventually(lambda: running_with(str(tmp_path)).count("cryptol") > 1, 120)
    os.killpg(run.pid, signal.Signals[ending])
    said = run.communicate(timeout=120)[0]
    assert run.returncode == status and b"Traceback" not in said
    assert eventually(lambda: not running_with(str(tmp_path)) and not os.listdir(tmp_path), 120)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["no-such-set"], "no-such-set"),
        (["toy-uov", "--shard", "3/2"], "I/N"),
        (["toy-uov", "--shard", "half"], "I/N"),
        (["toy-uov", "--prover", "z3"], "unknown prover"),
        (["toy-uov", "--kernel", "elimnate"], "eliminate"),
        (["toy-uov", "--backend", "neon"], "unknown back end"),
        (["toy-uov", "--library", "absent.so"], "absent.so"),
    ],
)
def test_bad_usage_is_refused(cli, arguments, cause):
    assert cli("prove", *arguments).refused(cause)
