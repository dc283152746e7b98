"""An x86-64 machine whose control and addresses are concrete, and whose data is symbolic.

Each instruction is compiled once, by its model, into a Python function. A branch or an address
that depends on data, or an instruction without a model, stops the run.
"""

from collections.abc import Callable, Mapping, Sequence

from iced_x86 import (
    EncodingKind,
    FlowControl,
    Instruction,
    MemorySizeExt,
    Mnemonic,
    OpKind,
    Register,
    Register_,
    RegisterExt,
)

from oilproof.proofs.binary.depth import Depth
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.memory import MASK, WORD, Memory, Region, Value
from oilproof.proofs.binary.values import CELL, UNDEFINED, Domain, Stop, pack

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9 = range(10)
ARGUMENTS = (RDI, RSI, RDX, RCX, R8, R9)
SAVED = (RBX, RBP, 12, 13, 14, 15)
_CLOBBERED = (RAX, RCX, RDX, RSI, RDI, R8, R9, 10, 11)
_HIGH_BYTES = (Register.AH, Register.CH, Register.DH, Register.BH)
_CANARY_OFFSET = 0x28

STEP_LIMIT = 20_000_000
NO_VALUE = (UNDEFINED,) * 8
_NO_VECTORS = [pack([UNDEFINED] * 64)] * 32
_NO_MASKS = [[UNDEFINED] * 64] * 8
_ZERO_LANE = pack([0] * 16)

MNEMONICS = {v: name.lower() for name, v in vars(Mnemonic).items() if isinstance(v, int)}

# Zero, sign, carry and overflow. None is a flag that no instruction may use.
Flags = tuple[bool | None, bool | None, bool | None, bool | None]
NO_FLAGS: Flags = (None, None, None, None)

# A step that ends a block returns where to go on.
Step = Callable[[], int | None]
Model = Callable[["Machine", Instruction], Step]

# Stands in for a function: it reads the arguments, and returns the value of RAX if there is one.
Hook = Callable[["Machine"], Value | None]


