"""Our own claims on weak vinegar. docs/weak-vinegar.md has the mathematics."""

from itertools import islice, product

from oilproof.attacks import finish, reach, weak
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.claims.evidence import Observation, Observations, Share, control, stated
from oilproof.attacks.claims.lab import Lab
from oilproof.attacks.demonstration import demonstrate
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.forgery import judged_forgery
from oilproof.attacks.kipnis_shamir import pencils
from oilproof.attacks.ranks import rank_chance
from oilproof.attacks.spaces import NotEnoughData, kernel, sample, span
from oilproof.attacks.victim import Victim
from oilproof.spec import GF, keygen
from oilproof.spec.algebra import Matrix

UOV = "uov-r3-{}-classic"


def uov_sets(lab: Lab) -> list[str]:
    return lab.sets(UOV, first="Ip")


def forms(lab: Lab) -> Observations:
    for name in (*uov_sets(lab), *lab.sets("rainbow-{}-classic")[1:]):
        for form in ("equivalent", "affine")[: 1 + lab.thorough]:
            victim = lab.victim(name, form)
            scheme, count = victim.scheme, reach.enough(victim.scheme, at_once=True)
            yield stated(
                f"{name}, {form}: {count} random forms on the oil give a forgery",
                _falls(lab, victim, _random_forms(victim, count)),
                scheme,
                forms=count,
            )
    victim = lab.victim(UOV.format("Ip"))
    fewer = reach.enough(victim.scheme, at_once=True) - 1
    yield control(
        f"{victim.scheme.name}: with {fewer}, no polar form has oil for its kernel",
        not _falls(lab, victim, _random_forms(victim, fewer)),
        victim.scheme,
        forms=fewer,
    )


def _random_forms(victim: Victim, count: int) -> Matrix:
    every = kernel(victim.key.oil_space)
    while (chosen := span(sample(every, count))).nrows() < count:
        pass
    return chosen


def _falls(lab: Lab, victim: Victim, known: Matrix) -> bool:
    try:
        key = finish.from_space(victim.scheme, victim.spec.public_map(victim.pk), kernel(known))
        return bool(judged_forgery(key, victim.pk, b"forged", lab.rng))
    except NotEnoughData:
        return False


def kipnis_shamir(lab: Lab) -> Observations:
    for q, gap in ((16, 0), (16, 1), (7, 1), (4, 2)):
        P = keygen(GF(q), 10 + gap, 10).public_map
        share = Share.of(islice(pencils(P), len(lab.trials(150))))
        low, high = share.interval()
        yield stated(
            f"GF({q}), oil 10, vinegar {10 + gap}: a pencil gives oil in {share}; "
            f"q^-{gap} is {q**-gap:.4f}",
            low <= 2 * q**-gap and high >= q**-gap / 2 and share.successes,
            share,
            q=q,
            gap=gap,
        )
    for name in uov_sets(lab):
        victim = lab.victim(name)
        count = max(victim.scheme.vinegar - victim.scheme.o - 1, reach.enough(victim.scheme))
        yield forges(lab, victim, Flaw(count, fault="stuck"), f"{count} stuck elements")


def stuck_bit(lab: Lab) -> Observations:
    for name in uov_sets(lab):
        victim = lab.victim(name)
        if victim.scheme.p == 2:
            count = reach.enough(victim.scheme, at_once=True)
            yield forges(lab, victim, Flaw(count, fault="stuck"), f"{count} stuck elements")
            yield forges(lab, victim, Flaw(count, fault="stuck-bit"), f"a stuck bit in {count}")


def forges(lab: Lab, victim: Victim, flaw: Flaw, words: str) -> Observation:
    outcome = demonstrate(victim, "weak" if flaw.fault else "leak", "minimal", lab.rng, flaw=flaw)
    count, result = len(outcome.transcript.records), outcome.failure or "a forgery"
    return stated(
        f"{victim.scheme.name}: {words}, {count:,} signatures: {result}",
        outcome.signature,
        victim.scheme,
        elements=flaw.elements or victim.scheme.vinegar,
        signatures=count,
    )


def false_alarm(lab: Lab) -> Observations:
    cases = [
        (
            sum(rank_chance(q, rows, columns, r) for r in range(rank + 1)),
            q ** ((rows - rank) * (columns - rank)),
        )
        for q, rows, columns in product((2, 3, 16), range(1, 13), range(1, 13))
        for rank in range(min(rows, columns))
    ]
    bound = Share.of(chance * surprise < 4 for chance, surprise in cases)
    yield stated(
        f"every shape up to 12 by 12: the exact chance is within the bound in {bound.count}",
        bound.all,
        bound,
    )
    # Only a toy has a relation often enough to count.
    victim = lab.victim("toy-uov")
    field, rows = arithmetic(victim.spec.codec), victim.scheme.n * victim.scheme.degree
    bits = field.digits(victim.transcript("leak", (rows + 3) * len(lab.trials(20))).points())
    windows = bits.reshape(-1, rows + 3, rows)
    share = Share.of(field.prime.matrix(w[1:] ^ w[0]).rank() < rows for w in windows)
    uniform = 1 - rank_chance(2, rows + 2, rows, rows)
    yield stated(
        f"toy-uov: {rows + 3} honest signatures have a relation over GF(2) in {share}; "
        f"uniform vectors in {uniform:.4f}",
        share.allows(uniform),
        share,
        victim.scheme,
        uniform=uniform,
    )
    for name in uov_sets(lab):
        victim = lab.victim(name)
        count = len(lab.trials(150))
        found = weak.search(
            victim.spec,
            victim.spec.public_map(victim.pk),
            victim.transcript("leak", count).points(),
        )
        yield stated(
            f"{name}: no alarm in {count} honest signatures",
            not found.patterns,
            victim.scheme,
            signatures=count,
        )
