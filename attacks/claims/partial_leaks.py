"""Our own claims on partial and wrong leaks. docs/weak-vinegar.md has the mathematics."""

from dataclasses import replace

from oilproof.attacks import chances, counts, reach
from oilproof.attacks.claims.evidence import Observation, Observations, Share, control, stated
from oilproof.attacks.claims.lab import Lab
from oilproof.attacks.claims.weakness import forges, uov_sets
from oilproof.attacks.demonstration import attack
from oilproof.attacks.flaws import Flaw

# Small enough for many trials, and large enough that the key needs the leak.
SMALL = "toy-mqsign-lr"


def fixed(lab: Lab) -> Observations:
    for victim in map(lab.victim, uov_sets(lab)):
        scheme, count = victim.scheme, reach.enough(victim.scheme, at_once=True)
        yield forges(lab, victim, Flaw(count), f"{count} whole elements")
        if scheme.p == 2:
            yield forges(lab, victim, Flaw(count, bits=1), f"one bit of each of {count} elements")
    for count in (32, 35):
        yield _as_predicted(lab, Flaw(bits=1), count, "one bit of each element")


def weights(lab: Lab) -> Observations:
    for victim in map(lab.victim, uov_sets(lab)):
        if victim.scheme.p == 2:
            yield forges(lab, victim, Flaw(weights=True), "Hamming weights")
    yield _as_predicted(lab, Flaw(weights=True), 33, "Hamming weights")


def varying(lab: Lab) -> Observations:
    for victim in map(lab.victim, uov_sets(lab)):
        count = -(-victim.scheme.vinegar // 4)
        yield forges(lab, victim, Flaw(count, varying=True), f"{count} elements at varying places")
    yield _as_predicted(lab, Flaw(2, varying=True), 7, "2 elements at varying places")


def noise(lab: Lab) -> Observations:
    for victim in map(lab.victim, uov_sets(lab)):
        scheme = victim.scheme
        if scheme.p == 2:
            chance = 4 / (scheme.o * scheme.degree)
            yield forges(
                lab, victim, Flaw(noise=min(chance, 0.1)), f"bits flipped with chance {chance:.2%}"
            )


def wrong_records(lab: Lab) -> Observations:
    for victim in map(lab.victim, (*uov_sets(lab), *lab.sets("rainbow-{}-classic"))):
        for kind in ("leak", "reuse"):
            right = victim.transcript(kind, counts.needed(victim.scheme, kind) + 1).records
            # Another signature's vinegar is wrong, and a signature with its own is a stray.
            others = victim.transcript("leak", 4).records
            wrong = [
                replace(a, vinegar=b.vinegar) for a, b in zip(others[1:], others, strict=False)
            ]
            records = (wrong[0], right[0], *wrong[1:], *right[1:])
            seen = replace(victim.transcript(kind, 0), records=records)
            outcome = attack(victim.pk, seen, "minimal", lab.rng)
            numbers = [index + 1 for index in outcome.dropped]
            yield stated(
                f"{victim.scheme.name}, {kind}: 3 wrong records of {len(records)}: "
                f"{outcome.failure or 'a forgery'}, and it drops {numbers}",
                outcome.signature and outcome.dropped == (0, 2, 3),
                victim.scheme,
                signatures=len(records),
                wrong=3,
            )
    victim = lab.victim(SMALL)
    outcome = attack(
        victim.pk, victim.transcript("leak", 3, flaw=Flaw(wrong=3)), "minimal", lab.rng
    )
    yield control(f"{SMALL}: wrong records alone give no key", outcome.failure, victim.scheme)


def _as_predicted(lab: Lab, flaw: Flaw, count: int, words: str) -> Observation:
    victim = lab.victim(SMALL)
    drawn = (victim.transcript("leak", count, flaw=flaw) for _ in lab.trials(12))
    share = Share.of(attack(victim.pk, seen, "minimal", lab.rng).signature for seen in drawn)
    chance = chances.predicted(victim.scheme, "leak", count, flaw=flaw) or 0.0
    return stated(
        f"{SMALL}: {words}, {count} signatures: a forgery in {share}; predicted {chance:.4f}",
        share.allows(chance),
        share,
        victim.scheme,
        signatures=count,
        predicted=chance,
    )
