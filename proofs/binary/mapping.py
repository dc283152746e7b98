"""What the loader makes of a shared library, from its program headers and dynamic segment alone.

Where the loader would have to choose, as between two segments on one page, the file is refused.
loaded.py then holds this reading to the real loader.
"""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS, ENUM_DT_FLAGS_1, ENUM_RELOC_TYPE_x64
from iced_x86 import Code, Decoder

SIZE_LIMIT = 64 << 20
PAGE = 4096

_RELATIVE, _JUMP_SLOT = (ENUM_RELOC_TYPE_x64[f"R_X86_64_{n}"] for n in ("RELATIVE", "JUMP_SLOT"))
_SYMBOLIC = {_JUMP_SLOT, *(ENUM_RELOC_TYPE_x64[f"R_X86_64_{n}"] for n in ("64", "GLOB_DAT"))}

# With these the loader looks for this library's symbols in another, or lets another bind them.
_DIVERTING = ("DT_AUXILIARY", "DT_FILTER", "DT_AUDIT", "DT_DEPAUDIT")


class Unclear(Exception):
    """What is wrong with the file, as the rest of a sentence that starts with its name."""


class Segment(NamedTuple):
    """`end` is where the bytes from the file end, and `pages` is all that gets mapped."""

    start: int
    end: int
    pages: range
    writable: bool
    executable: bool


class Symbol(NamedTuple):
    address: int
    size: int
    is_function: bool


