"""The steps of a lesson that tell of one signature and its verification."""

from collections.abc import Iterator

from oilproof.spec import Singular, factor, online
from oilproof.spec.algebra import Matrix, join, quarters
from oilproof.spec.signing import Try
from oilproof.spec.solvers import BlockFactors
from oilproof.spec.structured import CirculantInverse, circulant
from oilproof.teaching.field_steps import storage
from oilproof.teaching.lesson import Check, Item, Value
from oilproof.teaching.story import Story


def target(story: Story) -> Iterator[Item]:
    yield (
        "The signer draws some random bytes, the salt, and hashes them with the message to get t. "
        "Bytes are written in hex, in lower case."
    )
    yield Value("Message", story.message.decode())
    yield Value("Salt", story.trace.salt.hex())
    yield (story.vector("t", story.trace.target, story.public),)


def systems(story: Story) -> Iterator[Item]:
    trace, F = story.trace, story.key.central
    yield (
        "The signer picks the vinegar u, and looks for the oil x that makes F(z) equal to a "
        "vector y. "
        + ("That is the y with S(y) = t" if story.mixed else "Here y = t")
        + (
            ", where t goes on with a secret random value for each hidden equation"
            * bool(story.scheme.minus)
        )
        + "."
    )
    whole = story.key.S(F(trace.solution))
    yield (
        story.vector("u", trace.vinegar, story.u),
        *[story.vector("t, with the hidden values", whole, story.equations)]
        * bool(story.scheme.minus),
        story.vector("y", story.key.S_inverse(whole), story.equations),
    )
    for layer, system in zip(story.layers, trace.tries[-1].systems, strict=True):
        i = layer.mark
        if i == "2":
            yield (
                "Now x1 is known too. Layer 2 gives L2·x2 + c2 = y2 in the same way, with u and "
                "then x1 in the place of u."
            )
        else:
            yield (
                f"With u fixed, {'layer 1' if i else 'F'} is linear in its oil: "
                f"L{i}·x{i} + c{i} = y{i}{', its part of y' * bool(i)}. Row #k of the matrix L{i} "
                f"is uᵀ times the vinegar × oil block of Fk. Entry #k of the vector c{i} is uᵀ "
                "times the vinegar × vinegar block of Fk, times u."
                + (
                    " The linear terms in oil are added to L. Those in vinegar, and the constants, "
                    "are added to c." * bool(F.linear or F.constant)
                )
            )
        yield (
            story.matrix(f"L{i}", system.matrix, layer.equations, layer.oil.plain()),
            story.vector(f"c{i}", system.constants, layer.equations),
            story.vector(f"y{i} − c{i}", system.right_side, layer.equations),
            story.vector(f"x{i}", system.solution, layer.oil),
        )
        solved = system.matrix * system.solution == system.right_side
        yield Check(f"L{i}·x{i} = y{i} − c{i}", solved)


