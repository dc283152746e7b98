"""Sums of products of field elements, which are not multiplied out. Each is stored once.

A node is a number: a constant below 256, and else a variable, a function of a node, a product or a
sum. Products are flat and sorted, and so are sums. A node is greater than those it is made of.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

from oilproof.proofs.foreign.field import Field

CONSTANT, VARIABLE, FUNCTION, PRODUCT, SUM = range(5)


class Expressions:
    """A `Ring`. Each of these lists is by node.

    `operands` are a product's factors but its coefficient, a sum's summands, or a function's
    argument. `tested` has the x of each node [x != 0]. Those in `nonzero` are taken not to be 0.
    """

    def __init__(self, field: Field) -> None:
        self._times, self.inverses = field.rows, field.inverses
        self._not_zero = bytes(map(bool, range(field.order)))
        self.kinds = [CONSTANT] * 256
        self.operands: list[tuple[int, ...]] = [()] * 256
        self.coefficients = list(range(256))
        self.summands: list[tuple[int, ...]] = [(), *((c,) for c in range(1, 256))]
        self._monomials = [1] * 256
        self._nodes: dict[Hashable, int] = {}
        self._products: dict[tuple[int, int], int] = {}
        self._inverted: dict[int, int] = {}
        self.tested: dict[int, int] = {}
        self.nonzero: set[int] = set()

    def _node(self, kind: int, label: Hashable, operands: tuple[int, ...], scale: int = 1) -> int:
        if (node := self._nodes.get(key := (kind, label, operands))) is None:
            monomial = self._product(1, operands) if scale != 1 else len(self.kinds)
            node = self._nodes[key] = len(self.kinds)
            self.kinds.append(kind)
            self.operands.append(operands)
            self.coefficients.append(scale)
            self.summands.append(operands if kind == SUM else (node,))
            self._monomials.append(monomial)
        return node

    def _product(self, coefficient: int, factors: tuple[int, ...]) -> int:
        if not factors or not coefficient:
            return coefficient
        if len(factors) == coefficient == 1:
            return factors[0]
        return self._node(PRODUCT, coefficient, factors, coefficient)

    def factors(self, node: int) -> tuple[int, ...]:
        """All but the coefficient."""
        return self.operands[node] if self.kinds[node] in (CONSTANT, PRODUCT) else (node,)

    def constant(self, value: int) -> int:
        return value

    def variable(self, name: Hashable) -> int:
        return self._node(VARIABLE, name, ())

    def apply(self, function: bytes, x: int) -> int:
        if x < 256:
            return function[x]
        if function == self._not_zero and x in self.nonzero:
            return 1
        node = self._node(FUNCTION, function, (x,))
        if function == self._not_zero:
            self.tested[node] = x
        elif function == self.inverses:
            self._inverted[node] = x
        return node

    def not_zero(self, x: int) -> int:
        return self.apply(self._not_zero, x)

    def scaled(self, coefficient: int, x: int) -> int:
        return self._product(self._times[coefficient][self.coefficients[x]], self.factors(x))

    def times(self, nodes: Iterable[int]) -> int:
        coefficient, factors = 1, list[int]()
        for node in nodes:
            coefficient = self._times[coefficient][self.coefficients[node]]
            factors += self.factors(node)
        if not coefficient:
            return 0
        for node in tuple(factors):
            # x / x is [x != 0], and that changes no multiple of x.
            if self._inverted.get(node) in factors:
                factors.remove(x := self._inverted[node])
                factors.remove(node)
                return self.times([coefficient, *factors, self.not_zero(x)])
            if node in self.tested and ((x := self.tested[node]) in factors or x in self.nonzero):
                factors.remove(node)
        if len(factors) == 1 and coefficient != 1 and self.kinds[factors[0]] == SUM:
            return self.add([self.scaled(coefficient, each) for each in self.operands[factors[0]]])
        return self._product(coefficient, tuple(sorted(factors)))

    def add(self, nodes: Iterable[int]) -> int:
        summands = list(chain.from_iterable(map(self.summands.__getitem__, nodes)))
        if len(set(map(self._monomials.__getitem__, summands))) < len(summands):
            merged: dict[int, int] = {}
            for each in summands:
                monomial = self._monomials[each]
                merged[monomial] = merged.get(monomial, 0) ^ self.coefficients[each]
            summands = [m if c == 1 else self.scaled(c, m) for m, c in merged.items() if c]
        if len(summands) < 2:
            return sum(summands)
        return self._node(SUM, None, tuple(sorted(summands)))

    def dot(self, lefts: Sequence[int], rights: Sequence[int]) -> int:
        pairs = list(zip(lefts, rights, strict=True))
        for pair in pairs:
            if pair not in self._products:
                self._products[pair] = self.times(pair)
        return self.add(map(self._products.__getitem__, pairs))
