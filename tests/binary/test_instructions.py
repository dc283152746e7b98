"""Every encoding of every modelled instruction, against the CPU, on constants and on symbols.

The encodings come from the decoder's own list, so a new model is tested with no change here.
"""

import ctypes
import mmap
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import iced_x86 as iced
import numpy as np
import pytest
from iced_x86 import OpKind, Register

from oilproof.proofs.binary import aes, control, evex, scalar, vector, x86
from oilproof.proofs.binary.arithmetic import DataFlags
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.machine import MNEMONICS, RDI, RSP, model_name
from oilproof.proofs.binary.memory import Region
from oilproof.proofs.binary.terms import Store
from oilproof.proofs.binary.values import Stop, add_words, pack, unpack
from oilproof.proofs.foreign import instructions
from oilproof.proofs.foreign import store as foreign_store
from oilproof.proofs.foreign.field import field
from oilproof.proofs.foreign.machine import Machine as ForeignMachine

FEATURES = set(Path("/proc/cpuinfo").read_text().split())
HAS_GFNI = "gfni" in FEATURES
TESTED = sorted(
    {*scalar.MODELS, *vector.MODELS, *(n for n in control.MODELS if n.startswith(("set", "cmov")))}
)
FOREIGN = sorted(name for name in instructions.models(None) if not name.startswith("j"))
KINDS = {v: name for name, v in vars(iced.OpCodeOperandKind).items() if isinstance(v, int)}
CODES = [iced.OpCodeInfo(v) for v in vars(iced.Code).values() if isinstance(v, int)]

