"""For each byte format: which function of parts/Operations.cry runs, and on which bytes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO

from oilproof.cryptol import Session, literal
from oilproof.cryptol.solvers import Method
from oilproof.drbg import Random
from oilproof.parameters import SEED_BYTES, triangle
from oilproof.spec.algebra import Vector
from oilproof.spec.formats.base import Format
from oilproof.spec.formats.mqsign import END
from oilproof.spec.formats.streams import aes_counter, shake
from oilproof.spec.formats.uov import PUBLIC_SEED_BYTES

# take(k) is the next k bytes of a key or of a generator.
Take = Callable[[int], bytes]


def array(data: bytes) -> str:
    """The bytes as rows, whose number Cryptol infers."""
    return f"(split {literal(data)})"


def record(names: str, pieces: Iterable[bytes]) -> str:
    pairs = zip(names.split(), pieces, strict=True)
    return "{ " + ", ".join(f"{name} = {array(piece)}" for name, piece in pairs) + " }"


class Attempt:
    """One try at signing: `function` maps a vinegar and a target to w and a Bit for each layer."""

    def __init__(self, binding: "Binding", function: str, depth: int) -> None:
        self._binding, self._name = binding, f"attempt{depth}"
        binding.session.define(self._name, function)

    def first_layer_accepts(self, vinegar: Vector) -> bool:
        return self._binding.session.holds(f"({self._name} {self._binding.word(vinegar)} zero).1")

    def __call__(self, vinegar: Vector, target: Vector) -> bytes | None:
        """The vector of the signature, if every layer is solved."""
        binding = self._binding
        solved = " /\\ ".join(f"r.{layer + 1}" for layer in range(len(binding.scheme.oil)))
        call = f"{self._name} {binding.word(vinegar)} {binding.word(target)}"
        w, found = binding.session.words(f"(r.0, flag ({solved})) where r = {call}")
        return binding.stored(w) if any(found) else None


class Binding(ABC):
    """The operations of one parameter set. Keys reach it with their lengths already checked."""

    def __init__(self, byte_format: Format, session: Session) -> None:
        self.format, self.session = byte_format, session
        self.scheme, self.codec = byte_format.scheme, byte_format.codec
        self.sizes = f"`{{{', '.join(map(str, (self.scheme.vinegar, *self.scheme.oil)))}}}"

    @abstractmethod
    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        """A public key and its secret key."""

    @abstractmethod
    def signer(self, sk: bytes, depth: int, precompute: bool) -> Attempt:
        """One try with this key."""

    def verify(self, pk: bytes, w: bytes, target: Vector) -> bool:
        """For a public key that starts with one triangle."""
        whole = pk[: self.scheme.packed(self.format.whole.count)]
        return self.verify_triangle(array(whole), w, target)

    def verify_triangle(self, public: str, w: bytes, target: Vector) -> bool:
        sizes = f"`{{{self.scheme.n}, {self.scheme.m}}}"
        return self.session.holds(
            f"verify_triangle{sizes} {public} {literal(w)} {self.word(target)}"
        )

    def word(self, x: Vector) -> str:
        return literal(self.codec.pack(x))

    def stored(self, w: bytes) -> bytes:
        """A vector from Cryptol, as a signature stores it."""
        return w

    def evaluate(self, expression: str) -> bytes:
        return b"".join(self.session.words(expression))

    def pieces(self, take: Take, counts: Iterable[int]) -> list[bytes]:
        """One draw or slice for each of these numbers of elements."""
        return [take(self.scheme.packed(count)) for count in counts]

    def methods(self, depth: int, precompute: bool) -> str:
        """The arguments by which a function `sign` solves each layer."""
        first, *others = (Method(side, self.scheme.lead, depth) for side in self.scheme.oil)
        chosen = [first.factor, first.apply] if precompute else [first.solve]
        return " ".join([*chosen, *(method.solve for method in others)])


class OneLayer(Binding):
    """A key of T1 and one layer, all drawn from one generator: the sets uov-slk."""

    def draw(self, take: Take) -> list[bytes]:
        """T1, and the layer's two blocks."""
        v, o = self.scheme.vinegar, self.scheme.o
        square = v * v if self.scheme.variant == "lr" else triangle(v) * o
        return self.pieces(take, (v * o, square, v * o * o))

    def generate(self, rng: Random) -> tuple[bytes, bytes]:
        """The public map as one triangle, and the seed and maps of the secret key."""
        seed = rng(SEED_BYTES)
        t1, *blocks = self.draw(self.format.H.prng(seed))
        if self.scheme.variant == "lr":
            layer = f"(expand{self.sizes} {record('lambda f2', blocks)})"
        else:
            layer = record("f1 f2", blocks)
        public = f"one_triangle{self.sizes} (keygen{self.sizes} {layer} {array(t1)})"
        return self.evaluate(public), b"".join((seed, t1, *blocks))

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        return self.generate(rng)

    def substitution(self, sk: bytes) -> tuple[str, bytes]:
        """The function from a vinegar to its system, and T1."""
        t1, *blocks = self.draw(BytesIO(sk[SEED_BYTES:]).read)
        if self.scheme.variant == "lr":
            return f"substitute_rotating{self.sizes} {record('lambda f2', blocks)}", t1
        return f"substitute{self.sizes} {record('f1 f2', blocks)}", t1

    def signer(self, sk: bytes, depth: int, precompute: bool) -> Attempt:
        system, t1 = self.substitution(sk)
        name, methods = (
            "sign_precomputed" if precompute else "sign",
            self.methods(depth, precompute),
        )
        return Attempt(self, f"{name}{self.sizes} {methods} ({system}) {array(t1)}", depth)


