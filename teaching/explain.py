"""One key, one signature and its verification, as a lesson.

Every number comes from the specification: from its keys, and from the trace that its signer keeps.
"""

from collections.abc import Iterator, Sequence

from oilproof.drbg import Random
from oilproof.parameters import Scheme
from oilproof.spec import CirculantMap, RotatingMap, Singular, Specification, Trace, factor, online
from oilproof.spec.algebra import Matrix, Vector, join, quarters
from oilproof.spec.solvers import BlockFactors
from oilproof.spec.structured import CirculantInverse, circulant
from oilproof.teaching.lesson import (
    LARGEST_SHOWN,
    Check,
    Grid,
    Group,
    Item,
    Lesson,
    Step,
    Value,
    grid,
    halves,
    variables,
)

# How many messages a toy set signs in search of one that shows every kind of step.
MOST_MESSAGES = 3000

# Over a larger field, a retry is too rare to wait for.
LARGEST_FIELD = 1024


def explain(scheme: str | Scheme, rng: Random, solver: str = "gauss") -> Lesson:
    """Make a key and a signature, and tell how."""
    story = _Story(Specification(scheme), rng, solver)
    circulant_key = isinstance(story.key.central, CirculantMap)
    steps = {
        "The parameter set": story.parameters,
        "The central map and its zero block": story.central_map,
        "The public key hides it": story.public_key,
        "The target": story.target,
        "A retry": story.retries,
        "The linear system": story.systems,
        **(
            {"Inverting a polynomial": story.polynomial}
            if circulant_key
            else {"The Schur complement": story.schur_complement}
        ),
        "The token": story.token,
        "The signature": story.signature,
        "Verification": story.verification,
    }
    told = (Step(title, tuple(tell())) for title, tell in steps.items())
    return Lesson(f"{story.scheme.name}, step by step", tuple(told))