FLAG_BITS = (6, 7, 0, 11)
EDGES = (0, 1, 2, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 254, 255)
FIXED = {"AL": "AL", "AX": "AX", "EAX": "EAX", "RAX": "RAX", "CL": "CL"}
REGISTERS = {
    "R8": ["AL", "CL", "DL", "BL", "AH", "DH"],
    "R16": ["AX", "CX", "DX", "BX"],
    "R32": ["EAX", "ECX", "EDX", "EBX"],
    "R64": ["RAX", "RCX", "RDX", "RBX"],
    "K": [f"K{k}" for k in range(4)],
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


@dataclass(frozen=True)
class Shape:
    """A state: four vectors, one of memory, rax to rbx, so many masks, and then the flags."""

    width: int
    vectors: tuple[int, ...]
    masks: int

    @property
    def memory(self):
        return 4 * self.width

    @property
    def general(self):
        return 5 * self.width

    @property
    def sizes(self):
        return [self.width] * 5 + [8] * (4 + self.masks)

    @property
    def flags(self):
        return sum(self.sizes)

    def harness(self):
        """run(state, code)"""
        move, family = ("vmovdqu64", "zmm") if self.masks else ("vmovdqu", "ymm")
        parts = [(move, f"{family}{k}") for k in self.vectors] + [None]
        parts += [("mov", name) for name in REGISTERS["R64"]]
        parts += [("kmovq", name) for name in REGISTERS["K"][: self.masks]]
        places = [(*p, f"[rdi + {sum(self.sizes[:k])}]") for k, p in enumerate(parts) if p]
        loads = "".join(f"{move} {name}, {place};" for move, name, place in places)
        stores = "".join(f"{move} {place}, {name};" for move, name, place in places)
        flags = f"qword ptr [rdi + {self.flags}]"
        call = f"push {flags}; popfq; call rsi; pushfq; pop {flags};"
        return f".globl run; run: push rbx; {loads} {call} {stores} vzeroupper; pop rbx; ret"


NARROW, WIDE = Shape(32, (0, 1, 2, 3), 0), Shape(64, (0, 1, 18, 31), 4)


class Cpu:
    def __init__(self, folder, shape):
        source, path = folder / "harness.s", folder / "harness.so"
        source.write_text(f".intel_syntax noprefix\n{shape.harness()}\n")
        subprocess.run(["gcc", "-shared", "-Wl,-z,noexecstack", source, "-o", path], check=True)
        self.library, self.image, self.shape = ctypes.CDLL(str(path)), Image(path), shape
        self._page = mmap.mmap(-1, 8192, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
        self._start = ctypes.addressof(ctypes.c_char.from_buffer(self._page))

    def __call__(self, code, state):
        self._page[: len(code) + 1], self._page[4096 : 4096 + len(state)] = code + b"\xc3", state
        self.library.run(ctypes.c_void_p(self._start + 4096), ctypes.c_void_p(self._start))
        return self._page[4096 : 4096 + len(state)]


@pytest.fixture(scope="module")
def cpu(tmp_path_factory):
    return Cpu(tmp_path_factory.mktemp("narrow"), NARROW)


@pytest.fixture(scope="module")
def wide_cpu(tmp_path_factory):
    if not {"avx512f", "avx512bw", "avx512dq", "avx512vl", "gfni", "vaes"} <= FEATURES:
        pytest.skip("this CPU lacks AVX-512, GFNI or VAES: test_simde.py stands in")
    return Cpu(tmp_path_factory.mktemp("wide"), WIDE)


def some_bytes(rng, count):
    """Random bytes, edge values, or small numbers in words of some size."""
    style = rng.randrange(4)
    if style == 0:
        size = rng.choice((4, 8))
        return b"".join(rng.choice(EDGES).to_bytes(size, "little") for _ in range(16))[:count]
    if style == 1:
        return bytes(rng.choice((0, 127, 128, 255)) for _ in range(count))
    return rng.randbytes(count)


def blank(info):
    instruction = iced.Instruction()
    instruction.code = info.code
    return instruction


def encoding(rng, info, shape=NARROW):
    """The bytes of an instruction of this form, or None if it has an operand that is not tried."""
    instruction, is_evex = blank(info), info.encoding == iced.EncodingKind.EVEX
    reached = [k for k in shape.vectors if is_evex or k < 16]
    registers = REGISTERS | {
        name: [f"{name}{k}" for k in reached] for name in ("XMM", "YMM", "ZMM")
    }
    for index, kind in enumerate(map(KINDS.get, info.op_kinds())):
        family = kind.partition("_")[0]
        if kind == "MEM" or family in registers and "_OR_MEM" in kind and rng.random() < 0.4:
            instruction.set_op_kind(index, OpKind.MEMORY)
            instruction.memory_base, instruction.memory_displacement = Register.RDI, shape.memory
            instruction.memory_displ_size = 1 if is_evex else 8
            instruction.is_broadcast = info.can_broadcast and rng.random() < 0.5
            if info.mnemonic == iced.Mnemonic.LEA:
                instruction.memory_base, instruction.memory_index = Register.RCX, Register.RDX
                instruction.memory_index_scale = rng.choice((1, 2, 4, 8))
        elif kind in FIXED or family in registers:
            name = FIXED.get(kind) or rng.choice(
                registers[family][: 4 if info.operand_size == 64 else None]
            )
            instruction.set_op_register(index, getattr(Register, name))
        elif kind in IMMEDIATES:
            operand, bits = IMMEDIATES[kind]
            number = int.from_bytes(some_bytes(rng, bits // 8), "little", signed="SEX" in kind)
            instruction.set_op_kind(index, operand)
            instruction.set_immediate_u64(index, number % 2**64 if bits else 1)
        else:
            return None
    if info.can_use_op_mask_register and rng.random() < 0.6:
        instruction.op_mask = getattr(Register, rng.choice(REGISTERS["K"][1:]))
        may_zero = info.can_use_zeroing_masking and instruction.op0_kind != OpKind.MEMORY
        instruction.zeroing_masking = may_zero and rng.random() < 0.5
    encoder = iced.Encoder(64)
    encoder.encode(instruction, 0)
    return bytes(encoder.take_buffer())


def disguised(rng, store, state, known, shape):
    """Cells for a state. Each register is constant, unknown, or made of one unknown byte."""
    cells = []
    for size in shape.sizes:
        start = len(cells)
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


def modelled(machine, code, cells, flags, shape=NARROW):
    """The cells and flags after some instructions."""
    memory, domain, width = machine.memory, machine.domain, shape.width
    region = Region("state", memory.base(0), np.array(cells), alignment=width)
    machine.registers[RSP], machine.registers[RDI] = memory.reset([region]), region.base
    for k, row in zip(shape.vectors, vector.groups(cells, width), strict=False):
        machine.vectors[k] = pack(row)
    words = vector.groups(cells[shape.general :], 8)
    machine.registers[:4] = [memory.join(tuple(word)) for word in words[:4]]
    for k, word in enumerate(words[4:]):
        machine.masks[k] = [domain.apply(bit, cell) for cell in word for bit in evex.BITS]
    machine.flags = flags
    for instruction in iced.Decoder(64, code):
        machine.models[model_name(instruction)](machine, instruction)()
    after = [
        cell for k in shape.vectors for cell in (unpack(machine.vectors[k]) + [0] * 32)[:width]
    ]
    after += region.cells[shape.memory : shape.general].tolist()
    after += [cell for register in machine.registers[:4] for cell in memory.split(register, 8)]
    return after + [flag for mask in machine.masks[: shape.masks] for flag in mask], machine.flags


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
    made = ((blank(i), i) for i in CODES if name.endswith(MNEMONICS[i.mnemonic]))
    return [info for instruction, info in made if model_name(instruction) == name and info.mode64]


def start(rng, machine, symbolic, shape=NARROW):
    """A state, its flags, its cells and the values of their atoms."""
    state = b"".join(some_bytes(rng, size) for size in shape.sizes)
    flags, known = tuple(rng.random() < 0.5 for _ in FLAG_BITS), {}
    cells = disguised(rng, machine.domain, state, known, shape) if symbolic else list(state)
    return state, flags, cells, known


def agrees(code, begin, cpu, machine, value):
    """False if the model refuses, which is sound. It asserts that no model is wrong."""
    state, flags, cells, known = begin
    try:
        after, flags_after = modelled(machine, code, cells, flags, cpu.shape)
    except Stop:
        return False
    word = sum(flag << bit for flag, bit in zip(flags, FLAG_BITS, strict=True))
    real = cpu(code, state + word.to_bytes(8, "little"))
    text = f"{'; '.join(map(str, iced.Decoder(64, code)))} on {state.hex()}"
    masks, end = cpu.shape.general + 32, cpu.shape.flags
    expected = real[:masks] + bytes(bit[byte] for byte in real[masks:end] for bit in evex.BITS)
    assert bytes(value(machine.domain, cell, known) for cell in after) == expected, text
    word = int.from_bytes(real[end:], "little")
    for flag, bit in zip(flags_after, FLAG_BITS, strict=True):
        assert flag in (None, word >> bit & 1), text
    if isinstance(flags_after, DataFlags):
        for flag, bit in zip(flags_after.cells, FLAG_BITS, strict=True):
            if (cell := flag()) is not None:
                assert value(machine.domain, cell, known) == 255 * (word >> bit & 1), text
    return True


def compare(name, trials, cpu, machine, value):
    if "gf2p8" in name and not HAS_GFNI or "aes" in name and "vaes" not in FEATURES:
        pytest.skip("this CPU lacks the instruction: test_simde.py stands in")
    rng, agreed, shape = Random(name), 0, cpu.shape
    for info in forms(name):
        for trial in range(trials):
            if not (code := encoding(rng, info, shape)):
                break
            agreed += agrees(code, start(rng, machine, trial % 2, shape), cpu, machine, value)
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


@pytest.mark.parametrize("name", [*TESTED, *aes.MODELS])
def test_model_agrees_with_the_cpu(name, cpu, machine, value):
    compare(name, 12, cpu, machine, value)


@pytest.mark.parametrize("trials", [8, pytest.param(100, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", evex.MODELS)
def test_model_of_avx512_agrees_with_the_cpu(name, trials, wide_cpu, machine, value):
    compare(name, trials, wide_cpu, machine, value)


@pytest.mark.sweep
@pytest.mark.parametrize("name", [*vector.MODELS, *aes.MODELS])
def test_narrower_model_leaves_the_upper_half_as_the_cpu_does(name, wide_cpu, machine, value):
    compare(name, 12, wide_cpu, machine, value)


def test_every_table_of_ternary_logic(wide_cpu, machine, value):
    rng = Random(0)
    for table in range(256):
        code = bytes.fromhex("62b3f54825c2") + bytes([table])  # vpternlogq zmm0, zmm1, zmm18
        assert agrees(code, start(rng, machine, False, WIDE), wide_cpu, machine, value)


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
    cells = machine.domain.atoms("state", NARROW.flags).tolist()
    code = bytes.fromhex("4883c001 4883d100")  # add rax, 1; adc rcx, 0
    after, _ = modelled(machine, code, cells, (None,) * 4)
    both = slice(NARROW.general, NARROW.general + 16)
    long_sum, _ = add_words(machine.domain, cells[both], [1] + [0] * 15)
    assert after[both] == long_sum


def test_a_wrong_model_is_noticed(cpu, value):
    wrong = x86.machine(cpu.image, Store(), {"vpunpcklbw": vector.MODELS["vpunpckhbw"]})
    with pytest.raises(AssertionError, match="vpunpcklbw"):
        compare("vpunpcklbw", 4, cpu, wrong, value)


def test_a_model_that_ignores_its_mask_is_noticed(wide_cpu, value):
    wrong = x86.machine(wide_cpu.image, Store(), {"EVEX vpxorq": vector.MODELS["vpxor"]})
    with pytest.raises(AssertionError, match=r"vpxorq .mm\d+{k"):
        compare("EVEX vpxorq", 8, wide_cpu, wrong, value)
