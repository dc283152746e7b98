"""Each conditional jump of the scheme code is inverted. If an answer changes, a proof must fail."""

import ctypes
import faulthandler
import io
import multiprocessing
import shutil
import signal
import subprocess
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random

import pytest
from elftools.elf.elffile import ELFFile
from iced_x86 import Decoder, FlowControl

from oilproof import native
from oilproof.drbg import Drbg
from oilproof.native import Native
from oilproof.native.generate import identifier
from oilproof.proofs.binary import machine
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.whole.lemmas import Lemmas

TOYS = ["toy-uov", "toy-mqsign-lr", "toy-rainbow"]

# With the toys, these take each branch that depends on a set.
REAL = ["uov-r2-Ip-pkc-skc", "uov-r3-Is-pkc", "uov-slk-I", "mqsign-rr-1", "mqsign-rrm-1"]
REAL += ["rainbow-I-circumzenithal", "rainbow-I-compressed", "rainbow-III-classic"]


@cache
def jumps():
    """The place in the file of each jump's condition, with its description."""
    image, found = Image(native.library_path()), {}
    dwarf = ELFFile(io.BytesIO(image.path.read_bytes())).get_dwarf_info()
    for span in dwarf.get_aranges().entries:
        if dwarf.get_CU_at(span.info_offset).get_top_DIE().get_full_path().count("/schemes/"):
            code = image.mapping.memory[span.begin_addr :][: span.length]
            for each in Decoder(64, bytes(code), ip=span.begin_addr):
                if each.flow_control == FlowControl.CONDITIONAL_BRANCH:
                    found[each.ip + (each.len > 2)] = each.ip
    return sorted(found.items())


RANDOMBYTES = """int randombytes(unsigned char *out, unsigned long long length) {
    static unsigned state;
    while (length--) *out++ = (state = state * 69069 + 1) >> 24;
    return 0;
}"""


def nist_answer(lib, scheme):
    keypair, sign, unsign = (
        getattr(lib, f"{identifier(scheme)}_crypto_sign{end}") for end in ("_keypair", "", "_open")
    )
    sizes = (
        scheme.public_key_bytes,
        scheme.secret_key_bytes,
        33 + scheme.signature_bytes,
        33,
        8,
        8,
    )
    pk, sk, sm, m, smlen, mlen = outputs = list(map(ctypes.create_string_buffer, sizes))
    results = [keypair(pk, sk), sign(sm, smlen, bytes(range(33)), ctypes.c_uint64(33), sk)]
    results.append(unsign(m, mlen, sm, ctypes.c_uint64(len(sm)), pk))
    return repr(results).encode() + b"".join(map(bytes, outputs))


def answers(library, name):
    """Each operation before it runs, and then what it gives. Toys sign often enough to retry."""
    yield "keygen"
    scheme, rng = Native(name, library=library), Drbg(bytes(48))
    pk, sk = scheme.keygen(rng)
    yield pk + sk
    messages = [bytes([k]) * k for k in range(40 if name in TOYS else 2)]
    solvers = scheme.scheme.solvers
    yield "sign"
    signatures = [scheme.sign(sk, m, rng, solver) for solver in solvers for m in messages]
    yield b"".join(signatures) + scheme.sign(sk, io.BytesIO(b"a stream"), rng)
    signed = [*zip(messages, signatures, strict=False), (b"another", signatures[0])]
    yield "verify"
    yield bytes(scheme.verify(pk, *each) for each in signed)
    yield "verify_many"
    yield bytes(scheme.verify_many(pk, (signed + [(b"", b"short")]) * 2))
    for solver in solvers:
        yield "pool_fill pool_sign"
        with scheme.pool(sk, 3, rng, solver, background=False) as pool:
            pool.fill()
            spent = b"".join(map(pool.sign, messages))
        yield spent
    yield "keygen sign verify"
    yield nist_answer(ctypes.CDLL(str(library)), scheme.scheme)


def steps(library, sets):
    """The set, the operation and the digest of each answer, up to a crash, an error or a hang."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def run():
        sys.stderr = io.StringIO()
        faulthandler.disable()
        ctypes.CDLL(str(library.with_name("randombytes.so")), ctypes.RTLD_GLOBAL)
        for name in sets:
            signal.setitimer(signal.ITIMER_PROF, 2)
            for step in answers(library, name):
                writer.send((name, step if isinstance(step, str) else sha256(step).digest()))

    child = context.Process(target=run)
    child.start()
    writer.close()
    # A child that waits for a lock takes no processor time.
    with reader, pytest.raises(EOFError):
        found = []
        while reader.poll(20) or child.kill() is None:
            found.append(reader.recv())
    child.join()
    return found


def known(sets, folder):
    """The steps of a copy of the library, which no test has loaded without `randombytes`."""
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "randombytes.so"]
    subprocess.run(command, input=RANDOMBYTES, text=True, check=True)
    found = steps(Path(shutil.copy(native.library_path(), folder)), sets)
    assert found[-2] == (sets[-1], "keygen sign verify")
    return found


def has_its_tables(library):
    try:
        return all(map(Lemmas(Image(library)).chooses, native.BACKENDS))
    except Stop:
        return False


def changing_jumps(chosen, sets, refuses, folder):
    """How many of these jumps change an answer. Each of those must be refused."""
    library, due, changing = native.library_path(), known(sets, folder), 0
    for place, address in chosen:
        data, mutant = bytearray(library.read_bytes()), folder / f"{address}.so"
        data[place] ^= 1
        mutant.write_bytes(data)
        found = steps(mutant, sets) + [None]
        wrong = next((k for k, step in enumerate(due) if found[k] != step), None)
        if wrong is not None:
            # An overrun may crash only a later operation, so the earlier ones are suspects too.
            *earlier, last = due[: wrong + 1 : 2]
            suspects = ((name, each) for name, own in (last, *earlier) for each in own.split())
            refused = not has_its_tables(mutant) or any(refuses(mutant, *s) for s in suspects)
            assert refused, (last, Image(library).describe(address))
            changing += 1
        mutant.unlink()
    print(f"{changing} of {len(chosen)} jumps change an answer")
    return changing


@pytest.fixture
def refuses(whole, library):
    """A toy's endless loops are cut short, at a limit within which the right library is proved."""

    @cache
    def right(name, operation):
        return not whole(library, name, operation)

    def run(mutant, name, operation):
        with pytest.MonkeyPatch.context() as patch:
            if name in TOYS:
                patch.setattr(machine, "STEP_LIMIT", 200_000)
                assert right(name, operation)
            return bool(whole(mutant, name, operation))

    return run


def test_some_jumps_on_a_toy(refuses, tmp_path):
    assert changing_jumps(Random(1).sample(jumps(), 10), ("toy-uov",), refuses, tmp_path) >= 3


@pytest.mark.sweep
@pytest.mark.parametrize("share", range(8))
def test_every_jump(share, refuses, tmp_path):
    chosen = jumps()[share::8]
    assert changing_jumps(chosen, (*TOYS, *REAL), refuses, tmp_path) > len(chosen) / 3
