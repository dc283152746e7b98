"""What is wrong with a victim of our own, as the options of `oilproof attack` say it. No Sage."""

from dataclasses import dataclass, fields, replace

from oilproof.attacks import reach
from oilproof.errors import BadInput, Unsupported
from oilproof.parameters import Scheme

FAULTS = ("stuck", "zeroed", "stuck-bit", "repeated", "linear")

_ATTACKS = {
    "elements": ("leak", "weak"),
    "wrong": ("leak", "reuse", "tokens", "weak"),
    "fault": ("weak",),
}


@dataclass(frozen=True)
class Flaw:
    """So many `elements` of the vinegar leak, or have the `fault`.

    Of each that leaks, the attacker sees the low `bits`, or its Hamming weight, or all. They are at
    fixed places unless `varying`. `noise` is the chance that a leaked bit is flipped, and `wrong`
    counts the records that are unrelated to the flaw.
    """

    elements: int | None = None
    bits: int | None = None
    weights: bool = False
    varying: bool = False
    noise: float = 0.0
    wrong: int = 0
    fault: str | None = None

    def settled(self, scheme: Scheme, kind: str, method: str = "minimal") -> "Flaw":
        """The flaw with its defaults filled in, if this attack on this set can have it."""
        given = [each.name for each in fields(self) if getattr(self, each.name) != each.default]
        for name in given:
            if kind not in (attacks := _ATTACKS.get(name, ("leak",))):
                raise BadInput(f"--{name} is for the attack {' or '.join(attacks)}, not {kind}")
            if method == "paper":
                raise Unsupported(f"the paper's method takes whole and right records: no --{name}")
        self._check(scheme)
        if kind != "weak":
            return replace(self, elements=None) if self.elements == scheme.vinegar else self
        fault, v = self.fault or FAULTS[0], scheme.vinegar
        usual = v if fault == "stuck-bit" else min(reach.enough(scheme, at_once=True), v - 1)
        elements = self.elements or usual or 1
        if elements == v and fault in ("zeroed", "repeated", "linear"):
            raise BadInput(f"the fault {fault} must leave one of the {v} vinegar elements free")
        return replace(self, fault=fault, elements=elements)

    def _check(self, scheme: Scheme) -> None:
        if self.fault not in (None, *FAULTS):
            raise BadInput(
                f"unknown fault {str(self.fault)[:40]!r}: choose from {', '.join(FAULTS)}"
            )
        if scheme.p > 2 and (self.bits or self.weights or self.noise or self.fault == "stuck-bit"):
            raise Unsupported(f"a bit of an element of GF({scheme.q}) is not linear in it")
        for name, most in (("elements", scheme.vinegar), ("bits", scheme.degree)):
            if getattr(self, name) is not None and not 1 <= getattr(self, name) <= most:
                raise BadInput(f"--{name} must be from 1 to {most} for {scheme.name}")
        if self.bits and self.weights:
            raise BadInput("--bits and --weights are two kinds of leak: choose one")
        if not 0 <= self.noise <= 0.5 or self.wrong < 0:
            raise BadInput("--noise must be from 0 to 0.5, and --wrong at least 0")

    def leaked_bits(self, scheme: Scheme) -> int:
        """The equations over GF(p) that one leak of one element gives."""
        return 1 if self.weights else self.bits or scheme.degree

    def partial(self, scheme: Scheme) -> bool:
        """Whether a record lacks some of its vinegar."""
        return bool(self.elements or self.weights or self.leaked_bits(scheme) < scheme.degree)