class Mapping:
    """`memory` holds each segment at its address, before relocation.

    `exports` has the functions and objects of the dynamic symbol table. `pointers` has each word
    that the loader fills in for good: an address in this library, or the name of an import. Those
    in `slots` stay writable, as those for calls do without full RELRO. Those in `stubs`
    may also be bound only at their first call.
    """

    def __init__(self, data: bytes) -> None:
        # Without section headers the reader cannot prefer them to what the loader sees.
        elf = ELFFile(io.BytesIO(data[:0x28] + bytes(8) + data[0x30:0x3C] + bytes(4) + data[0x40:]))
        if (elf["e_machine"], elf["e_type"], elf.elfclass) != ("EM_X86_64", "ET_DYN", 64):
            raise Unclear("is not a shared library for x86-64")
        self._map(list(elf.iter_segments("PT_LOAD")), data)
        self._relro = _relro(list(elf.iter_segments("PT_GNU_RELRO")))
        dynamic, *more = elf.iter_segments("PT_DYNAMIC")
        if more or dynamic["p_offset"] not in elf.address_offsets(dynamic["p_vaddr"]):
            raise Unclear("has a second dynamic segment")
        self._tags = _tags(dynamic)
        self._dynamic = range(dynamic["p_vaddr"], dynamic["p_vaddr"] + dynamic["p_memsz"])
        self.exports = _exports(dynamic)
        self._check_indices(dynamic.num_symbols())
        self.pointers: dict[int, int | str] = {}
        self.slots: set[int] = set()
        self.stubs: set[int] = set()
        self._relocate(dynamic)

    def _map(self, headers: list[Any], file: bytes) -> None:
        self.segments: list[Segment] = []
        if max(h["p_vaddr"] + max(h["p_memsz"], h["p_filesz"]) for h in headers) > SIZE_LIMIT:
            raise Unclear(f"maps more than {SIZE_LIMIT >> 20} MB")
        self.memory = bytearray(max(h["p_vaddr"] + h["p_filesz"] for h in headers))
        for header in headers:
            start, flags, offset = header["p_vaddr"], header["p_flags"], header["p_offset"]
            data = file[offset : offset + header["p_filesz"]]
            if len(data) < header["p_filesz"] or len(data) > header["p_memsz"]:
                raise ValueError("a segment is cut short")
            if not flags & P_FLAGS.PF_R:
                raise Unclear("has a segment that cannot be read")
            self.memory[start : start + len(data)] = data
            pages = range(start // PAGE * PAGE, -(-(start + header["p_memsz"]) // PAGE) * PAGE)
            rights = bool(flags & P_FLAGS.PF_W), bool(flags & P_FLAGS.PF_X)
            self.segments.append(Segment(start, start + len(data), pages, *rights))
        if any(a.pages.stop > b.pages.start for a, b in pairwise(self.segments)):
            raise Unclear("has segments that share a page, or are out of order")

    def constants(self) -> list[int]:
        """The places that become read-only after loading, and that the loader does not write."""
        written = {at + k for at in self._relocated for k in range(8)}.union(self._dynamic)
        spans = (range(s.start, s.end) for s in self.segments if s.writable)
        return [at for span in spans for at in span if at in self._relro and at not in written]

    def word(self, at: int, size: int = 8) -> int:
        return int.from_bytes(self.memory[at : at + size], "little")

    def _check_indices(self, symbols: int) -> None:
        """The loader checks none, and what lies beyond a table differs from process to process."""
        if at := self._tags.get("DT_HASH"):
            entries = range(at + 8, at + 8 + 4 * (self.word(at, 4) + symbols), 4)
            if entries.stop > len(self.memory) or any(self.word(e, 4) >= symbols for e in entries):
                raise Unclear("has a hash table that points beyond its symbols")
        if at := self._tags.get("DT_VERSYM"):
            # The first two versions are "local" and "global", and the others count on from those.
            last, need = self._tags.get("DT_VERDEFNUM", 1), self._tags.get("DT_VERNEED", 0)
            for _ in range(min(self._tags.get("DT_VERNEEDNUM", 0), symbols)):
                last, need = last + self.word(need + 2, 2), need + self.word(need + 12, 4)
            used = (self.word(at + 2 * k, 2) & 0x7FFF for k in range(symbols))
            if at + 2 * symbols > len(self.memory) or max(used) > last:
                raise Unclear("gives a symbol a version that it does not have")

    def _relocations(self, dynamic: Any) -> Iterator[tuple[int, int | str | None, int | None]]:
        """Each place, its value if that is known, and its number if it may be bound lazily."""
        now = (
            "DT_BIND_NOW" in self._tags
            or self._tags.get("DT_FLAGS", 0) & ENUM_DT_FLAGS["DF_BIND_NOW"]
            or self._tags.get("DT_FLAGS_1", 0) & ENUM_DT_FLAGS_1["DF_1_NOW"]
        )
        for name, table in dynamic.get_relocation_tables().items():
            for index, relocation in enumerate(table.iter_relocations()):
                at, value = relocation["r_offset"], None
                if name == "RELR":
                    value = self.word(at)
                elif relocation["r_info_type"] == _RELATIVE:
                    value = relocation["r_addend"]
                elif relocation["r_info_type"] in _SYMBOLIC and not relocation["r_addend"]:
                    symbol = dynamic.get_symbol(relocation["r_info_sym"])
                    if symbol["st_shndx"] == "SHN_UNDEF":
                        value = symbol.name
                    elif _is_plain(symbol):
                        value = symbol["st_value"]
                yield at, value, index if name == "JMPREL" and not now else None

    def _relocate(self, dynamic: Any) -> None:
        # The loader keeps two words there for lazy binding.
        got = self._tags.get("DT_PLTGOT")
        places = [got + 8, got + 16] if got else []
        slots = {r["r_offset"] for r in _jump_slots(dynamic)}
        for at, value, lazy in self._relocations(dynamic):
            places.append(at)
            if not any(s.writable and s.start <= at <= s.pages.stop - 8 for s in self.segments):
                raise Unclear("has relocations in its code or constants")
            fixed = at in self._relro and at + 7 in self._relro
            if value is None or at + 8 > len(self.memory):
                continue
            if lazy is not None and (fixed or not self._resolves(at, lazy)):
                continue
            if fixed:
                self.pointers[at] = value
            elif at in slots:
                self.pointers[at] = value
                self.slots.add(at)
                if lazy is not None:
                    self.stubs.add(at)
        if any(b - a < 8 for a, b in pairwise(sorted(places))):
            raise Unclear("has relocations that overlap")
        self._relocated = places

    def _resolves(self, slot: int, index: int) -> bool:
        """Whether a lazy slot starts at the stub that asks the loader for this relocation."""
        at, got = self.word(slot), self._tags.get("DT_PLTGOT", 0)
        steps = []
        for _ in range(5):
            if not any(s.executable and not s.writable and at in s.pages for s in self.segments):
                return False
            step = Decoder(64, self.memory[at : at + 15], ip=at).decode()
            jumps = step.code in (Code.JMP_REL32_64, Code.JMP_REL8_64)
            at = step.near_branch_target if jumps else step.next_ip
            if step.is_ip_rel_memory_operand:
                steps.append((step.code, step.ip_rel_memory_address))
            elif step.code == Code.PUSHQ_IMM32:
                steps.append((step.code, step.immediate(0)))
            elif not jumps and step.code != Code.ENDBR64:
                return False
            if step.code == Code.JMP_RM64:
                break
        usual = [(Code.PUSHQ_IMM32, index), (Code.PUSH_RM64, got + 8), (Code.JMP_RM64, got + 16)]
        return steps == usual and not self.word(got + 8)


def _jump_slots(dynamic: Any) -> Iterator[Any]:
    if table := dynamic.get_relocation_tables().get("JMPREL"):
        yield from (r for r in table.iter_relocations() if r["r_info_type"] == _JUMP_SLOT)


def _relro(headers: list[Any]) -> range:
    """What becomes read-only after relocation: whole pages only."""
    if len(headers) > 1:
        raise Unclear("has a second RELRO segment")
    start, size = (headers[0]["p_vaddr"], headers[0]["p_memsz"]) if headers else (0, 0)
    return range(start, (start + size) // PAGE * PAGE)


def _tags(dynamic: Any) -> dict[str, int]:
    tags = [(tag["d_tag"], tag["d_val"]) for tag in dynamic.iter_tags()]
    for name, count in Counter(name for name, _ in tags).items():
        if name in _DIVERTING:
            raise Unclear(f"lets another library supply its symbols ({name})")
        if count > 1 and name != "DT_NEEDED":
            raise Unclear(f"has {name} twice in its dynamic segment")
    return dict(tags)


def _is_plain(symbol: Any) -> bool:
    """Whether its value is its address here. That of an ifunc is only its resolver's."""
    kind, section = symbol["st_info"]["type"], symbol["st_shndx"]
    return kind in ("STT_FUNC", "STT_OBJECT", "STT_NOTYPE") and isinstance(section, int)


def _exports(dynamic: Any) -> dict[str, Symbol]:
    exports: dict[str, Symbol] = {}
    for symbol in filter(_is_plain, dynamic.iter_symbols()):
        if symbol["st_info"]["bind"] != "STB_LOCAL":
            if symbol.name in exports:
                raise Unclear(f"exports {symbol.name[:80]} twice")
            is_function = symbol["st_info"]["type"] != "STT_OBJECT"
            exports[symbol.name] = Symbol(symbol["st_value"], symbol["st_size"], is_function)
    return exports
