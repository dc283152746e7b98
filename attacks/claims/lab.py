"""What the experiments share: randomness, keys, and how hard to try."""

from collections.abc import Iterator
from itertools import product

from oilproof.attacks.counts import own_form
from oilproof.attacks.victim import Victim
from oilproof.drbg import DRBG_SEED_BYTES, stream
from oilproof.parameters import Scheme, find, schemes
from oilproof.spec.algebra import Field, Matrix, matrix, set_random_seed

LEVELS = ("I", "III", "V")
THOROUGH_FACTOR = 5


class Lab:
    """One run. A claim's result depends on the seed, and not on which others are checked."""

    def __init__(self, seed: bytes = bytes(DRBG_SEED_BYTES), thorough: bool = False) -> None:
        self.seed, self.thorough = seed, thorough
        self.levels = LEVELS if thorough else LEVELS[:1]
        self._victims: dict[tuple[Scheme, str], Victim] = {}
        self.start("")

    def start(self, purpose: str) -> None:
        """Reseed both generators."""
        self.rng = stream(self.seed, purpose)
        set_random_seed(int.from_bytes(self.rng(8)))

    def trials(self, usual: int) -> range:
        return range(usual * (THOROUGH_FACTOR if self.thorough else 1))

    def sets(self, pattern: str, first: str = LEVELS[0]) -> list[str]:
        """The sets at the run's levels, and the user's own that have as many layers."""
        names = [pattern.format(level) for level in (first, *self.levels[1:])]
        layers = len(find(names[0]).oil)
        own = (s for s in schemes() if not s.built_in and len(s.oil) == layers)
        return names + [s.name for s in own if s.family != "circulant" and not s.seeded_public_key]

    def victim(self, scheme: str | Scheme, key_form: str | None = None) -> Victim:
        """The run's one key of this set and form, since a real key takes seconds to make."""
        scheme = find(scheme)
        key_form = key_form or own_form(scheme)
        if (scheme, key_form) not in self._victims:
            rng = stream(self.seed, f"{scheme.name} {key_form}")
            self._victims[scheme, key_form] = Victim(scheme, rng, key_form)
        return self._victims[scheme, key_form].drawing_from(self.rng)


def every_matrix(field: Field, rows: int, columns: int) -> Iterator[Matrix]:
    for entries in product(field, repeat=rows * columns):
        yield matrix(field, rows, columns, entries)


def invertible(M: Matrix) -> bool:
    return bool(M.rank() == M.nrows())
