"""The one signer of every family, and the record that it keeps of its own work.

Signing is `offline`, which needs no message, and then `online`. A byte format only decides which
vinegars and targets are tried, and in what order.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from oilproof.errors import BadInput, SigningFailed
from oilproof.parameters import SOLVERS
from oilproof.spec.algebra import Matrix, Vector, join, vector
from oilproof.spec.maps import as_vector
from oilproof.spec.solvers import SINGULAR, Factors, Singular, apply, schur_complement

if TYPE_CHECKING:
    from oilproof.spec.keys import SecretKey

# A vinegar, and the salts and targets to try with it. They are drawn only if they are needed.
Targets = Iterable[tuple[bytes, Vector]]
Choice = tuple[Vector, Targets]


@dataclass(frozen=True)
class Token:
    """All of a signature that can be computed before the message. It is as secret as the key.

    F(vinegar, x) = matrix * x + constants + (products of oil variables); `factors` solve layer 1.
    """

    vinegar: Vector
    matrix: Matrix
    constants: Vector
    factors: Factors
    solver: str

    @property
    def inverse(self) -> Matrix:
        """The inverse of the matrix of layer 1."""
        return self.factors.inverse


@dataclass(frozen=True)
class System:
    """One layer's equations: matrix * solution = right_side = (its part of y) - constants."""

    matrix: Matrix
    constants: Vector
    right_side: Vector | None = None
    solution: Vector | None = None

    @property
    def schur_complement(self) -> Matrix | None:
        """That of the top-left half; None if the side is odd or that block is singular."""
        try:
            return None if self.matrix.nrows() % 2 else schur_complement(self.matrix)
        except Singular:
            return None


@dataclass(frozen=True)
class Try:
    """One attempt. If layer 1 is rejected it has no salt or target, since none was needed."""

    vinegar: Vector
    systems: tuple[System, ...]
    rejection: str | None = None
    salt: bytes | None = None
    target: Vector | None = None
    solution: Vector | None = None
    signature: Vector | None = None


@dataclass(frozen=True)
class Trace:
    """A signature with its history: P(signature) = target, and T(signature) = solution."""

    signature: Vector
    salt: bytes
    target: Vector
    solution: Vector
    token: Token
    tries: tuple[Try, ...]

    @property
    def vinegar(self) -> Vector:
        return self.token.vinegar

    def __repr__(self) -> str:
        return f"Signature of {len(self.signature)} elements, found at try {len(self.tries)}"


class Rejected(Singular):
    """Layer 1 is singular for this vinegar."""

    def __init__(self, attempt: Try) -> None:
        super().__init__(attempt.rejection)
        self.attempt = attempt


def offline(key: "SecretKey", vinegar: Vector, solver: str = "gauss") -> Token:
    """Fix the vinegar and factor layer 1. Raises `Singular` if the solver rejects it."""
    F = key.central
    u = as_vector(F.field, vinegar, F.vinegar, "the vinegar")
    L, c = F.substitute(u)
    L1, c1 = F.substitute_oil(L, c, vector(F.field, 0))
    try:
        return Token(u, L, c, F.factor(L1, _depth(solver), key.lead), solver)
    except Singular as cause:
        raise Rejected(Try(u, (System(L1, c1),), _reason(key, 0, cause))) from None


def online(key: "SecretKey", token: Token, target: Vector) -> Try:
    """Solve layer after layer for F(u, x) = S^-1(target). Only a later layer can be rejected.

    Under the minus method the target includes the values of the hidden equations.
    """
    F, u = key.central, token.vinegar
    target = as_vector(F.field, target, F.o, "the target")
    y = key.S_inverse(target)
    x = vector(F.field, 0)
    systems: list[System] = []
    for index, layer in enumerate(F.layers):
        L, c = F.substitute_oil(token.matrix, token.constants, x)
        right_side = y[layer.start : layer.stop] - c
        try:
            factors = F.factor(L, _depth(token.solver), key.lead) if index else token.factors
        except Singular as cause:
            systems.append(System(L, c, right_side))
            return Try(u, tuple(systems), _reason(key, index, cause), target=target[: key.m])
        systems.append(System(L, c, right_side, apply(factors, right_side)))
        x = join(x, systems[-1].solution)
    z = join(u, x)
    return Try(u, tuple(systems), target=target[: key.m], solution=z, signature=final_map(key, z))


def final_map(key: "SecretKey", z: Vector) -> Vector:
    """The signature w = T^-1(z) of a solution z of the central map."""
    return key.T_inverse(z)


def sign(
    key: "SecretKey",
    choices: Iterable[Choice],
    solver: str = "gauss",
    eliminated: Container[int] = (),
) -> Trace:
    """Take the first vinegar, and the first of its targets, for which every layer is solved.

    In the `eliminated` layers, what the solver rejects is tried again by elimination.
    """
    tries = []
    for vinegar, targets in choices:
        try:
            token = _first_token(key, vinegar, solver, 0 in eliminated)
        except Rejected as rejected:
            tries.append(rejected.attempt)
            continue
        for salt, target in targets:
            last = online(key, token, target)
            if last.rejection and token.solver != "gauss" and len(last.systems) - 1 in eliminated:
                token = offline(key, vinegar)
                last = online(key, token, target)
            tries.append(last := replace(last, salt=salt))
            if last.rejection is None:
                return Trace(last.signature, salt, last.target, last.solution, token, tuple(tries))
    raise SigningFailed(
        f"signing failed: {len(tries)} of {len(tries)} tries were rejected ({tries[-1].rejection})"
    )


def _first_token(key: "SecretKey", vinegar: Vector, solver: str, eliminated: bool) -> Token:
    try:
        return offline(key, vinegar, solver)
    except Rejected:
        if solver == "gauss" or not eliminated:
            raise
    return offline(key, vinegar)


def _depth(solver: str) -> int:
    if solver not in SOLVERS:
        raise BadInput(f"unknown solver {solver!r}: choose from {', '.join(SOLVERS)}")
    return SOLVERS.index(solver)


def _reason(key: "SecretKey", layer: int, cause: Singular) -> str:
    if len(key.central.layers) == 1:
        return str(cause)
    return f"layer {layer + 1}" + (" singular" if str(cause) == SINGULAR else f": {cause}")
