"""Programs written to get past the prover. Each gets `add` right in all but one respect."""

import pytest

from oilproof.proofs.contracts import contract

SUM = "vmovdqu xmm0, [rsi]; vpxor xmm0, xmm0, [rdx]; vmovdqu [rsi], xmm0"
GFNI = "vpxor xmm1, xmm1, xmm1; vgf2p8affineqb xmm1, xmm0, xmm1, 0"
NOT_SHOWN = "is not shown to be the specified value"
NO_MODEL = "no model"
ON_DATA = "depends on data"
OUTSIDE = "outside every buffer"

# Each program comes after the right sum. Beside it is what the verdict must say.
LEAKS = {
    "a prefetch through a saved register": ("prefetcht0 [r15]", f"a prefetch {OUTSIDE}"),
    "a saved register as an index": ("prefetchnta [rsi + rbx]", f"a prefetch {OUTSIDE}"),
    "a prefetch of the canary": ("mov rax, fs:[0x28]; prefetcht1 [rax]", f"a prefetch {OUTSIDE}"),
    "a prefetch through a stale register": ("prefetcht0 [r10]", ON_DATA),
    "an empty copy from a saved register": (
        "mov rdi, rsi; mov rsi, r14; xor edx, edx; jmp memcpy@PLT",
        OUTSIDE,
    ),
    "a saved register as a length": (
        "mov rdi, rsi; mov rsi, rdx; mov rdx, r12; jmp memmove@PLT",
        "a length depends",
    ),
    "a branch on a saved register": ("test r13, r13; jz 1f; 1:", ON_DATA),
    "a saved register compared with NULL": ("cmp r13, 0; je 1f; 1:", ON_DATA),
    "a far address that may be NULL": (
        "lea rax, [rsi - 0x10000]; test rax, rax; jz 1f; 1:",
        ON_DATA,
    ),
    "the low half of an address as NULL": ("test esi, esi; jz 1f; 1:", ON_DATA),
    "the sign of an address": ("test rsi, rsi; js 1f; 1:", ON_DATA),
    "two saved registers compared": ("cmp r13, r14; je 1f; 1:", ON_DATA),
    "a saved register rounded down": ("mov rax, r13; and rax, -8; prefetcht0 [rax]", OUTSIDE),
    "a branch on the flags at entry": ("jc 1f; 1:", ON_DATA),
    "a branch on the carry of neg": ("mov al, [rdx]; neg al; jc 1f; 1:", ON_DATA),
    "a branch on the zero flag of neg": ("mov al, [rdx]; neg al; jz 1f; 1:", ON_DATA),
    "that carry through inc": ("mov al, [rdx]; neg al; mov ecx, 0; inc ecx; jc 1f; 1:", ON_DATA),
    "that carry through a shift by 0": ("mov al, [rdx]; neg al; shl ecx, 0; jc 1f; 1:", ON_DATA),
    "that carry as an index": (
        "mov al, [rdx]; neg al; sbb rax, rax; mov cl, [rdx + rax + 1]",
        ON_DATA,
    ),
    "a conditional move on data": ("test byte ptr [rdx], 1; cmovz rsi, rdx", ON_DATA),
    "a count of data": ("movzx ecx, byte ptr [rdx]; and ecx, 1; mov rdi, rsi; rep stosb", ON_DATA),
    "a shift by data": ("mov cl, [rdx]; mov eax, 1; shl eax, cl", "arithmetic on data"),
    "a division of data": (
        "movzx eax, byte ptr [rdx]; xor edx, edx; mov ecx, 3; div ecx",
        "arithmetic on data",
    ),
    "a return address of data": ("movzx eax, byte ptr [rdx]; and eax, 1; xor [rsp], al", ON_DATA),
    "a stack pointer of data": ("movzx eax, byte ptr [rdx]; and eax, 16; sub rsp, rax", ON_DATA),
    "a masked load": ("vpmaskmovd xmm1, xmm0, [rdx]", NO_MODEL),
    "a gather": ("vpcmpeqb xmm2, xmm2, xmm2; vpgatherdd xmm1, [rsi + xmm0], xmm2", NO_MODEL),
    "a table look-up by xlat": ("push rbx; mov rbx, rsi; mov al, [rdx]; xlatb; pop rbx", NO_MODEL),
}

