"""One failed test, the finding that gathers its like, and the names by which a user lists them."""

import hashlib
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from oilproof import files, kinds, outputs
from oilproof.errors import BadInput, SigningFailed
from oilproof.vectors import document
from oilproof.vectors.document import Json
from oilproof.vectors.interface import Fault
from oilproof.vectors.runner import Outcome

# The gravest first.
OUTCOMES = ("accepted", "vinegar", "memory", "crashed", "hung", "error", "rejected", "differs")

_MOST_KNOWN_BYTES = 2**20
_MOST_NAMES = _END_LINES = 10


def cause(outcome: Outcome) -> str:
    return f"{outcome.field}{': ' if outcome.field else ''}{outcome.detail}"


@dataclass(frozen=True)
class Failure:
    """`test` reads the same under every seed. Failures of one outcome and `kind` are one finding.

    `group` replays it as a vector, and `files` (by ending) hold what no vector can.
    """

    stage: str
    outcome: str
    test: str
    summary: str
    kind: Hashable
    flags: tuple[str, ...] = ()
    said: str = ""
    group: Json | None = field(default=None, repr=False)
    files: dict[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return " ".join(files.printable(f"{self.outcome}: {self.test}").split())

    @classmethod
    def of(cls, stage: str, place: str, outcome: Outcome) -> "Failure":
        """For a test of a vector."""
        test, text = outcome.test, outcome.field
        flags = tuple(flag for flag in test["flags"] if flag != "Shrunk")
        if outcome.status in ("error", "crashed"):
            # An index, a size or an address tells no two faults apart.
            text = " ".join(re.findall(r"\b[^\W\d]+\b", outcome.said or outcome.detail))
        return cls(
            stage,
            outcome.status,
            f"{'+'.join(flags) or 'Shrunk'}: {test['comment'][:100]}",
            f"{place}: {cause(outcome)}",
            # A peer's own words say best which of its errors are one.
            text if outcome.status == "error" else (flags, text),
            tuple(test["flags"]),
            outcome.said,
            {**outcome.group, "tests": [test]},
        )

    @classmethod
    def raised(cls, stage: str, group: Json, error: Fault | SigningFailed) -> "Failure":
        """For a call outside the runner, which the one test of this group makes again."""
        [test] = group["tests"]
        status, said = (error.status, error.said) if isinstance(error, Fault) else ("differs", "")
        return cls.of(stage, test["comment"], Outcome(group, test, status, "", str(error), said))


class Finding:
    """Failures that look like one fault, by their names. It speaks of the first."""

    def __init__(self, first: Failure) -> None:
        self.failures = {first.name: first}

    @property
    def first(self) -> Failure:
        return next(iter(self.failures.values()))

    @property
    def stage(self) -> str:
        return self.first.stage

    @property
    def summary(self) -> str:
        return self.first.summary

    def json(self) -> Json:
        first = self.first
        about = {"stage": first.stage, "outcome": first.outcome, "summary": first.summary}
        tests = {"flags": first.flags, "count": len(self.failures), "names": [*self.failures]}
        return about | tests | {"said": first.said}

    def lines(self, paths: Sequence[Path]) -> list[str]:
        """As text. Of many names, the later ones are shown as a pattern that `Known` reads."""
        names, said = [*self.failures], self.first.said.expandtabs(2).splitlines()
        # Some languages put the cause before the stack, and some after it.
        if len(said) > 2 * _END_LINES:
            said[_END_LINES:-_END_LINES] = ["..."]
        rest = Counter(name.rpartition(": ")[0] for name in names[_MOST_NAMES:])
        lines = [
            f"finding: {self.stage}: {self.summary}",
            *(f"  > {line}" for line in said),
            *(f"  {name}" for name in names[:_MOST_NAMES]),
            *(f"  {start}: *   # {count} more" for start, count in rest.items()),
            *(f"  saved {path}" for path in paths),
        ]
        return [files.printable(line) for line in lines]

    def save(self, scheme: str, folder: Path, force: bool) -> list[Path]:
        """Write its files. A name comes from the contents, so none is lost."""
        kept, first = {}, self.first
        if groups := [each.group for each in self.failures.values() if each.group]:
            header = [f"A peer failed this: {first.summary}", *first.said.splitlines()]
            kept["json"] = document.text(document.assemble(scheme, header, groups)).encode()
        kept |= first.files
        digest = hashlib.sha256(b"".join(kept.values())).hexdigest()[:8]
        outputs.make_folder(folder)
        contents: dict[outputs.Output, bytes | str] = {
            outputs.Output(folder / f"{scheme}.{digest}.{ending}", kinds.exactly(data), force): data
            for ending, data in kept.items()
        }
        outputs.write_together(contents)
        return [output.path for output in contents]


class Known:
    """The names of failures that the user expects, one on each line. A `*` stands for any text."""

    def __init__(self, path: Path | None = None) -> None:
        self.unused: list[str] = []
        text = files.read_text(path, _MOST_KNOWN_BYTES) if path else ""
        for number, line in enumerate(text.splitlines(), start=1):
            if not (name := " ".join(re.sub(r"(^|\s)#.*", "", line).split())):
                continue
            outcome, colon, _ = name.lower().partition(":")
            if not colon or outcome.strip() not in OUTCOMES:
                raise BadInput(
                    f"{path}: line {number} is no name of a failure, which starts with one of "
                    f"{', '.join(OUTCOMES)} and a colon: {name[:40]!a}"
                )
            self.unused.append(name)
        self._patterns = {line: _pattern(line) for line in self.unused}

    def lists(self, name: str) -> bool:
        plain = _plain(name)
        matched = {line for line, pattern in self._patterns.items() if fnmatchcase(plain, pattern)}
        self.unused = [line for line in self.unused if line not in matched]
        return bool(matched)


def _plain(name: str) -> str:
    return name.lower().replace(" ", "")


def _pattern(line: str) -> str:
    return re.sub(r"[\[?]", r"[\g<0>]", _plain(line))
