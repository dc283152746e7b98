"""The source line of an instruction, from the debug information. It serves messages only."""

import io
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any

from elftools.elf.elffile import ELFFile


class Lines:
    """Nothing is read before the first question. A stripped or damaged file has no lines."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._found: dict[int, str] = {}

    def of(self, address: int) -> str:
        """Such as "impl/avx2/runs.c:49", with "via" and the line of an inlined helper, or ""."""
        if address not in self._found:
            self._found[address] = ""
            with suppress(Exception):  # The reader raises many kinds on a damaged file.
                self._found[address] = self._find(address)
        return self._found[address]

    @cached_property
    def _dwarf(self) -> Any:
        elf = ELFFile(io.BytesIO(self._data))
        return elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)

    def _find(self, address: int) -> str:
        unit = next(u for u in self._dwarf.iter_CUs() if self._holds(u.get_top_DIE(), address))
        program = self._dwarf.line_program_for_CU(unit)
        states = [entry.state for entry in program.get_entries() if entry.state]
        row = next(
            a
            for a, b in pairwise(states)
            if not a.end_sequence and a.address <= address < b.address
        )
        inner_first = [(row.file, row.line), *self._inlined(unit.get_top_DIE(), address)]
        folder = _value(unit.get_top_DIE(), "comp_dir", b"").decode()
        named = [(_path(program, file, folder), line) for file, line in inner_first]
        own = [f"{path}:{line}" for path, line in named if path and line]
        # A line of a helper such as `store` says less than the line that uses it.
        main = next((place for place in own if ".c:" in place), own[-1])
        return main if main == own[0] else f"{main} via {own[0]}"

    def _inlined(self, entry: Any, address: int) -> Iterator[tuple[int, int]]:
        """The file and line of each call that was inlined at an address, from the innermost."""
        for child in entry.iter_children():
            if self._holds(child, address):
                yield from self._inlined(child, address)
                if child.tag == "DW_TAG_inlined_subroutine":
                    yield _value(child, "call_file"), _value(child, "call_line")

    def _holds(self, entry: Any, address: int) -> bool:
        if "DW_AT_ranges" not in entry.attributes:
            return bool(0 <= address - _value(entry, "low_pc") < _value(entry, "high_pc"))
        base = _value(entry.cu.get_top_DIE(), "low_pc")
        lists = self._dwarf.range_lists()
        for span in lists.get_range_list_at_offset(_value(entry, "ranges"), entry.cu):
            if hasattr(span, "base_address"):
                base = span.base_address
            elif span.begin_offset <= address - base * (not span.is_absolute) < span.end_offset:
                return True
        return False


def _value(entry: Any, name: str, default: object = 0) -> Any:
    attribute = entry.attributes.get(f"DW_AT_{name}")
    return attribute.value if attribute else default


def _path(program: Any, number: int, folder: str) -> str:
    """A file's path from the parent of the folder that it was built in, or "" if it is outside."""
    first = int(program["version"] < 5)
    file = program["file_entry"][number - first]
    directory = ([b""] * first + list(program["include_directory"]))[file.dir_index]
    path = posixpath.relpath(posixpath.join(folder, directory.decode(), file.name.decode()), folder)
    return "" if path.startswith("../") else posixpath.join(posixpath.basename(folder), path)
