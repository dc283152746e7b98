"""Small programs that all compute `add`: the safe ones are proved, and each fault is named."""

import pytest

from oilproof.proofs.contracts import contract

ADD = contract("add", "avx2", {"width": 16}, "gf256")
SUM = "vmovdqu xmm0, [rsi]; vpxor xmm0, xmm0, [rdx]; vmovdqu [rsi], xmm0"
FROM_STACK = "vmovdqu xmm0, [rsi]; vpxor xmm0, xmm0, [rsp]; vmovdqu [rsi], xmm0"

SAFE = {
    "plain": SUM,
    "loop": """mov rcx, [rdi]; add rcx, rdx
        1: mov al, [rdx]; xor [rsi], al; inc rsi; inc rdx; cmp rdx, rcx; jb 1b""",
    "distance": """sub rdx, rsi; lea rcx, [rsi + 16]
        1: mov rax, [rsi + rdx]; xor [rsi], rax; add rsi, 8; cmp rsi, rcx; jne 1b""",
    "realigned": f"""push rbp; mov rbp, rsp; and rsp, -32; sub rsp, 32
        vmovdqu xmm1, [rdx]; vmovdqa [rsp], ymm1; {FROM_STACK}; leave""",
    "string": f"""sub rsp, 24; mov r8, rsi; mov rdi, rsp; mov rsi, rdx; mov ecx, 2; rep movsq
        mov rsi, r8; {FROM_STACK}; add rsp, 24""",
    "libc": f"""push rbx; sub rsp, 16; mov rbx, rsi; mov rdi, rsp; mov rsi, rdx; mov edx, 16
        call memcpy@PLT; mov rsi, rbx; {FROM_STACK}; add rsp, 16; pop rbx""",
    "canary": f"mov rax, fs:[0x28]; push rax; {SUM}; pop rax; sub rax, fs:[0x28]; je 1f; ud2; 1:",
    "tests for NULL": f"test rsi, rsi; jz 1f; cmp rdx, 0; jbe 1f; {SUM}; 1:",
    "flips known low bits twice": f"mov rax, rsi; and rax, -8; xor rsi, 7; xor rsi, 7; {SUM}",
    "prefetch past the end": f"prefetcht0 [rdx + 4096]; {SUM}",
    "rounds its target down": """mov rax, rsi; and rax, -8; sub rax, rsi; add rax, 8
        xor ecx, ecx; 1: mov r8b, [rdx + rcx]; xor [rsi + rcx], r8b; inc rcx; cmp rcx, rax; jb 1b
        2: mov r8b, [rdx + rcx]; xor [rsi + rcx], r8b; inc rcx; cmp rcx, 16; jb 2b""",
    "an import through a register": f"""push rbx; sub rsp, 16; mov rbx, rsi; mov rdi, rsp
        mov rsi, rdx; mov edx, 16; mov rax, [rip + memcpy@GOTPCREL]; call rax
        mov rsi, rbx; {FROM_STACK}; add rsp, 16; pop rbx""",
    "a mask from a borrow is one from a comparison": f"""movzx eax, byte ptr [rdx]; dec eax
        cmp byte ptr [rdx], 0; sete cl; neg cl; xor cl, ah; xor [rsi], cl; {SUM}""",
    "adds and takes away": f"{SUM}; add byte ptr [rsi], 9; sub byte ptr [rsi], 9",
    "a mask from the carry": f"""mov cl, [rdx]; neg cl; sbb eax, eax; and al, [rdx]
        xor al, [rdx]; xor [rsi], al; {SUM}""",
}