class _Story:
    """A key pair and a signature. Each public method yields the items of one step."""

    def __init__(self, spec: Specification, rng: Random, solver: str) -> None:
        spec.scheme.depth(solver)
        self.spec, self.scheme, self.solver = spec, spec.scheme, solver
        self.small = self.scheme.n <= LARGEST_SHOWN
        self.layered = len(self.scheme.oil) > 1
        self.variables = variables(self.scheme.vinegar, self.scheme.oil)
        self.pk, sk = spec.keygen(rng)
        self.key, self.P = spec.secret_key(sk), spec.public_map(self.pk)
        for count in range(1, MOST_MESSAGES + 1):
            self.message = f"message {count}".encode()
            self.trace = spec.trace(sk, self.message, rng, solver)
            if (
                not self.small
                or self.scheme.q > LARGEST_FIELD
                or self._shows_everything(self.trace)
            ):
                break
        self.signed = spec.join(self.trace.signature, self.trace.salt)

    def _shows_everything(self, trace: Trace) -> bool:
        """Whether each layer was rejected once, and the last has a Schur complement if it can."""
        last = trace.tries[-1].systems[-1]
        rejected = {len(each.systems) for each in trace.tries[:-1]}
        has_blocks = last.matrix.nrows() % 2 or last.schur_complement is not None
        return len(rejected) == len(self.scheme.oil) and bool(has_blocks)

    def _grid(
        self, name: str, value: Matrix | Vector, groups: Sequence[Group] | None = None
    ) -> Grid:
        number, largest = self.spec.codec.elements.index, LARGEST_SHOWN if self.small else 0
        return grid(name, value, groups, number=number, largest=largest)

    def parameters(self) -> Iterator[Item]:
        s = self.scheme
        yield (
            f"The public key is {s.m} quadratic equations P in {s.n} variables over GF({s.q}). "
            "A signature is a solution of P(w) = t, where t is a hash of the message. Solving such "
            "equations is hard in general; the secret key is a way to make them linear."
        )
        yield Value("Security status", f"{s.status} ({s.attack})")
        yield Value(
            "Bytes",
            f"public key {s.public_key_bytes:,}, secret key {s.secret_key_bytes:,}, "
            f"signature {s.signature_bytes}",
        )
        if not self.small:
            yield "This set is too large to print, so its matrices are shown by their shapes."
        elif s.q % 2 == 0:
            yield (
                "Elements are written in hex, as the keys store them. "
                "In this field + and − are both XOR."
            )

    def central_map(self) -> Iterator[Item]:
        F, s = self.key.central, self.scheme
        yield (
            f"The secret map F has {s.vinegar} vinegar variables u and {s.o} oil variables x. "
            "Equation k is zᵀ·Fk·z for z = (u, x), so entry (i, j) of Fk is the coefficient of "
            "zi·zj. Each product is listed once, so Fk is upper triangular. "
            "No oil variable is multiplied by another"
            + (" of its own layer." if self.layered else ": the bottom-right block is zero.")
        )
        if self.layered:
            yield (
                f"Layer 1 has {s.oil[0]} equations, which ignore the last {s.oil[1]} variables. "
                "Layer 2 treats the oil of layer 1 as more vinegar."
            )
        shown = [0, s.oil[0]] if self.layered else [0, 1][: s.o]
        yield tuple(self._grid(f"F{k}", F.quadratic.forms[k], self.variables) for k in shown)
        starts = [s.vinegar + layer.start for layer in F.layers for _ in layer]
        forms = zip(F.quadratic.forms, starts, strict=True)
        yield Check(
            f"In all {s.o} equations, the block of "
            + ("the layer's own oil × oil is zero" if self.layered else "oil × oil is zero"),
            not any(form[start:, start:] for form, start in forms),
        )
        if isinstance(F, RotatingMap):
            yield (
                "MQ-Sign-LR does not store the vinegar blocks. They all come from one matrix Λ: "
                "that of equation k is the sum over i of u[i]·(Λu)[i + k], indices wrapping round."
            )
            yield (self._grid("Λ", F.Lambda, self.variables[:1]),)
        if isinstance(F, CirculantMap):
            yield (
                "The top-right block of each equation is that of the one before, with its columns "
                "rotated one place to the right. F also has linear and constant terms, not shown."
            )

    def public_key(self) -> Iterator[Item]:
        key, s = self.key, self.scheme
        mixed = not key.S.matrix.is_one()
        composition = "S ∘ F ∘ T" if mixed else "F ∘ T"
        yield (
            "A secret change of variables T stirs the oil into the vinegar"
            + (", and a secret S mixes the equations" if mixed else "")
            + f". The public key is P = {composition}"
            + (f", cut down to its first {s.m} equations." if s.minus else ".")
            + (" S and T also add constants, which F cancels." if key.T.shift else "")
        )
        equations = [("plain", size) for size in s.oil]
        yield (
            *([self._grid("S", key.S.matrix, equations)] if mixed else []),
            self._grid("T", key.T.matrix, self.variables),
            self._grid("P0", self.P.forms[0], self.variables),
        )
        yield Check(f"The public key's bytes hold {composition}", key.public_map == self.P)
        yield (
            "The zero block is gone from P0. It lives on as a subspace on which P vanishes, "
            "and whoever finds that subspace can sign."
        )
        oil = key.oil_space.row(s.o - 1)
        yield self._grid("an oil vector", oil), self._grid("P of it", self.P(oil))
        yield Check("P is zero there", not self.P(oil))

    def target(self) -> Iterator[Item]:
        yield "The message and a salt are hashed to the target t."
        yield Value("Message", self.message.decode())
        yield Value("Salt", self.trace.salt.hex())
        yield (self._grid("t", self.trace.target),)

    def retries(self) -> Iterator[Item]:
        yield (
            "The signer picks the vinegar, which leaves a square linear system L in the oil. If "
            f"L is singular, it tries again. That happens about once in {self.scheme.q} times for "
            "each matrix that must be invertible."
            + (" MQ-Sign needs the top-left block A to be invertible too." if self.key.lead else "")
        )
        if len(self.trace.tries) == 1:
            yield "Here the first try was accepted."
        elif self.small:
            yield "This message was picked because it needs a retry."
        for number, attempt in enumerate(self.trace.tries[:-1], 1):
            L = attempt.systems[-1].matrix
            fresh = "vinegar" if attempt.salt is None else "salt, with the same vinegar"
            yield f"Try {number} is rejected: {attempt.rejection}. The signer takes a new {fresh}."
            yield (
                self._grid("u", attempt.vinegar, self.variables[:1]),
                self._grid(
                    f"L, of rank {L.rank()}", L, halves(L.nrows()) if self.key.lead else None
                ),
            )

    def systems(self) -> Iterator[Item]:
        yield (
            f"Try {len(self.trace.tries)} is accepted. With its vinegar u fixed, the equations "
            "F(u, x) = y become L·x = y − c, where c gathers the terms without oil."
            + (" Here y = t." if self.key.S.matrix.is_one() else " Here y = S⁻¹(t).")
            + (" The hidden equations get secret random values." if self.scheme.minus else "")
        )
        yield (self._grid("u", self.trace.vinegar, self.variables[:1]),)
        for number, system in enumerate(self.trace.tries[-1].systems, 1):
            i = str(number) if self.layered else ""
            if number > 1:
                yield f"With x{number - 1} known too, layer {number} is linear."
            yield (
                self._grid(f"L{i}", system.matrix),
                self._grid(f"x{i}", system.solution, [self.variables[number]]),
                self._grid(f"y{i} − c{i}", system.right_side),
            )
            solved = system.matrix * system.solution == system.right_side
            yield Check(f"L{i}·x{i} = y{i} − c{i}", solved)

    def schur_complement(self) -> Iterator[Item]:
        system = self.trace.tries[-1].systems[-1]
        L, side, i = system.matrix, system.matrix.nrows(), "2" if self.layered else ""
        yield (
            f"Block inversion cuts L{i} into [A B; C D]. It inverts only A and the Schur "
            "complement Z = D − C·A⁻¹·B, both of half the side."
        )
        if side % 2:
            yield f"This set cannot use it, since {side} is odd."
            return
        try:
            factors = factor(L, depth=1)
        except Singular as cause:
            yield f"It would have rejected this vinegar: {cause}."
            return
        assert isinstance(factors, BlockFactors)
        Z: Matrix = system.schur_complement
        yield (
            self._grid(f"L{i} = [A B; C D]", L, halves(side)),
            self._grid("A⁻¹", factors.A_inverse),
            self._grid("A⁻¹·B", factors.G),
            self._grid("Z", Z),
            self._grid("Z⁻¹", factors.Z_inverse),
        )
        A = quarters(L, side // 2)[0]
        yield Check(f"det L{i} = det A · det Z", L.det() == A.det() * Z.det())
        same = factors.apply(system.right_side) == system.solution
        yield Check(f"Solving by blocks gives the same x{i}", same)

    def polynomial(self) -> Iterator[Item]:
        L, factors = self.trace.token.matrix, self.trace.token.factors
        assert isinstance(factors, CirculantInverse)
        yield (
            "Each row of L is the one above, rotated. Such matrices multiply like polynomials "
            f"modulo X^{L.nrows()} − 1, so Euclid's algorithm inverts L from its first row. It "
            "needs no elimination and no Schur complement. The same structure breaks the scheme."
        )
        if self.small:
            yield Value("First row", str(factors.polynomial.parent()(list(L.row(0)))))
            yield Value("Its inverse", str(factors.polynomial))
        yield (self._grid("L⁻¹", factors.inverse),)
        F, v = self.key.central, self.scheme.vinegar
        written_out = F.quadratic.block(range(v), range(v, F.n)).left(self.trace.vinegar)
        same = written_out + F.linear[:, v:] == circulant(L.row(0))
        yield Check("Putting u into every equation of F gives this circulant L", same)
        yield Check("L·L⁻¹ = I", (L * factors.inverse).is_one())

    def token(self) -> Iterator[Item]:
        token, i = self.trace.token, "1" if self.layered else ""
        yield (
            f"The vinegar, the constants and the inverse of L{i} need no message. Computed ahead "
            "of time they are a token, which leaves little to do once the message comes."
            + (" It also holds the part of layer 2 that u decides." if self.layered else "")
            + (" The byte format offers no tokens." if self.scheme.family == "circulant" else "")
        )
        yield (
            self._grid("u", token.vinegar, self.variables[:1]),
            self._grid("c", token.constants),
            self._grid(f"L{i}⁻¹", token.inverse),
        )
        whole_target = self.key.S(self.key.central(self.trace.solution))
        again = online(self.key, token, whole_target)
        yield Check("The token gives the same signature", again.signature == self.trace.signature)
        yield "A token is as secret as the key, and using one twice puts the key at risk."

    def signature(self) -> Iterator[Item]:
        solutions = (system.solution for system in self.trace.tries[-1].systems)
        yield "Undoing T turns the solution z into w. The signature is w and then the salt."
        yield (
            self._grid("z = (u, x)", join(self.trace.vinegar, *solutions), self.variables),
            self._grid("w = T⁻¹(z)", self.trace.signature),
        )
        yield Value("Signature", self.signed.hex())

    def verification(self) -> Iterator[Item]:
        spec, other = self.spec, self.message + b"!"
        w, salt = spec.split(self.signed)
        yield "The verifier needs only P. It hashes the message and salt again, and evaluates P(w)."
        yield (
            self._grid("P(w)", self.P(w)),
            self._grid("t", spec.target(self.pk, self.message, salt)),
        )
        yield Check("The signature verifies", spec.verify(self.pk, self.message, self.signed))
        verdict = "accepted, by chance" if spec.verify(self.pk, other, self.signed) else "rejected"
        yield f'For the message "{other.decode()}" the same signature is {verdict}.'
        yield (self._grid("its target", spec.target(self.pk, other, salt)),)
