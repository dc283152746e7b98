"""The one rule for outputs, in every command that writes: no file of the user's is lost."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof.native import library_path

SET = "toy-uov"
SEED = "5e" * 48
PROGRAM = (sys.executable, "-m", "oilproof")
KEYGEN = ("keygen", SET, "--pk", "pk", "--sk", "sk")
SIGN = ("sign", SET, "--sk", "sk", "--msg", "msg")
WRITERS = {
    "sign": (*SIGN, "--sig"),
    "audit": ("audit", SET, "--pk", "loot/pk", "--sigs", "sigs", "--forge", "msg", "--sig"),
    "explain": ("explain", SET, "--html"),
    "prove": ("prove", SET, "--kernel", "add", "--backend", "avx2", "--jobs", "1", "--junit"),
    "bench": ("bench", SET, "--with", library_path(), "--seconds", "0", "--chart"),
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("msg").write_text("a message")
    assert cli(*KEYGEN, "--seed", SEED).status == 0


@pytest.fixture(params=WRITERS)
def writer(request, cli):
    """A command line that lacks only the name of its output."""
    if request.param == "audit":
        cli("attack", "reuse", SET, "--out", "loot", "--signatures", 4, "--seed", SEED)
        records = json.loads(Path("loot/transcript").read_text())["records"]
        Path("sigs").write_text("\n".join(record["signature"] for record in records))
    return WRITERS[request.param]


def test_only_an_earlier_output_is_replaced_without_force(cli, writer):
    assert cli("keygen", "uov-r3-Ip-pkc-skc", "--pk", "other.pub", "--sk", "seed").status == 0
    Path("note").write_text("as long as a sig, 21\n")
    Path("link").symlink_to("seed")
    before = contents()
    for name in ("seed", "other.pub", "note", "link"):
        assert cli(*writer, name).refused(f"{name} exists", "--force")
    assert contents() == before
    for _ in range(2):
        assert cli(*writer, "out").status < 2 and Path("out").stat().st_size
    assert cli(*writer, "note", "--force").status < 2
    assert Path("note").read_bytes() != before[Path("note")]


def test_standard_output_serves_one_argument(cli, writer):
    assert cli(*writer, "-", "--json").refused("standard output")
    assert not Path("-").exists()


def test_swapped_arguments_lose_no_document(cli):
    assert cli(*SIGN, "--sig", "sig").status == 0
    before = contents()
    assert cli("sign", SET, "--sk", "sk", "--msg", "sig", "--sig", "msg").refused("msg exists")
    assert cli("keygen", SET, "--pk", "pk", "--sk", "new").refused("pk exists")
    assert contents() == before


def test_vectors_replace_only_vectors(cli):
    line = ("vectors", "make", SET, "--out", "mine")
    assert cli(*line).status == cli(*line).status == 0
    Path("mine/toy-uov.rsp").write_bytes(Path("sk").read_bytes())
    before = contents()
    assert cli(*line).refused("toy-uov.rsp exists") and contents() == before


def run(*arguments, **options):
    return subprocess.run([*PROGRAM, *arguments], capture_output=True, **options)


def test_streams_carry_keys_messages_and_signatures():
    made = run("keygen", SET, "--pk", "new", "--sk", "-", "--seed", SEED)
    assert made.stdout == Path("sk").read_bytes()
    signature = run(*SIGN, "--msg", "-", "--sig", "-", input=b"a message").stdout
    verify = ("verify", SET, "--pk", "pk", "--msg", "msg", "--sig", "-")
    assert run(*verify, input=signature).stdout == b"valid\n"
    twice = run(*verify, "--msg", "/dev/stdin", input=signature)
    assert twice.returncode == 2 and b"standard input" in twice.stderr


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "caught"])
def test_json_never_lands_on_a_key(name):
    with open("caught", "wb") as caught:
        line = [*PROGRAM, "keygen", SET, "--pk", "new", "--sk", name, "--json"]
        assert subprocess.run(line, stdout=caught).returncode == 2
    assert not Path("caught").read_bytes() and not Path("new").exists()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_keygen_that_is_ended_leaves_no_draft(ending):
    """It is ended when the secret key is on the disk, and does not yet have its name."""
    script = (
        "import os, sys; from oilproof.cli.main import main\n"
        f"os.fsync = lambda _: os.kill(os.getpid(), {int(ending)})\n"
        "sys.exit(main(['keygen', 'toy-uov', '--pk', 'new.pub', '--sk', 'new']))"
    )
    before = sorted(os.listdir())
    assert subprocess.run([sys.executable, "-c", script]).returncode in (128 + ending, -ending)
    assert sorted(os.listdir()) == before