def schur_complement(story: Story) -> Iterator[Item]:
    system, layer = story.trace.tries[-1].systems[-1], story.layers[-1]
    L, side, i = system.matrix, system.matrix.nrows(), layer.mark
    yield (
        f"Elimination solves that system. Block inversion is another way. It cuts L{i} into four "
        "blocks, named as on a map: NW and NE above, SW and SE below. It inverts only NW and the "
        "Schur complement Z = SE − SW·NW⁻¹·NE, both of half the side."
    )
    if side % 2:
        yield f"This set cannot use it, since {side} is odd."
        return
    try:
        factors = factor(L, depth=1)
    except Singular:
        yield "It would have rejected this vinegar, since NW has no inverse."
        return
    assert isinstance(factors, BlockFactors)
    Z: Matrix = system.schur_complement
    rows, columns = layer.equations, layer.oil
    yield (
        story.matrix(f"L{i} = [NW NE; SW SE]", L, rows.halved(), columns.halved()),
        story.matrix("NW⁻¹", factors.A_inverse, columns.half(0), rows.half(0)),
        story.matrix("NW⁻¹·NE", factors.G, columns.half(0), columns.half(1)),
        story.matrix("Z", Z, rows.half(1), columns.half(1)),
        story.matrix("Z⁻¹", factors.Z_inverse, columns.half(1), rows.half(1)),
    )
    corner = quarters(L, side // 2)[0]
    yield Check(f"det L{i} = det NW · det Z", L.det() == corner.det() * Z.det())
    yield (
        f"Cut y{i} − c{i} into halves r and s, and let a = NW⁻¹·r. The second half of x{i} is "
        "b = Z⁻¹·(s − SW·a), and the first is a − NW⁻¹·NE·b."
    )
    same = factors.apply(system.right_side) == system.solution
    yield Check(f"Solving by blocks gives the same x{i}", same)


def polynomial(story: Story) -> Iterator[Item]:
    token, (layer,) = story.trace.token, story.layers
    L, factors = token.matrix, token.factors
    assert isinstance(factors, CirculantInverse)
    yield (
        "Each row of L is the one above, rotated: L is circulant. Read a first row as the "
        "coefficients of 1, X, X^2 and so on. Circulant matrices multiply as those polynomials do, "
        f"modulo X^{L.nrows()} − 1, so Euclid's algorithm inverts L with no elimination. "
        "The same structure breaks the scheme."
    )
    if story.small:
        yield Value("First row", str(factors.polynomial.parent()(list(L.row(0)))))
        yield Value("Its inverse", str(factors.polynomial))
    yield (story.matrix("L⁻¹", factors.inverse, layer.oil.plain(), layer.equations),)
    F, v = story.key.central, story.scheme.vinegar
    written_out = F.quadratic.block(range(v), range(v, F.n)).left(story.trace.vinegar)
    same = written_out + F.linear[:, v:] == circulant(L.row(0))
    yield Check("Putting u into every equation of F gives this circulant L", same)
    yield Check("L·L⁻¹ is the identity", (L * factors.inverse).is_one())


def retries(story: Story) -> Iterator[Item]:
    tries = story.trace.tries
    yield (
        "A matrix that has no inverse is singular. If the signer meets one, it tries again. That "
        f"happens about once in {story.scheme.q} times for each matrix that must be inverted."
        + (" MQ-Sign asks for an inverse of NW too." if story.key.lead else "")
    )
    if len(tries) == 1:
        yield "Here the first try was accepted."
        return
    picked = " This message was picked because it needs a retry." * story.small
    yield f"The system above was that of try {len(tries)}.{picked}"
    for number, attempt in enumerate(tries[:-1], 1):
        yield from _rejection(story, number, attempt)


def _rejection(story: Story, number: int, attempt: Try) -> Iterator[Item]:
    """With a vector that shows the matrix to be singular."""
    *solved, system = attempt.systems
    layer, L = story.layers[len(solved)], system.matrix
    name, rows, columns = f"L{layer.mark}", layer.equations, layer.oil.plain()
    fresh = "vinegar" if attempt.salt is None else "salt, and keeps the vinegar"
    shown = [story.vector("u", attempt.vinegar, story.u)]
    for before, each in zip(story.layers, solved, strict=False):
        shown.append(story.vector(f"x{before.mark}", each.solution, before.oil))
    culprit, M, entries = name, L, columns
    if L.rank() == L.nrows():
        culprit, M, entries = "NW", quarters(L, L.nrows() // 2)[0], columns.half(0)
        rows, columns = rows.halved(), columns.halved()
    shown.append(story.matrix(f"{name}, of rank {L.rank()}", L, rows, columns))
    kernel = M.right_kernel_matrix()
    cause = f"{culprit} is singular, as it sends the vector v to zero"
    if not kernel.nrows():
        cause = "the solver inverts NW and Z by blocks too, and meets a singular one there"
    yield f"Try {number} is rejected: {cause}. The signer takes a new {fresh}."
    yield (*shown, *(story.vector("v", v, entries) for v in kernel.rows()[:1]))
    if kernel.nrows():
        yield Check(f"{culprit}·v = 0", not M * kernel.row(0))


def token(story: Story) -> Iterator[Item]:
    made, layer, key = story.trace.token, story.layers[0], story.key
    i = layer.mark
    yield (
        f"None of u, c{i} and the inverse of L{i} needs the message. Computed ahead of time they "
        f"are a token, and once the message comes, x{i} = L{i}⁻¹·(y{i} − c{i})."
        + (" The token also holds the part of layer 2 that u decides." if story.layered else "")
        + (" The byte format offers no tokens." if story.scheme.family == "circulant" else "")
    )
    yield (
        story.vector("u", made.vinegar, story.u),
        story.vector(f"c{i}", made.constants[: story.scheme.oil[0]], layer.equations),
        story.matrix(f"L{i}⁻¹", made.inverse, layer.oil.plain(), layer.equations),
    )
    again = online(key, made, key.S(key.central(story.trace.solution)))
    yield Check("The token gives the same signature", again.signature == story.trace.signature)
    yield "A token is as secret as the key, and using one twice puts the key at risk."


def signature(story: Story) -> Iterator[Item]:
    trace, codec = story.trace, story.spec.codec
    z = join(trace.vinegar, *(system.solution for system in trace.tries[-1].systems))
    yield "The vinegar and the oil make z. Undoing T gives the w with T(w) = z."
    yield (
        story.vector("z = (u, x)", z, story.z),
        story.vector("w = T⁻¹(z)", trace.signature, story.w),
    )
    yield Check("T(w) = z", story.key.T(trace.signature) == z)
    yield f"The signature is the bytes of w, and then the salt. {storage(codec)}"
    if story.small:
        yield Value("Bytes of w", codec.pack(trace.signature).hex(" "))
    yield Value("Signature", story.signed.hex())


def verification(story: Story) -> Iterator[Item]:
    spec, other = story.spec, story.message + b"!"
    w, salt = spec.split(story.signed)
    yield "The verifier needs only P. It hashes the message and salt again, and evaluates P(w)."
    yield (
        story.vector("P(w)", story.P(w), story.public),
        story.vector("t", spec.target(story.pk, story.message, salt), story.public),
    )
    yield Check("The signature verifies", spec.verify(story.pk, story.message, story.signed))
    verdict = "accepted, by chance" if spec.verify(story.pk, other, story.signed) else "rejected"
    yield f'For the message "{other.decode()}" the same signature is {verdict}.'
    yield (story.vector("its target", spec.target(story.pk, other, salt), story.public),)
