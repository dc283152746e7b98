"""A kernel that may touch more stack than its contract allows is not proved."""

from dataclasses import replace

import pytest

from oilproof.parameters import BINARY_FIELDS, schemes
from oilproof.proofs.contracts import calls, contract

ADD = contract("add", "avx2", {"width": 16}, "gf256")
SUM = "vmovdqu xmm0, [rsi]; vpxor xmm0, xmm0, [rdx]; vmovdqu [rsi], xmm0"
REALIGN = "push rbp; mov rbp, rsp; sub rsp, 64; and rsp, -{}"

# Each body, and the bytes that it may touch besides its return address and the red zone.
BODIES = {
    "": 0,
    "sub rsp, 1000; add rsp, 1000": 1000,
    "call 1f; jmp 2f; 1: push rax; pop rax; ret; 2:": 16,
    "push rsi; mov rdi, rsi; push rdx; push rdx; xor edx, edx; call memset@PLT"
    "; pop rdx; pop rdx; pop rsi": 32,
    f"{REALIGN.format(32)}; sub rsp, 96; leave": 72 + 31 + 96,
    f"{REALIGN.format(32)}; {REALIGN.format(64)}; push rax; leave; leave": 144 + 31 + 63 + 8,
}


@pytest.mark.parametrize("body", BODIES)
def test_the_bound_is_held_to_the_byte(body, assemble, prove):
    head = f".globl {ADD.symbol}; .type {ADD.symbol}, @function; {ADD.symbol}:"
    library, need = assemble(f"{head}\n{body}\n{SUM}\nret"), 8 + 128 + BODIES[body]
    assert prove(library, replace(ADD, stack=need)).status == "proved"
    verdict = prove(library, replace(ADD, stack=need - 1))
    assert verdict.status == "unknown" and f"may touch {need} bytes of stack" in verdict.detail


def test_the_frame_of_a_lemma_counts_for_its_callers(library, build, prove):
    online = contract("online", "avx2", (1, 6, 4, 0, 0, 0, 0))
    room = "volatile uint8_t room[8192];\nroom[0] = 0, (void)room[0];\nconst size_t width ="
    deep = build(("avx2/runs.c", "const size_t width =", room))
    assert prove(library, online).status == prove(deep, ADD).status == "proved"
    assert "bytes of stack, but" in prove(deep, online).detail


def test_each_call_of_the_scheme_code_has_a_bound_that_fits_the_stack():
    binary = [scheme for scheme in schemes() if scheme.field in BINARY_FIELDS]
    bounds = {call.stack for scheme in binary for call in calls(scheme, ["avx2"])}
    assert 0 < min(bounds) <= max(bounds) <= 96 << 10
