"""The steps of a lesson that tell of the key pair."""

from collections.abc import Iterator

from oilproof.spec import CirculantMap, RotatingMap
from oilproof.teaching.lesson import Check, Item, Value
from oilproof.teaching.story import Axis, Story


def parameters(story: Story) -> Iterator[Item]:
    s = story.scheme
    yield (
        f"The public key P is {s.m} quadratic equations, {story.public.span}, in a vector w of "
        f"{s.n} variables, {story.w.span}. They are over GF({s.q}), the field with {s.q} elements. "
        "A message is hashed to a target t, and its signature is a solution of P(w) = t. Solving "
        "such equations is hard in general; the secret key is a way to make them linear."
    )
    yield Value("Security status", f"{s.status} ({s.attack})")
    yield Value(
        "Bytes",
        f"public key {s.public_key_bytes:,}, secret key {s.secret_key_bytes:,}, "
        f"signature {s.signature_bytes}",
    )
    if story.small:
        yield (
            "With the tables below, every step but the hash can be redone by hand. Vectors are "
            "printed as rows, and stand as columns in a product."
        )
    else:
        yield "This set is too large to print, so its matrices are shown by their shapes."


def central_map(story: Story) -> Iterator[Item]:
    F, s, z = story.key.central, story.scheme, story.z
    oil = Axis("z", z.groups[1:], s.vinegar)
    yield (
        f"The secret central map F is {s.o} equations, {story.equations.span}, in a vector z of "
        f"{s.n} variables. The first {s.vinegar}, {story.u.span}, are the vinegar u. The other "
        f"{s.o}, {oil.span}, are the oil x. Equation #k is given by a matrix Fk: the entry in row "
        "zi and column zj is the coefficient of zi·zj. So its value is zᵀ·Fk·z, where ᵀ "
        "transposes. Each product is listed once, so Fk is upper triangular."
    )
    for layer, equations in zip(story.layers, F.layers, strict=True):
        if not story.layered:
            yield "No oil variable is multiplied by another: the oil × oil block is zero."
        else:
            yield (
                f"Layer {layer.mark} is equations {layer.equations.span}. Its oil, x{layer.mark}, "
                f"is {layer.oil.span}. "
                + (
                    "To this layer all the variables before those are vinegar, x1 among them. "
                    if equations.start
                    else "It ignores the variables after those. "
                )
                + "No two of its oil variables are multiplied: its oil × oil block is zero."
            )
        shown = equations if story.small else equations[:1]
        yield tuple(
            story.matrix(f"F{k}", F.quadratic.forms[k], layer.form, layer.form) for k in shown
        )
    starts = [s.vinegar + layer.start for layer in F.layers for _ in layer]
    forms = zip(F.quadratic.forms, starts, strict=True)
    yield Check(
        f"In all {s.o} equations, the oil × oil block is zero",
        not any(form[start:, start:] for form, start in forms),
    )
    if isinstance(F, RotatingMap):
        yield (
            "MQ-Sign-LR does not store the vinegar × vinegar blocks. They all come from one matrix "
            "Λ: that of equation #k is the sum over i of zi times entry i + k of Λ·u, with indices "
            f"modulo {s.vinegar}."
        )
        yield (story.matrix("Λ", F.Lambda, story.u, story.u),)
    if isinstance(F, CirculantMap):
        yield (
            "The vinegar × oil block of each equation is that of the one before, with its columns "
            "rotated one place to the right. Each equation also has linear terms and a constant."
        )
        yield (
            story.matrix("linear terms", F.linear, story.equations, z.plain()),
            story.vector("constants", F.constant, story.equations),
        )


def public_key(story: Story) -> Iterator[Item]:
    key, s, cut = story.key, story.scheme, story.z.plain("w")
    composition = "S(F(T(w)))" if story.mixed else "F(T(w))"
    yield (
        "A secret invertible matrix T changes the variables, z = T(w), and so stirs the oil into "
        "the vinegar"
        + (". A secret invertible matrix S mixes the equations" if story.mixed else "")
        + (". Each of the two multiplies, and then adds its shift" if key.T.shift else "")
        + f". The public key is P(w) = {composition}"
        + (f", with all but its first {s.m} equations hidden." if s.minus else ".")
        + (" The shifts cancel the linear terms and constants of F." if key.T.shift else "")
    )
    maps = [("T", key.T, story.z.plain(), cut)]
    maps += [("S", key.S, story.equations, story.equations)] * story.mixed
    yield tuple(story.matrix(name, M.matrix, rows, columns) for name, M, rows, columns in maps)
    if key.T.shift:
        yield tuple(story.vector(f"shift of {name}", M.shift, rows) for name, M, rows, _ in maps)
    yield "Public equation #k is wᵀ·Pk·w. The matrices Pk are cut as T is, to show the corner."
    shown = range(s.m if story.small else 1)
    yield tuple(story.matrix(f"P{k}", story.P.forms[k], cut, cut) for k in shown)
    yield Check(f"The public key's bytes hold {composition}", key.public_map == story.P)
    yield (
        "The zero block is gone from the corner. It lives on as a subspace on which P is zero, "
        "the oil space. Whoever finds that subspace can sign."
    )
    oil = key.oil_space.row(s.o - 1)
    yield (
        story.vector("a vector of the oil space", oil, story.w),
        story.vector("P of it", story.P(oil), story.public),
    )
    yield Check("P is zero there", not story.P(oil))
