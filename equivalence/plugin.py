"""The pytest fixture `oilproof_compare`. Ask for it with `-p oilproof.equivalence.plugin`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from oilproof.equivalence.compare import compare
from oilproof.equivalence.findings import Known
from oilproof.equivalence.peer import TIMEOUT, Peer
from oilproof.equivalence.report import Report
from oilproof.errors import BadInput
from oilproof.parameters import find
from oilproof.vectors.interface import Implementation


@pytest.fixture
def oilproof_compare(tmp_path: Path) -> Callable[..., Report]:
    """`oilproof_compare(scheme, target)` fails the test on any finding, and returns the report.

    The target is a shared library or a command, as for `Peer`, or an implementation in Python.
    `known` is a file that lists failures to expect. Other keywords go to `compare`.
    """

    def run(
        scheme: str,
        target: str | Path | Sequence[str] | Implementation,
        *,
        timeout: float = TIMEOUT,
        prefix: str | None = None,
        guard: bool = False,
        known: str | Path | None = None,
        **options: Any,
    ) -> Report:
        __tracebackhide__ = True
        report = Report(find(scheme).name, Known(Path(known) if known else None))
        if isinstance(target, str | Path | Sequence):
            with Peer(scheme, target, timeout, prefix, guard) as peer:
                compare(peer, report=report, **options)
        elif target.scheme == find(scheme):
            compare(target, report=report, **options)
        else:
            raise BadInput(f"the implementation is of {target.scheme.name}, not {scheme}")
        lines = [
            line
            for finding, paths in zip(report.findings, report.save(tmp_path), strict=True)
            for line in finding.lines(paths)
        ]
        if lines:
            pytest.fail("\n".join(lines), pytrace=False)
        return report

    return run
