"""What a comparison has run and found so far."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

from oilproof.equivalence.findings import OUTCOMES, Failure, Finding, Known


@dataclass
class Stage:
    """`reasons` counts the skipped tests, by why they were skipped."""

    name: str
    ran: int = 0
    failed: int = 0
    note: str = ""
    reasons: Counter[str] = field(default_factory=Counter)

    @property
    def skipped(self) -> int:
        return self.reasons.total()


@dataclass
class Report:
    """`allowed` lists the differences in tests whose result is "acceptable".

    `announce` is told of each new finding as it comes. `findings` leaves out what is `expected`.
    """

    scheme: str
    expected: Known = field(default_factory=Known)
    announce: Callable[[Failure], None] = lambda failure: None
    seeded: bool = True
    complete: bool = False
    operations: tuple[str, ...] = ()
    stages: list[Stage] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)
    _found: dict[tuple[bool, str, Hashable], Finding] = field(default_factory=dict)

    @property
    def findings(self) -> list[Finding]:
        """The gravest first."""
        return self._sorted(known=False)

    @property
    def known(self) -> list[Finding]:
        return self._sorted(known=True)

    def add(self, failure: Failure) -> bool:
        """Whether it is the first of a new finding. It replaces a failure of its name and kind."""
        known = self.expected.lists(failure.name)
        if finding := self._found.get(key := (known, failure.outcome, failure.kind)):
            finding.failures[failure.name] = failure
            return False
        self._found[key] = Finding(failure)
        if not known:
            self.announce(failure)
        return not known

    def save(self, folder: Path, force: bool = False) -> list[list[Path]]:
        """Write the files of each of `findings`."""
        return [finding.save(self.scheme, folder, force) for finding in self.findings]

    def _sorted(self, known: bool) -> list[Finding]:
        chosen = (finding for key, finding in self._found.items() if key[0] == known)
        return sorted(chosen, key=lambda finding: OUTCOMES.index(finding.first.outcome))
