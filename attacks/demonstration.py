"""A whole attack, as `oilproof attack` runs it: recovery, forgery, and the verifier's judgement."""

import time
from dataclasses import dataclass, replace

from oilproof.attacks import chances
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.forgery import judged_forgery, verifier
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.recovery import NotEnoughData, sift
from oilproof.attacks.transcript import Transcript
from oilproof.attacks.victim import Victim
from oilproof.drbg import Random
from oilproof.spec import Specification

# The paper's counts leave no slack: over GF(16), one transcript in 15 is dependent.
MOST_TRANSCRIPTS = 6


@dataclass(frozen=True)
class Outcome:
    """The key and the accepted forgery, or else the reason that there is none.

    `seconds` is the processor time of the recovery, from a parsed public key. `transcripts` is
    how many the victim had to give, and `dropped` has the indices of the records that were wrong.
    """

    pk: bytes
    transcript: Transcript
    message: bytes
    seconds: float
    key: EquivalentKey | None = None
    signature: bytes | None = None
    failure: str | None = None
    transcripts: int = 1
    dropped: tuple[int, ...] = ()


def attack(
    pk: bytes,
    transcript: Transcript,
    method: str,
    rng: Random,
    message: bytes | None = None,
    checked: bool = False,
) -> Outcome:
    """Recover the key and forge this message, or a fresh one. `checked` verifies each record."""
    if message is None:
        message = f"The owner of this key never signed this: {rng(8).hex()}\n".encode()
    Specification(transcript.scheme).public_map(pk)
    valid, start = verifier(transcript.scheme, pk) if checked else None, time.process_time()
    try:
        found = sift(pk, transcript, method, valid)
        seconds = time.process_time() - start
        signature = judged_forgery(found.key, pk, message, rng)
    except NotEnoughData as cause:
        return Outcome(pk, transcript, message, time.process_time() - start, failure=str(cause))
    return Outcome(pk, transcript, message, seconds, found.key, signature, dropped=found.dropped)


def demonstrate(
    victim: Victim,
    kind: str,
    method: str,
    rng: Random,
    count: int | None = None,
    message: bytes | None = None,
    flaw: Flaw | None = None,
) -> Outcome:
    """Attack a victim of our own. If the count should be enough, unlucky data is drawn again."""
    enough = chances.enough(victim.scheme, kind, method, victim.key_form, flaw)
    count = enough if count is None else count
    hopeful = chances.predicted(victim.scheme, kind, enough, method, victim.key_form, flaw)
    for drawn in range(1, MOST_TRANSCRIPTS + 1):  # noqa: B007
        outcome = attack(victim.pk, victim.transcript(kind, count, flaw=flaw), method, rng, message)
        if outcome.failure is None or count < enough or not hopeful:
            break
    return replace(outcome, transcripts=drawn)
