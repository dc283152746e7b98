"""The pytest fixture `oilproof_compare`. Ask for it with `-p oilproof.equivalence.plugin`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from oilproof import files
from oilproof.equivalence.compare import compare
from oilproof.equivalence.peer import TIMEOUT, Peer
from oilproof.equivalence.report import Report
from oilproof.errors import BadInput
from oilproof.parameters import find
from oilproof.vectors.interface import Implementation


@pytest.fixture
def oilproof_compare(tmp_path: Path) -> Callable[..., Report]:
    """`oilproof_compare(scheme, target)` fails the test on any finding, and returns the report.

    The target is a shared library or a command, as for `Peer`, or an implementation in Python.
    Other keywords go to `compare`.
    """

    def run(
        scheme: str,
        target: str | Path | Sequence[str] | Implementation,
        *,
        timeout: float = TIMEOUT,
        prefix: str | None = None,
        guard: bool = False,
        **options: Any,
    ) -> Report:
        __tracebackhide__ = True
        if isinstance(target, str | Path | Sequence):
            with Peer(scheme, target, timeout, prefix, guard) as peer:
                report = compare(peer, **options)
        elif target.scheme == find(scheme):
            report = compare(target, **options)
        else:
            raise BadInput(f"the implementation is of {target.scheme.name}, not {scheme}")
        lines = [
            files.printable(f"{finding.stage}: {finding.summary} {' '.join(map(str, paths))}")
            for finding, paths in zip(report.findings, report.save(tmp_path), strict=True)
        ]
        if lines:
            pytest.fail("\n".join(lines), pytrace=False)
        return report

    return run