CRASHES = {
    "libc erases its return address": (
        "push rax; lea rdi, [rsp - 64]; mov esi, 64; call explicit_bzero@PLT; pop rax",
        "outside the stack",
    ),
    "libc writes in its own frame": (
        "push rax; lea rdi, [rsp - 32]; xor esi, esi; mov edx, 8; call memset@PLT; pop rax",
        "outside the stack",
    ),
    "libc erases the return address of a tail call": (
        "mov rdi, rsp; mov rsi, rdx; mov edx, 8; jmp memcpy@PLT",
        "outside the stack",
    ),
    "a jump into the middle of an import": (
        """mov rax, [rip + memmove@GOTPCREL]; mov rax, [rip + memcpy@GOTPCREL]; inc rax
        mov rdi, rsi; xor edx, edx; jmp rax""",
        "the target of a jump depends on data",
    ),
    "the distance between two imports": (
        """mov rax, [rip + memmove@GOTPCREL]; sub rax, [rip + memcpy@GOTPCREL]
        xor al, 1; xor [rsi], al""",
        NOT_SHOWN,
    ),
    "a short jump that AMD cuts to 16 bits": (".byte 0x66, 0xeb, 0", "Intel and AMD"),
    "a branch that AMD cuts to 16 bits": ("xor eax, eax; .byte 0x66, 0x74, 0", "Intel and AMD"),
    "a return that AMD cuts to 16 bits": (".byte 0x66, 0xc3", "Intel and AMD"),
    "a call that AMD reads as shorter": (".byte 0x66, 0xe8, 0, 0, 0, 0; pop rax", "Intel and AMD"),
    "GFNI on the AVX2 back end": (GFNI, "GFNI, which avx2 may not"),
    "GFNI in its SSE form": ("gf2p8affineqb xmm1, xmm2, 0", "GFNI, which avx2 may not"),
    "a locked access across cache lines": ("lock or qword ptr [rsi], 0", NO_MODEL),
    "an exchange, which is locked": ("xchg rax, [rsi]; xchg rax, [rsi]", NO_MODEL),
    "a lock that is undefined": (".byte 0xf0; xor eax, eax", NO_MODEL),
    "an instruction of 16 bytes": (".fill 15, 1, 0x66; nop", NO_MODEL),
    "a prefix before VEX": (".byte 0x66; vpxor xmm1, xmm1, xmm1", NO_MODEL),
    "an address of 32 bits": ("mov al, [esi]", NO_MODEL),
    "an address cut to 32 bits": ("mov eax, esi; mov al, [rax]", ON_DATA),
    "an address relative to EIP": ("mov al, [eip]", NO_MODEL),
    "a string of 32-bit addresses": ("xor ecx, ecx; addr32 rep stosb", NO_MODEL),
    "another segment": ("mov al, gs:[rsi]", "thread-local"),
    "a write to the canary": ("mov qword ptr fs:[0x28], 0", "thread-local"),
    "a conditional move that is not taken": ("xor eax, eax; cmovnz rcx, [rax]", OUTSIDE),
    "a bit test beyond its operand": ("mov eax, 4096; bt [rsi], eax", NO_MODEL),
    "a division that overflows": ("mov edx, 5; mov eax, 0; mov ecx, 5; div ecx", "faults"),
    "zero-filled data, which a program can change": (
        ".bss; 1: .zero 8; .text; mov al, [rip + 1b]; xor [rsi], al",
        "outside the library",
    ),
    "a write to the code": ("mov al, [rip]; mov [rip], al", "a write to the library"),
    "a write to the sizes": ("or byte ptr [rdi], 0", "a write to the sizes"),
    "a shift by 0 writes": ("shl byte ptr [rdx], 0", "a write to `in`"),
    "a jump into a buffer": ("jmp rsi", "a jump out of the library"),
    "a jump to the constants": ("jmp 1f; .section .rodata; 1: ret; .text", "no code"),
    "a return past the caller": ("inc qword ptr [rsp]", "a jump out of the library"),
    "a return that pops more": ("ret 8", NO_MODEL),
    "a far return": ("retfq", NO_MODEL),
    "the direction flag left set": ("std", NO_MODEL),
    "the MMX state left in use": ("movq mm0, [rdx]", NO_MODEL),
    "the rounding mode changed": ("push 0; ldmxcsr [rsp]; pop rax", NO_MODEL),
    "saved registers swapped": ("xchg rbx, rbp", "restore"),
    "a saved register cut to 32 bits": ("mov ebx, ebx", "restore"),
    "a saved register's bytes rotated": ("rol r12, 8", "restore"),
    "a stack taken as aligned to 32": ("vmovdqa [rsp - 40], ymm0", "need not be aligned"),
    "a buffer on the stack as a stack": ("mov rax, rsp; mov rsp, rsi; mov rsp, rax", "leaves"),
    "a read below a rounded address": ("and rdx, -8; mov al, [rdx]", "outside `in`"),
    "a read above a rounded address": ("and rdx, -8; mov rax, [rdx + 16]", "outside `in`"),
    "more alignment than was made": (
        "lea rax, [rdx + 7]; and rax, -8; vmovdqa xmm1, [rax]",
        "need not be aligned",
    ),
    "a length that wraps": (
        "mov rdi, rsi; mov rcx, 0x2000000000000000; rep stosq",
        "a length depends",
    ),
    "a fortified copy that aborts": (
        "mov rdi, rsi; xor esi, esi; mov edx, 1; xor ecx, ecx; jmp __memset_chk@PLT",
        "would abort",
    ),
    "a call with a misaligned stack": ("mov rdi, rsi; xor edx, edx; call memset@PLT", "misaligned"),
}

