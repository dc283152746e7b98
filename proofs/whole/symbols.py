"""The values that the machine code and the Cryptol share.

The machine holds *bytes*: cells of the binary prover's store. The Cryptol holds *elements* of the
field: cells of the store of polynomials. Each kind stands in the other store as atoms, so equal
cells are equal for all inputs, on either side. Hashes and AES are unknown functions of their bytes.
"""

from collections.abc import Callable, Hashable

import numpy as np

from oilproof.proofs.binary import rows, tables, terms
from oilproof.proofs.binary.terms import LANE, LANE_BITS
from oilproof.proofs.binary.values import Cells, Stop, all_zero
from oilproof.proofs.model import polynomials

BLOCK = 16

# Whether longer strings are equal is one unknown flag, and not the AND of one for each byte.
_COMPARED_BYTEWISE = 256

# The name of an array is remembered from this length on, if nothing can change the array.
_LONG = 4096


def _by_family(families: Cells, first: Callable[[int], int]) -> Cells:
    """`first` of each number, which is asked once for each run of equal ones."""
    starts = np.flatnonzero(np.diff(families, prepend=-1))
    firsts = np.array(list(map(first, families[starts].tolist())), np.int64)
    return np.repeat(firsts, np.diff(starts, append=len(families)))


class Symbols:
    """For a field whose elements have so many bits."""

    def __init__(self, bits: int) -> None:
        self.bits, self.per_byte = bits, 8 // bits
        self.store, self.polynomials = terms.Store(), polynomials.Store()
        self._names: dict[bytes, int] = {}
        self._frozen: dict[object, tuple[int, Cells]] = {}
        self._inputs: dict[object, Cells] = {}
        self._converted: dict[int, Cells] = {}
        # For a family of bytes, the element at its lane 0; or for one byte, its elements.
        self._origins: dict[int, int] = {0: 0}
        self._loose: dict[int, list[int]] = {}
        self._counters: dict[int, int] = {}
        self._copies: dict[int, tuple[int, int]] = {}
        # For a family of sums that is kept whole, how far it is to the atoms that stand for it.
        self._whole: dict[int, int] = {}

    def name(self, cells: Cells) -> int:
        """A number that equal strings of cells share, and no others."""
        if cells.size < _LONG or cells.flags.writeable:
            return self._name(cells)
        # The view is kept, so that no other array can take its place in memory.
        if (place := (cells.ctypes.data, cells.shape, cells.strides)) not in self._frozen:
            self._frozen[place] = self._name(cells), cells
        return self._frozen[place][0]

    def _name(self, cells: Cells) -> int:
        flat = cells.ravel()
        starts = np.flatnonzero(flat[1:] - flat[:-1] != (flat[:-1] > 255)) + 1
        firsts = np.concatenate([flat[:1], flat[starts]])
        if (firsts < 0).any():
            raise Stop(
                "bytes are used that are not initialised, or are part of an address or count"
            )
        key = np.concatenate([[len(flat)], starts, firsts]).tobytes()
        return self._names.setdefault(key, len(self._names))

    def unknown(self, name: Hashable, length: int) -> Cells:
        """The elements of so many bytes, of which only their name is known."""
        return self.polynomials.atoms(name, length * self.per_byte, is_input=True)

    def fresh(self, name: Hashable, length: int) -> Cells:
        """The same, as bytes."""
        return self.bytes_from(int(self.unknown(name, 1)[0]), length)

    def input(self, *pieces: tuple[str, int]) -> Cells:
        """Fresh bytes of these names and lengths in turn, which cannot be changed."""
        if pieces not in self._inputs:
            self._inputs[pieces] = np.concatenate([self.fresh(*piece) for piece in pieces])
            self._inputs[pieces].flags.writeable = False
        return self._inputs[pieces]

    def bytes_from(self, first: int, length: int) -> Cells:
        """The bytes of the successive elements from this one on."""
        lane, each = first & LANE, self.per_byte
        start = self._family(first - lane + lane % each) + lane // each
        return np.arange(start, start + length)

    def constant(self, value: int, width: int) -> Cells:
        """The elements of a word of so many bits."""
        if width % self.bits:
            raise Stop("the Cryptol has data that is not whole elements")
        if not value:
            return np.zeros(width // self.bits, np.int64)
        places = range(width - self.bits, -1, -self.bits)
        return np.array([value >> at & (1 << self.bits) - 1 for at in places], np.int64)

    def to_bytes(self, elements: Cells) -> Cells:
        each = self.per_byte
        table = elements.reshape(-1, each)
        top, low = table[:, 0], table[:, -1]
        regular = (top > 255) & (low - top == each - 1)
        lanes = top & LANE
        # A family of bytes is a family of elements, from an even or from an odd lane on.
        firsts = _by_family(regular * (top - lanes + lanes % each), self._family)
        found = np.where(regular, firsts + lanes // each, top << 8 - self.bits | low)
        for place in np.flatnonzero(~regular & ((top > 255) | (low > 255))).tolist():
            pair = table[place].tolist()
            found[place] = cell = self.store.atom(("elements", *pair))
            self._loose[cell] = pair
        return found

    def _family(self, first: int) -> int:
        if not first:
            return 0
        cell = self.store.atom(first)
        self._origins[cell >> LANE_BITS] = first
        return cell

    def to_elements(self, cells: Cells, rows: bool = False) -> Cells:
        """With `rows`, each byte is a row, and equal bytes give one object."""
        if (name := self.name(cells)) not in self._converted:
            flat, each = cells.ravel(), self.per_byte
            firsts = _by_family(flat >> LANE_BITS, lambda family: self._origins.get(family, -1))
            table = np.add.outer(firsts + (flat & LANE) * each, np.arange(each))
            shifts = self.bits * np.arange(each)[::-1]
            table[flat < 256] = flat[flat < 256, None] >> shifts & (1 << self.bits) - 1
            for place in np.flatnonzero(firsts < 0).tolist():
                table[place] = self._computed(int(flat[place]))
            table.flags.writeable = False
            self._converted[name] = table
        return self._converted[name] if rows else self._converted[name].ravel()

    def _computed(self, cell: int) -> Cells:
        """The elements of a byte that is no plain run of them. Only a sum keeps its meaning."""
        if cell in self._loose:
            return np.array(self._loose[cell])
        constant, own = self.store.parts(cell)
        summands = list(map(terms.fields, own))
        plain = all(rest == [terms.NO_SCALAR, tables.IDENTITY] for _, *rest in summands)
        if constant or len(summands) < 2 or not plain:
            return self.unknown(("byte", cell), 1)
        return self.polynomials.add([self.to_elements(np.array([a])) for a, _, _ in summands])

    def keep_whole(self, cells: Cells) -> None:
        """From here on a product takes these sums as atoms, and does not multiply them out."""
        for family in np.unique(cells[cells > 255] >> LANE_BITS).tolist():
            if not self.polynomials.are_atoms(np.array([first := family << LANE_BITS])):
                self._whole[family] = int(self.unknown(("whole", family), 1)[0]) - first

    def matrix(self, rows: Cells) -> polynomials.Matrix:
        """The rows, ready to be scaled and summed."""
        if self._whole:
            moves = _by_family(rows.ravel() >> LANE_BITS, lambda family: self._whole.get(family, 0))
            rows = rows + moves.reshape(rows.shape)
        return self.polynomials.matrix(rows)

    def equal(self, a: Cells, b: Cells) -> int:
        """The flag of whether two strings of elements are equal."""
        if np.array_equal(a, b):
            return 255
        if a.size > _COMPARED_BYTEWISE * self.per_byte:
            return self.flag(("equal", frozenset((self.name(a), self.name(b)))))
        differences = rows.add(self.store, [self.to_bytes(a), self.to_bytes(b)])
        return all_zero(self.store, differences.tolist())

    def flag(self, name: Hashable) -> int:
        """A byte that is 0 or 255, of which only its name is known."""
        return all_zero(self.store, [self.store.atom(name)])

    def digest(self, algorithm: str, elements: Cells) -> int:
        """The first element of a hash's output."""
        return int(self.unknown((algorithm, self.name(elements)), 1)[0])

    def _count(self, counter: Cells) -> tuple[int, int]:
        """The name of a counter from which this one comes, and the elements from that to this."""
        first = int(counter[0])
        root = self._counters.get(first >> LANE_BITS)
        if root is not None and not (first & LANE) % len(counter) and (np.diff(counter) == 1).all():
            return root, first & LANE
        return self.name(counter), 0

    def successor(self, counter: Cells, steps: int) -> int:
        """The first element of a counter of 128 bits plus `steps`. Its successors follow it."""
        assert steps > 0
        root, offset = self._count(counter)
        first = int(self.unknown(("counter", root), 1)[0])
        self._counters[first >> LANE_BITS] = root
        return first + offset + steps * len(counter)

    def keystream(self, key: Cells, counter: Cells) -> int:
        """The first element of AES of a counter and of its successors."""
        root, offset = self._count(counter)
        return int(self.unknown(("AES", self.name(key), root), 1)[0]) + offset

    def copy(self, elements: Cells, item: int) -> Cells:
        """These elements, with the signature of one item in the place of the pattern signature.

        The machine holds only copies, so what is computed for the pattern serves every item.
        """

        def first(family: int) -> int:
            cell = int(self.unknown(("copy", item, family), 1)[0]) if family else 0
            self._copies[cell >> LANE_BITS] = item, family << LANE_BITS
            return cell

        flat = elements.ravel()
        return (_by_family(flat >> LANE_BITS, first) + (flat & LANE)).reshape(elements.shape)

    def original(self, elements: Cells) -> tuple[int | None, Cells]:
        """The item of which some elements are copies, and their originals; or None and these."""
        families = elements >> LANE_BITS
        sources = {f: self._copies.get(f) for f in np.unique(families).tolist() if f}
        items = {source and source[0] for source in sources.values()}
        if len(items) != 1 or None in items:
            return None, elements
        firsts = {family: source[1] for family, source in sources.items() if source}
        return items.pop(), _by_family(families, lambda f: firsts.get(f, 0)) + (elements & LANE)