class MqSign(OneLayer):
    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        public, secret = self.generate(rng)
        hashed = public[self.format.square.count :] if self.scheme.variant == "rrm" else public
        trailer = self.format.H(hashed)[: self.scheme.key_hash_bytes] + END
        return public + trailer, secret + trailer


class Uov(OneLayer):
    """NIST's UOV, whose blocks P1 and P2 grow from a seed."""

    def _blocks(self, take: Take) -> list[bytes]:
        return self.pieces(take, (self.format.square.count, self.format.cross.count))

    def _grown_blocks(self, public_seed: bytes) -> list[bytes]:
        length = self.scheme.packed(self.scheme.central_elements)
        return self._blocks(BytesIO(aes_counter(public_seed)(length)).read)

    def _grow(self, seed: bytes) -> tuple[bytes, bytes, list[bytes]]:
        """The public seed, T1, and P1 and P2."""
        drawn = shake(seed)(PUBLIC_SEED_BYTES + self.scheme.packed(self.scheme.map_elements))
        public_seed = drawn[:PUBLIC_SEED_BYTES]
        return public_seed, drawn[PUBLIC_SEED_BYTES:], self._grown_blocks(public_seed)

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        scheme, seed = self.scheme, rng(SEED_BYTES)
        public_seed, t1, (p1, p2) = self._grow(seed)
        call = f"keygen_seeded{self.sizes} {record('f1 f2', (p1, p2))} {array(t1)}"
        derived = self.evaluate(f"(f.f2, p.p3) where (f, p) = {call}")
        f2, p3 = derived[: len(p2)], derived[len(p2) :]
        pk = (public_seed if scheme.seeded_public_key else p1 + p2) + p3
        return pk, seed if scheme.seeded_secret_key else seed + t1 + p1 + f2

    def substitution(self, sk: bytes) -> tuple[str, bytes]:
        if not self.scheme.seeded_secret_key:
            return super().substitution(sk)
        _, t1, blocks = self._grow(sk)
        return f"substitute_public{self.sizes} {record('f1 f2', blocks)} {array(t1)}", t1

    def verify(self, pk: bytes, w: bytes, target: Vector) -> bool:
        take = BytesIO(pk).read
        seeded = self.scheme.seeded_public_key
        blocks = self._grown_blocks(take(PUBLIC_SEED_BYTES)) if seeded else self._blocks(take)
        public = record("p1 p2 p3", (*blocks, take()))
        return self.session.holds(f"verify{self.sizes} {public} {literal(w)} {self.word(target)}")


class Rainbow(Binding):
    """Two layers. Cryptol keeps the names `maps` and `free` of the key in hand."""

    _FREE = "f.f1, f.f2, g.f1, g.f2, g.f3, g.f5, g.f6"

    def _define_maps(self, name: str, take: Take) -> None:
        v, (o1, o2) = self.scheme.vinegar, self.scheme.oil
        maps = record("s1 t1 t4 t3", self.pieces(take, (o1 * o2, v * o1, v * o2, o1 * o2)))
        self.session.define(name, f"{maps} : Maps {v} {o1} {o2}")

    def _free(self, take: Take) -> str:
        v, (o1, o2) = self.scheme.vinegar, self.scheme.oil
        first = self.pieces(take, (o1 * triangle(v), o1 * v * o1))
        batches = (triangle(v), v * o1, v * o2, triangle(o1), o1 * o2)
        second = self.pieces(take, (o2 * count for count in batches))
        both = f"{record('f1 f2', first)}, {record('f1 f2 f3 f5 f6', second)}"
        return f"(({both}) : Free {v} {o1} {o2})"

    def _grow(self, seed: bytes, public_seed: bytes) -> None:
        secret = self.format.H.prng(seed)
        self._define_maps("drawn", secret)
        self.session.define("maps", f"make_t4{self.sizes} drawn")
        if public_seed:
            free = self._free(self.format.H.prng(public_seed))
            self.session.define("free", f"central_seeded{self.sizes} {free} drawn")
        else:
            self.session.define("free", self._free(secret))

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        seed = rng(SEED_BYTES)
        public_seed = rng(SEED_BYTES) if self.scheme.seeded_public_key else b""
        self._grow(seed, public_seed)
        public = f"(keygen_layers{self.sizes} free maps)"
        if public_seed:
            pk = public_seed + self.evaluate(f"(separate{self.sizes} {public}).1")
        else:
            pk = self.evaluate(f"one_triangle_layers{self.sizes} {public}")
        if self.scheme.seeded_secret_key:
            return pk, public_seed + seed
        stored = f"(maps.s1, maps.t1, maps.t4, maps.t3, {self._FREE}) where (f, g) = free"
        return pk, seed + self.evaluate(stored)

    def signer(self, sk: bytes, depth: int, precompute: bool) -> Attempt:
        if self.scheme.seeded_secret_key:
            self._grow(sk[SEED_BYTES:], sk[:SEED_BYTES])
        else:
            take = BytesIO(sk[SEED_BYTES:]).read
            self._define_maps("maps", take)
            self.session.define("free", self._free(take))
        name = "sign_layers_precomputed" if precompute else "sign_layers"
        return Attempt(
            self, f"{name}{self.sizes} {self.methods(depth, precompute)} free maps", depth
        )

    def verify(self, pk: bytes, w: bytes, target: Vector) -> bool:
        if not self.scheme.seeded_public_key:
            return super().verify(pk, w, target)
        take, v, (o1, o2) = BytesIO(pk).read, self.scheme.vinegar, self.scheme.oil
        free = self._free(self.format.H.prng(take(SEED_BYTES)))
        counts: Sequence[int] = [o1 * n for n in (v * o2, triangle(o1), o1 * o2, triangle(o2))]
        bound = ", ".join(map(array, self.pieces(take, (*counts, o2 * triangle(o2)))))
        whole = f"(one_triangle_layers{self.sizes} (interleave{self.sizes} {free} ({bound})))"
        return self.verify_triangle(whole, w, target)


