"""The statements that a script is made of, and the words in which they are written."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from oilproof.proofs.contracts import Contract

ALGEBRA, STRUCTURE = "by_algebra_over", "by_structure"
CONGRUENCE, THEOREMS = "by_congruence", "by_theorems"
MEANINGS = "Meanings"

# The functions that ALGEBRA may leave opaque. gate.saw says why each must return a word.
WORD_VALUED = (
    *("Intrinsics::lookup", "Multipliers::table"),
    *("Sums::times_byte", "Sums::times_row", "K::mul", "K::masked_sum"),
)

_PIECE = 1 << 16  # The bits in each piece of a long buffer.


@dataclass(frozen=True, eq=False)
class Step:
    """One statement, which binds `name` to a theorem. `symbol` is the function that it is about.

    The statement is `opening`, and then `verb` applied to `claim` and `proof`. A process that only
    uses the theorem gives the same opening and claim to the verb `granted`. A step without one
    reads a function off the code: it runs in every process that needs it, or that states a claim
    which `mentions` it. One with an `original` is only ever granted: see routes.py.
    `hypothesis` names what a caller learns of a result that this lemma names.

    `defines` is the Cryptol that it needs, by name. That goes into the modules of modules.py,
    because SAW starts a type checker for each expression that stands in a script.
    """

    name: str
    title: str
    verb: str
    claim: str
    proof: str = ""
    granted: str = ""
    opening: str = ""
    needs: Sequence["Step"] = ()
    mentions: Sequence["Step"] = ()
    symbol: str = ""
    defines: Sequence[tuple[str, str]] = ()
    calls: "Callees" = field(default_factory=dict)
    original: "Step | None" = None
    hypothesis: str = ""

    def _after_opening(self, command: str) -> str:
        """What a command defines is lost at the end of a block, so there is one only if need be."""
        return f"do {{\n  {self.opening}{command};\n}}" if self.opening else command

    @property
    def statement(self) -> str:
        return self._after_opening(f"{self.verb} {self.claim}\n  {self.proof}")

    @property
    def grant(self) -> str:
        return self._after_opening(f"{self.granted} {self.claim}")

    @property
    def conditional(self) -> bool:
        """Whether a caller must prove that its multipliers can be paired."""
        return "(computes_if " in self.claim

    def closure(self, known: dict[str, "Step"] | None = None) -> dict[str, "Step"]:
        """This step, after all that it needs and that is not yet known."""
        known = {} if known is None else known
        if self.original:
            return self.original.closure(known)
        if self.name not in known:
            for step in (*self.mentions, *self.needs):
                step.closure(known)
            known[self.name] = self
        return known


@dataclass(frozen=True)
class Tactic:
    """Unfolds some functions, rewrites by some rules, and goes through the gate.

    `numerals` works out sizes first, for a rule that must match inside the specification.
    `before` is a tactic whose rewriting comes first, for a function that this one would unfold.
    The rules `later` match what the goal evaluates to, with the `hidden` functions opaque as well.
    The gate THEOREMS leaves those rules to the solver.
    `pairable` takes the goals that a callee's precondition gives.
    To have equal terms `shared`, SAW keeps each that it makes. Without that, z3 has to match them.
    """

    gate: str
    opaque: Sequence[str] = ()
    rules: Sequence[Step] = ()
    unfold: Sequence[str] = ()
    numerals: bool = False
    before: "Tactic | None" = None
    later: Sequence[Step] = ()
    hidden: Sequence[str] = ()
    pairable: "Tactic | None" = None
    shared: bool = True

    def __post_init__(self) -> None:
        if self.gate == ALGEBRA and (others := set(self.opaque) - set(WORD_VALUED)):
            raise ValueError(f"RME may not leave {', '.join(sorted(others))} opaque")

    @property
    def needs(self) -> list[Step]:
        inner = (step for each in (self.before, self.pairable) if each for step in each.needs)
        return [*inner, *self.rules, *self.later]

    def unfolding(self, name: str) -> "Tactic":
        """The same, with this function unfolded before any rewriting."""
        if self.before:
            return replace(self, before=self.before.unfolding(name))
        return replace(self, unfold=[name, *self.unfold])

    @property
    def rewriting(self) -> str:
        base = "numerals" if self.numerals else "empty_ss"
        return f"{base} {quoted(self.unfold)} {names(self.rules)}"

    @property
    def _moves(self) -> list[str]:
        moves = self.before._moves if self.before else []
        if self.rules or self.unfold:
            moves.append(f"using {self.rewriting}")
        if self.gate == THEOREMS:
            moves += (f"goal_insert {step.name}" for step in self.later)
        elif self.later:
            moves.append(f"goal_eval_unint {quoted([*self.opaque, *self.hidden])}")
            moves.append(f"using empty_ss [] {names(self.later)}")
        return moves

    def __str__(self) -> str:
        moves = [*self._moves, f"{self.gate} {quoted(self.opaque)}"]
        main = "(do { " + "".join(f"{move};\n    " for move in moves) + "})"
        return f"(pairable_or {self.pairable}\n  {main})" if self.pairable else main


# The calls that a function makes, each with its lemma.
Callees = Mapping[Contract, Step]


def quoted(words: Iterable[str]) -> str:
    return json.dumps(list(dict.fromkeys(words)))


def names(steps: Iterable[Step]) -> str:
    return f"[{', '.join(dict.fromkeys(step.name for step in steps))}]"


def label(call: Contract) -> str:
    return "_".join([call.kernel, *(str(size) for _, size in call.sizes)])


def defined(name: str) -> str:
    """A definition of some step, as a name for `unfolding`."""
    return f"{MEANINGS}::{name}"


def results_of(lemmas: Iterable[Step]) -> list[str]:
    """What these lemmas define, as names for `unfolding`."""
    return [defined(name) for step in lemmas for name, _ in step.defines]


def rule(
    name: str, sizes: Sequence[int], claim: str, tactic: Tactic, mentions: Sequence[Step] = ()
) -> Step:
    """An equation, for rewriting from left to right. It may name the code that `mentions` read."""
    key, title = "_".join([name, *map(str, sizes), "rule"]), " ".join([name, *map(str, sizes)])
    step = Step(key, title, "proved_equation", "claim", "", "granted_equation", needs=tactic.needs)
    if mentions:
        return replace(step, claim=f"{{{{ {claim} }}}}", proof=str(tactic), mentions=mentions)
    opened = tactic.unfolding(defined(key)) if tactic.rules else tactic
    opening = f'claim <- cryptol_extract {MEANINGS} "{key}";\n  '
    return replace(step, proof=str(opened), opening=opening, defines=[(key, claim)])


def read_off(call: Contract, callees: Callees, bits: int, buffers: Sequence[str]) -> Step:
    """SAW reads off the code what a step leaves in its outputs, each of so many bits.

    That becomes the Cryptol function `code(call)`. Its arguments and results come last first.
    """
    lemmas, sizes = list(callees.values()), [size for _, size in call.sizes]
    claim = (
        f'code "{call.symbol}" "{code(call)}" (concat models {names(lemmas)}) false\n'
        f"  (computes_something {bits} {sizes} [{', '.join(buffers)}])"
    )
    verb, proof = "llvm_compositional_extract", str(Tactic(STRUCTURE))
    return Step(
        label(call), call.name, verb, claim, proof, needs=lemmas, symbol=call.symbol, calls=callees
    )


def code(call: Contract) -> str:
    return f"{label(call)}_code"


@dataclass(frozen=True)
class Claim:
    """`call` leaves these Cryptol `functions` of its inputs: one for each output, and the flag.

    They call the contract that `stated` names, if there is one. `helpers` are further definitions,
    which `buffers` refer to by name. If the first output is `named`, with so many bits, each
    function takes it too, and the first says what holds of it. `pairable` names a precondition,
    and `rewriting` is done on the functions before the proof.
    """

    call: Contract
    name: str
    functions: Sequence[str]
    buffers: Sequence[str]
    stated: Sequence[str] = ()
    helpers: Sequence[tuple[str, str]] = ()
    named: int = 0
    pairable: str = ""
    rewriting: str = ""

    @property
    def _results(self) -> list[tuple[str, str]]:
        return [(f"{self.name}_result{k}", text) for k, text in enumerate(self.functions)]

    @property
    def own(self) -> list[str]:
        """Its functions, as names for `unfolding`."""
        return [*(defined(name) for name, _ in self._results), *self.stated]

    @property
    def inputs(self) -> str:
        """The parameters of its functions, less the output that it names."""
        parameters = self.functions[0].partition("->")[0].removeprefix("\\")
        return parameters.partition(" ")[2] if self.named else parameters

    def provided(self, pairable: str) -> "Claim":
        """The same claim for those inputs of which this function holds."""
        name = f"{self.name}_pairable"
        return replace(self, helpers=[*self.helpers, (name, pairable)], pairable=name)

    def in_pieces(self, *kept: int, piece: int = 0) -> "Claim":
        """The same claim with each long input in pieces, but for the buffers at these places."""
        piece = piece or _PIECE
        buffers, helpers = list(self.buffers), list(self.helpers)
        for k, (use, size, *_) in enumerate(map(str.split, self.buffers)):
            if use in ("reads", "updates") and int(size) > 4 * piece and k not in kept:
                count, name = (int(size) - 1) // piece, f"{self.name}_whole{k}"
                rest = int(size) - count * piece
                helpers.append((name, f"Memory::pieced`{{{count}, {piece}, {rest}}}"))
                buffers[k] = f"{use}_as (in_pieces {name} {count} {piece} {rest}) {size}"
        return replace(self, buffers=buffers, helpers=helpers)

    @property
    def _specification(self) -> str:
        results = f"(rewritten {self.rewriting} results)" if self.rewriting else "results"
        ending = f"names_first {self.named}" if self.named else "leaves_behind"
        form = f"computes_if {self.pairable}" if self.pairable else "computes"
        sizes = [size for _, size in self.call.sizes]
        return f"{form} ({ending} {results}) {sizes} [{', '.join(self.buffers)}]"

    def verified(self, callees: Callees, tactic: Tactic) -> Step:
        """SAW runs the code, with a lemma in the place of each call."""
        verb = "proved_function" if tactic.shared else "proved_unshared"
        return self._step(verb, list(callees.values()), tactic)

    def verified_as_rewritten(self, callees: Callees, tactic: Tactic) -> Step:
        """The same, with the tactic's rewriting done on the claim alone. For a kernel that no lemma
        is about to call: a caller would be given the rewritten form."""
        claim = replace(self, rewriting=tactic.rewriting)
        step = claim.verified(callees, replace(tactic, rules=(), unfold=()))
        return replace(step, needs=[*step.needs, *tactic.rules])

    def refined(self, lemma: Step, tactic: Tactic) -> Step:
        """It follows from a lemma about the same function."""
        return self._step("refined_function", [lemma], tactic)

    def _step(self, verb: str, lemmas: Sequence[Step], tactic: Tactic) -> Step:
        own = quoted(name for name, _ in self._results)
        opening = f"results <- for {own} (cryptol_extract {MEANINGS});\n  "
        opening += "".join(f'{n} <- cryptol_extract {MEANINGS} "{n}";\n  ' for n, _ in self.helpers)
        return Step(
            self.name,
            self.call.name,
            verb,
            f'"{self.call.symbol}" ({self._specification})',
            f"{names(lemmas)} {tactic}",
            "granted_function",
            opening,
            [*lemmas, *tactic.needs],
            symbol=self.call.symbol,
            defines=[*self.helpers, *self._results],
            hypothesis=self.own[0] if self.named else "",
        )
