"""Every encoding of every modelled instruction, against the CPU, on constants and on symbols.

The encodings come from the decoder's own list, so a new model is tested with no change here.
"""

import ctypes
import mmap
import re
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import iced_x86 as iced
import numpy as np
import pytest
from iced_x86 import OpKind, Register

from oilproof.proofs.binary import control, scalar, vector, x86
from oilproof.proofs.binary.arithmetic import DataFlags
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import MNEMONICS, RDI, RSP
from oilproof.proofs.binary.memory import Region
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import Stop, add_words, pack, unary, unpack
from oilproof.proofs.foreign import instructions
from oilproof.proofs.foreign import store as foreign_store
from oilproof.proofs.foreign.field import field
from oilproof.proofs.foreign.machine import Machine as ForeignMachine

HAS_GFNI = "gfni" in Path("/proc/cpuinfo").read_text().split()
TESTED = sorted(
    {*scalar.MODELS, *vector.MODELS, *(n for n in control.MODELS if n.startswith(("set", "cmov")))}
)
FOREIGN = sorted(name for name in instructions.models(None) if not name.startswith("j"))
KINDS = {v: name for name, v in vars(iced.OpCodeOperandKind).items() if isinstance(v, int)}
CODES = [iced.OpCodeInfo(v) for v in vars(iced.Code).values() if isinstance(v, int)]

# The state is ymm0 to ymm3, 32 bytes of memory, rax, rcx, rdx and rbx, and then the flags.
MEMORY, GENERAL, FLAGS = 128, 160, 192
FLAG_BITS = (6, 7, 0, 11)
EDGES = (0, 1, 2, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 254, 255)
FIXED = {"AL": "AL", "AX": "AX", "EAX": "EAX", "RAX": "RAX", "CL": "CL"}
REGISTERS = {
    "R8": ["AL", "CL", "DL", "BL", "AH", "DH"],
    "R16": ["AX", "CX", "DX", "BX"],
    "R32": ["EAX", "ECX", "EDX", "EBX"],
    "R64": ["RAX", "RCX", "RDX", "RBX"],
    "XMM": [f"XMM{k}" for k in range(4)],
    "YMM": [f"YMM{k}" for k in range(4)],
}
IMMEDIATES = {
    "IMM8": (OpKind.IMMEDIATE8, 8),
    "IMM16": (OpKind.IMMEDIATE16, 16),
    "IMM32": (OpKind.IMMEDIATE32, 32),
    "IMM64": (OpKind.IMMEDIATE64, 64),
    "IMM8SEX16": (OpKind.IMMEDIATE8TO16, 8),
    "IMM8SEX32": (OpKind.IMMEDIATE8TO32, 8),
    "IMM8SEX64": (OpKind.IMMEDIATE8TO64, 8),
    "IMM32SEX64": (OpKind.IMMEDIATE32TO64, 32),
    "IMM8_CONST_1": (OpKind.IMMEDIATE8, 0),
}

HARNESS = r"""
#include <simde/x86/gfni.h>

void affine(void *out, const void *x, const void *matrices) {
    simde_mm256_storeu_si256(out, simde_mm256_gf2p8affine_epi64_epi8(
        simde_mm256_loadu_si256(x), simde_mm256_loadu_si256(matrices), 0x63));
}

void affine_of_inverse(void *out, const void *x, const void *matrices) {
    simde_mm256_storeu_si256(out, simde_mm256_gf2p8affineinv_epi64_epi8(
        simde_mm256_loadu_si256(x), simde_mm256_loadu_si256(matrices), 0x63));
}

void product(void *out, const void *x, const void *y) {
    simde_mm256_storeu_si256(out, simde_mm256_gf2p8mul_epi8(
        simde_mm256_loadu_si256(x), simde_mm256_loadu_si256(y)));
}

/* run(state, code) */
__asm__(".intel_syntax noprefix; .text; .globl run; run: push rbx;"
        ".irp k, 0, 1, 2, 3; vmovdqu ymm\\k, [rdi + 32 * \\k]; .endr;"
        "mov rax, [rdi + 160]; mov rcx, [rdi + 168]; mov rdx, [rdi + 176]; mov rbx, [rdi + 184];"
        "push [rdi + 192]; popfq; call rsi; pushfq; pop [rdi + 192];"
        "mov [rdi + 160], rax; mov [rdi + 168], rcx; mov [rdi + 176], rdx; mov [rdi + 184], rbx;"
        ".irp k, 0, 1, 2, 3; vmovdqu [rdi + 32 * \\k], ymm\\k; .endr;"
        "vzeroupper; pop rbx; ret; .att_syntax");
"""