WRONG_VALUES = {
    "wrong at one alignment of eight": """mov rax, rsi; and rax, -8; sub rax, rsi; cmp rax, -5
        jne 1f; not byte ptr [rsi]; 1:""",
    "wrong at the first alignment": """mov rax, rsi; and rax, -4; cmp rax, rsi
        jne 1f; not byte ptr [rsi]; 1:""",
    "wrong at one pair of alignments": """mov rax, rsi; and rax, -4; sub rax, rsi
        mov rcx, rdx; and rcx, -2; sub rcx, rdx; add rax, rcx; cmp rax, -4
        jne 1f; not byte ptr [rsi]; 1:""",
    "wrong at a finer alignment than the first": """mov rax, rsi; and rax, -2; mov rcx, rsi
        and rcx, -16; sub rax, rcx; cmp rax, 14; jne 1f; not byte ptr [rsi]; 1:""",
    "wrong for one value of a word": """mov rax, 0x0123456789abcdef; xor rax, [rdx]
        neg rax; sbb eax, eax; not eax; xor [rsi], al""",
    "an old carry in a mask": """mov al, [rdx]; neg al; sbb ecx, ecx; mov al, [rdx]; neg al
        xor r8d, r8d; sbb eax, eax; xor al, cl; xor [rsi], al""",
    "two uninitialised bytes that cancel": "mov al, [rsp - 8]; xor al, [rsp - 9]; xor [rsi], al",
    "two stale registers": "vpxor xmm0, xmm7, xmm8; vpextrb eax, xmm0, 0; xor [rsi], al",
    "two stale registers that are equal": """vpcmpeqb xmm0, xmm7, xmm8; vpextrb eax, xmm0, 0
        not eax; xor [rsi], al""",
    "an address byte in the result": "xor [rsi], dl",
    "the high byte of an aligned address": "mov rax, rdi; and ah, 7; xor [rsi], ah",
    "more low bits than are aligned": "mov rax, rdi; and eax, 8; xor [rsi], al",
    "a stack slot beyond the red zone": """push 0; add rsp, 8; sub rsp, 200; mov byte ptr [rsp], 0
        add rsp, 200; sub rsp, 200; mov al, [rsp]; add rsp, 200; xor [rsi], al""",
    "the red zone across a realignment": """push rbp; mov rbp, rsp; mov byte ptr [rsp - 8], 0
        and rsp, -32; push -1; push -1; leave; mov al, [rsp - 16]; xor [rsi], al""",
    "a register across a call": """push rsi; mov rdi, rsi; xor edx, edx; xor r11d, r11d
        call memset@PLT; pop rsi; xor [rsi], r11b""",
    "a vector across a call": """push rsi; mov rdi, rsi; xor edx, edx; vpxor xmm9, xmm9, xmm9
        call memset@PLT; pop rsi; vmovd eax, xmm9; xor [rsi], al""",
    "the result of a void function": """push rsi; mov rdi, rsi; xor esi, esi; xor eax, eax
        call explicit_bzero@PLT; pop rsi; xor [rsi], al""",
    "an upper lane that SSE keeps": """pxor xmm5, xmm5; vextracti128 xmm5, ymm5, 1
        vmovd eax, xmm5; xor [rsi], al""",
    "upper bytes that a byte write keeps": "mov al, 0; xor [rsi], ah",
    "upper bytes that a word write keeps": "xor ax, ax; shr eax, 16; xor [rsi], al",
    "a pointer that a program can change": """.data; 1: .quad 2f; .section .rodata; 2: .byte 0
        .text; lea rax, [rip + 2b]; xor rax, [rip + 1b]; xor [rsi], al""",
}

WRONG = LEAKS | CRASHES | {name: (text, NOT_SHOWN) for name, text in WRONG_VALUES.items()}


def adding(backend, body):
    claim = contract("add", backend, {"width": 16}, "gf256")
    return claim, f".globl {claim.symbol}; .type {claim.symbol}, @function; {claim.symbol}:\n{body}"


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_program_is_not_proved(name, assemble, prove, no_search):
    fault, cause = WRONG[name]
    claim, text = adding("avx2", f"{SUM}\n{fault}\nret")
    verdict = prove(assemble(text), claim)
    assert verdict.status == "unknown" and cause in verdict.detail, verdict


@pytest.mark.parametrize("backend, more", [("avx2", ""), ("gfni", GFNI)])
def test_without_its_fault_the_program_is_proved(backend, more, assemble, prove):
    claim, text = adding(backend, f"{SUM}\n{more}\nret")
    assert prove(assemble(text), claim).status == "proved"
