"""Success counts: an attack on many victims, at several numbers of records, beside its prediction.

Each trial has a new key and a generator of its own, so more trials leave the first as they are.
"""

import csv
import io
from collections.abc import Callable, Mapping, Sequence

from oilproof.attacks import chances
from oilproof.attacks.claims.evidence import Share
from oilproof.attacks.demonstration import attack
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.victim import Victim
from oilproof.drbg import stream
from oilproof.parameters import Scheme

CONFIDENCE = 0.95


def run(
    scheme: Scheme,
    kind: str,
    lengths: Sequence[int],
    trials: int,
    seed: bytes,
    method: str = "minimal",
    key_form: str | None = None,
    flaw: Flaw | None = None,
    step: Callable[[], None] = lambda: None,
) -> list[dict[str, int | float | None]]:
    """A row for each number of records. A success is a forgery that the verifier accepts.

    An unlucky transcript is not drawn again. `step` is called after each attack.
    """
    successes = dict.fromkeys(lengths, 0)
    for trial in range(trials):
        rng = stream(seed, f"trial {trial}")
        victim = Victim(scheme, rng, key_form)
        # A cut would lose some of the wrong records.
        longest = None if flaw and flaw.wrong else victim.transcript(kind, max(lengths), flaw=flaw)
        for count in successes:
            seen = longest.first(count) if longest else victim.transcript(kind, count, flaw=flaw)
            successes[count] += attack(victim.pk, seen, method, rng).failure is None
            step()
    rows = []
    for count, forged in successes.items():
        low, high = Share(forged, trials).interval(CONFIDENCE)
        chance = chances.predicted(scheme, kind, count, method, key_form, flaw)
        rates = {"measured": forged / trials, "low": low, "high": high, "predicted": chance}
        rounded = {name: rate and round(rate, 6) for name, rate in rates.items()}
        rows.append({"signatures": count, "trials": trials, "successes": forged} | rounded)
    return rows


def as_csv(about: Mapping[str, object], rows: Sequence[Mapping[str, object]]) -> str:
    """The rows, each with the setting that repeats it. Layers are joined by a plus sign."""
    flat: dict[str, object] = {}
    for name, value in about.items():
        flat |= value if isinstance(value, dict) else {name: value}
    flat = {k: "+".join(map(str, x)) if isinstance(x, list) else x for k, x in flat.items()}
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(["scheme", *rows[0], *flat]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(flat | dict(row) for row in rows)
    return text.getvalue()
