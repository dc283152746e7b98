"""What a comparison found, and the files that reproduce each finding."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oilproof import kinds, outputs
from oilproof.parameters import Scheme
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.runner import Outcome


@dataclass(frozen=True)
class Finding:
    """`count` tests with the same flags failed, and `files` (by ending) hold the first."""

    stage: str
    summary: str
    flags: tuple[str, ...] = ()
    count: int = 1
    files: dict[str, bytes] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, scheme: Scheme, stage: str, place: str, outcomes: Sequence[Outcome]) -> "Finding":
        """For failed tests. The first is kept as a vector file."""
        first = outcomes[0]
        summary = f"{place}: {cause(first)}"
        group: Json = {**first.group, "tests": [first.test]}
        saved = document.assemble(scheme.name, [f"A peer failed this: {summary}"], [group])
        kept = {"json": document.text(saved).encode()}
        return cls(stage, summary, tuple(first.test["flags"]), len(outcomes), kept)


def cause(outcome: Outcome) -> str:
    return f"{outcome.field}{': ' if outcome.field else ''}{outcome.detail}"


@dataclass
class Stage:
    name: str
    ran: int = 0
    failed: int = 0
    skipped: int = 0
    note: str = ""


@dataclass
class Report:
    """`allowed` lists the differences in tests whose result is "acceptable"."""

    scheme: str
    seeded: bool = True
    stages: list[Stage] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)

    def save(self, folder: Path, force: bool = False) -> list[list[Path]]:
        """Write the files of each finding. A name comes from the contents, so none is lost."""
        saved = []
        for finding in self.findings:
            digest = hashlib.sha256(b"".join(finding.files.values())).hexdigest()[:8]
            contents: dict[outputs.Output, bytes | str] = {}
            for ending, data in finding.files.items():
                outputs.make_folder(folder)
                path = folder / f"{self.scheme}.{digest}.{ending}"
                contents[outputs.Output(path, kinds.exactly(data), force)] = data
            outputs.write_together(contents)
            saved.append([output.path for output in contents])
        return saved