FAULTY = {
    "a condition depends on data": f"test byte ptr [rdx], 1; je 1f; 1: {SUM}",
    "on data, or on where a buffer lies, in `jb": f"cmp byte ptr [rdx], 9; jb 1f; 1: {SUM}",
    "on data, or on where a buffer lies, in `setl": f"mov al, [rdx]; shl al, 2; setl al; {SUM}",
    "an address depends on data, in `mov": "movzx eax, byte ptr [rdx]; add rax, rsi; mov al, [rax]",
    "the carry is not known": f"mov eax, [rdx]; shl eax, 1; adc ecx, ecx; {SUM}",
    "byte 4 of `out` is not shown": f"{SUM}; cmp byte ptr [rdx], 77; sete al; xor [rsi + 4], al",
    "byte 5 of `out` is not shown": f"{SUM}; add byte ptr [rsi + 5], 1; sbb byte ptr [rsi + 5], 1",
    "byte 6 of `out` is not shown": f"{SUM}; cmp rsi, [rdx]; setb al; xor [rsi + 6], al",
    "an address depends on data": f"movzx eax, byte ptr [rdx]; prefetcht0 [rsi + rax]; {SUM}",
    "arithmetic on data": f"mov eax, [rdx]; imul eax, eax; {SUM}",
    "outside `in`: 32 bytes at offset 0": f"vmovdqu ymm1, [rdx]; {SUM}",
    "outside `out`: 1 bytes at offset -1": f"mov al, [rsi - 1]; {SUM}",
    "outside every buffer": f"xor eax, eax; mov al, [rax]; {SUM}",
    "a write to `in`": f"mov al, [rdx]; mov [rdx], al; {SUM}",
    "need not be aligned": f"vmovdqa xmm1, [rdx]; {SUM}",
    "`in` that need not be aligned to 16": f"pxor xmm1, [rdx]; {SUM}",
    "where a buffer lies, in `jne": f"test sil, 1; jne 1f; {SUM}; 1:",
    "where a buffer lies, in `jb": f"cmp rsi, rdx; jb 1f; {SUM}; 1:",
    "outside the stack: 8 bytes": f"mov [rsp - 136], rax; {SUM}",
    "outside the stack: 1 bytes": f"mov byte ptr [rsp + 8], 0; {SUM}",
    "outside the stack: 4 bytes": "push rbp; mov rbp, rsp; and rsp, -32; mov [rbp - 4], eax",
    "restore its caller's registers": f"xor ebx, ebx; {SUM}",
    "no model, in `aesenc xmm1,xmm2` at oilproof_avx2_add+0x0": f"aesenc xmm1, xmm2; {SUM}",
    "no model, in `vpconflictd": f"vpconflictd zmm1, zmm2; {SUM}",
    "AVX512VL, which avx2 may not assume": f"vpxord xmm1, xmm2, xmm3; {SUM}",
    "it calls itself": f"1: jmp 1b; {SUM}",
    "a call of getpid": "push rax; call getpid@PLT; pop rax",
    "memcpy between bytes that overlap": "lea rdi, [rsi + 1]; mov edx, 8; jmp memcpy@PLT",
    "byte 0 of `out` is not shown": f"{SUM}; mov al, [rsp - 8]; xor [rsi], al",
    "byte 1 of `out` is not shown": f"{SUM}; xor [rsi + 1], r9b",
    "byte 2 of `out` is not shown": f"{SUM}; mov al, [rip + zero]; xor [rsi + 2], al",
    "byte 3 of `out` is not shown": f"""{SUM}; push rsi; mov byte ptr [rsp - 24], 0
        mov rdi, rsi; xor edx, edx; call memset@PLT
        mov al, [rsp - 24]; pop rsi; xor [rsi + 3], al""",
    "byte 0 of `out` is not shown to be the specified value; no instruction changes it": "",
}


def function(body):
    head = ".data; zero: .byte 0; .text; .globl {0}; .type {0}, @function; {0}:"
    return f"{head.format(ADD.symbol)}\n{body}\nret"


@pytest.mark.parametrize("name", SAFE)
def test_safe_code_is_proved(name, assemble, prove):
    verdict = prove(assemble(function(SAFE[name])), ADD)
    assert (verdict.status, verdict.detail, verdict.symbols) == ("proved", "", {ADD.symbol})


@pytest.mark.parametrize("cause", FAULTY)
def test_a_fault_is_named(cause, assemble, prove, no_search):
    verdict = prove(assemble(function(FAULTY[cause])), ADD)
    assert verdict.status == "unknown" and cause in verdict.detail


def test_an_endless_loop_ends_the_proof(assemble, prove, monkeypatch):
    monkeypatch.setattr("oilproof.proofs.binary.machine.STEP_LIMIT", 1000)
    assert "no return after 1000" in prove(assemble(function("nop; 1: jmp 1b")), ADD).detail


def test_wrong_code_is_refuted_with_its_byte_instruction_and_input(assemble, prove):
    verdict = prove(assemble(function(f"{SUM}; not byte ptr [rsi + 5]")), ADD)
    assert verdict.status == "refuted"
    assert "`not byte ptr [rsi+5]` at oilproof_avx2_add+0xc" in verdict.detail
    assert "counterexample: byte 5 of `out` is 0x" in verdict.detail
