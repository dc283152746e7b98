"""The files and streams of one command line, checked against each other before any work."""

import os
import stat
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oilproof import files, streams
from oilproof.drafts import Draft
from oilproof.errors import BadInput
from oilproof.kinds import Kind
from oilproof.outputs import Output

_STANDARD_NAMES = {0: "standard input", 1: "standard output", 2: "standard error"}


@dataclass(frozen=True)
class _Use:
    """`identity` is the same for all the names of one file."""

    option: str
    path: Path
    output: bool
    descriptor: int | None
    identity: object
    regular: bool

    @classmethod
    def of(cls, option: str, path: Path, output: bool) -> "_Use":
        descriptor = streams.descriptor(path, output=output)
        try:
            status = os.stat(path if descriptor is None else descriptor)
        except OSError:
            return cls(option, path, output, descriptor, os.path.realpath(path), True)
        regular = stat.S_ISREG(status.st_mode)
        if os.path.samestat(status, os.stat(os.devnull)):
            return cls(option, path, output, descriptor, object(), regular)
        # The two directions of a terminal or a socket are two streams.
        identity = (status.st_dev, status.st_ino, regular or output)
        return cls(option, path, output, descriptor, identity, regular)

    def clashes(self, other: "_Use") -> bool:
        if self.descriptor is not None and self.descriptor == other.descriptor:
            return True
        return self.identity == other.identity and (self.output or other.output or not self.regular)


class FilePlan:
    """Name the inputs by their options, then ask for each `output`.

    A stream serves one argument at most, and an output is never the file of another argument.
    --json counts as an argument that takes standard output.
    """

    def __init__(
        self,
        inputs: Mapping[str, Path | Sequence[Path | None] | None],
        *,
        force: bool = False,
        as_json: bool = False,
    ) -> None:
        self._force, self._as_json = force, as_json
        self._uses: list[_Use] = []
        for option, given in inputs.items():
            for path in given if isinstance(given, Sequence) else [given]:
                if path is not None:
                    self._add(_Use.of(option, path, output=False))

    def output(self, option: str, path: Path, kind: Kind) -> Output:
        """The output of this option, if it can be written and no file would be lost.

        If it takes standard output, then what the command prints goes to standard error.
        """
        use = self.reserve(option, path)
        output = Output(path, kind, self._force)
        if not streams.is_stream(path):
            with files.naming("write", path), Draft(path, kind.secret):
                pass
        # `main` puts both streams back, before it reports any failure.
        if use.clashes(_Use.of("", Path("/dev/stderr"), output=True)) and not os.isatty(2):
            sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        if use.clashes(_Use.of("", streams.STANDARD, output=True)):
            sys.stdout = sys.stderr
        return output

    def reserve(self, option: str, path: Path) -> _Use:
        """Only check that no other argument has this file, as for one in a folder of outputs."""
        use = _Use.of(option, path, output=True)
        if self._as_json:
            _refuse_clash(use, _Use.of("--json", streams.STANDARD, output=True))
        self._add(use)
        return use

    def _add(self, use: _Use) -> None:
        for other in self._uses:
            _refuse_clash(use, other)
        self._uses.append(use)


def _refuse_clash(use: _Use, other: _Use) -> None:
    if not use.clashes(other):
        return
    both = f"{use.option} and {other.option}"
    for each in (other, use):
        if each.descriptor in _STANDARD_NAMES:
            stream = _STANDARD_NAMES[each.descriptor]
            raise BadInput(f"{both} both use {stream}, which serves one argument at most")
    raise BadInput(f"{both} name the same file, {use.path}")
