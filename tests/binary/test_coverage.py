"""All arithmetic of the back ends is under a contract, whichever compiler built it.

tests/equivalence/test_calls.py shows that the sizes in the contracts are those of the real calls.
"""

import shutil

import pytest
from elftools.elf.elffile import ELFFile
from iced_x86 import EncodingKind, OpKind

from oilproof.backends import BACKENDS
from oilproof.parameters import schemes
from oilproof.proofs import binary, runner
from oilproof.proofs.binary import wiring
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.values import Stop
from oilproof.proofs.contracts import contract, contracts
from oilproof.proofs.whole import vaes

TOYS = [scheme.name for scheme in schemes() if scheme.name.startswith("toy-")]


@pytest.fixture(scope="module")
def listed():
    return {c.symbol: c for c in contracts()}


@pytest.fixture(scope="module")
def code(library):
    """The instructions of each function, by its address."""
    image, functions = Image(library), {}
    with library.open("rb") as stream:
        for symbol in ELFFile(stream).get_section_by_name(".symtab").iter_symbols():
            if symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_value"]:
                at = start = symbol["st_value"]
                functions[start] = []
                while at < start + symbol["st_size"]:
                    functions[start].append(instruction := image.decode(at))
                    at = instruction.next_ip
    return image, functions


def test_each_function_of_a_back_end_has_a_contract(code, listed):
    image, functions = code
    names = {name for name, at in image.symbols.items() if at in functions}
    prefixes = tuple(f"oilproof_{backend}_" for backend in BACKENDS)
    assert {name for name in names if name.startswith(prefixes)} == set(listed)
    left_out = {(c.backend, c.field) for c in listed.values() if not binary.claims(c)}
    assert left_out == {("portable", "gf31")}


def test_vector_code_is_reached_only_through_a_contract(code, listed):
    image, functions = code
    keystream = (vaes.SCHEDULE, *map(vaes.keystream_symbol, (256, 512)))
    proved = {image.address(symbol) for symbol in (*listed, *keystream)}
    callers = {start: set() for start in functions}
    for start, instructions in functions.items():
        for each in instructions:
            if each.op0_kind == OpKind.NEAR_BRANCH64 and each.near_branch_target != start:
                callers.get(each.near_branch_target, set()).add(start)

    def covered(start):
        return start in proved or bool(callers[start]) and all(map(covered, callers[start]))

    vector = [
        s for s, own in functions.items() if any(i.encoding != EncodingKind.LEGACY for i in own)
    ]
    assert len(vector) > 10
    assert [image.function(start)[0] for start in vector if not covered(start)] == []


def test_the_function_that_runs_is_the_function_proved(library, build):
    claim = contract("factor", "avx2", {"side": 4, "lead": 0, "depth": 1}, "gf16")
    assert "factor" in wiring.members()
    wiring.check(Image(library), claim)
    swap = "#define oilproof_avx2_factor oilproof_avx2_invert\n#define OP_KERNEL_ENTRY"
    miswired = build(("kernels/table.c", "#define OP_KERNEL_ENTRY", swap))
    with pytest.raises(Stop, match="does not hold oilproof_avx2_factor"):
        wiring.check(Image(miswired), claim)


def unproved(names, library, **chosen):
    results = runner.prepare(names, library=library, **chosen).report().results
    assert results
    return [(r.scheme, r.backend, r.kernel, r.detail) for r in results if r.status != "proved"]


def test_a_build_by_clang_with_packed_relocations_is_proved(build):
    library = build(CC="clang-19", LDFLAGS="-Wl,-z,pack-relative-relocs")
    with library.open("rb") as stream:
        assert ELFFile(stream).get_section_by_name(".relr.dyn")
    assert unproved(["toy-uov"], library, kernels=["sign"], backends=["avx512"]) == []


FAMILIES = ["uov-r2-Ip-classic", "rainbow-I-classic", "mqsign-lr-1", "circulant-80"]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "compiler, flags, real",
    [
        *((compiler, "-O2", FAMILIES) for compiler in ("clang-14", "clang-19", "gcc-12", "gcc-14")),
        ("clang", "-O3", []),
        ("gcc", "-O3 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fcf-protection", []),
        ("gcc", "-O1 -fstack-clash-protection -fno-plt", []),
    ],
)
def test_other_builds_are_proved(compiler, flags, real, build):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    assert unproved(TOYS + real, build(CC=compiler, CFLAGS=flags)) == []
