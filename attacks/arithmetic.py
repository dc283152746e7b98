"""A field's operations on whole arrays of the integers that a codec gives its elements.

GF(q) is also a space of e digits over GF(p). Every linear map from it to GF(p), such as one bit of
a byte, is y -> digit 0 of g*y for one element g, which `dual` finds.

>>> from oilproof.spec.formats.fields import codec
>>> field = arithmetic(codec("gf256"))
>>> top_bit = field.dual(np.array([0, 0, 0, 0, 0, 0, 0, 1]))
>>> field.digits(field.times(top_bit, np.array([0x7F, 0x80])))[:, 0].tolist()
[0, 1]
"""

from functools import cache, cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from oilproof.spec.formats.fields import Codec, Integers, codec


class Arithmetic:
    """`prime` is the codec of GF(p), in which the digits lie."""

    def __init__(self, own: Codec) -> None:
        self.q, self.dtype = own.q, own.dtype
        self.p, self.degree = int(own.field.characteristic()), int(own.field.degree())
        self.prime = codec(f"gf{self.p}")
        self._places = self.p ** np.arange(self.degree)
        digits = np.arange(self.q)[:, None] // self._places % self.p
        self._digits = digits.astype(self.prime.dtype)
        generator = own.field.multiplicative_generator()
        powers = own.integers(accumulate([generator] * (self.q - 2), type(generator).__mul__))
        powers = np.concatenate([np.ones(1, self.dtype), powers])
        # The logarithm of zero is so large that a sum with it lands among zeros.
        self._log = np.full(self.q, 2 * len(powers), np.int32)
        self._log[powers] = np.arange(len(powers))
        self._exp = np.concatenate([powers, powers, np.zeros(2 * self.q, self.dtype)])

    def digits(self, a: Integers) -> Integers:
        """The digits of each element, along a new last axis."""
        return self._digits[a]

    def _number(self, digits: ArrayLike) -> Integers:
        return np.asarray(np.asarray(digits) % self.p @ self._places, self.dtype)

    def dual(self, coefficients: ArrayLike) -> Integers:
        """The g for which digit 0 of g*y is this combination of the digits of y."""
        return self._duals[self._number(coefficients)]

    @cached_property
    def _duals(self) -> Integers:
        products = self.times(np.arange(self.q)[:, None], self._places)
        return np.argsort(self._number(self.digits(products)[..., 0])).astype(self.dtype)

    def add(self, a: Integers, b: Integers) -> Integers:
        if self.p == 2:
            return a ^ b
        if self.degree == 1:
            return ((a.astype(np.uint32) + b) % self.p).astype(self.dtype)
        return self._number(self.digits(a).astype(np.int32) + self.digits(b))

    def subtract(self, a: Integers, b: Integers) -> Integers:
        return self.add(a, self.times(self.p - 1, b))

    def times(self, a: ArrayLike, b: ArrayLike) -> Integers:
        product: Integers = self._exp[self._log[np.asarray(a)] + self._log[np.asarray(b)]]
        return product

    def dot(self, a: Integers, b: Integers) -> Integers:
        """Inner products along the last axis."""
        terms = self.times(a, b)
        if self.p == 2:
            return np.asarray(np.bitwise_xor.reduce(terms, axis=-1))
        return self._number(self.digits(terms).sum(-2, np.int64))

    def product(self, A: Integers, B: Integers) -> Integers:
        """The matrix product."""
        if self.p == 2 and self.q <= 256:
            total = np.zeros((len(A), B.shape[1]), self.dtype)
            for column, row in zip(A.T, B, strict=True):
                total ^= np.ascontiguousarray(self._table[row].T).take(column, axis=0)
            return total
        # Over GF(p), where double precision holds every sum exactly.
        left = self.digits(A).reshape(len(A), -1).astype(float)
        right = self.digits(self.times(self._places[:, None], B[:, None])).astype(float)
        sums = (left @ right.reshape(left.shape[1], -1)).astype(np.int64)
        return self._number(sums.reshape(len(A), B.shape[1], self.degree))

    @cached_property
    def _table(self) -> Integers:
        return self.times(np.arange(self.q)[:, None], np.arange(self.q))


arithmetic = cache(Arithmetic)
