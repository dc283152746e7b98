"""What provers hand to the runner, and the report of a run as JSON and JUnit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree

from oilproof import files

FORMAT_VERSION = 1
PROVED, REFUTED, UNKNOWN = STATUSES = ("proved", "refuted", "unknown")

# A link is about Cryptol alone. This stands in its result where a contract's names a back end.
LANGUAGE = "cryptol"

# The exported functions, which a result names in the place of a kernel.
OPERATIONS = ("keygen", "sign", "verify", "verify_many", "pool_fill", "pool_sign")


@dataclass(frozen=True)
class Result:
    """One prover's verdict on one contract, one link or one whole operation of one set.

    `symbols` are the functions whose code the proof ran through. Sets of equal sizes share a proof,
    and each shows its `seconds`. `detail` says why a contract is not proved, in one or more lines.

    `contract` is the `Contract.name` of what was tried, if it has one. `cause` is that of the
    deepest failing function, unless that is this one, and `cause_status` is the verdict on it.

    An operation rests on the contracts that it `calls`, and `scope` has the limits of its proof.
    """

    scheme: str
    kernel: str
    backend: str
    prover: str
    status: str
    seconds: float
    symbols: tuple[str, ...] = ()
    sizes: dict[str, int] = field(default_factory=dict)
    detail: str = ""
    cause: str = ""
    cause_status: str = ""
    contract: str = ""
    calls: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()

    @property
    def function(self) -> str:
        """The symbol of its contract, if it has one."""
        return self.contract.partition("(")[0]


@dataclass(frozen=True)
class Gap:
    """A contract that a prover does not claim."""

    scheme: str
    kernel: str
    backend: str
    prover: str
    reason: str
    sizes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """Work for one process. `run` must be picklable; `cost` only ranks tasks against each other."""

    name: str
    run: Callable[[], list[Result]]
    cost: float = 1


@dataclass(frozen=True)
class Plan:
    """What one prover, at this version, will do about some contracts, and the checks it skips."""

    version: str
    tasks: list[Task]
    not_covered: list[Gap]
    skipped: list[str] = field(default_factory=list)


def title(entry: Result | Gap) -> str:
    """Such as "avx2 solve(side=44, lead=0, depth=1)"."""
    sizes = ", ".join(f"{name}={size}" for name, size in entry.sizes.items() if name != "field")
    return f"{entry.backend} {entry.kernel}({sizes})"


def kind_of(entry: Result | Gap) -> str:
    if entry.backend == LANGUAGE:
        return "link"
    return "operation" if entry.kernel in OPERATIONS else "contract"


def counted(entries: Iterable[Result | Gap]) -> str:
    """Such as "78 contracts", or "78 contracts and 12 links"."""
    kinds = Counter(map(kind_of, entries))
    return " and ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in sorted(kinds.items()))


def tally(results: Iterable[Result]) -> dict[str, int]:
    """How many results have each status."""
    counts = Counter(result.status for result in results)
    return {status: counts[status] for status in STATUSES}


def attributed(results: Sequence[Result]) -> list[Result]:
    """Gives a cause to each failure whose proof ran through a function that fails by itself.

    No lemma stands between such kernels. A counterexample is not put down to a callee without one.
    """
    own: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for r in sorted(results, key=lambda r: len(r.symbols)):
        if r.status != PROVED and r.contract and not r.cause:
            own[r.scheme, r.prover].append(r)

    def with_cause(result: Result) -> Result:
        if result.status == PROVED or result.cause:
            return result
        for callee in own[result.scheme, result.prover]:
            called = callee.function != result.function and callee.function in result.symbols
            deeper = len(callee.symbols) < len(result.symbols)
            if called and deeper and callee.status in (REFUTED, result.status):
                return replace(result, cause=callee.contract, cause_status=callee.status)
        return result

    return list(map(with_cause, results))


@dataclass(frozen=True)
class Report:
    """A whole run. `provers` gives the version of each prover that ran.

    `names` are the sets that were asked for by name. `left_out` counts the contracts of the sets
    that got no verdict, by reason, and `skipped` names the checks that could not be made.
    """

    library: Path
    library_sha256: str
    provers: dict[str, str]
    results: list[Result]
    not_covered: list[Gap]
    shard: tuple[int, int] = (1, 1)
    names: Sequence[str] = ()
    left_out: dict[str, int] = field(default_factory=dict)
    skipped: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.results[:] = attributed(self.results)

    @property
    def shortfall(self) -> str:
        """Why the run does not hold even if no contract has failed. It may be empty."""
        tried = {result.scheme for result in self.results}
        if untried := [name for name in self.names if name not in tried]:
            return f"nothing of {', '.join(untried)} was proved"
        return "" if tried else "nothing was proved"

    @property
    def holds(self) -> bool:
        return not self.shortfall and all(result.status == PROVED for result in self.results)

    @property
    def omissions(self) -> str:
        """Such as "38 not covered, 20 in other shards"."""
        parts = [f"{count} {reason}" for reason, count in self.left_out.items()]
        return ", ".join([*parts, *self.skipped]) or "nothing"

    @property
    def verdict(self) -> str:
        """The whole run in one line."""
        total = counted(self.results)
        if failed := sum(result.status != PROVED for result in self.results):
            outcome = f"NOT PROVED: {failed} of {total}"
        elif self.shortfall:
            outcome = f"NOT PROVED: {self.shortfall}"
        else:
            outcome = f"proved for all inputs: {total}"
        part = " in shard {}/{}".format(*self.shard) if self.shard[1] > 1 else ""
        return f"{outcome}{part}; left out: {self.omissions}"

    def json(self) -> dict[str, object]:
        return {
            "version": FORMAT_VERSION,
            "library": str(self.library),
            "library_sha256": self.library_sha256,
            "provers": self.provers,
            "shard": "{}/{}".format(*self.shard),
            "holds": self.holds,
            "summary": tally(self.results),
            "left_out": self.left_out,
            "skipped": list(self.skipped),
            "results": [asdict(result) for result in self.results],
            "not_covered": [asdict(gap) for gap in self.not_covered],
        }

    def junit(self) -> bytes:
        """One suite for each prover. What is not covered is skipped, and a shortfall an error."""
        root = ElementTree.Element("testsuites", name="oilproof prove")
        for prover in self.provers:
            results = [result for result in self.results if result.prover == prover]
            gaps = [gap for gap in self.not_covered if gap.prover == prover]
            suite = ElementTree.SubElement(
                root,
                "testsuite",
                name=prover,
                tests=str(len(results) + len(gaps)),
                failures=str(sum(result.status != PROVED for result in results)),
                errors="0",
                skipped=str(len(gaps)),
            )
            for result in results:
                case = _case(suite, result, result.seconds)
                if result.status != PROVED:
                    said = [files.printable(line, 2000) for line in result.detail.split("\n")]
                    failure = {"type": result.status, "message": said[0]}
                    ElementTree.SubElement(case, "failure", failure).text = "\n".join(said)
            for gap in gaps:
                ElementTree.SubElement(_case(suite, gap, 0), "skipped", message=gap.reason)
        if self.shortfall:
            counts = {"tests": "1", "failures": "0", "errors": "1", "skipped": "0"}
            suite = ElementTree.SubElement(root, "testsuite", counts, name="run")
            case = ElementTree.SubElement(suite, "testcase", classname="run", name="coverage")
            ElementTree.SubElement(case, "error", message=self.shortfall)
        ElementTree.indent(root)
        return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _case(suite: ElementTree.Element, entry: Result | Gap, seconds: float) -> ElementTree.Element:
    return ElementTree.SubElement(
        suite, "testcase", classname=entry.scheme, name=title(entry), time=f"{seconds:.3f}"
    )