class Circulant(Binding):
    """Circulant UOV, in the module GF31. There an element has a byte; in a key, five bits."""

    def __init__(self, byte_format: Format, session: Session) -> None:
        super().__init__(byte_format, session)
        self.sizes = f"`{{{self.scheme.vinegar}, {self.scheme.m}, {self.scheme.minus}}}"

    def word(self, x: Vector) -> str:
        return literal(self.codec.integers(x).tobytes())

    def stored(self, w: bytes) -> bytes:
        return self.codec.pack(self.codec.row(list(w)))

    def _affine(self, take: Take, rows: int, columns: int) -> str:
        return f"{{ columns = {array(take(rows * columns))}, shift = {literal(take(rows))} }}"

    def _maps(self, take: Take) -> tuple[str, str, str]:
        """S or its inverse, T or its inverse, and the vinegar forms."""
        o, n = self.scheme.o, self.scheme.n
        s, t = self._affine(take, o, o), self._affine(take, n, n)
        return s, t, array(take(self.format.square.count))

    def keygen(self, rng: Random) -> tuple[bytes, bytes]:
        scheme, seed = self.scheme, rng(SEED_BYTES)
        count = scheme.map_elements + self.format.square.count + scheme.vinegar * scheme.o
        take = BytesIO(self.codec.sample(shake(seed), count).tobytes()).read
        call = f"keygen{self.sizes} {' '.join(self._maps(take))} {array(take())}"
        fields = [f"k.{name}.columns, k.{name}.shift" for name in _CIRCULANT_MAPS]
        both = self.evaluate(
            f"(p, {', '.join(fields[:2])}, k.a, {', '.join(fields[2:])}) where (p, k) = {call}"
        )
        cut = self.format.whole.count
        return self.stored(both[:cut]), seed + self.stored(both[cut:])

    def signer(self, sk: bytes, depth: int, precompute: bool) -> Attempt:
        scheme = self.scheme
        count = scheme.map_elements + scheme.central_elements
        take = BytesIO(self.codec.decode(sk[SEED_BYTES:], count).tobytes()).read
        s, t, a = self._maps(take)
        rest = [self._affine(take, scheme.o, scheme.vinegar) for _ in range(2)]
        fields = (f"{name} = {m}" for name, m in zip(_CIRCULANT_MAPS, (s, t, *rest), strict=True))
        key = f"{{ {', '.join(fields)}, a = {a} }}"
        return Attempt(self, f"gf31_sign`{{{scheme.vinegar}, {scheme.o}}} {key}", depth)

    def verify(self, pk: bytes, w: bytes, target: Vector) -> bool:
        public = array(self.codec.decode(pk, self.format.whole.count).tobytes())
        x = literal(self.codec.decode(w, self.scheme.n).tobytes())
        sizes = f"`{{{self.scheme.n}, {self.scheme.m}}}"
        return self.session.holds(f"verify{sizes} {public} {self.word(target)} {x}")


_CIRCULANT_MAPS = ("s_inverse", "t_inverse", "vinegar", "first_row")


def bind(byte_format: Format, session: Session) -> Binding:
    """The binding of this format to a Cryptol that has its field loaded."""
    scheme = byte_format.scheme
    rainbow = Rainbow if len(scheme.oil) > 1 else OneLayer
    kinds = {"uov": Uov, "rainbow": rainbow, "mqsign": MqSign, "circulant": Circulant}
    return kinds[scheme.format](byte_format, session)