class Cpu:
    def __init__(self, path):
        self.library, self.image = ctypes.CDLL(str(path)), Image(path)
        self._page = mmap.mmap(-1, 8192, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
        self._start = ctypes.addressof(ctypes.c_char.from_buffer(self._page))

    def __call__(self, code, state):
        self._page[: len(code) + 1], self._page[4096 : 4096 + len(state)] = code + b"\xc3", state
        self.library.run(ctypes.c_void_p(self._start + 4096), ctypes.c_void_p(self._start))
        return self._page[4096 : 4096 + len(state)]


@pytest.fixture(scope="module")
def cpu(tmp_path_factory):
    source = tmp_path_factory.mktemp("harness") / "harness.c"
    source.write_text(HARNESS)
    target = source.with_suffix(".so")
    subprocess.run(
        ["gcc", "-O1", "-w", "-Wno-psabi", "-fPIC", "-shared", source, "-o", target], check=True
    )
    return Cpu(target)


def some_bytes(rng, count):
    """Random bytes, edge values, or small numbers in words of some size."""
    style = rng.randrange(4)
    if style == 0:
        size = rng.choice((4, 8))
        return b"".join(rng.choice(EDGES).to_bytes(size, "little") for _ in range(8))[:count]
    if style == 1:
        return bytes(rng.choice((0, 127, 128, 255)) for _ in range(count))
    return rng.randbytes(count)


def encoding(rng, info):
    """The bytes of an instruction of this form, or None if it has an operand that is not tried."""
    instruction = iced.Instruction()
    instruction.code = info.code
    for index, kind in enumerate(map(KINDS.get, info.op_kinds())):
        family = kind.partition("_")[0]
        if kind == "MEM" or family in REGISTERS and "_OR_MEM" in kind and rng.random() < 0.4:
            instruction.set_op_kind(index, OpKind.MEMORY)
            instruction.memory_base, instruction.memory_displacement = Register.RDI, MEMORY
            instruction.memory_displ_size = 8
            if info.mnemonic == iced.Mnemonic.LEA:
                instruction.memory_base, instruction.memory_index = Register.RCX, Register.RDX
                instruction.memory_index_scale = rng.choice((1, 2, 4, 8))
        elif kind in FIXED or family in REGISTERS:
            name = FIXED.get(kind) or rng.choice(
                REGISTERS[family][: 4 if info.operand_size == 64 else None]
            )
            instruction.set_op_register(index, getattr(Register, name))
        elif kind in IMMEDIATES:
            operand, bits = IMMEDIATES[kind]
            number = int.from_bytes(some_bytes(rng, bits // 8), "little", signed="SEX" in kind)
            instruction.set_op_kind(index, operand)
            instruction.set_immediate_u64(index, number % 2**64 if bits else 1)
        else:
            return None
    encoder = iced.Encoder(64)
    encoder.encode(instruction, 0)
    return bytes(encoder.take_buffer())


def disguised(rng, store, state, known):
    """Cells for a state. Each register is constant, unknown, or made of one unknown byte."""
    cells = []
    for start, size in [(k, 32) for k in range(0, GENERAL, 32)] + [
        (GENERAL + k, 8) for k in range(0, 32, 8)
    ]:
        data, style = state[start : start + size], rng.randrange(4)
        atoms = store.atoms(start, size).tolist()
        known.update(zip(atoms, data, strict=True))
        if style == 0:
            cells += data
        elif style == 1:
            cells += [store.xor(atoms[0], data[0] ^ byte) for byte in data]
        else:
            cells += atoms
    return cells


def modelled(machine, code, cells, flags):
    """The cells and flags after some instructions."""
    memory = machine.memory
    region = Region("state", memory.base(0), np.array(cells), alignment=32)
    machine.registers[RSP], machine.registers[RDI] = memory.reset([region]), region.base
    machine.vectors[:4] = [pack(cells[k : k + 32]) for k in range(0, MEMORY, 32)]
    machine.registers[:4] = [memory.join(tuple(cells[k : k + 8])) for k in range(GENERAL, FLAGS, 8)]
    machine.flags = flags
    for instruction in iced.Decoder(64, code):
        machine.models[MNEMONICS[instruction.mnemonic]](machine, instruction)()
    general = [cell for register in machine.registers[:4] for cell in memory.split(register, 8)]
    vectors = unpack(b"".join(machine.vectors[:4]))
    return vectors + region.cells[MEMORY:GENERAL].tolist() + general, machine.flags


@pytest.fixture(scope="module")
def machine(cpu):
    return x86.machine(cpu.image, Store())


def foreign_machine(image, name="gf256"):
    made = ForeignMachine(image, foreign_store.Store(field(name)))
    made.memory.begin({}, set())
    return made


@pytest.fixture(scope="module")
def foreign(cpu):
    """The machine for other people's code, which has more models and another normal form."""
    return foreign_machine(cpu.image)


@cache
def forms(name):
    plain = (iced.EncodingKind.LEGACY, iced.EncodingKind.VEX)
    return [i for i in CODES if MNEMONICS[i.mnemonic] == name and i.mode64 and i.encoding in plain]


def start(rng, machine, symbolic):
    """A state, its flags, its cells and the values of their atoms."""
    state = b"".join(some_bytes(rng, size) for size in [32] * 5 + [8] * 4)
    flags, known = tuple(rng.random() < 0.5 for _ in FLAG_BITS), {}
    cells = disguised(rng, machine.domain, state, known) if symbolic else list(state)
    return state, flags, cells, known


def agrees(code, begin, cpu, machine, value):
    """False if the model refuses, which is sound. It asserts that no model is wrong."""
    state, flags, cells, known = begin
    try:
        after, flags_after = modelled(machine, code, cells, flags)
    except Stop:
        return False
    word = sum(flag << bit for flag, bit in zip(flags, FLAG_BITS, strict=True))
    real = cpu(code, state + word.to_bytes(8, "little"))
    text = f"{'; '.join(map(str, iced.Decoder(64, code)))} on {state.hex()}"
    assert bytes(value(machine.domain, cell, known) for cell in after) == real[:FLAGS], text
    word = int.from_bytes(real[FLAGS:], "little")
    for flag, bit in zip(flags_after, FLAG_BITS, strict=True):
        assert flag in (None, word >> bit & 1), text
    if isinstance(flags_after, DataFlags):
        for flag, bit in zip(flags_after.cells, FLAG_BITS, strict=True):
            if (cell := flag()) is not None:
                assert value(machine.domain, cell, known) == 255 * (word >> bit & 1), text
    return True


def compare(name, trials, cpu, machine, value):
    if "gf2p8" in name and not HAS_GFNI:
        pytest.skip("this CPU has no GFNI: test_gfni_against_simde stands in")
    rng, agreed = Random(name), 0
    for info in forms(name):
        for trial in range(trials):
            if not (code := encoding(rng, info)):
                break
            agreed += agrees(code, start(rng, machine, trial % 2), cpu, machine, value)
    assert agreed


@pytest.mark.parametrize(
    "programs, own",
    [
        (20, True),
        (8, False),
        pytest.param(1500, True, marks=pytest.mark.sweep),
        pytest.param(300, False, marks=pytest.mark.sweep),
    ],
)
def test_random_programs_agree_with_the_cpu(programs, own, cpu, value):
    """Here flags and half-written registers pass from one instruction to the next."""
    names = [name for name in TESTED if HAS_GFNI or "gf2p8" not in name]
    integer = [name for name in names if name in scalar.MODELS] + ["neg", "sbb", "setb"] * 3
    integer += [] if own else [name for name in FOREIGN if HAS_GFNI or "gf2p8" not in name]
    lengths = 0
    for seed in range(programs):
        rng, order = Random(seed), ("gf16", "gf256")[seed // 2 % 2]
        machine = x86.machine(cpu.image, Store()) if own else foreign_machine(cpu.image, order)
        begin, program = start(rng, machine, True), b""
        for _ in range(16):
            name = rng.choice(rng.choice((integer, names)) if seed % 2 else integer)
            code = encoding(rng, rng.choice(forms(name)))
            if code and agrees(program + code, begin, cpu, machine, value):
                program, lengths = program + code, lengths + 1
    assert lengths > 6 * programs


@pytest.mark.parametrize("name", TESTED)
def test_model_agrees_with_the_cpu(name, cpu, machine, value):
    compare(name, 12, cpu, machine, value)


@pytest.mark.parametrize("trials", [4, pytest.param(40, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", FOREIGN)
def test_model_for_other_code_agrees_with_the_cpu(name, trials, cpu, foreign, value):
    compare(name, trials, cpu, foreign, value)


@pytest.mark.sweep
@pytest.mark.parametrize("name", TESTED)
def test_model_agrees_with_the_cpu_on_many_inputs(name, cpu, machine, value):
    compare(name, 100, cpu, machine, value)


@pytest.mark.parametrize("name", ["add", "adc", "sub", "sbb", "cmp", "neg", "inc", "dec", "test"])
def test_flags_of_data_reach_the_next_instruction(name, cpu, machine, value):
    rng, users = Random(name), [*(f"set{each}" for each in control.TESTS), "adc", "sbb"]
    for user in users * 2:
        first, second = (encoding(rng, rng.choice(forms(each))) for each in (name, user))
        state, flags, _, known = start(rng, machine, False)
        cells = machine.domain.atoms("state", len(state)).tolist()
        known.update(zip(cells, state, strict=True))
        assert agrees(first + second, (state, flags, cells, known), cpu, machine, value)


def test_a_sum_in_two_registers_has_the_cells_of_one_long_sum(machine):
    cells = machine.domain.atoms("state", FLAGS).tolist()
    code = bytes.fromhex("4883c001 4883d100")  # add rax, 1; adc rcx, 0
    after, _ = modelled(machine, code, cells, (None,) * 4)
    long_sum, _ = add_words(machine.domain, cells[GENERAL : GENERAL + 16], [1] + [0] * 15)
    assert after[GENERAL : GENERAL + 16] == long_sum


def test_a_wrong_model_is_noticed(cpu, value):
    wrong = x86.machine(cpu.image, Store(), {"vpunpcklbw": vector.MODELS["vpunpckhbw"]})
    with pytest.raises(AssertionError, match="vpunpcklbw"):
        compare("vpunpcklbw", 4, cpu, wrong, value)


@pytest.mark.parametrize(
    "digits, mnemonic, function",
    [
        ("c4e3f5cec263", "vgf2p8affineqb", "affine"),
        ("c4e3f5cfc263", "vgf2p8affineinvqb", "affine_of_inverse"),
        ("c4e275cfc2", "vgf2p8mulb", "product"),
    ],
)
@pytest.mark.parametrize("which", ["machine", "foreign"])
def test_gfni_against_simde(digits, mnemonic, function, which, request, cpu, value):
    code, machine = bytes.fromhex(digits), request.getfixturevalue(which)
    assert re.match(f"{mnemonic} ymm0,ymm1,ymm2", str(iced.Decoder(64, code).decode()))
    rng, store, out = Random(0), machine.domain, ctypes.create_string_buffer(32)
    for trial in range(12):
        x, matrices, s = some_bytes(rng, 32), some_bytes(rng, 32), store.atom("s")
        cells = [0] * 32 + list(x + matrices) + [0] * 96
        known = {s: 1, **dict(zip(store.atoms("x", 32).tolist(), x, strict=True))}
        if trial % 2:
            cells[32:64] = store.atoms("x", 32).tolist()
            cells[64:96] = [store.apply(unary(byte.__mul__), s) for byte in matrices]
        after, _ = modelled(machine, code, cells, (None,) * 4)
        cpu.library[function](out, x, matrices)
        assert bytes(value(store, cell, known) for cell in after[:32]) == out.raw
