"""Theorems 3 to 6: the key from leaked or reused vinegar.

A chance at a real size takes hundreds of transcripts. There we draw the signatures as uniform
vectors, as a random target makes them. The attacks themselves run on a signer's own signatures.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from oilproof.attacks import counts, paper
from oilproof.attacks.claims.evidence import Observations, Share, control, corrected, stated
from oilproof.attacks.claims.lab import Lab, every_matrix, invertible
from oilproof.attacks.demonstration import attack, demonstrate
from oilproof.attacks.ranks import invertible_chance
from oilproof.attacks.spaces import differences, sample, values
from oilproof.attacks.transcript import Transcript
from oilproof.attacks.victim import Victim
from oilproof.parameters import Scheme, find
from oilproof.spec import online
from oilproof.spec.algebra import GF, random_matrix

# What we take for "with high probability".
HIGH = 0.9


def _hypothesis() -> Observations:
    """That of Theorems 3 and 4."""
    tuples = list(every_matrix(GF(2), 4, 3))
    enough = Share.of(invertible(differences(w)) for w in tuples if invertible(w[:3]))
    yield stated(
        f"every 4 vectors of GF(2)^3 whose first 3 are independent: so are the differences "
        f"in {enough.count}",
        enough.all,
        enough,
    )
    toy = Share.of(invertible(differences(w)) for w in tuples)
    yield corrected(
        f"every 4 vectors of GF(2)^3: the differences are independent in {toy.count}, exactly p",
        Fraction(toy.successes, toy.trials) == invertible_chance(2, 3),
        toy,
    )


def theorem_3(lab: Lab) -> Observations:
    yield from _hypothesis()
    for scheme, share in _independent_leaks(lab, "uov-slk-{}"):
        printed = (1 - 1 / scheme.q) ** scheme.n
        yield stated(
            f"{scheme.name}: the differences are independent in {share}; "
            f"(1 - 1/q)^{scheme.n} is {printed:.4f}",
            share.allows(printed),
            scheme,
            share,
            printed=printed,
        )
        p = float(invertible_chance(scheme.q, scheme.n))
        yield corrected(f"p is {p:.4f}, which that interval holds", share.allows(p), p=p)
    yield from _proof_works(lab, "leak", "toy-uov", "uov-slk-{}")


def theorem_4(lab: Lab) -> Observations:
    yield from _hypothesis()
    for scheme, share in _independent_leaks(lab, "rainbow-{}-classic"):
        p = float(invertible_chance(scheme.q, scheme.n))
        yield corrected(
            f"{scheme.name}: the differences are independent in {share}; p is {p:.4f}",
            share.allows(p),
            scheme,
            share,
            p=p,
        )
    yield from _last_step(lab)
    yield from _proof_works(lab, "leak", "toy-rainbow", "rainbow-{}-classic")


def theorem_5(lab: Lab) -> Observations:
    toy = Share.of(invertible(differences(x)) for x in every_matrix(GF(3), 3, 2))
    yield stated(f"every 3 oil parts in GF(3)^2: the differences span in {toy.count}", toy.all, toy)
    yield corrected(
        "that share is exactly p", Fraction(toy.successes, toy.trials) == invertible_chance(3, 2)
    )
    for name in lab.sets("uov-slk-{}"):
        victim = lab.victim(name)
        scheme, oil = victim.scheme, victim.key.oil_space
        share = Share.of(
            invertible(differences(sample(oil, scheme.m + 1))) for _ in lab.trials(300)
        )
        p = float(invertible_chance(scheme.q, scheme.m))
        yield corrected(
            f"{scheme.name}: they span in {share}; p is {p:.4f}",
            share.allows(p),
            scheme,
            share,
            p=p,
        )
    for name in lab.sets("rainbow-{}-classic"):
        layered = lab.victim(name)
        outcome = demonstrate(layered, "reuse", "paper", lab.rng, layered.scheme.m + 1)
        yield control(
            f"{layered.scheme.name}: m + 1 reuses give a forgery by Theorem 6",
            outcome.signature,
            layered.scheme,
        )
    yield from _proof_works(lab, "reuse", "toy-uov", "uov-slk-{}")


def theorem_6(lab: Lab) -> Observations:
    for name in lab.sets("rainbow-{}-classic"):
        victim = lab.victim(name)
        scheme, P, O1 = victim.scheme, victim.spec.public_map(victim.pk), victim.key.oil_space
        last = scheme.oil[1]
        trials = lab.trials(40) if scheme.level <= 1 else range(25)
        share = Share.of(invertible(values(P, sample(O1, last))) for _ in trials)
        p = float(invertible_chance(scheme.q, last))
        yield stated(
            f"{scheme.name}: the proof's {last} values of P are independent in {share}; "
            f"p is {p:.4f}, a high probability",
            share.allows(p) and p > HIGH,
            scheme,
            share,
            last=last,
            p=p,
        )
        signed = Share.of(_one_vinegar_signs(lab, victim, last) for _ in trials)
        printed = (1 - 1 / scheme.q) ** last
        yield stated(
            f"{scheme.name}: a signature's vinegar signs {last} more messages in {signed}; "
            f"(1 - 1/q)^{last} is {printed:.4f}, and p^{last} is {p**last:.4f}",
            signed.allows(printed),
            scheme,
            signed,
            last=last,
            printed=printed,
        )
    yield from _last_step(lab)
    yield from _proof_works(lab, "reuse", "toy-rainbow", "rainbow-{}-classic")


def only_vinegar(lab: Lab) -> Observations:
    for level, number in zip(lab.levels, (1, 3, 5), strict=False):
        victim = lab.victim(f"uov-slk-{level}", "affine")
        yield stated(
            f"SLK, {victim.scheme.name}: Theorem 5 forges with no stored matrix",
            demonstrate(victim, "reuse", "paper", lab.rng).signature,
            victim.scheme,
        )
        victim = lab.victim(f"mqsign-rr-{number}")
        scheme, used = victim.scheme, victim.transcript("tokens", 2, spent=True)
        blank = bytes(scheme.packed(scheme.vinegar))
        records = tuple(replace(record, vinegar=blank) for record in used.records)
        matrices = replace(used, records=records)
        outcome = attack(victim.pk, matrices, "minimal", lab.rng)
        yield stated(
            f"MQ-Sign, {scheme.name}: 2 signatures and their stored matrices, without the vinegar, "
            + ("give a forgery" if outcome.signature else "give no key"),
            outcome.failure,
            scheme,
        )
        alone = attack(victim.pk, replace(matrices, kind="reuse"), "minimal", lab.rng)
        yield corrected(
            f"{scheme.name}: the same signatures alone give no key", alone.failure, scheme
        )


def _independent_leaks(lab: Lab, pattern: str) -> Iterator[tuple[Scheme, Share]]:
    for scheme in map(find, lab.sets(pattern)):
        field, n = GF(scheme.q), scheme.n
        drawn = (random_matrix(field, n + 1, n) for _ in lab.trials(200))
        yield scheme, Share.of(invertible(differences(w)) for w in drawn)


def _one_vinegar_signs(lab: Lab, victim: Victim, count: int) -> bool:
    """Whether the second layer is solved for so many more targets, each at its first salt."""
    token = victim.spec.sign_with(victim.key, victim.pk, lab.rng(32), lab.rng).token
    targets = random_matrix(victim.spec.field, count, victim.scheme.m).rows()
    return all(online(victim.key, token, target).rejection is None for target in targets)


def _last_step(lab: Lab) -> Observations:
    for name in lab.sets("rainbow-{}-classic"):
        victim = lab.victim(name)
        scheme, first = victim.scheme, victim.scheme.oil[0]
        layer = victim.spec.public_map(victim.pk).mix(victim.key.S_inverse.matrix[:first])
        rank = paper.last_step(layer, victim.key.oil_space[first:]).rank()
        yield stated(
            f"{scheme.name}: the proof's last system has rank {rank}, and needs {scheme.vinegar}",
            rank >= scheme.vinegar,
            scheme,
            rank=rank,
        )


def _proof_works(lab: Lab, kind: str, toy: str, pattern: str) -> Observations:
    """The amended proof, with the paper's number of signatures and both forms of key."""
    for form in counts.KEY_FORMS:
        victims = (Victim(toy, lab.rng, form) for _ in lab.trials(5))
        trials = ((v, v.transcript(kind, counts.needed(v.scheme, kind, "paper"))) for v in victims)
        share = Share.of(
            attack(victim.pk, seen, "paper", lab.rng).signature
            for victim, seen in trials
            if _independent(victim, seen)
        )
        yield corrected(
            f"{toy}, {form}: independent data gives a forgery in {share.count}",
            share.all,
            share,
        )
        for name in lab.sets(pattern):
            victim = lab.victim(name, form)
            outcome = demonstrate(victim, kind, "paper", lab.rng)
            result = "a forgery" if outcome.signature else "no key"
            yield corrected(
                f"{victim.scheme.name}, {form}: {len(outcome.transcript.records)} signatures give "
                f"{result} (transcript {outcome.transcripts})",
                outcome.signature,
                victim.scheme,
                signatures=len(outcome.transcript.records),
            )


def _independent(victim: Victim, seen: Transcript) -> bool:
    """The amended hypothesis."""
    b = differences(seen.signatures())
    layered_reuse = seen.kind == "reuse" and victim.scheme.family == "rainbow"
    return invertible(values(victim.spec.public_map(victim.pk), b) if layered_reuse else b)
