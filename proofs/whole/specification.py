"""What the Cryptol says on one path: the operations of some sets, and their kernels' contracts.

These definitions are not unfolded:

    the hashes, AES   unknown functions of their bytes
    the products      polynomials
    the solvers       whether L is solved depends on L and the depth, and then x on L and y alone
    first, orbit      they take an unknown index, for the induction of retries.py

With two layers, `Compose` and `Seeded` are read as their twins in model/links/RainbowKeys.cry.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path as Folder
from typing import NamedTuple

import numpy as np

from oilproof.cryptol.instances import DIGEST_BYTES, specification
from oilproof.parameters import FIELD_BITS, Scheme
from oilproof.proofs.binary.terms import LANE_BITS
from oilproof.proofs.binary.values import Cells, Stop
from oilproof.proofs.contracts import Contract
from oilproof.proofs.whole import goals
from oilproof.proofs.whole.evaluator import BIT, Lazy, Program, Type, Value, apply, curried, force
from oilproof.proofs.whole.paths import Amount, Number, Path
from oilproof.proofs.whole.primitives import Flag, Primitives, Stream, Sum
from oilproof.proofs.whole.symbols import BLOCK, Symbols

# Their values are large, and serve many paths. None of them may branch on a flag.
_SHARED = [
    "from_col",
    "from_tri",
    "from_rect",
    "to_tri",
    "to_rect",
    "decode_esk",
    "decode_sk",
    "decode_free",
    "decode_rest",
    "DrawFree",
    "ExpandSK",
    "ExpandO",
    "ExpandP",
    "Derive_S",
    "Derive_P3",
    "Compose",
    "kernels_Compose",
    "kernels_Seeded",
    "CZ_KeyGen",
    "LineBased",
    "layers",
    "blocks",
    "S_of",
    "T_of",
    "shear",
    "Substitute",
    "contract",
    "evaluate",
    "PublicMap",
    "PRNG",
    "Inverses",
    "indices",
    "band_rows",
    "encode_free",
]
_ROTATIONS = "expand_rotations"
_SHARED_GOALS = ("keygen", "verify", "blank")


class Unfinished(Exception):
    """A search of the Cryptol has failed at its first try, and the code has not yet gone on."""

    def __init__(self, tries: Lazy) -> None:
        self.tries = tries


class Step(NamedTuple):
    """The cells of an orbit: its first two values, and those from one before an unknown index."""

    first: Cells
    unknown: Cells
    following: Cells


class Specification:
    """`consulted` has each flag that the Cryptol has branched on, and `outputs` the family of each
    hash and keystream that it has used. `steps` has the orbits that met each unknown index."""

    def __init__(self, sets: Sequence[Scheme], contracts: Sequence[Contract], root: Folder) -> None:
        first = sets[0]
        self.symbols = Symbols(FIELD_BITS[first.field])
        self.primitives = Primitives(self.symbols, lambda number: self.path.bounds(number))
        self.path = Path()
        self.consulted: set[int] = set()
        self.outputs: set[int] = set()
        self.steps: dict[Amount, list[Step]] = {}
        self._searches = 0
        self._kernels = {contract.name: f"kernel{k}" for k, contract in enumerate(contracts)}
        self._factored: dict[int, Cells] = {}
        self._outcomes: Sequence[bool] | None = None
        self._systems: list[tuple[int, int]] = []
        natives = self.primitives.natives | self._unknown_functions()
        if len(first.oil) == 2:
            natives |= self._key_kernels()
        sizes = specification(first)[1] | {"digest": DIGEST_BYTES[first.hash]}
        shared = (
            *_SHARED,
            *(goals.name(each, goal) for each in sets for goal in _SHARED_GOALS),
        )
        core = goals.read(sets, contracts, root)
        self._program = Program(core, sizes, natives, self.holds, shared, self.symbols.name)
        self._program.wrap("PublicMap", lambda own: curried(partial(self._public_map, own), 2))
        if first.format == "mqsign":
            self._program.wrap("Compose", lambda own: partial(self._compose, first, own))
        if len(first.oil) == 2:
            self._program.wrap("Compose", lambda _: self._program["kernels_Compose"])
            self._program.wrap("Seeded", lambda _: self._program["kernels_Seeded"])

    def holds(self, bit: Value) -> bool:
        """The value of a Bit on this path."""
        if not isinstance(bit, Flag):
            return bool(bit)
        for flag, negated in ((bit.cell, False), (self.symbols.store.xor(bit.cell, 255), True)):
            if flag in self.path.facts:
                self.consulted.add(flag)
                return self.path.facts[flag] != negated
        raise Stop("the code does not solve or compare the bytes that the Cryptol does")

    def value(self, scheme: Scheme, operation: str, *arguments: Value) -> Value:
        """A goal of goals.py. Its searches take the outcomes of the path's loops in turn."""
        self._searches = 0
        self.path.specified |= operation not in ("blank", "damaged", "refused")
        return apply(self._program[goals.name(scheme, operation)], *arguments)

    def elements(self, value: Value, length: int) -> Cells:
        """Those of so many bytes."""
        return self.primitives.array(force(value), (length, (8, BIT))).ravel()

    def kernel(
        self, contract: Contract, inputs: Sequence[Cells], outcomes: Sequence[bool]
    ) -> tuple[list[Cells], int | None, list[tuple[int, int]]]:
        """The results and the flag of a contract, if its solvers have these outcomes in turn.

        With them come the name of each matrix that a solver was given, and that solver's depth.
        """
        self._outcomes, self._systems = outcomes, []
        try:
            parts, each = (p for b in contract.inputs for p in b.inputs), self.symbols.per_byte
            rows = (x.reshape(*p.shape, p.width * each) for p, x in zip(parts, inputs, strict=True))
            value = apply(self._program[self._kernels[contract.name]], *rows)
            values = list(map(force, value)) if len(contract.result_types) > 1 else [value]
            results = []
            for (_, part), result in zip(contract.results, values, strict=False):
                kind: Type = (8 * part.width, BIT)
                for size in reversed(part.shape):
                    kind = (size, kind)
                cells = self.primitives.array(result, kind)
                results.append(self._named(cells) if contract.kernel == _ROTATIONS else cells)
            return results, values[-1] if contract.flag else None, self._systems
        finally:
            self._outcomes = None

    def solvable(self, matrix: int, depth: int) -> int:
        """The flag of whether the solver of this depth succeeds on the matrix of this name."""
        return self.symbols.flag(("solvable", matrix, depth))

    def _unknown_functions(self) -> dict[str, Callable[..., Value]]:
        hashes = {n.upper(): partial(self._hash, n) for n in DIGEST_BYTES}
        return hashes | {
            "AES_CTR": self._keystream,
            "first": self._first,
            "orbit`1": self._orbit,
            "unknown_solve": lambda kind, depth: curried(partial(self._solve, depth), 2),
            "unknown_factor": lambda kind, depth: curried(partial(self._factor, depth), 1),
            "unknown_apply": lambda kind, depth: curried(partial(self._apply, depth), 2),
        }

    def _stream(self, first: int) -> Stream:
        self.outputs.add(first >> LANE_BITS)
        return Stream(first, self.symbols.per_byte)

    def _hash(self, algorithm: str, length: float, text: Value) -> Value:
        first = self.symbols.digest(algorithm, self.primitives.hashed(text, length))
        stream = self._stream(first)
        return stream if algorithm == "shake256" else stream.span(0, DIGEST_BYTES[algorithm])

    def _keystream(self, blocks: int, key: Value, counter: Value) -> Stream:
        start = self.primitives.array(counter, (8 * BLOCK, BIT))
        return self._stream(self.symbols.keystream(self.elements(key, BLOCK * blocks), start))

    def _public_map(self, own: Value, key: Value, vector: Value) -> Cells:
        item, pattern = self.symbols.original(self._words(vector))
        value = self._words(own(key)(pattern))
        return value if item is None else self.symbols.copy(value, item)

    def _named(self, cells: Cells) -> Cells:
        """Atoms that stand for just these cells, and forget how they were made."""
        polynomials = self.symbols.polynomials
        if polynomials.are_atoms(cells):
            return cells
        name = "named", self.symbols.name(cells)
        return polynomials.atoms(name, cells.size, True).reshape(cells.shape)

    def _compose(self, scheme: Scheme, own: Value, secrets: Value) -> Value:
        """MQ-Sign-LR's F1 is named, here and as the kernel gives it. Each of its equations is
        another sum, so to multiply them out would take o times the work of any other key."""
        t, f1, f2 = map(force, force(secrets))
        v, width = scheme.vinegar, scheme.m * self.symbols.bits
        forms, upper = self.primitives.array(f1, (v, (v, (width, BIT)))).copy(), np.triu_indices(v)
        forms[upper] = self._named(forms[upper])
        return own((t, forms, f2))

    def _words(self, value: Value) -> Cells:
        """The elements of data that holds no known word, so that its type is not needed."""
        if isinstance(value := force(value), Lazy):
            return np.array([self._words(value[k]) for k in range(int(value.length))])
        if not isinstance(value, Sum | np.ndarray):
            raise Stop("a solver or an orbit is given a known word")
        return self.primitives.array(value, (0, BIT))

    def _solve(self, depth: int, matrix: Value, y: Value) -> tuple[Cells, Value]:
        symbols, matrix = self.symbols, self._words(matrix)
        y = self.primitives.array(y, (len(matrix) * symbols.bits, BIT))
        name = symbols.name(matrix)
        solved = self._outcome(name, depth)
        # What a solver gives when it fails is equal to nothing else.
        x = ("solution", name, symbols.name(y), None if solved else depth)
        return symbols.polynomials.atoms(x, len(y)), solved

    def _outcome(self, matrix: int, depth: int) -> Value:
        if self._outcomes is None:
            return Flag(self.solvable(matrix, depth))
        self._systems.append((matrix, depth))
        return self._outcomes[len(self._systems) - 1]

    def _packed(self, unpacked: Value) -> Cells:
        cells, each = self._words(unpacked), self.symbols.per_byte
        table = cells.reshape(*cells.shape[:-1], -1, each)
        if table[..., :-1].any():
            raise Stop("a solver is given a byte that is no element")
        return self.primitives.low_first(table[..., -1])

    def _factor(self, depth: int, square: Value) -> tuple[Cells, Value]:
        symbols, matrix = self.symbols, self._packed(square)
        side, name = len(matrix), symbols.name(matrix)
        factors = symbols.unknown(("factors", name, depth), side * side)
        self._factored[symbols.name(factors)] = matrix
        shape = (4, side // 2, -1) if depth else (side, -1)
        return factors.reshape(shape), self._outcome(name, depth)

    def _apply(self, depth: int, factors: Value, y: Value) -> Cells:
        symbols, factors = self.symbols, self._words(factors)
        matrix = self._factored.get(symbols.name(factors))
        if matrix is None or factors.flat[0] != self._factor_start(matrix, depth):
            raise Stop("a token's factors are not those of any matrix, at this depth")
        x = self.primitives.low_first(self._solve(depth, matrix, self._packed(y))[0])
        return np.pad(x[:, None], ((0, 0), (symbols.per_byte - 1, 0))).ravel()

    def _factor_start(self, matrix: Cells, depth: int) -> int:
        return int(self.symbols.unknown(("factors", self.symbols.name(matrix), depth), 1)[0])

    def _first(self, count: int, kind: Type, tries: Lazy) -> Value:
        if self.succeeds(tries, 0):
            return tries[0]
        if self._searches == len(self.path.loops):
            raise Unfinished(tries)
        index = self.path.loops[self._searches]
        self._searches += 1
        return (self.primitives.zero(kind), False) if index is None else tries[index]

    def succeeds(self, tries: Lazy, index: Amount) -> bool:
        return self.holds(force(tries[index][1]))

    def _orbit(self, kind: Type, function: Value, start: Value) -> Lazy:
        values = [start]

        def cells(value: Value, kind: Type) -> Cells:
            if isinstance(kind, list):
                return np.concatenate(list(map(cells, map(force, value), kind)))
            return self.primitives.array(value, kind).ravel()

        def shaped(like: Value, kind: Type, name: object) -> Value:
            if isinstance(kind, list):
                return tuple(shaped(force(like[k]), kind[k], (name, k)) for k in range(len(kind)))
            like = self.primitives.array(like, kind)
            return self.symbols.polynomials.atoms(name, like.size, True).reshape(like.shape)

        def element(index: Amount) -> Value:
            if not isinstance(index, Number):
                while len(values) <= index:
                    value = function(values[-1])
                    values.append(tuple(map(force, value)) if isinstance(value, tuple) else value)
                return values[index]
            known = np.concatenate([cells(element(k), kind) for k in (0, 1)])
            run = [shaped(start, kind, ("orbit", self.symbols.name(known), index))]
            run.append(function(run[0]))
            before, own, after = (cells(each, kind) for each in (*run, function(run[1])))
            step = Step(known, np.concatenate([before, own]), np.concatenate([own, after]))
            self.steps.setdefault(index, []).append(step)
            return run[1]

        return Lazy(np.inf, element)

    def _key_kernels(self) -> dict[str, Callable[..., Value]]:
        """What only Rainbow's key generation uses. The links prove each reading."""

        def opaque(kernel: str, *arguments: Value) -> tuple[Cells, ...]:
            """Its results have the shapes of its first arguments."""
            arrays = [self._words(each) for each in arguments]
            name = (kernel, *((each.shape, self.symbols.name(each)) for each in arrays))
            atoms = self.symbols.polynomials.atoms
            return tuple(
                atoms((name, k), a.size, True).reshape(a.shape) for k, a in enumerate(arrays)
            )

        def product(outputs: int, count: int, w: int, out: Value, by: Value, rows: Value) -> Value:
            (products,) = self.primitives.products(
                1, outputs, count, w, self._words(rows)[None], by
            )
            return self.primitives.xor((outputs, (w, BIT)), out, products)

        return {
            "op_derive": lambda a, b, w, cross, corner, square, o: opaque(
                "derive", cross, corner, square, o
            )[:2],
            "op_derive_layers": lambda a, b, c, w, blocks, t: opaque("layers", *blocks, *t)[:6],
            "op_product": product,
        }
