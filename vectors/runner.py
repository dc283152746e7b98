"""Running the tests of a JSON document on an implementation."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.errors import BadInput, SigningFailed, Unsupported
from oilproof.parameters import SEED_BYTES
from oilproof.secret_keys import CraftedKey
from oilproof.vectors import document, seeded
from oilproof.vectors.difference import Differs, expect, expect_fields
from oilproof.vectors.document import Json
from oilproof.vectors.interface import LACKING, Fault, Hang, Implementation, Split, offered

# The groups that an implementation's three operations can answer. The others need Sage.
OPERATIONS = ("KeyGen", "Sign", "Verify", "Digest")

_MOST_SALTS = 127


@dataclass(frozen=True)
class Outcome:
    """`status` is passed, skipped, or allowed: a difference where the result is "acceptable".

    That of a failure is accepted or rejected, for a wrong verdict; differs; or that of a `Fault`.
    """

    group: Json
    test: Json
    status: str
    field: str = ""
    detail: str = ""
    said: str = ""

    @property
    def failed(self) -> bool:
        return self.status not in ("passed", "skipped", "allowed")


class _WrongVerdict(Differs):
    def __init__(self, verdict: str, detail: str) -> None:
        super().__init__("result", detail)
        self.verdict = verdict


def steps(vectors: Json) -> int:
    """How often `Runner.run` takes a step: for each test, and for each signature of a digest."""
    tests = [(group["type"], test) for group in vectors["testGroups"] for test in group["tests"]]
    return len(tests) + sum(t["keys"] * t["signatures"] for kind, t in tests if kind == "Digest")


class Runner:
    """Keys that a file gives by seed come from `trusted`, by default the implementation itself.

    One that draws its own randomness has `exact_keys` or `exact_signatures` false: its keys are
    then not tested, and its signatures need only satisfy `trusted`. One that lacks an operation
    gets the rest of each test. `stuck` has the flags of each test that hung; its like are skipped.
    """

    def __init__(
        self,
        impl: Implementation,
        trusted: Implementation | None = None,
        exact_keys: bool = True,
        exact_signatures: bool = True,
    ) -> None:
        self.impl, self.trusted = impl, trusted or impl
        self.exact_keys, self.exact_signatures = exact_keys, exact_signatures
        self.operations = offered(impl)
        self.stuck: set[tuple[str, ...]] = set()
        self._keygen = lru_cache(4)(lambda seed: impl.keygen(Drbg(seed)))
        self.trusted_keys = (
            lru_cache(4)(lambda seed: trusted.keygen(Drbg(seed))) if trusted else self._keygen
        )

    def forget_keys(self) -> None:
        """Have the implementation make each key again."""
        self._keygen.cache_clear()

    def run(self, vectors: Json, step: Callable[[], None] = lambda: None) -> Iterator[Outcome]:
        """One outcome for each test, in order."""
        for group in vectors["testGroups"]:
            keys = None
            for test in group["tests"]:
                step()
                try:
                    if tuple(test["flags"]) in self.stuck:
                        raise Unsupported("a test with the same flags hung")
                    keys = keys or self._group_keys(group)
                    self._test(group["type"], test, *keys, step)
                except _WrongVerdict as error:
                    yield Outcome(group, test, error.verdict, error.field, error.detail)
                except Differs as error:
                    allowed = test["result"] == "acceptable" and error.field == "sig"
                    yield Outcome(
                        group, test, "allowed" if allowed else "differs", error.field, error.detail
                    )
                except Unsupported as error:
                    yield Outcome(group, test, "skipped", detail=str(error))
                except Fault as error:
                    if isinstance(error, Hang):
                        self.stuck.add(tuple(test["flags"]))
                    yield Outcome(group, test, error.status, detail=str(error), said=error.said)
                except BadInput as error:
                    raise BadInput(f"tcId {test['tcId']}: {error}") from None
                else:
                    yield Outcome(group, test, "passed")

    def _group_keys(self, group: Json) -> tuple[bytes, bytes]:
        if "key" not in group:
            return b"", b""
        pk, sk = self.trusted_keys(bytes.fromhex(group["key"]["seed"]))
        _expect_key("key", group["key"], pk, sk)
        return pk, sk

    def _test(self, kind: str, test: Json, pk: bytes, sk: bytes, step: Callable[[], None]) -> None:
        if kind == "KeyGen":
            self._need("keygen", self.exact_keys)
            _expect_key("", test, *self._keygen(bytes.fromhex(test["seed"])))
        elif kind == "Sign":
            self._sign(test, pk, sk)
        elif kind == "Verify":
            self._need("verify")
            pk = document.patched(pk, test.get("pkPatch", ()))
            self._verify(pk, document.message(test), bytes.fromhex(test["sig"]), test["result"])
        elif kind == "Digest":
            self._digest(test, step)
        else:
            from oilproof.vectors import traces

            expect_fields(test, traces.recompute(self.impl.scheme, sk, test))
            self._sign(test, pk, sk)

    def _need(self, operation: str, exact: bool = True) -> None:
        if operation not in self.operations:
            raise Unsupported(LACKING[operation])
        if not exact:
            raise Unsupported("it draws its own randomness")

    def _digest(self, test: Json, step: Callable[[], None]) -> None:
        """`trusted` makes the bytes that the implementation cannot repeat."""
        makes_keys = self.exact_keys and "keygen" in self.operations
        signs = self.exact_signatures and "sign" in self.operations
        if not makes_keys and "verify" not in self.operations:
            self._need("sign", signs)
        digest = seeded.accumulate(
            bytes.fromhex(test["seed"]),
            test["keys"],
            test["signatures"],
            self._keygen if makes_keys else self.trusted_keys,
            partial(self._sign_case, self.impl if signs else self.trusted, step),
        )
        expect("sha256", test["sha256"], digest.hex())

    def _sign(self, test: Json, pk: bytes, sk: bytes) -> None:
        patch, message = test.get("skPatch", ()), document.message(test)
        fails = test["result"] == "invalid"
        if "verify" in self.operations and not ("sign" in self.operations or patch or fails):
            return self._verify(pk, message, bytes.fromhex(test["sig"]), "valid")
        self._need("sign", self.exact_signatures or fails or not patch)
        try:
            signature = self.impl.sign(
                CraftedKey(document.patched(sk, patch)) if patch else sk,
                message,
                Drbg(bytes.fromhex(test["seed"])),
                solver=test.get("solver", "gauss"),
                precompute=test.get("precompute", False),
            )
        except SigningFailed as error:
            if fails:
                return
            if patch and self._refuses_changed_keys(sk):
                raise Unsupported("it refuses any key that was changed") from None
            raise Differs("result", f"signing failed: {error}") from None
        if fails:
            raise Differs("result", "signing gave a signature, but the vector says that it fails")
        if self.exact_signatures:
            if patch or not self._retried_needlessly(test, pk, sk, signature):
                expect("sig", test["sig"], signature.hex())
        elif not self.trusted.verify(pk, message, signature):
            raise Differs("result", "signing gave an invalid signature")
        if not patch:
            self._verify(pk, message, bytes.fromhex(test["sig"]), "valid")

    def _refuses_changed_keys(self, sk: bytes) -> bool:
        """Whether it checks its keys: a change in the secret maps makes no system singular."""
        changed = sk[:SEED_BYTES] + bytes([sk[SEED_BYTES] ^ 1]) + sk[SEED_BYTES + 1 :]
        try:
            self.impl.sign(CraftedKey(changed), b"", Drbg(bytes(DRBG_SEED_BYTES)))
        except SigningFailed:
            return True
        return False

    def _retried_needlessly(self, test: Json, pk: bytes, sk: bytes, signature: bytes) -> bool:
        """Whether the file's signer went on from a try that only block inversion rejects.

        In Rainbow's format that can give the key away. So the implementation may instead give the
        signature of elimination, if the file's is valid and, from a token, has a later salt.
        """
        scheme, written = self.impl.scheme, bytes.fromhex(test["sig"])
        if (
            signature == written
            or scheme.format != "rainbow"
            or test.get("solver", "gauss") == "gauss"
        ):
            return False
        message = document.message(test)
        if not all(self.trusted.verify(pk, message, each) for each in (written, signature)):
            return False
        if not test.get("precompute"):
            return signature == self.trusted.sign(sk, message, Drbg(bytes.fromhex(test["seed"])))
        salt = signature[-scheme.salt_bytes :]
        for _ in range(_MOST_SALTS):
            if written.endswith(salt := hashlib.shake_256(salt).digest(len(salt))):
                return True
        return False

    def _verify(self, pk: bytes, message: bytes, signature: bytes, result: str) -> None:
        if "verify" not in self.operations:
            return
        wrong = "rejected" if result == "valid" else "accepted"
        try:
            accepted = self.impl.verify(pk, message, signature)
        except Split as error:
            raise _WrongVerdict(wrong, f"the vector says {result}, and {error}") from None
        if accepted != (result == "valid"):
            raise _WrongVerdict(wrong, f"the signature is {wrong}, but the vector says {result}")

    def _sign_case(
        self, signer: Implementation, step: Callable[[], None], key_seed: bytes, case: seeded.Case
    ) -> bytes:
        step()
        (pk, sk), (seed, message) = self.trusted_keys(key_seed), case
        try:
            signature = signer.sign(sk, message, Drbg(seed))
        except SigningFailed as error:
            raise Differs("result", f"signing failed: {error}") from None
        self._verify(pk, message, signature, "valid")
        return signature


def _expect_key(field: str, written: Json, pk: bytes, sk: bytes) -> None:
    computed = document.key(b"", pk, sk)
    whole = {name: data.hex() for name, data in (("pk", pk), ("sk", sk)) if name in written}
    fields = whole | {name: computed[name] for name in ("pkSha256", "skSha256")}
    expect(field, {name: written[name] for name in fields}, fields)
