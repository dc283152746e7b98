"""Weak vinegar, found from signatures alone.

The oil part of a signature is uniform whatever its vinegar is. So a linear relation that holds in
many signatures is one of their vinegar, and its linear part vanishes on the oil. One over GF(p) is
digit 0 of a form f over GF(q). The oil is closed under scalars, so f itself vanishes on it: a
stuck bit gives away as much as a stuck byte.

Each test looks at windows of a fixed size, so its time is linear in the number of signatures.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, log2

import numpy as np
from numpy.typing import NDArray

from oilproof.attacks import patterns, reach
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.finish import from_forms
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.patterns import Pattern
from oilproof.attacks.progress import Progress, silent
from oilproof.attacks.spaces import NotEnoughData, at_most, chooser, dependent, kernel, span
from oilproof.attacks.weak_tests import ALARM_BITS, Test, tests
from oilproof.spec import QuadraticMap, Specification
from oilproof.spec.algebra import Matrix, zero_matrix
from oilproof.spec.formats.fields import Codec, Integers

# Besides runs of consecutive signatures, a test takes every second and third, and random samples.
STRIDES, SAMPLES = (2, 3), 16

# A faulty row is mistaken for a sound one once in 2^this, at most.
SORTING_BITS = 24

# The indices of the signatures of each row.
Window = NDArray[np.intp]


@dataclass
class Weakness:
    """`forms` counts the independent linear forms on the oil, and `seen` holds the indices of the
    signatures that showed them. `failure` says why they gave no key."""

    patterns: list[Pattern] = field(default_factory=list)
    forms: int = 0
    seen: list[int] = field(default_factory=list)
    key: EquivalentKey | None = None
    failure: str | None = None


def search(
    spec: Specification, P: QuadraticMap, points: Integers, progress: Progress = silent
) -> Weakness:
    """Run the tests on different signatures, until the key falls."""
    scheme, found, tried = spec.scheme, Weakness(), 0
    forms = zero_matrix(P.field, 0, P.n)

    def falls() -> bool:
        try:
            found.key, found.failure = from_forms(scheme, P, forms, progress), None
        except NotEnoughData as cause:
            found.failure = str(cause)
        return found.key is not None

    # A large window tells sound signatures from faulty ones, and so names a fault best.
    ordered = sorted(tests(scheme), key=lambda test: (test.run, test.width, test.plain))
    work = [(test, window) for test in ordered for window in windows(test, len(points))]
    with progress("windows of signatures", len(work)) as step:
        for test, window in work:
            more = _examine(spec, test, points, window)
            if more and (wider := span(forms, more[0])).nrows() > forms.nrows():
                if more[0].nrows() == wider.nrows():
                    # This window shows all that the others did, and so names it better.
                    found.patterns, found.seen = [], []
                forms, found.forms = wider, wider.nrows()
                found.patterns = list(dict.fromkeys(found.patterns + more[1]))
                found.seen = sorted({*found.seen, *more[2].ravel().tolist()})
                if found.forms >= reach.enough(scheme, at_once=True):
                    if falls() or found.forms >= scheme.vinegar:
                        return found
                    tried = found.forms
            step()
    if found.forms > tried:
        falls()
    return found


def windows(test: Test, total: int) -> Iterator[Window]:
    """Those that a test looks at among so many signatures. Runs overlap by half."""
    size, everything = test.needs // test.run, np.arange(total)

    def runs(indices: Window, hop: int) -> Iterator[Window]:
        rows = indices[: len(indices) - len(indices) % test.run].reshape(-1, test.run)
        last = max(len(rows) - size, 0)
        if len(rows) > test.lead:
            yield from (rows[start : start + size] for start in (*range(0, last, hop), last))

    if test.run > 1:
        for start in range(test.run):
            yield from runs(everything[start:], size)
        return
    yield from runs(everything, -(-size // 2))
    for stride in STRIDES:
        for start in range(stride):
            yield from runs(everything[start::stride], size)
    draw = chooser()
    for _ in range(SAMPLES * (total > size)):
        yield np.sort(draw.choice(total, size, replace=False))[:, None]


def _examine(
    spec: Specification, test: Test, points: Integers, window: Window
) -> tuple[Matrix, list[Pattern], Window] | None:
    """The forms and patterns that a window shows, and its faulty rows, if it raises an alarm."""
    field, v, rows = arithmetic(spec.codec), spec.scheme.vinegar, len(window)
    codec = spec.codec if test.width == 1 else field.prime
    parts = [points[window, v:], points[window, :v]]
    parts = parts if test.width == 1 else [field.digits(part) for part in parts]
    M = codec.matrix(
        np.hstack([np.ones((rows, 1), codec.dtype), *(p.reshape(rows, -1) for p in parts)])
    )
    E = span(M)
    if E.nrows() == test.columns:
        return None
    alarm = test.alarms(rows, E.nrows())
    if alarm and (rows - E.nrows()) * log2(test.order) >= SORTING_BITS:
        # Each sound signature would hide one relation.
        faulty = dependent(M)
        window, E = window[faulty], span(M.matrix_from_rows(faulty))
    stuck, repeats = _plain(codec, E, test)
    if alarm:
        relations = kernel(E)
    elif test.alarms_plainly(rows, len(stuck) + len(repeats)):
        relations = _plain_relations(codec, E, test, list(stuck), repeats)
    else:
        return None
    found = list(patterns.named(test, stuck, repeats, relations.nrows()))
    return span(_forms(spec, test, codec.integers(relations[:, 1:]))), found, window


def _plain(codec: Codec, E: Matrix, test: Test) -> tuple[dict[int, int], dict[int, int]]:
    """The vinegar's columns that are stuck, with their values, and those that repeat others."""
    lead, stuck, repeats = test.lead, {}, {}
    if E.pivots()[:lead] != tuple(range(lead)):
        return {}, {}
    vinegars = np.zeros((1, test.columns - lead), codec.dtype)
    if E.nrows() > lead:
        vinegars = codec.integers(at_most(E[lead:, lead:], ceil(2 * ALARM_BITS / log2(codec.q))))
    values, first = codec.integers(E[:1, lead:])[0], dict[bytes, int]()
    for place, column in enumerate(vinegars.T):
        if not column.any():
            stuck[place] = int(values[place])
        elif first.setdefault(column.tobytes(), place) != place:
            repeats[place] = first[column.tobytes()]
    return stuck, repeats


def _plain_relations(
    codec: Codec, E: Matrix, test: Test, stuck: list[int], repeats: dict[int, int]
) -> Matrix:
    """Relations among the vinegar's columns, with the oil's part that the first rows give."""
    unit = np.eye(test.columns - test.lead, dtype=codec.dtype)
    own = codec.matrix(unit[[*stuck, *repeats]]) - codec.matrix(
        np.vstack([0 * unit[stuck], unit[list(repeats.values())]])
    )
    return (-own * E[: test.lead, test.lead :].transpose()).augment(own)


def _forms(spec: Specification, test: Test, relations: Integers) -> Matrix:
    """The forms over GF(q) of some relations: one for each signature of a row."""
    scheme, count = spec.scheme, len(relations) * test.run
    if test.width > 1:
        relations = arithmetic(spec.codec).dual(relations.reshape(len(relations), -1, test.width))
    oil, vinegar = np.hsplit(relations, [test.run * scheme.o])
    return spec.codec.matrix(np.hstack([vinegar.reshape(count, -1), oil.reshape(count, -1)]))
