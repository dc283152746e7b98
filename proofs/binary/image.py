"""A shared library for the machine to run: its constant bytes, its instructions and their names."""

import hashlib
import io
from bisect import bisect_right
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
from elftools.elf.elffile import ELFFile
from iced_x86 import Decoder, DecoderOptions, Instruction

from oilproof import files
from oilproof.errors import BadInput
from oilproof.proofs.binary.lines import Lines
from oilproof.proofs.binary.mapping import SIZE_LIMIT, Mapping, Unclear
from oilproof.proofs.binary.values import UNDEFINED, Stop


class Image:
    """`cells` has the bytes that no program can change, and UNDEFINED for the rest.

    `symbols` has the address of each export, and `holes` the pages that are not mapped.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        data = files.read_bytes(path, SIZE_LIMIT)
        self.sha256 = hashlib.sha256(data).hexdigest()
        try:
            self.mapping = mapping = Mapping(data)
        except Unclear as reason:
            raise BadInput(f"{path} {reason}") from None
        except Exception as error:  # The reader raises many kinds on a damaged file.
            raise BadInput(f"{path} is not an intact ELF shared library") from error
        self.symbols = {name: symbol.address for name, symbol in mapping.exports.items()}
        self.pointers = mapping.pointers
        self.cells = np.full(len(mapping.memory), UNDEFINED, np.int64)
        for start, end, _, writable, _ in mapping.segments:
            if not writable:
                self.cells[start:end] = np.frombuffer(mapping.memory[start:end], np.uint8)
        constants = mapping.constants()
        self.cells[constants] = np.frombuffer(mapping.memory, np.uint8)[constants]
        mapped = pairwise([range(0), *(segment.pages for segment in mapping.segments)])
        self.holes = [range(a.stop, b.start) for a, b in mapped if a.stop < b.start]
        exported = {s.address: (s.size, n) for n, s in mapping.exports.items() if s.is_function}
        self._named = _named_functions(data)
        named = {address: (size, name) for name, address, size in self._named}
        self._functions = sorted((named | exported).items())
        self._lines = Lines(data)

    def hidden(self) -> dict[str, int]:
        """The functions that only .symtab names, unless it gives one name to several."""
        counts = Counter(name for name, _, _ in self._named)
        exports = self.mapping.exports
        return {n: at for n, at, _ in self._named if counts[n] == 1 and n not in exports}

    def address(self, symbol: str) -> int:
        if symbol not in self.symbols:
            raise Stop(f"the library exports no plain {symbol}")
        return self.symbols[symbol]

    def decode(self, address: int) -> Instruction:
        for start, end, _, writable, executable in self.mapping.segments:
            if executable and not writable and start <= address < end:
                window = self.mapping.memory[address : min(address + 15, end)]
                intel = Decoder(64, window, ip=address).decode()
                if intel != Decoder(64, window, DecoderOptions.AMD, ip=address).decode():
                    raise Stop(f"Intel and AMD decode the bytes at {address:#x} differently")
                return intel
        raise Stop(f"a jump to {address:#x}, where there is no code")

    def function(self, address: int) -> tuple[str, int]:
        """The function that holds an address, and its start. Code without a name gives ""."""
        index = bisect_right(self._functions, address, key=lambda entry: entry[0])
        start, (size, name) = self._functions[index - 1] if index else (0, (0, ""))
        return ("" if name == "_init" or 0 < size <= address - start else name), start

    def describe(self, address: int) -> str:
        """Such as "`vpxor ymm0,ymm1,ymm2` at oilproof_avx2_add+0x1c (impl/avx2/runs.c:52)"."""
        name, start = self.function(address)
        place = f"{name}+{address - start:#x}" if name else f"{address:#x}"
        line = self._lines.of(address)
        place = files.printable(f"{place} ({line})" if line else place, 400)
        with suppress(Stop):
            return f"`{self.decode(address)}` at {place}"
        return place


def _named_functions(data: bytes) -> list[tuple[str, int, int]]:
    """Names, addresses and sizes from .symtab, if it can be read. The loader does not use it."""
    with suppress(Exception):
        symbols = ELFFile(io.BytesIO(data)).get_section_by_name(".symtab").iter_symbols()
        return [
            (symbol.name, symbol["st_value"], symbol["st_size"])
            for symbol in symbols
            if symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_shndx"] != "SHN_UNDEF"
        ]
    return []
