"""The stage `audit`: the peer signs under one key, and we look for reused and weak vinegar."""

import time
from collections.abc import Iterator
from math import inf

from oilproof.attacks import weak_tests
from oilproof.drbg import DRBG_SEED_BYTES, Drbg, Random
from oilproof.equivalence import groups
from oilproof.equivalence.findings import Failure
from oilproof.equivalence.report import Stage
from oilproof.equivalence.run import Run
from oilproof.errors import SigningFailed
from oilproof.vectors.interface import LACKING, Fault

# By default the audit takes so many signatures, and then what its tests need while the time lasts.
SIGNATURES, SIGNING_SECONDS = 64, 30

_MOST_FAILURES = 10


def audit(run: Run, stage: Stage, rng: Random, count: int | None) -> None:
    if "sign" not in run.runner.operations:
        stage.reasons[LACKING["sign"]] += count or SIGNATURES
        return
    try:
        from oilproof.attacks.audit import audit
    except ModuleNotFoundError as error:
        stage.reasons["Sage is not installed"] += count or SIGNATURES
        stage.note = f"skipped: the audit needs Sage ({error})"
        return
    scheme, key_seed = run.runner.impl.scheme, rng(DRBG_SEED_BYTES)
    pk, tests = run.runner.trusted_keys(key_seed)[0], weak_tests.tests(scheme)
    # A toy has so few vinegars that a long run of honest ones would repeat one.
    wanted = SIGNATURES if scheme.status == "toy" else max(test.needs for test in tests)
    signatures = list(_signatures(run, stage, rng, key_seed, count or wanted, timed=not count))
    if len(signatures) < 2:
        stage.note = "too few valid signatures"
        return
    result = audit(scheme, pk, signatures, run.progress, most_grouped=SIGNATURES)
    short = [test for test in tests if test.lacks(result.distinct)]
    stage.note = (
        f"{result.searched}; {len(tests) - len(short)} of {len(tests)} tests for weak vinegar"
    )
    if short:
        stage.note += f" in full, and all with --signatures {max(test.needs for test in short)}"
    if result.reuse_found:
        shared = f"{sum(map(len, result.groups))} of {len(signatures)} signatures"
        test, summary = "reused", f"{shared} share vinegar, which gives away the key"
    elif result.weak_found:
        found = "; ".join(pattern.text for pattern in result.weak.patterns)
        loss = "gives away" if result.key else "weakens"
        test, summary = "weak", f"weak vinegar, which {loss} the key: {found}"
    else:
        return
    kept = {"pk": pk, "sigs": "".join(f"{each.hex()}\n" for each in signatures).encode()}
    run.fail(stage, Failure(stage.name, "vinegar", test, summary, test, files=kept))


def _signatures(
    run: Run, stage: Stage, rng: Random, key_seed: bytes, count: int, timed: bool
) -> Iterator[bytes]:
    """The valid ones. A signer that fails now and then is still audited."""
    runner, deadline = run.runner, time.monotonic() + (SIGNING_SECONDS if timed else inf)
    pk, sk = runner.trusted_keys(key_seed)
    with run.progress(stage.name, count) as step:
        for index in range(count):
            if stage.failed == _MOST_FAILURES or (
                index >= SIGNATURES and time.monotonic() > deadline
            ):
                return
            step()
            stage.ran += 1
            seed, message = rng(DRBG_SEED_BYTES), f"message {index}".encode()
            try:
                signature = runner.impl.sign(sk, message, Drbg(seed))
                if not runner.trusted.verify(pk, message, signature):
                    raise SigningFailed("the peer made an invalid signature")
            except (Fault, SigningFailed) as error:
                group = groups.sign(runner, key_seed, [("a message of the audit", seed, message)])
                run.fail(stage, Failure.raised(stage.name, group, error))
            else:
                yield signature