class Machine:
    """Runs functions of one library. `models` is by mnemonic, and `imports` by function name.

    A register of `vectors` has 64 cells, or only 32 if the others are zero.
    """

    def __init__(
        self,
        image: Image,
        domain: Domain,
        models: Mapping[str, Model],
        imports: Mapping[str, Hook],
        memory: Memory | None = None,
    ) -> None:
        self.image, self.domain, self.models = image, domain, models
        self.memory, self.depth = memory or Memory(image), Depth()
        self.registers: list[Value] = [NO_VALUE] * 16
        self.vectors, self.masks = list(_NO_VECTORS), list(_NO_MASKS)
        self.flags = NO_FLAGS
        # The address of the instruction that is running.
        self.at = 0
        self.memos: dict[object, dict[object, bytes]] = {}
        self._blocks: dict[int, list[tuple[int, Step]]] = {}
        self._visited: set[int] = set()
        self._features: dict[int, dict[int, int]] = {}
        # No register ever holds these values: they only say which import a jump has reached.
        self._entries = {
            cells: self.memory.base("imports") + index
            for index, cells in enumerate(self.memory.imports)
        }
        self._imports = {
            self._entries[cells]: imports.get(name) or _unknown(name)
            for cells, name in self.memory.imports.items()
        }

    def call(
        self,
        symbol: str,
        arguments: Sequence[Value],
        buffers: list[Region],
        hooks: Mapping[str, Hook] | None = None,
        watch: Callable[[int], None] | None = None,
    ) -> Value:
        """Runs a function to its return, checks the calling convention, and gives RAX.

        `hooks` stand in for the functions that it calls. `watch` hears the address of each
        instruction that has run.
        """
        memory, library = self.memory, self.memory.library.base
        stand_ins = self._imports | {
            library + self.image.symbols[name]: hook
            for name, hook in (hooks or {}).items()
            if name in self.image.symbols
        }
        top, caller = memory.reset(buffers), memory.base("caller")
        saved = {register: memory.base(("saved", register)) for register in SAVED}
        self._clobber()
        for register, value in (*saved.items(), *zip(ARGUMENTS, arguments, strict=False)):
            self.registers[register] = value
        self.registers[RSP] = top
        stacked = list(arguments[len(ARGUMENTS) :])
        for value in reversed(stacked + [NO_VALUE] * (len(stacked) % 2)):
            self.push(value)
        top = self.concrete(self.registers[RSP], "the stack pointer")
        self.push(caller)
        self._visited.clear()
        self._run(library + self.image.address(symbol), caller, stand_ins, watch)
        if self.registers[RSP] != top or any(self.registers[r] != saved[r] for r in saved):
            raise Stop(f"{symbol} does not restore its caller's registers")
        return self.registers[RAX]

    def _run(
        self, at: int, end: int, hooks: Mapping[int, Hook], watch: Callable[[int], None] | None
    ) -> None:
        address, steps = at & WORD, 0
        try:
            while at != end:
                block = self._blocks.get(at) or self._compile(at)
                self._visited.add(at)
                site = address
                for address, step in block:
                    self.at = address
                    target = step()
                    if watch:
                        watch(address)
                assert target is not None
                at = target
                while at in hooks:
                    # A stub of the linker has no name: blame the call that led to it.
                    self.at = address = address if self.image.function(address)[0] else site
                    at = self._stand_in(hooks[at])
                    if watch:
                        watch(address)
                steps += len(block)
                if steps > STEP_LIMIT:
                    raise Stop(f"no return after {STEP_LIMIT} instructions")
        except Stop as stop:
            stop.args = (f"{stop}, in {self.image.describe(address)}",)
            raise

    def _stand_in(self, hook: Hook) -> int:
        back = self.concrete(self.pop(), "the return address")
        pointer = self.concrete(self.registers[RSP], "the stack pointer")
        if (pointer & WORD) % 16:
            raise Stop("a call with a misaligned stack")
        with self.memory.calling(pointer):
            result = hook(self)
        self._clobber()
        if result is not None:
            self.registers[RAX] = result
        return back

    def _clobber(self) -> None:
        for register in _CLOBBERED:
            self.registers[register] = NO_VALUE
        self.vectors[:], self.masks[:] = _NO_VECTORS, _NO_MASKS
        self.flags = NO_FLAGS

    def _compile(self, at: int) -> list[tuple[int, Step]]:
        address, library = at & WORD, self.memory.library.base
        if at - address != library:
            raise Stop("a jump out of the library")
        block: list[tuple[int, Step]] = []
        features = self._features[at] = {}
        while True:
            instruction = self.image.decode(address)
            for feature in instruction.cpuid_features():
                features.setdefault(feature, address)
            try:
                block.append((address, self._model(instruction)))
            except Stop as stop:
                block.append((address, _failing(str(stop))))
                break
            if instruction.flow_control != FlowControl.NEXT:
                break
            address = instruction.next_ip
        self._blocks[at] = block
        return block

    def _model(self, instruction: Instruction) -> Step:
        model = self.models.get(model_name(instruction))
        if model is None or _is_atomic(instruction):
            raise Stop("an instruction that has no model")
        return model(self, instruction)

    def functions(self) -> set[str]:
        """The functions whose code the last call ran through."""
        return {self.image.function(at & WORD)[0] for at in self._visited} - {""}

    def features(self) -> dict[int, int]:
        """Each feature of the CPU that the last call needed, and an instruction that needs it."""
        return {f: address for at in self._visited for f, address in self._features[at].items()}

    def destination(self, value: Value) -> int:
        """Where a jump to this value leads."""
        entry = self._entries.get(value) if isinstance(value, tuple) else None
        return entry or self.concrete(value, "the target of a jump")

    @staticmethod
    def concrete(value: Value, what: str) -> int:
        if isinstance(value, tuple):
            raise Stop(f"{what} depends on data")
        return value

    def argument(self, index: int) -> int:
        return self.concrete(self.registers[ARGUMENTS[index]], "an argument")

    def set_stack(self, value: Value) -> None:
        self.memory.move_stack(pointer := self.concrete(value, "the stack pointer"))
        self.depth.follow(pointer)
        self.registers[RSP] = value

    def push(self, value: Value) -> None:
        pointer = self.concrete(self.registers[RSP], "the stack pointer") - 8
        self.set_stack(pointer)
        self.memory.write(pointer, value, 8)

    def pop(self) -> Value:
        pointer = self.concrete(self.registers[RSP], "the stack pointer")
        value = self.memory.read(pointer, 8)
        self.set_stack(pointer + 8)
        return value

    def address(self, instruction: Instruction) -> Callable[[], int]:
        """The address of the memory operand."""
        registers, offset = self.registers, instruction.memory_displacement
        if instruction.memory_segment in (Register.FS, Register.GS):
            raise Stop("an access to thread-local memory")
        if instruction.memory_base == Register.RIP:
            fixed = self.memory.library.base + offset
            return lambda: fixed
        parts = (
            (instruction.memory_base, 1),
            (instruction.memory_index, instruction.memory_index_scale),
        )
        terms = [(number(register), scale) for register, scale in parts if register]
        memory = self.memory
        if not terms or any(r and not RegisterExt.is_gpr64(r) for r, _ in parts):
            raise Stop("a form of address that has no model")

        def compute() -> int:
            total = offset
            for register, scale in terms:
                value = registers[register]
                if isinstance(value, tuple):
                    return memory.indexed(offset, [(registers[r], by) for r, by in terms])
                total += value * scale
            return total & MASK

        return compute

    def reader(self, instruction: Instruction, operand: int, size: int = 0) -> Callable[[], Value]:
        """An integer operand. An immediate is extended to `size` bytes."""
        kind, memory, registers = instruction.op_kind(operand), self.memory, self.registers
        size = operand_size(instruction, operand) or size
        if kind == OpKind.MEMORY:
            if _is_canary(instruction):
                return lambda: memory.base("canary")
            address = self.address(instruction)
            return lambda: memory.read(address(), size)
        mask = (1 << 8 * size) - 1
        if kind != OpKind.REGISTER:
            immediate = instruction.immediate(operand) & mask
            return lambda: immediate
        register = instruction.op_register(operand)
        index, skipped = number(register), int(register in _HIGH_BYTES)
        if size == 8:
            return lambda: registers[index]

        def read_part() -> Value:
            value = registers[index]
            if isinstance(value, int) and value <= WORD:
                return value >> 8 * skipped & mask
            return memory.join(memory.split(value, skipped + size)[skipped:])

        return read_part

    def writer(self, instruction: Instruction, operand: int = 0) -> Callable[[Value], None]:
        """Writes a value of the operand's own size."""
        memory, registers, size = self.memory, self.registers, operand_size(instruction, operand)
        if instruction.op_kind(operand) == OpKind.MEMORY:
            address = self.address(instruction)
            return lambda value: memory.write(address(), value, size)
        register = instruction.op_register(operand)
        index, skipped = number(register), int(register in _HIGH_BYTES)
        if index == RSP:
            if size < 8:
                raise Stop("a write to part of the stack pointer")
            return self.set_stack

        def write_whole(value: Value) -> None:
            registers[index] = value if isinstance(value, int) else (*value, 0, 0, 0, 0)[:8]

        def write_part(value: Value) -> None:
            old = memory.split(registers[index], 8)
            new = old[:skipped] + memory.split(value, size) + old[skipped + size :]
            registers[index] = memory.join(new)

        return write_whole if size >= 4 else write_part

    def vector_reader(
        self, instruction: Instruction, operand: int, aligned: bool = False
    ) -> Callable[[], bytes]:
        """The cells of a vector register, a general register or memory."""
        memory, vectors, size = self.memory, self.vectors, operand_size(instruction, operand)
        if instruction.op_kind(operand) == OpKind.MEMORY:
            address = self.vector_address(instruction, size, aligned)
            if instruction.is_broadcast:
                widest = max(operand_size(instruction, k) for k in range(operand))
                return lambda: memory.load(address(), size) * (widest // size)
            return lambda: memory.load(address(), size)
        if size < 16:
            read = self.reader(instruction, operand)
            return lambda: pack(memory.split(read(), size))
        index = RegisterExt.number(instruction.op_register(operand))
        length = CELL * size
        if size == 64:
            return lambda: vectors[index].ljust(length, b"\0")
        return lambda: vectors[index][:length]

    def vector_writer(
        self, instruction: Instruction, aligned: bool = False
    ) -> Callable[[bytes], None]:
        """Writes as many cells as the first operand holds. SSE keeps the upper lanes."""
        memory, vectors, size = self.memory, self.vectors, operand_size(instruction, 0)
        if instruction.op0_kind == OpKind.MEMORY:
            address = self.vector_address(instruction, size, aligned)
            return lambda run: memory.store(address(), run)
        if size < 16:
            write = self.writer(instruction)
            return lambda run: write(memory.join(tuple(memoryview(run).cast("q"))))
        index = RegisterExt.number(instruction.op0_register)
        if size >= 32:
            return lambda run: vectors.__setitem__(index, run)
        if instruction.encoding != EncodingKind.LEGACY:
            return lambda run: vectors.__setitem__(index, run + _ZERO_LANE)
        return lambda run: vectors.__setitem__(index, run + vectors[index][16 * CELL :])

    def vector_address(
        self, instruction: Instruction, size: int, aligned: bool
    ) -> Callable[[], int]:
        address = self.address(instruction)

        def checked() -> int:
            self.memory.require_aligned(at := address(), size)
            return at

        return checked if aligned else address


def evex(mnemonic: str) -> str:
    """The name of the model of an instruction in that encoding."""
    return f"EVEX {mnemonic}"


def model_name(instruction: Instruction) -> str:
    """It is empty in an encoding that has no models."""
    name = MNEMONICS[instruction.mnemonic]
    if instruction.encoding == EncodingKind.EVEX:
        return evex(name)
    return name if instruction.encoding in (EncodingKind.LEGACY, EncodingKind.VEX) else ""


def number(register: Register_) -> int:
    """The index of the general register that holds this one."""
    if not RegisterExt.is_gpr(register):
        raise Stop("a register that has no model")
    return RegisterExt.number(RegisterExt.full_register(register))


def operand_size(instruction: Instruction, operand: int) -> int:
    """In bytes, and 0 for an immediate."""
    kind = instruction.op_kind(operand)
    if kind == OpKind.REGISTER:
        return RegisterExt.size(instruction.op_register(operand))
    return MemorySizeExt.size(instruction.memory_size) if kind == OpKind.MEMORY else 0


def same_register(instruction: Instruction, first: int, second: int) -> bool:
    kinds = (instruction.op_kind(first), instruction.op_kind(second))
    registers = (instruction.op_register(first), instruction.op_register(second))
    return kinds == (OpKind.REGISTER, OpKind.REGISTER) and registers[0] == registers[1]


def _is_canary(instruction: Instruction) -> bool:
    """Whether the operand is the stack protector's word."""
    where = (instruction.memory_segment, instruction.memory_displacement)
    plain = not instruction.memory_base and not instruction.memory_index
    whole = MemorySizeExt.size(instruction.memory_size) == 8
    return plain and whole and where == (Register.FS, _CANARY_OFFSET)


def _is_atomic(instruction: Instruction) -> bool:
    """Such an access may fault where it crosses a cache line."""
    exchanges = instruction.mnemonic == Mnemonic.XCHG and instruction.op0_kind == OpKind.MEMORY
    return instruction.has_lock_prefix or exchanges


def _failing(reason: str) -> Step:
    def fail() -> None:
        raise Stop(reason)

    return fail


def _unknown(name: str) -> Hook:
    return lambda _: _failing(f"a call of {name}, which has no model")()
